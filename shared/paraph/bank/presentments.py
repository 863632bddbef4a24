"""An account's earlier cheques, for finding a duplicate presentment or a copied signature.

A cheque is noted in Redis as it is matched, in one step with reading the others there, so of two in flight the later
sees the earlier. The archiver then moves the notes to the store, where they outlive Redis.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import Any, cast

import msgspec
import numpy as np
from redis import Redis

from paraph.bank.accounts.layout import UNSAVED, account_id
from paraph.bank.accounts.names import readable_serial
from paraph.engine.arrays import Floats
from paraph.errors import StoreUnavailable
from paraph.storage.parallel import in_parallel
from paraph.storage.records import StoredRecord, find_record, write_record
from paraph.storage.store import Store

RECENT_CHEQUES = 20  # whose signatures are kept
CACHED_ACCOUNTS = 32
DAY_US = 86_400_000_000
PRESENTMENT = np.dtype([("cheque", "<u8"), ("item", "<u8"), ("at_us", "<u8")])

# KEYS: the notes, the token of the stored history, UNSAVED. A note is its time, then its MessagePack.
_NOTE = """#!lua flags=allow-oom
local clock, notes = redis.call('TIME'), redis.call('HGET', KEYS[1], ARGV[2])
local at = notes and notes:sub(1, 16) or string.format('%010d%06d', clock[1], clock[2])
redis.call('HSET', KEYS[1], ARGV[2], at .. ARGV[3])
redis.call('SADD', KEYS[3], ARGV[1])
redis.call('SET', KEYS[2], ARGV[4], 'NX', 'EX', 60)
return {at, redis.call('GET', KEYS[2]), redis.call('HVALS', KEYS[1])}
"""
_SAVED = """#!lua flags=allow-oom
redis.call('DEL', KEYS[2])
for index = 2, #ARGV, 2 do
  if redis.call('HGET', KEYS[1], ARGV[index]) == ARGV[index + 1] then redis.call('HDEL', KEYS[1], ARGV[index]) end
