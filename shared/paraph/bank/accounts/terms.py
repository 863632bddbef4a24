"""An account's signers and mandate, as a log of changes that is only ever added to."""

import datetime
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from paraph.bank.mandates.authority import Authority
from paraph.bank.mandates.mandate import Mandate
from paraph.storage.records import StoredRecord


class Change(StoredRecord, frozen=True, kw_only=True):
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

    def holds_on(self, date: datetime.date) -> bool:
        return (self.first_day or date) <= date


@dataclass(frozen=True)
class Signatory:
    person: str  # Whose references these are. One person may sign for several accounts.
    name: str = ""
    unnamed: bool = False
    may_sign: bool | None = None  # None before their first day, and False once removed
    facsimile: bool = False


def signers_on(changes: Sequence[Change], date: datetime.date) -> dict[str, Signatory]:
    """Everyone who has been or will be a signer, by their latest name. `changes` are in the order made."""
    signers: dict[str, Signatory] = {}
    # In the order made, so that a removal also cancels a first day that has not come yet.
    for change in changes:
        if change.person:
            dated = ("may_sign", "facsimile") if change.holds_on(date) else ()
            signer = signers.get(change.person, Signatory(change.person))
            signers[change.person] = replace(signer, **_given(change, "name", "unnamed", *dated))
    return {signer.name: signer for signer in sorted(signers.values(), key=lambda signer: signer.name)}


def authority_on(changes: Sequence[Change], date: datetime.date, zone: datetime.tzinfo | None) -> Authority:
    signers, in_force = signers_on(changes, date).values(), [each for each in changes if each.holds_on(date)]
    mandate = mandate_on(changes, date, zone)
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


def mandate_on(changes: Sequence[Change], date: datetime.date, zone: datetime.tzinfo | None) -> Change | None:
    """The last to take effect. One that is backdated takes effect when it is made, so it overrides all before it."""

    def took_effect(change: Change) -> tuple[datetime.date, str]:
        made = change.at.astimezone(zone).date()
        return max(change.first_day or made, made), change.change_id

    return max((each for each in changes if each.mandate and each.holds_on(date)), key=took_effect, default=None)


def mandates_from(
    changes: Sequence[Change], today: datetime.date, zone: datetime.tzinfo | None
) -> dict[datetime.date, Change]:
    """The mandate in force today, and each that is to take over, by its first day."""
    days = {today, *(each.first_day for each in changes if each.mandate and each.first_day and each.first_day > today)}
    return {day: change for day in sorted(days) if (change := mandate_on(changes, day, zone))}


def _given(change: Change, *fields: str) -> dict[str, Any]:
    return {name: value for name in fields if (value := getattr(change, name)) is not None}
