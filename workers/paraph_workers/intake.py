"""Move entries from the intake streams into the ledger. Several intakes may run at once."""

from typing import Any, cast

from celery import Celery

from paraph.jobs.ledger import Ledger
from paraph.jobs.wire import ENROLMENTS, JOBS, URGENT_JOBS
from paraph.settings import Settings
from paraph_workers.broker import send

BATCH = 32
IDLE_BLOCK_MS = 1000
FULL_BLOCK_MS = 50


def take_in(ledger: Ledger, app: Celery, settings: Settings) -> float:
    # A backlog waits cheaply in its stream. Urgent jobs are exempt from the bound.
    room = min(BATCH, settings.max_in_flight - ledger.in_flight())
    streams = (URGENT_JOBS, ENROLMENTS, JOBS) if room > 0 else (URGENT_JOBS,)
    # Admitting an entry deletes it in the same step, so the start of a stream is always what comes next.
    found = ledger.redis.xread(dict.fromkeys(streams, 0), BATCH, IDLE_BLOCK_MS if room > 0 else FULL_BLOCK_MS)
    for name, entries in cast(list[Any], found):
        stream = name.decode()
        for entry_id, raw in entries if stream == URGENT_JOBS else entries[:room]:
            fields = {key.decode(errors="replace"): value.decode(errors="replace") for key, value in raw.items()}
            if wake := ledger.admit(stream, entry_id.decode(), fields):
                send(app, wake)
    return 0
