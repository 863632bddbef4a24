"""How much work waits where, and for how long."""

from dataclasses import dataclass
from typing import Any, cast

from redis import Redis

from paraph.jobs import wire
from paraph.jobs.ledger import DUE, record_key

LOOPS = ("intake", "sweeper")
HEARTBEAT_S = 10


@dataclass(frozen=True)
class Queue:
    name: str
    depth: int
    oldest_s: float | None


def beat(redis: Redis, loop: str) -> None:
    redis.set(f"paraph:alive:{loop}", 1, ex=HEARTBEAT_S)


def stopped_loops(redis: Redis) -> list[str]:
    return [loop for loop in LOOPS if not redis.exists(f"paraph:alive:{loop}")]


def queues(redis: Redis) -> list[Queue]:
    """The intake streams, then each stage's unfinished jobs as the ledger has them, then the outcomes."""
    seconds, microseconds = redis.time()
    now_ms = seconds * 1000 + microseconds // 1000

    def age(milliseconds: list[int]) -> float | None:
        return max(0, now_ms - min(milliseconds)) / 1000 if milliseconds else None

    def stream(name: str) -> Queue:
        oldest = [int(entry_id.split(b"-")[0]) for entry_id, _ in cast(list[Any], redis.xrange(name, count=1))]
        return Queue(name, redis.xlen(name), age(oldest))

    reads = redis.pipeline(transaction=False)
    for job_id in cast(list[bytes], redis.zrange(DUE, 0, -1)):
        reads.hmget(record_key(job_id.decode()), ["stage", "queued_at"])
    queued_at: dict[str, list[int]] = {stage.value: [] for stage in wire.Stage}
    for stage, since in reads.execute():
        if stage:
            queued_at[stage.decode()].append(int(since or now_ms))
    return [
        *map(stream, (wire.URGENT_JOBS, wire.JOBS, wire.ENROLMENTS)),
        *(Queue(stage, len(times), age(times)) for stage, times in queued_at.items()),
        *map(stream, (wire.RESULTS, wire.DEAD)),
    ]
