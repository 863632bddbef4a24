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
    poor_ink: bool = False,
    like_forgery: bool = False,
    lone_reference: bool = False,
    shares_print: bool = False,
) -> tuple[Decision, tuple[Reason, ...]]:
    """`poor_ink` keeps a signature from being rejected, and each of the other flags from being accepted."""
    if score < thresholds.reject_below:
        if poor_ink:
            return Decision.REVIEW, (Reason.UNCLEAR_SIGNATURE,)
        return Decision.REJECT, (Reason.SIGNATURE_MISMATCH,)
    enough = score >= needed_score(thresholds, amount, settings)  # False for NaN.
    doubts = {
        Reason.UNCERTAIN_MATCH: lone_reference or not enough,
        Reason.UNCLEAR_SIGNATURE: shares_print,
        Reason.LIKE_KNOWN_FORGERY: like_forgery,
        Reason.HIGH_VALUE: (amount or 0) > settings.high_value_amount,
    }
    reasons = tuple(reason for reason, holds in doubts.items() if holds)
    return Decision.REVIEW if reasons else Decision.ACCEPT, reasons
