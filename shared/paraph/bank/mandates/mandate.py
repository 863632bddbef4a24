"""Who must sign, by amount and date. docs/accounts.md describes the file."""

import datetime
from collections.abc import Collection
from itertools import permutations
from typing import Annotated

import msgspec

from paraph.errors import BadMandate

ANYONE = "anyone"
Amount = Annotated[int, msgspec.Meta(ge=0)]  # minor units


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    signed_by: Annotated[list[str], msgspec.Meta(min_length=1)]  # a signer, a group or ANYONE for each signature
    up_to: Amount | None = None
    first_day: datetime.date | None = None
    last_day: datetime.date | None = None

    def holds_on(self, date: datetime.date) -> bool:
        return (self.first_day or date) <= date <= (self.last_day or date)


class Mandate(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    rules: list[Rule] = msgspec.field(default_factory=lambda: [Rule([ANYONE])], name="rule")
    groups: dict[str, list[str]] = {}
    limits: dict[str, Amount] = {}
    refer_above: Amount | None = None
    always_refer: bool = False

    @property
    def named_signers(self) -> set[str]:
        places = {place for rule in self.rules for place in rule.signed_by} - {ANYONE, *self.groups}
        return places.union(self.limits, *self.groups.values())

    def rules_for(self, amount: int | None, date: datetime.date) -> list[Rule]:
        """Any one of these will do. A missing amount may be any amount, so it is past every limit."""
        return [rule for rule in self.rules if rule.holds_on(date) and not _exceeds(amount, rule.up_to)]

    def is_within_limit(self, signer: str, amount: int | None) -> bool:
        return not _exceeds(amount, self.limits.get(signer))

    def is_met(self, signers: Collection[str], amount: int | None, date: datetime.date) -> bool:
        within = [name for name in signers if self.is_within_limit(name, amount)]
        return any(
            all(self._fills(name, place) for name, place in zip(order, rule.signed_by, strict=True))
            for rule in self.rules_for(amount, date)
            for order in permutations(within, len(rule.signed_by))
        )

    def refers(self, amount: int | None) -> bool:
        return self.always_refer or _exceeds(amount, self.refer_above)

    def _fills(self, name: str, place: str) -> bool:
        return place == ANYONE or name in self.groups.get(place, [place])


def check_signers(mandate: Mandate, signers: Collection[str]) -> None:
    """A misspelt name under `limits` would otherwise leave the real signer with no limit."""
    if unknown := mandate.named_signers - set(signers):
        raise BadMandate(f"{min(unknown)!r} is neither a group nor a named signer of the account; enrol them first")
    if both := {ANYONE, *mandate.groups} & set(signers):
        raise BadMandate(f"{min(both)!r} is both a group and a signer; rename one")


def _exceeds(amount: int | None, limit: int | None) -> bool:
    return limit is not None and (amount is None or amount > limit)
