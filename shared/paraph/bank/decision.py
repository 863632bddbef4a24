"""Turn a score into one of three decisions."""

from paraph.engine.classification.thresholds import Thresholds
from paraph.settings import Settings
from paraph.verdict import Decision, Reason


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
