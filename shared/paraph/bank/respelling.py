"""Move the accounts that release 0.1 kept as they were typed, such as 12345-003:123-456-7, to their one spelling."""

import datetime
from collections.abc import Iterator

from msgspec.structs import replace

from paraph.bank.accounts.layout import account_prefix
from paraph.bank.accounts.names import canonical_account
from paraph.bank.accounts.registry import Registry
from paraph.bank.accounts.terms import Change, mandates_from, signers_on
from paraph.bank.mandates.mandate import Mandate
from paraph.bank.presentments import Presentments
from paraph.bank.references.held import all_held, hold

BY = "paraph migrate"


def respell_accounts(registry: Registry, presentments: Presentments) -> Iterator[str]:
    """Yields a line for each account moved. The old spelling goes last, so an interrupted run can be repeated."""
    for old in [each for each in registry.accounts() if each != canonical_account(each)]:
        new = canonical_account(old)
        _move_terms(registry, old, new)
        presentments.copy(old, new)
        for held in all_held(registry.store, old):
            hold(registry.store, replace(held, account=new))
        for key in registry.store.keys(f"{account_prefix(old)}enrolled/"):
            registry.store.put(key.replace(account_prefix(old), account_prefix(new)), registry.store.get(key) or b"")
        registry.declare(new)
        registry.delete(old)
        yield f"{old} is now {new}"


def awaiting_a_mandate(registry: Registry) -> Iterator[str]:
    """A line for each account that was made of two, and whose mandate nobody has set since."""
    for account in (each for each in registry.accounts() if "-" in each.partition(":")[0]):
        for day, change in mandates_from(
            registry.changes(account), registry.clock.today(), registry.clock.zone
        ).items():
            if change.by == BY:
                yield f"{account} had two spellings; a clerk sees its cheques until you set its mandate from {day}"


def _move_terms(registry: Registry, old: str, new: str) -> None:
    """If both spellings had signers, their terms may disagree, so only a person can say which hold."""
    moving = registry.changes(old)
    moved = {each.change_id for each in moving}
    staying = [each for each in registry.changes(new) if each.change_id not in moved and each.by != BY]
    taken = signers_on(staying, datetime.date.max)
    for change in moving:
        clashes = change.name in taken and taken[change.name].person != change.person
        registry.put(new, replace(change, name=f"{change.name} ({old.partition(':')[2]})") if clashes else change)
    if moving and staying:
        to_come = {each.first_day for each in (*moving, *staying) if each.mandate and each.first_day}
        for day in (None, *(each for each in sorted(to_come) if each > registry.clock.today())):
            registry.record(new, Change(by=BY, first_day=day, mandate=Mandate(always_refer=True)))
