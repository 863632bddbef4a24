"""The scores at which a signature is rejected and accepted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace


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
