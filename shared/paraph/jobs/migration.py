"""Bring what an earlier release stored up to date. It is safe to repeat or interrupt."""

from paraph.bank.accounts.registry import Registry
from paraph.bank.respelling import awaiting_a_mandate, respell_accounts
from paraph.jobs.evidence.archiver import Archiver
from paraph.jobs.ledger import Ledger

MIGRATED = "paraph:migrated"  # In Redis, so that only the first start of a service reads every account's name.


def migrate(registry: Registry, ledger: Ledger) -> list[str]:
    """A line for each thing that it changed, or that a person must still do."""
    archiver = Archiver(registry.store, ledger)
    while archiver.step():
        pass
    with archiver.presentments_paused():
        changed = list(respell_accounts(registry, archiver.presentments))
    ledger.redis.set(MIGRATED, 1)
    return [*changed, *awaiting_a_mandate(registry)]


def is_migrated(ledger: Ledger) -> bool:
    return bool(ledger.redis.exists(MIGRATED))
