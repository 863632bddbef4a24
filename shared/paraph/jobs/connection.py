"""The connection to Redis, and reading its streams."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from redis import Redis, RedisError
from redis.backoff import ExponentialBackoff
from redis.retry import Retry

from paraph.errors import BadSetting, ServiceUnavailable
from paraph.settings import Settings

PAGE = 500
PATIENT_RETRIES = 10  # About six seconds, which outlasts a restart.


def connect(settings: Settings, retries: int = 1) -> Redis:
    """A command may be sent again, which every one of Paraph's can bear."""
    retry = Retry(ExponentialBackoff(cap=1, base=0.025), retries)
    try:
        return Redis.from_url(
            settings.redis_address(), protocol=2, socket_timeout=10, socket_connect_timeout=5, retry=retry
        )
    except ValueError:
        raise BadSetting("PARAPH_REDIS_URL must look like redis://host:6379/0, rediss://... or unix://...") from None


@contextmanager
def reaching_redis() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        raise ServiceUnavailable(f"Redis failed: {error} Is `paraph up` running, or PARAPH_REDIS_URL right?") from None


def read_entries(redis: Redis, stream: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The id and fields of each entry that a stream holds now, oldest first."""
    newest = cast(list[Any], redis.xrevrange(stream, count=1))
    after = "0"
    while newest and (page := cast(list[Any], redis.xrange(stream, f"({after}", newest[0][0], count=PAGE))):
        yield from ((entry_id.decode(), as_text(fields)) for entry_id, fields in page)
        after = page[-1][0].decode()


def read_stream(redis: Redis, stream: str) -> Iterator[str]:
    """The JSON of each entry of a stream of outcomes."""
    return (fields["json"] for _, fields in read_entries(redis, stream))


def as_text(fields: dict[bytes, bytes]) -> dict[str, str]:
    return {name.decode(errors="replace"): value.decode(errors="replace") for name, value in fields.items()}


def entry_ms(entry_id: str | bytes) -> int:
    return int(entry_id.split(b"-")[0] if isinstance(entry_id, bytes) else entry_id.split("-")[0])


def oldest_entry_ms(redis: Redis, stream: str) -> int | None:
    return next((entry_ms(entry_id) for entry_id, _ in cast(list[Any], redis.xrange(stream, count=1))), None)


def now_ms(redis: Redis) -> int:
    seconds, microseconds = redis.time()
    return seconds * 1000 + microseconds // 1000
