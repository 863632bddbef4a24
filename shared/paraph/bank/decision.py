"""Turn a score into one of three decisions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from paraph.settings import Settings
from paraph.verdict import Decision, Reason


@dataclass(frozen=True)
class Thresholds:
    """Scores for signers with at least this many references. Fewer references send more to review."""

    references: int
    reject_below: float
    accept_from: float
    strict_accept_from: float  # for amounts above PARAPH_STRICT_AMOUNT


def thresholds_for(references: int, table: Sequence[Thresholds]) -> Thresholds:
    return max((row for row in table if row.references <= references), key=lambda row: row.references)


def for_chances(thresholds: Thresholds, chances: float) -> Thresholds:
    """Each signer is another chance for a forger, so the odds must be that much better."""
    if chances <= 1:
        return thresholds

    def raised(score: float) -> float:
        return score if score >= 1 else score / (score + (1 - score) / chances)

    accept, strict = raised(thresholds.accept_from), raised(thresholds.strict_accept_from)
    return replace(thresholds, accept_from=accept, strict_accept_from=strict)


def needed_score(thresholds: Thresholds, amount: int | None, settings: Settings) -> float:
    return thresholds.strict_accept_from if (amount or 0) > settings.strict_amount else thresholds.accept_from


def decide(
    score: float,
    thresholds: Thresholds,
    amount: int | None,
    settings: Settings,
    *,
    like_forgery: bool = False,
    unclear: bool = False,
) -> tuple[Decision, tuple[Reason, ...]]:
    if score < thresholds.reject_below:
        return (
            (Decision.REVIEW, (Reason.UNCLEAR_SIGNATURE,))
            if unclear
            else (Decision.REJECT, (Reason.SIGNATURE_MISMATCH,))
        )
    doubts = {
        Reason.UNCERTAIN_MATCH: not score >= needed_score(thresholds, amount, settings),  # So that NaN is a doubt.
        Reason.LIKE_KNOWN_FORGERY: like_forgery,
        Reason.HIGH_VALUE: (amount or 0) > settings.high_value_amount,
    }
    reasons = tuple(reason for reason, holds in doubts.items() if holds)
    return Decision.REVIEW if reasons else Decision.ACCEPT, reasons
