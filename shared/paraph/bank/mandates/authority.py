"""Whether the people who signed were allowed to."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from paraph.bank.mandates.mandate import Mandate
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

    @classmethod
    def of_one_signer(cls, name: str, facsimile: bool) -> "Authority":
        return cls(facsimiles=frozenset([name] if facsimile else []))


@dataclass(frozen=True)
class GoodSignature:
    """One that would be accepted alone."""

    signer: str  # whom it is most like
    resembles: frozenset[str] = frozenset()  # The bank may have enrolled one person under several names.

    @property
    def possible_signers(self) -> frozenset[str]:
        return self.resembles | {self.signer}


def by_different_people(signatures: Sequence[GoodSignature]) -> list[GoodSignature]:
    """Without those that may be by the same person as an earlier one."""
    return [
        each
        for place, each in enumerate(signatures)
        if not any(each.possible_signers & earlier.possible_signers for earlier in signatures[:place])
    ]


def objections(authority: Authority, signatures: Sequence[GoodSignature], amount: int | None) -> list[Reason]:
    mandate = authority.mandate
    valid = [each for each in by_different_people(signatures) if each.signer not in authority.not_yet]
    if mandate is None:
        doubts = {Reason.MANDATE_NOT_MET: signatures and not valid, Reason.MANDATE_NEEDED: authority.needs_mandate}
        return [reason for reason, holds in doubts.items() if holds]
    within_limits = [
        each.signer for each in valid if all(mandate.is_within_limit(name, amount) for name in each.possible_signers)
    ]
    # An unnamed signer may be the very person whom the mandate limits.
    counted = [name for name in within_limits if not (mandate.named_signers and name in authority.unnamed)]
    doubts = {
        Reason.MANDATE_NOT_MET: not mandate.is_met(counted, amount, authority.date),
        Reason.MANDATE_REFERS: mandate.refers(amount),
    }
    return [reason for reason, holds in doubts.items() if holds]
