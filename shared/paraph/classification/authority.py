"""Whether the people who signed were allowed to."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field

from paraph.classification.mandate import Mandate
from paraph.verdict import Reason


@dataclass(frozen=True)
class Authority:
    """An account's terms on the date of presentment. Signers are given by name; the default lets anyone sign alone."""

    date: datetime.date = datetime.date.min
    mandate: Mandate | None = None
    needs_mandate: bool = False  # Its paid cheques usually bear two signatures.
    removed: frozenset[str] = frozenset()
    not_yet: frozenset[str] = frozenset()  # whose first day is still to come
    unnamed: frozenset[str] = frozenset()
    facsimiles: frozenset[str] = frozenset()
    mandate_version: str | None = None
    signers_version: str | None = None

    def signatures_needed(self, amount: int | None) -> int:
        rules = self.mandate.rules_for(amount, self.date) if self.mandate else ()
        return min((len(rule.signed_by) for rule in rules), default=1)


@dataclass(frozen=True)
class Hand:
    """An accepted signature."""

    signer: str  # whom it is most like
    passes_for: frozenset[str] = field(default_factory=frozenset)  # everyone as whom it would have been accepted


def distinct_people(hands: Sequence[Hand]) -> list[str]:
    """One person twice is one signer, even where the bank has enrolled them under two names."""
    counted: list[Hand] = []
    for hand in hands:
        if not any({hand.signer, *hand.passes_for} & {other.signer, *other.passes_for} for other in counted):
            counted.append(hand)
    return [hand.signer for hand in counted]


def objections(authority: Authority, hands: Sequence[Hand], amount: int | None) -> list[Reason]:
    people, mandate = [name for name in distinct_people(hands) if name not in authority.not_yet], authority.mandate
    if mandate is None:
        doubts = {Reason.MANDATE_NOT_MET: bool(hands) and not people, Reason.MANDATE_NEEDED: authority.needs_mandate}
    else:
        # An unnamed signer may be the very person whom the mandate limits.
        counted = [name for name in people if not (mandate.named_signers and name in authority.unnamed)]
        doubts = {
            Reason.MANDATE_NOT_MET: not mandate.is_met(counted, amount, authority.date),
            Reason.MANDATE_REFERS: mandate.refers(amount),
        }
    return [reason for reason, holds in doubts.items() if holds]
