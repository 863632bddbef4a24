"""Wake the jobs whose message was lost, whose worker died, or whose pause is over. Several sweepers may run at once.

The archiver runs beside it in a thread of its own, so that a store that hangs delays no job's recovery.
"""

import threading

import structlog

from paraph.jobs.connection import connect, reaching_redis
from paraph.jobs.evidence.archiver import Archiver
from paraph.jobs.ledger import Ledger
from paraph.settings import Settings
from paraph.storage.store import open_own_store
from paraph_workers.broker import Broker
from paraph_workers.loop import run_loop, stop_on_signals

SWEEP_INTERVAL_S = 0.25
ARCHIVE_INTERVAL_S = 2

log = structlog.get_logger()


class Sweeper:
    def __init__(self, settings: Settings) -> None:
        self._ledger, self._broker = Ledger(connect(settings), settings), Broker(settings)
        self._archiver = Archiver(open_own_store(settings, self._ledger.redis), self._ledger)

    def run(self) -> None:
        stopping = stop_on_signals()
        archiving = threading.Thread(target=self._archive, args=[stopping])
        archiving.start()
        try:
            run_loop("sweeper", self._sweep, stopping)
        finally:
            stopping.set()
            archiving.join()
        with reaching_redis():
            while self._archiver.step():
                pass

    def _sweep(self) -> float:
        self._ledger.beat("sweeper")
        for wake in self._ledger.sweep():
            self._broker.send(wake)
            log.info("job_woken", job_id=wake.job_id, stage=wake.stage.value)
        return SWEEP_INTERVAL_S

    def _archive(self, stopping: threading.Event) -> None:
        try:
            run_loop("archiver", lambda: 0 if self._archiver.step() else ARCHIVE_INTERVAL_S, stopping)
        finally:
            stopping.set()  # A fault here ends the process, where whatever runs it can see.
