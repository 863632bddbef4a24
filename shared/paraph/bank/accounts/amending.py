"""Changes to an account's signers and mandate, each checked before it is recorded."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from paraph.bank.accounts.names import checked_name
from paraph.bank.accounts.registry import Registry
from paraph.bank.accounts.terms import Change, mandate_on
from paraph.bank.mandates.mandate import Mandate, check_signers
from paraph.errors import Refused, UnknownAccount, notify


@dataclass(frozen=True)
class Amender:
    registry: Registry
    account: str
    by: str
    first_day: datetime.date | None = None

    def set_mandate(self, mandate: Mandate) -> Change:
        if not (signers := self.registry.signers(self.account)):
            raise UnknownAccount("the account has no signers; enrol them first")
        check_signers(mandate, [name for name, signer in signers.items() if not signer.unnamed])
        change, clock = self._record(Change(by=self.by, mandate=mandate)), self.registry.clock
        final = mandate_on(self.registry.changes(self.account), datetime.date.max, clock.zone)
        if final and final.mandate != mandate:
            notify(
                f"a mandate that was set earlier takes this one's place from {final.first_day}; "
                "`paraph accounts mandate ACCOUNT` shows it, and one with that first day replaces it"
            )
        return change

    def set_signer(self, name: str, *, may_sign: bool | None = None, facsimile: bool | None = None) -> Change:
        person = self.registry.signer(self.account, name).person
        return self._record(Change(by=self.by, person=person, may_sign=may_sign, facsimile=facsimile))

    def rename(self, name: str, new_name: str) -> Change:
        signer = self.registry.signer(self.account, name)
        if any(each.mandate and name in each.mandate.named_signers for each in self.registry.changes(self.account)):
            raise Refused("a mandate names this signer, so the name must stay")
        return self._record(Change(by=self.by, person=signer.person, name=self._free(new_name), unnamed=False))

    def share(self, name: str, other_account: str) -> Change:
        """The signer of that name on another account signs for this one too, with the same references."""
        signer = self.registry.signer(other_account, name)
        if any(each.person == signer.person for each in self.registry.signers(self.account).values()):
            raise Refused("this person is already a signer of the account")
        change = Change(by=self.by, person=signer.person, name=self._free(name), unnamed=signer.unnamed, may_sign=True)
        return self._record(change)

    def _free(self, name: str) -> str:
        if (name := checked_name(name, "signer")) in self.registry.signers(self.account):
            raise Refused("the account already has a signer of that name")
        return name

    def _record(self, change: Change) -> Change:
        """Loading the same file again adds no version."""
        change = msgspec.structs.replace(change, first_day=self.first_day)
        earlier = [each for each in self.registry.changes(self.account) if each.person == change.person]
        return earlier[-1] if earlier and _repeats(change, earlier) else self.registry.record(self.account, change)


def _repeats(change: Change, earlier: Sequence[Change]) -> bool:
    *before, last = earlier
    # A mandate that was made before the last one, but dated after it, may have taken its place since. The date is
    # UTC's, which in any zone is early enough.
    overtaken = any(each.mandate and each.first_day and each.first_day >= last.at.date() for each in before)
    return not overtaken and change == msgspec.structs.replace(last, at=change.at, nonce=change.nonce, by=change.by)
