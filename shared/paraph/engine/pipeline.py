"""The first three stages. The fourth, classify, applies the bank's rules, and is `bank.judging.judge_cheque`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from paraph.engine.arrays import Floats
from paraph.engine.features.imprint import Centrelines, centrelines
from paraph.engine.features.template import Template
from paraph.engine.imaging.decoding import decode
from paraph.engine.imaging.finding import find_signatures
from paraph.engine.imaging.signature import Findings, Signature
from paraph.engine.imaging.sources import ImageSource, name_of, naming
from paraph.engine.matching.copies import is_copy
from paraph.engine.methods.contract import Comparison, Method, Profile
from paraph.errors import UnusableReference
from paraph.verdict import Box, Reason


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
    unclear: bool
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
    return [
        MatchedSignature(
            each.signature.box,
            each.signature.unclear,
            is_copy(each.lines, imprints),
            {name: method.compare(each.template, profile) for name, profile in profiles.items()},
        )
        for each in described.signatures
    ]


def describe_image(image: ImageSource, region: Sequence[int] | None, method: Method) -> Described:
    with naming(name_of(image)):
        return extract(preprocess(image, None if region is None else Box(*map(int, region))), method)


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
