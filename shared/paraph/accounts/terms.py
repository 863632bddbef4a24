"""An account's signers and mandate, as a log of changes that is only ever added to."""

import datetime
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from paraph.classification.authority import Authority
from paraph.classification.mandate import Mandate
from paraph.storage.records import Record


class Change(Record, frozen=True, kw_only=True):
    """To one signer, if it has a person, or else to the mandate. What is None stays as it was."""

    at: datetime.datetime = msgspec.field(default_factory=lambda: datetime.datetime.now(datetime.UTC))
    nonce: str = msgspec.field(default_factory=lambda: secrets.token_hex(2))
    by: str
    first_day: datetime.date | None = None  # of presentment. With none, it holds for every cheque not yet decided.

    person: str | None = None
    name: str | None = None
    unnamed: bool | None = None
    may_sign: bool | None = None
    facsimile: bool | None = None

    mandate: Mandate | None = None
    needs_mandate: bool | None = None

    @property
    def change_id(self) -> str:
        return f"{self.at:%Y%m%dT%H%M%S.%f}-{self.nonce}"


@dataclass(frozen=True)
class Signer:
    person: str  # Whose references these are. One person may sign for several accounts.
    name: str = ""
    unnamed: bool = False
    may_sign: bool | None = None  # None before their first day, and False once removed
    facsimile: bool = False


def signers_on(changes: Sequence[Change], date: datetime.date) -> dict[str, Signer]:
    """Everyone who has been or will be a signer, by their latest name."""
    signers: dict[str, Signer] = {}
    for change in sorted(changes, key=lambda change: change.change_id):
        if change.person:
            signer = signers.get(change.person, Signer(change.person))
            signers[change.person] = replace(signer, **_given(change, "name", "unnamed"))
    for change in _in_force(changes, date):
        if change.person:
            signers[change.person] = replace(signers[change.person], **_given(change, "may_sign", "facsimile"))
    return {signer.name: signer for signer in sorted(signers.values(), key=lambda signer: signer.name)}


def authority_on(changes: Sequence[Change], date: datetime.date) -> Authority:
    signers, in_force = signers_on(changes, date).values(), _in_force(changes, date)
    mandate = next((change for change in reversed(in_force) if change.mandate), None)
    return Authority(
        date,
        mandate.mandate if mandate else None,
        needs_mandate=any(change.needs_mandate for change in in_force),
        removed=frozenset(each.name for each in signers if each.may_sign is False),
        not_yet=frozenset(each.name for each in signers if each.may_sign is None),
        unnamed=frozenset(each.name for each in signers if each.unnamed),
        facsimiles=frozenset(each.name for each in signers if each.facsimile),
        mandate_version=mandate.change_id if mandate else None,
        signers_version=next((change.change_id for change in reversed(in_force) if change.person), None),
    )


def _in_force(changes: Sequence[Change], date: datetime.date) -> list[Change]:
    """In the order in which they took effect. One that is backdated still overrides all that were made before it."""
    begun = (change for change in changes if (change.first_day or date) <= date)
    return sorted(begun, key=lambda each: (max(each.first_day or each.at.date(), each.at.date()), each.change_id))


def _given(change: Change, *fields: str) -> dict[str, Any]:
    return {name: value for name in fields if (value := getattr(change, name)) is not None}
