"""The four stages. `paraph.verify` calls them in a row, and each queue calls one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from paraph.bank.judging import Matched, MatchedSignature, judge_cheque
from paraph.bank.mandates.authority import Authority
from paraph.engine.arrays import Floats
from paraph.engine.features.imprint import Centrelines, centrelines
from paraph.engine.features.template import Template
from paraph.engine.imaging.decoding import decode
from paraph.engine.imaging.finding import find_signatures
from paraph.engine.imaging.signature import Findings, Signature
from paraph.engine.imaging.sources import ImageSource
from paraph.engine.matching.copies import is_copy
from paraph.engine.methods.contract import Method, Profile
from paraph.errors import UnusableReference
from paraph.settings import Settings
from paraph.verdict import Box, Reason, Verdict


@dataclass(frozen=True)
class DescribedSignature:
    signature: Signature
    template: Template
    lines: Centrelines


@dataclass(frozen=True)
class Described:
    signatures: list[DescribedSignature]
    problem: Reason | None


def preprocess(image: ImageSource, region: Box | None = None) -> Findings:
    return find_signatures(decode(image), region)


def extract(findings: Findings, method: Method) -> Described:
    return Described([describe(each, method) for each in findings.signatures], findings.problem)


def match(
    described: Described,
    profiles: Mapping[str, Profile],
    method: Method,
    authority: Authority,
    recent_imprints: Sequence[Floats] = (),
) -> Matched:
    imprints = np.array([*(each.imprint for own in profiles.values() for each in own.references), *recent_imprints])
    signatures = [
        MatchedSignature(
            each.signature.box,
            each.signature.unclear,
            is_copy(each.lines, imprints),
            {name: method.compare(each.template, profile) for name, profile in profiles.items()},
        )
        for each in described.signatures
    ]
    return Matched(signatures, described.problem, authority)


def classify(matched: Matched, method: Method, amount: int | None, settings: Settings) -> Verdict:
    return judge_cheque(matched, method, amount, settings)


def describe(signature: Signature, method: Method) -> DescribedSignature:
    template = method.describe(ink := signature.ink)
    lines = centrelines(ink, template)
    return DescribedSignature(signature, replace(template, imprint=lines.imprint()), lines)


def reference_signatures(image: ImageSource, region: Box | None = None) -> list[Signature]:
    findings = preprocess(image, region)
    if findings.problem:
        raise UnusableReference(f"cannot be a reference: {findings.problem}")
    return findings.signatures


def reference_signature(image: ImageSource, region: Box | None = None, box: Box | None = None) -> Signature:
    """`box` picks the nearest of several signatures."""
    signatures = reference_signatures(image, region)
    if len(signatures) > 1 and box is None:
        raise UnusableReference("has more than one signature; give the region of this signer's")
    return min(signatures, key=lambda each: np.abs(np.subtract(each.box, box or each.box)).sum())
