"""The four stages. `paraph.verify` calls them in a row, and each queue calls one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from paraph.classification.decision import decide, thresholds_for
from paraph.errors import UnusableReference
from paraph.features.template import Template
from paraph.imaging.decoding import decode
from paraph.imaging.finding import find_signatures
from paraph.imaging.signature import Findings, Signature
from paraph.methods.contract import Comparison, Method, Profile
from paraph.settings import Settings
from paraph.sources import ImageSource
from paraph.verdict import Box, Decision, Reason, SignerVerdict, Verdict

MAX_REFERENCES = 100  # For one signer, and as many known forgeries.


@dataclass(frozen=True)
class DescribedSignature:
    box: Box
    unclear: bool
    digest: str
    template: Template


@dataclass(frozen=True)
class Described:
    signatures: list[DescribedSignature]
    problem: Reason | None


@dataclass(frozen=True)
class MatchedSignature:
    box: Box
    unclear: bool
    comparisons: dict[str, Comparison]  # by signer


@dataclass(frozen=True)
class Matched:
    signatures: list[MatchedSignature]
    problem: Reason | None


def preprocess(image: ImageSource, region: Box | None = None) -> Findings:
    return find_signatures(decode(image), region)


def extract(findings: Findings, method: Method) -> Described:
    signatures = [
        DescribedSignature(each.box, each.unclear, each.digest, method.describe(each.ink))
        for each in findings.signatures
    ]
    return Described(signatures, findings.problem)


def match(described: Described, profiles: Mapping[str, Profile], method: Method) -> Matched:
    signatures = [
        MatchedSignature(
            each.box, each.unclear, {name: method.compare(each.template, profile) for name, profile in profiles.items()}
        )
        for each in described.signatures
    ]
    return Matched(signatures, described.problem)


def classify(matched: Matched, method: Method, amount: int | None, settings: Settings) -> Verdict:
    """Any one of the account's signers will do, so the best signature speaks for the image."""
    if not matched.signatures:
        return Verdict(Decision.REVIEW, None, (matched.problem or Reason.NO_SIGNATURE,), None, (), method.model)
    judged = [_judge(signature, method, amount, settings) for signature in matched.signatures]
    best, reasons = max(judged, key=lambda each: each[0].score)
    return Verdict(best.decision, best.score, reasons, best.box, tuple(signer for signer, _ in judged), method.model)


def score(comparison: Comparison, method: Method) -> float:
    log_odds = sum(method.score_parts(comparison).values())
    return 1 / (1 + math.exp(min(-log_odds, 700)))


def reference_signature(image: ImageSource, region: Box | None = None) -> Signature:
    findings = preprocess(image, region)
    if findings.problem:
        raise UnusableReference(f"cannot be a reference: {findings.problem}")
    if len(findings.signatures) > 1:
        raise UnusableReference("has more than one signature; give the region of this signer's")
    return findings.signatures[0]


def check_reference_count(references: int, forgeries: int = 0) -> None:
    if references == 0:
        raise UnusableReference("a signer needs at least one genuine reference")
    if max(references, forgeries) > MAX_REFERENCES:
        raise UnusableReference(f"a signer may have at most {MAX_REFERENCES} references, and as many known forgeries")


def _judge(
    signature: MatchedSignature, method: Method, amount: int | None, settings: Settings
) -> tuple[SignerVerdict, tuple[Reason, ...]]:
    """As the signer whom it is most like."""
    value, name = max((score(comparison, method), name) for name, comparison in signature.comparisons.items())
    best = signature.comparisons[name]
    thresholds = thresholds_for(best.references, method.thresholds)
    decision, reasons = decide(
        value, thresholds, amount, settings, like_forgery=best.like_forgery, unclear=signature.unclear
    )
    return SignerVerdict(name, signature.box, value, decision), reasons
