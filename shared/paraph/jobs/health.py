"""How much work waits where, for how long, and whether it is moving."""

from collections.abc import Collection
from dataclasses import dataclass

from paraph.errors import StoreUnavailable
from paraph.jobs import wire
from paraph.jobs.connection import now_ms, oldest_entry_ms
from paraph.jobs.ledger import HOST, OUTBOX, Ledger
from paraph.storage.store import Store

LOOPS = ("intake", "sweeper")
STAGES = tuple(stage.value for stage in wire.Stage)
STALL_S = 60  # ledger.lua keeps a sign of life for as long.


@dataclass(frozen=True)
class Queue:
    name: str
    depth: int
    oldest_s: float | None


def queues(ledger: Ledger) -> list[Queue]:
    """The intake streams, then each stage's unfinished jobs as the ledger has them, then the outcomes."""
    now = now_ms(ledger.redis)

    def age(milliseconds: int | None) -> float | None:
        return None if milliseconds is None else max(0, now - milliseconds) / 1000

    def stream(name: str) -> Queue:
        return Queue(name, ledger.redis.xlen(name), age(oldest_entry_ms(ledger.redis, name)))

    entered: dict[str, list[int]] = {stage: [] for stage in STAGES}
    for stage, since in ledger.fields_of(ledger.unfinished(), "stage", "entered_at"):
        if stage and since:
            entered[stage.decode()].append(int(since))
    return [
        *map(stream, (wire.URGENT_JOBS, wire.JOBS, wire.ENROLMENTS)),
        *(Queue(stage, len(times), age(min(times, default=None))) for stage, times in entered.items()),
        *map(stream, (wire.RESULTS, wire.DEAD, OUTBOX)),
    ]


def find_problems(ledger: Ledger, store: Store, parts_here: Collection[str] = ()) -> list[str]:
    """What is wrong with the whole service or, given some stages or loops, with those on this host."""
    waited = {queue.name: queue.oldest_s or 0 for queue in queues(ledger)}
    suffix, where = (f"@{HOST}", " here") if parts_here else ("", "")
    found = []
    for part in parts_here or (*LOOPS, *STAGES):
        if ledger.redis.exists(f"paraph:alive:{part}{suffix}"):
            continue
        if part in LOOPS:
            found.append(f"no {part} is running{where}; start `paraph {part}` or `paraph up`")
        elif waited[part] > STALL_S:
            found.append(f"{part} has finished nothing{where} for {STALL_S} s, and jobs wait; see its workers' logs")
    if not parts_here and waited[OUTBOX] > STALL_S:
        found.append(f"evidence has waited {waited[OUTBOX]:.0f} s for the archive; see the sweeper's log")
    if not parts_here:
        try:
            store.check()
        except StoreUnavailable as error:
            found.append(str(error))
    return found
