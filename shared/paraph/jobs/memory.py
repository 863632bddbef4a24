"""Keep Redis bounded: refuse one that evicts, trim what has been read, and hold producers back from its limit."""

import time
from typing import Any, cast

from redis import Redis

from paraph.errors import BadSetting, ServiceUnavailable
from paraph.jobs.connection import entry_ms, now_ms, oldest_entry_ms, reaching_redis
from paraph.jobs.ledger import OUTBOX
from paraph.jobs.wire import ENROLLED, RESULTS
from paraph.settings import Settings

PRODUCERS_STOP_AT = 0.6  # Of Redis's limit. A finished job takes more room than a waiting one.
CHECK_EVERY_BYTES = 100_000
ROOM_WAIT_S = 60
READ_GRACE_MS = 3_600_000  # Readers outside any group, such as `Client.wait`, get this long.
TRIM_LIMIT = 50_000  # Entries at a time, so that Redis is never held up.


def refuse_eviction(redis: Redis) -> None:
    with reaching_redis():
        policy = redis.info("memory").get("maxmemory_policy", "noeviction")
    if policy != "noeviction":
        raise BadSetting(
            f"this Redis deletes keys when it is full ({policy}), which loses jobs; set maxmemory-policy noeviction"
        )


def memory_use(redis: Redis) -> tuple[int, int]:
    """Bytes used, and the limit. With no `maxmemory`, that is the machine's memory, or 0 if Redis does not say."""
    memory = redis.info("memory")
    return memory["used_memory"], memory.get("maxmemory") or memory.get("total_system_memory", 0)


class Headroom:
    """Makes a producer wait while Redis is nearly full."""

    def __init__(self, redis: Redis, patience_s: float = ROOM_WAIT_S) -> None:
        self._redis, self.patience_s = redis, patience_s
        self._allowance, self._checked = 0, 0.0

    def reserve(self, byte_count: int) -> None:
        self._allowance -= byte_count
        start = time.monotonic()
        while self._allowance < 0 or start - self._checked > 1:
            used, limit = memory_use(self._redis)
            if not limit or used < PRODUCERS_STOP_AT * limit:
                self._allowance, self._checked = CHECK_EVERY_BYTES, start
            elif time.monotonic() - start < self.patience_s:
                time.sleep(0.5)
            else:
                raise ServiceUnavailable(
                    f"Redis is {used / limit:.0%} full, so this job was not added; raise its maxmemory, "
                    'or see "Redis is filling up" in docs/operations.md'
                )


def trim_outcomes(redis: Redis, settings: Settings) -> None:
    """An outcome goes once it is archived, and either every consumer group is past it or its job is forgotten."""
    now = now_ms(redis)
    forgotten = now - round(settings.keep_jobs_days * 86_400_000)
    # An outcome and its evidence are added together, but the clock may tick between them.
    archived = (oldest_entry_ms(redis, OUTBOX) or now) - 1000
    for stream in (RESULTS, ENROLLED):
        groups = cast(list[Any], redis.xinfo_groups(stream)) if redis.exists(stream) else []
        read = min((_unread_from(redis, stream, group) for group in groups), default=0)
        before = min(archived, max(forgotten, min(read, now - READ_GRACE_MS)))
        redis.xtrim(stream, minid=max(0, before), approximate=True, limit=TRIM_LIMIT)


def _unread_from(redis: Redis, stream: str, group: dict[str, Any]) -> int:
    pending = redis.xpending(stream, group["name"])
    return entry_ms(pending["min"] or group["last-delivered-id"])
