"""The connection to Redis."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from redis import Redis, RedisError

from paraph.errors import BadSetting, ServiceUnavailable
from paraph.settings import Settings

PAGE = 500


def connect(settings: Settings) -> Redis:
    try:
        return Redis.from_url(settings.redis_address(), protocol=2, socket_timeout=10, socket_connect_timeout=5)
    except ValueError:
        raise BadSetting("PARAPH_REDIS_URL must look like redis://host:6379/0, rediss://... or unix://...") from None


@contextmanager
def reaching_redis() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        raise ServiceUnavailable(f"Redis failed: {error} Is `paraph up` running, or PARAPH_REDIS_URL right?") from None


def read_stream(redis: Redis, stream: str) -> Iterator[bytes]:
    """The JSON of each entry that a stream of outcomes holds now, oldest first."""
    newest = cast(list[Any], redis.xrevrange(stream, count=1))
    start = b"-"
    while newest and (page := cast(list[Any], redis.xrange(stream, start, newest[0][0], count=PAGE))):
        yield from (fields[b"json"] for _, fields in page)
        start = b"(" + page[-1][0]


def refuse_eviction(redis: Redis) -> None:
    with reaching_redis():
        memory = redis.info("memory")
    if memory.get("maxmemory_policy", "noeviction") != "noeviction":
        raise BadSetting("this Redis deletes keys when it is full, which loses jobs; set maxmemory-policy noeviction")
