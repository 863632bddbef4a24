"""Paraph's own records in the store, as MessagePack with a format version."""

import hashlib
from typing import TypeVar

import msgspec

from paraph.errors import ObjectUnavailable
from paraph.storage.store import Store

FORMAT_VERSION = 1


class StoredRecord(msgspec.Struct, frozen=True, kw_only=True):
    version: int = FORMAT_VERSION


Kind = TypeVar("Kind", bound=StoredRecord)


def hashed(name: str) -> str:
    """A name as part of a key: any text is safe, and no access log holds an account number."""
    return hashlib.sha256(name.encode()).hexdigest()[:32]


def write_record(store: Store, key: str, record: StoredRecord) -> None:
    store.put(key, msgspec.msgpack.encode(record))


def read_record(store: Store, key: str, kind: type[Kind]) -> Kind:
    if (record := find_record(store, key, kind)) is None:
        raise ObjectUnavailable(f"the record {key} is missing; restore it from a backup")
    return record


def find_record(store: Store, key: str, kind: type[Kind]) -> Kind | None:
    """A record that cannot be read is an outage, never the lack of one."""
    if (data := store.get(key)) is None:
        return None
    try:
        record = msgspec.msgpack.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise ObjectUnavailable(f"the record {key} is damaged; restore it from a backup") from None
    if record.version > FORMAT_VERSION:
        raise ObjectUnavailable(f"the record {key} was written by a newer Paraph; upgrade this one")
    return record
