"""Turn a score into one of three decisions."""

from collections.abc import Sequence
from dataclasses import dataclass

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
    needed = thresholds.strict_accept_from if (amount or 0) > settings.strict_amount else thresholds.accept_from
    doubts = {
        Reason.UNCERTAIN_MATCH: not score >= needed,  # Written so that NaN is a doubt.
        Reason.LIKE_KNOWN_FORGERY: like_forgery,
        Reason.HIGH_VALUE: (amount or 0) > settings.high_value_amount,
    }
    reasons = tuple(reason for reason, holds in doubts.items() if holds)
    return Decision.REVIEW if reasons else Decision.ACCEPT, reasons
