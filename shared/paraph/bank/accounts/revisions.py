"""How workers learn that an account has changed. Losing any of this from Redis only makes them read the store."""

import secrets
from collections.abc import Iterable
from typing import Any, NamedTuple, cast

from redis import Redis

CHANGED = "paraph:changed"  # Account ids, scored in the order of their latest change.
DELETIONS = "paraph:deletions"

_ANNOUNCE = """#!lua flags=allow-oom
local turn = tonumber(redis.call('ZRANGE', KEYS[1], -1, -1, 'WITHSCORES')[2] or 0)
for index, id in ipairs(ARGV) do redis.call('ZADD', KEYS[1], turn + index, id) end
"""


class Revision(NamedTuple):
    token: str
    deletions: bytes | None  # changes whenever any account is deleted


class Revisions:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self._announce = redis.register_script(_ANNOUNCE)

    def current(self, account_id: str) -> Revision:
        token, deletions = cast(list[Any], self.redis.mget(revision_key(account_id), DELETIONS))
        if token is None:
            fresh = secrets.token_hex(8).encode()
            token = self.redis.set(revision_key(account_id), fresh, nx=True, get=True) or fresh
        return Revision(token.decode(), deletions)

    def revoke(self, account_ids: Iterable[str]) -> None:
        self.redis.delete(*map(revision_key, account_ids))

    def announce(self, account_ids: Iterable[str]) -> None:
        """To the workers that hold a gallery."""
        self._announce([CHANGED], list(account_ids))

    def announce_deletion(self) -> None:
        self.redis.set(DELETIONS, secrets.token_hex(8))


def revision_key(account_id: str) -> str:
    return f"paraph:revision:{account_id}"