end
if redis.call('EXISTS', KEYS[1]) == 0 then redis.call('SREM', KEYS[3], ARGV[1]) end
"""


class Note(msgspec.Struct, frozen=True, array_like=True):
    item: int  # the same for a retry, or a cheque of a letter that is sent again
    cheque: int  # its serial and amount; 0 when either is unknown
    imprints: list[bytes]
    at_us: int = 0


class Stored(StoredRecord, frozen=True):
    presentments: bytes = b""  # an array of PRESENTMENT
    recent: list[Note] = msgspec.field(default_factory=list)


@dataclass(frozen=True)
class Precedents:
    duplicate: bool
    imprints: list[Floats]


class Presentments:
    def __init__(self, store: Store, redis: Redis, days: int) -> None:
        self._store, self._redis, self._span_us = store, redis, days * DAY_US
        self._note, self._saved = redis.register_script(_NOTE), redis.register_script(_SAVED)
        self._cached = lru_cache(CACHED_ACCOUNTS)(lambda identity, _token: self._read(identity))

    def present(
        self,
        account: str,
        item: str,
        serials: Sequence[str | None],
        amount: int | None,
        imprints: Sequence[Floats],
        token: str,
    ) -> Precedents:
        """Note a cheque, and return what came before it. `token` is any text that was never used before.

        The cheque is noted under the first of its `serials`, and is a duplicate under any of them.
        """
        cheque, *others = (_cheque_number(readable_serial(serial), amount) for serial in serials)
        ours, identity = Note(_number(item), cheque, [each.tobytes() for each in imprints]), account_id(account)
        # Redis is read before the store, and the archiver writes the store first, so no note is missed in between.
        encoded = msgspec.msgpack.encode(ours)
        at, current, notes = self._note(_keys(identity), [identity, hashlib.sha256(encoded).digest(), encoded, token])
        known = self._merged(self._cached(identity, current), list(map(_decode, notes)), int(at))
        return Precedents(
            any(_is_duplicate(each, ours, known) for each in (cheque, *others)), _earlier_imprints(ours, known)
        )

    def save(self, most: int, still_alone: Callable[[], bool]) -> int:
        """Move some accounts' notes to the store, and say how many. Only one process may do so at a time."""
        identities = [each.decode() for each in cast(list[bytes], self._redis.srandmember(UNSAVED, most))]
        reads, writes = self._redis.pipeline(transaction=False), self._redis.pipeline(transaction=False)
        for identity in identities:
            reads.hgetall(_keys(identity)[0])
        unsaved = list(zip(identities, reads.execute(), strict=True))
        failures = []
        for (identity, notes), failure in zip(
            unsaved, in_parallel(lambda each: self._save(*each, still_alone), unsaved), strict=True
        ):
            if failure:
                failures.append(failure)
            else:
                self._saved(_keys(identity), [identity, *(each for pair in notes.items() for each in pair)], writes)
        writes.execute()
        if failures:
            raise failures[0]
        return len(identities)

    def forget(self, account: str) -> None:
        self._redis.delete(*_keys(account_id(account))[:2])

    def copy(self, source: str, target: str) -> None:
        """Add one account's stored history to another's. No other process may be saving at the time."""
        first, second = self._read(account_id(source)), self._read(account_id(target))
        both = self._merged(Stored(first.presentments + second.presentments, first.recent), second.recent, 0)
        write_record(self._store, _key(account_id(target)), both)
        self._redis.delete(_keys(account_id(target))[1])

    def _save(
        self, identity: str, unsaved: dict[bytes, Any], still_alone: Callable[[], bool]
    ) -> StoreUnavailable | None:
        """The failure is returned, so that one damaged record holds up no other account."""
        notes = list(map(_decode, unsaved.values()))
        try:
            if notes:
                known = self._merged(self._read(identity), notes, max(note.at_us for note in notes))
                if not still_alone():
                    raise StoreUnavailable("the store was so slow that another sweeper has taken over the history")
                write_record(self._store, _key(identity), Stored(known.presentments, known.recent[-RECENT_CHEQUES:]))
        except StoreUnavailable as failure:
            return failure
        return None

    def _read(self, identity: str) -> Stored:
        return find_record(self._store, _key(identity), Stored) or Stored()

    def _merged(self, stored: Stored, notes: list[Note], now_us: int) -> Stored:
        oldest = max(0, now_us - self._span_us)
        added = np.array([(note.cheque, note.item, note.at_us) for note in notes if note.cheque], PRESENTMENT)
        presentments = np.frombuffer(stored.presentments + added.tobytes(), PRESENTMENT)
        recent: dict[tuple[int, bytes], Note] = {}
        for note in sorted(stored.recent + notes, key=lambda note: note.at_us):
            if note.imprints and note.at_us >= oldest:
                recent.setdefault((note.item, b"".join(note.imprints)), note)
        return Stored(presentments[presentments["at_us"] >= oldest].tobytes(), list(recent.values()))


def _cheque_number(serial: str | None, amount: int | None) -> int:
    return _number(f"{serial}/{amount}") if serial and amount is not None else 0


def _is_duplicate(cheque: int, ours: Note, known: Stored) -> bool:
    """Whether an earlier cheque had this serial and amount. A retry is not an earlier cheque."""
    presentments = np.frombuffer(known.presentments, PRESENTMENT)
    same = presentments[presentments["cheque"] == cheque]
    return bool(len(same) and same["item"][same["at_us"].argmin()] != ours.item)


def _earlier_imprints(ours: Note, known: Stored) -> list[Floats]:
    before = takewhile(lambda note: (note.item, note.imprints) != (ours.item, ours.imprints), known.recent)
    others = [note for note in before if note.item != ours.item][-RECENT_CHEQUES:]
    return [np.frombuffer(imprint, np.uint8) for note in others for imprint in note.imprints]


def _number(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def _decode(note: bytes) -> Note:
    return msgspec.structs.replace(msgspec.msgpack.decode(note[16:], type=Note), at_us=int(note[:16]))


def _keys(identity: str) -> list[str]:
    return [f"{UNSAVED}:{identity}", f"{UNSAVED}:{identity}:token", UNSAVED]


def _key(identity: str) -> str:
    return f"_paraph/accounts/{identity}/history"
