"""Move entries from the intake streams into the ledger. Several intakes may run at once."""

import time
from typing import Any, cast

from paraph.bank.accounts.layout import UNSAVED
from paraph.jobs.connection import as_text, connect
from paraph.jobs.ledger import OUTBOX, Ledger
from paraph.jobs.wire import ENROLMENTS, JOBS, URGENT_JOBS
from paraph.settings import Settings
from paraph_workers.broker import Broker
from paraph_workers.loop import run_loop, stop_on_signals

BATCH = 32
IDLE_BLOCK_MS = 1000
FULL_BLOCK_MS = 50
BEAT_S = 1
MAX_UNARCHIVED = 50_000  # Past this, ordinary jobs wait for the archiver, or Redis would fill with evidence.


class Intake:
    def __init__(self, settings: Settings) -> None:
        self._ledger, self._broker = Ledger(connect(settings), settings), Broker(settings)
        self._beaten, self._archiver_behind = float("-inf"), False

    def run(self) -> None:
        run_loop("intake", self._step, stop_on_signals())

    def _step(self) -> float:
        ledger = self._ledger
        if time.monotonic() - self._beaten > BEAT_S:
            ledger.beat("intake")
            self._beaten = time.monotonic()
            self._archiver_behind = max(ledger.redis.xlen(OUTBOX), ledger.redis.scard(UNSAVED)) > MAX_UNARCHIVED
        # A backlog waits cheaply in its stream. Urgent jobs are exempt from the bound.
        room = 0 if self._archiver_behind else min(BATCH, ledger.room())
        streams = (URGENT_JOBS, ENROLMENTS, JOBS) if room > 0 else (URGENT_JOBS,)
        # Admitting an entry deletes it in the same step, so the start of a stream is always what comes next.
        most, block_ms = (room, IDLE_BLOCK_MS) if room > 0 else (BATCH, FULL_BLOCK_MS)
        for stream, entries in cast(list[Any], ledger.redis.xread(dict.fromkeys(streams, 0), most, block_ms)):
            for entry_id, fields in entries:
                if wake := ledger.admit(stream.decode(), entry_id.decode(), as_text(fields)):
                    self._broker.send(wake)
        return 0
