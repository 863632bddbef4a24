"""Move evidence and history from Redis to the store in bulk, away from the path of any job."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from paraph.bank.presentments import Presentments
from paraph.errors import ServiceUnavailable
from paraph.jobs.connection import read_entries
from paraph.jobs.evidence.archive import Archive
from paraph.jobs.evidence.records import Evidence
from paraph.jobs.ledger import OUTBOX, Ledger
from paraph.jobs.memory import trim_outcomes
from paraph.storage.mounted import MountedFolder
from paraph.storage.store import Store

SEGMENT_ENTRIES = 2000
HISTORY_ACCOUNTS = 256
LOCK, LOCK_S = "history", 30


class Archiver:
    def __init__(self, store: Store, ledger: Ledger) -> None:
        self._ledger, self._token = ledger, secrets.token_hex(8)
        self._store, self._archive = store, Archive(store, ledger.redis)
        self.presentments = Presentments(store, ledger.redis, ledger.settings.history_days)

    def step(self) -> bool:
        """Whether more is waiting."""
        if isinstance(self._store, MountedFolder):
            self._store.check()
            self._store.vouch()  # Again, in case Redis has been emptied since.
        entries = islice(read_entries(self._ledger.redis, OUTBOX), SEGMENT_ENTRIES)
        if evidence := [Evidence.from_outbox(*entry) for entry in entries]:
            self._archive.add(evidence)
            self._ledger.archived([each.entry for each in evidence])
        trim_outcomes(self._ledger.redis, self._ledger.settings)
        saved = 0
        if self._ledger.lock(LOCK, self._token, LOCK_S):
            try:
                saved = self.presentments.save(HISTORY_ACCOUNTS, lambda: self._ledger.lock(LOCK, self._token, LOCK_S))
            finally:
                self._ledger.lock(LOCK, self._token, 0)
        return len(evidence) == SEGMENT_ENTRIES or saved == HISTORY_ACCOUNTS

    @contextmanager
    def presentments_paused(self) -> Iterator[None]:
        """So that no history is written back for an account that is being deleted."""
        deadline = time.monotonic() + 2 * LOCK_S
        while not self._ledger.lock(LOCK, self._token, LOCK_S):
            if time.monotonic() > deadline:
                raise ServiceUnavailable("the sweeper is too busy archiving; try again")
            time.sleep(0.01)
        try:
            yield
        finally:
            self._ledger.lock(LOCK, self._token, 0)
