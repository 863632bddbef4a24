"""Verify once more, and keep what the stages saw."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from paraph.bank.accounts.names import DEFAULT_SIGNER
from paraph.bank.judging import Matched, judge_cheque
from paraph.bank.mandates.authority import Authority
from paraph.engine import pipeline
from paraph.engine.arrays import Floats, Mask
from paraph.engine.imaging.sources import ImageSource
from paraph.engine.methods.catalogue import load_method
from paraph.engine.signers import Signer
from paraph.settings import load_settings
from paraph.verdict import Box, Verdict

REFERENCES_SHOWN = 3


@dataclass(frozen=True)
class Pairing:
    """Points are (points, 2), in the pixels of each signature's ink."""

    reference: Mask
    questioned_matches: Floats  # by L&R
    reference_matches: Floats


@dataclass(frozen=True)
class Strokes:
    ink: Mask
    points: Floats
    differences: Floats  # at each point, from the most alike of the references shown: 0 to 1


@dataclass(frozen=True)
class Explanation:
    verdict: Verdict
    parts: dict[str, float]  # log odds, which add up to the score's
    strokes: Strokes | None  # None when there was no signature
    pairings: list[Pairing]  # nearest first
    notes: tuple[str, ...] = ()


def explain_image(
    image: ImageSource,
    signers: Signer | Mapping[str, Signer],
    method_name: str | None = None,
    amount: int | None = None,
    region: Box | None = None,
) -> Explanation:
    authority = Authority()
    if isinstance(signers, Signer):
        authority, signers = Authority.of_one_signer(DEFAULT_SIGNER, signers.facsimile), {DEFAULT_SIGNER: signers}
    settings = load_settings()
    method = load_method(method_name or settings.method, settings.model)
    described = pipeline.describe_image(image, region, method)
    profiles = {name: signer.profile(method) for name, signer in signers.items()}
    matched = Matched(pipeline.match(described, profiles, method), described.problem, authority)
    verdict = judge_cheque(matched, method, amount, settings)
    if verdict.box is None:
        return Explanation(verdict, {}, None, [])

    best = [each.box for each in verdict.signers].index(verdict.box)
    name, template = verdict.signers[best].name, described.signatures[best].template
    references = signers[name].profile(method).references
    inspections = [method.inspect(template, reference) for reference in references]
    nearest = sorted(range(len(references)), key=lambda index: -inspections[index].nearness)[:REFERENCES_SHOWN]
    pairings = [
        Pairing(
            signers[name].references[index].ink,
            template.in_ink(inspections[index].matches.questioned_points),
            references[index].in_ink(inspections[index].matches.reference_points),
        )
        for index in nearest
    ]
    differences = np.min([inspections[index].differences for index in nearest], axis=0)
    strokes = Strokes(described.signatures[best].signature.ink, template.in_ink(template.keypoints.points), differences)
    return Explanation(verdict, method.score_parts(matched.signatures[best].comparisons[name]), strokes, pairings)
