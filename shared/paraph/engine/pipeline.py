"""The first three stages. The fourth, classify, applies the bank's rules, and is `bank.judging.judge_cheque`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from paraph.engine.arrays import Floats
from paraph.engine.classification.thresholds import thresholds_for
from paraph.engine.features.imprint import Centrelines, centrelines
from paraph.engine.features.template import Template
from paraph.engine.imaging.decoding import decode
from paraph.engine.imaging.finding import find_signatures
from paraph.engine.imaging.signature import Findings, Signature
from paraph.engine.imaging.sources import ImageSource, name_of, naming
from paraph.engine.matching.copies import is_copy
from paraph.engine.matching.shared_ink import is_whole_copy, shared_among, shares_ink
from paraph.engine.methods.contract import PEN, Comparison, Method, Profile
from paraph.engine.methods.scoring import as_score
from paraph.errors import UnusableReference
from paraph.verdict import Box, Reason

PICK_ONE = "crop it to this signer's, or give their region"
NEEDS_REGION = f"has more than one signature; {PICK_ONE}"


@dataclass(frozen=True)
class DescribedSignature:
    signature: Signature
    template: Template
    lines: Centrelines


@dataclass(frozen=True)
class Described:
    signatures: list[DescribedSignature]
    problem: Reason | None


@dataclass(frozen=True)
class MatchedSignature:
    box: Box
    poor: bool  # A mismatch may be the ink's fault, and not the writer's.
    copied: bool
    comparisons: dict[str, Comparison]  # by signer


def preprocess(image: ImageSource, region: Box | None = None) -> Findings:
    return find_signatures(decode(image), region)


def extract(findings: Findings, method: Method) -> Described:
    return Described([describe(each, method) for each in findings.signatures], findings.problem)


def match(
    described: Described,
    profiles: Mapping[str, Profile],
    method: Method,
    recent_imprints: Sequence[Floats] = (),
) -> list[MatchedSignature]:
    imprints = np.array([*(each.imprint for own in profiles.values() for each in own.references), *recent_imprints])
    matched = []
    for each in described.signatures:
        copied = is_copy(each.lines, imprints)
        comparisons = {name: _compare(each, profile, method, copied) for name, profile in profiles.items()}
        matched.append(MatchedSignature(each.signature.box, each.template.poor, copied, comparisons))
    return matched


def _compare(questioned: DescribedSignature, profile: Profile, method: Method, copied: bool) -> Comparison:
    comparison, references = method.compare(questioned.template, profile), profile.distinct_references
    thresholds, parts = thresholds_for(comparison.references, method.thresholds), method.score_parts(comparison)
    odds, shares_print = sum(parts.values()), False
    # The search is slow, and only matters to a signature that would pass.
    if as_score(odds) >= thresholds.accept_from:
        both_mixed = questioned.template.mixed and any(each.mixed for each in references)
        # The whole of a copy coincides. That is either a reason of its own, or a facsimile, as it should be.
        whole = copied and is_whole_copy(questioned.template, profile.references)
        shares_print = both_mixed or (
            not whole and shares_ink(questioned.template, profile.references, profile.shared_ink)
        )
    only_the_pen = as_score(odds - parts.get(PEN, 0)) >= thresholds.reject_below
    poor_references = 2 * sum(each.poor for each in references) > len(references)
    return replace(comparison, shares_print=shares_print, inconclusive=only_the_pen or poor_references)


def describe_image(image: ImageSource, region: Sequence[int] | None, method: Method) -> Described:
    with naming(name_of(image)):
        return extract(preprocess(image, None if region is None else Box(*map(int, region))), method)


def describe(signature: Signature, method: Method) -> DescribedSignature:
    template = method.describe(ink := signature.ink)
    lines = centrelines(ink, template)
    template = replace(template, imprint=lines.imprint(), strokes=lines.points, strokes_scale=lines.scale)
    return DescribedSignature(signature, replace(template, mixed=signature.mixed, poor=signature.poor), lines)


def make_profile(references: list[Template], forgeries: list[Template], method: Method) -> Profile:
    profile = method.profile(references, forgeries)
    return replace(profile, shared_ink=shared_among(references, profile.duplicates))


def reference_signatures(image: ImageSource, region: Box | None = None) -> list[Signature]:
    """Everyone's, on a cheque."""
    return _usable(preprocess(image, region))


def specimens(image: ImageSource, region: Box | None = None) -> list[Signature]:
    """One person's: a card may have several, which must then pass `check_one_hand`."""
    findings = find_signatures(decode(image), region, may_be_card=True)
    if len(_usable(findings)) > 1 and (findings.on_cheque or findings.problem):
        raise UnusableReference(NEEDS_REGION)
    return findings.signatures


def check_one_hand(templates: list[Template], method: Method) -> None:
    if len(templates) > 1 and len(method.profile(templates, []).forms) != 1:
        raise UnusableReference(f"has handwriting that is not all one signature; {PICK_ONE}")


def reference_signature(
    image: ImageSource, region: Box | None = None, box: Box | None = None, may_be_card: bool = False
) -> Signature:
    """`box` picks the nearest of several signatures."""
    signatures = _usable(find_signatures(decode(image), region, may_be_card))
    if len(signatures) > 1 and box is None:
        raise UnusableReference(NEEDS_REGION)
    return min(signatures, key=lambda each: np.abs(np.subtract(each.box, box or each.box)).sum())


def _usable(findings: Findings) -> list[Signature]:
    if not findings.signatures:
        raise UnusableReference(f"cannot be a reference: {findings.problem}")
    return findings.signatures
