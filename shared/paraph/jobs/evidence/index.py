"""Which segments of the archive mention a job, a batch or an account.

It is a tree of immutable files. New entries go to the root. When a node has many files they are merged, and when that
is large it is dealt among the node's children by the next digit of each key. So a lookup reads a few dozen small
files however old the archive is. Files are written before any is deleted, so two writers and a crash do no harm.
"""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from paraph.storage.parallel import in_parallel
from paraph.storage.records import StoredRecord, find_record, write_record
from paraph.storage.store import Store

ROOT = "_paraph/archive/index/"
MAX_FILES = 16
MAX_MERGED_KEYS = 50_000
DEPTH = 5  # Room for 50 billion keys.

Entries: TypeAlias = Mapping[str, Iterable[int]]  # the keys in each segment


class Node(StoredRecord, frozen=True):
    entries: dict[str, list[int]]


def key_of(kind: str, name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{kind}\0{name}".encode(errors="replace")).digest()[:8])


def add_entries(store: Store, entries: Entries, path: str = "") -> None:
    _write(store, path, entries)
    if len(files := list(store.keys(_folder(path)))) < MAX_FILES:
        return
    merged = defaultdict[str, set[int]](set)
    for node in filter(None, in_parallel(lambda key: find_record(store, key, Node), files)):
        for segment, keys in node.entries.items():
            merged[segment].update(keys)
    if sum(map(len, merged.values())) <= MAX_MERGED_KEYS or len(path) == DEPTH:
        _write(store, path, merged)
    else:
        for child, share in _dealt(merged, len(path) + 1).items():
            add_entries(store, share, child)
    for key in files:
        store.delete(key)


def segments_with(store: Store, key: int) -> set[str]:
    """From the root down, which is the way that entries move."""
    found = set()
    for depth in range(DEPTH + 1):
        nodes: list[Node | None] = [None]
        while None in nodes:  # A file has gone since the listing, so its entries are in a newer one.
            files = store.keys(_folder(f"{key:016x}"[:depth]))
            nodes = list(in_parallel(lambda name: find_record(store, name, Node), files))
        found |= {segment for node in nodes if node for segment, keys in node.entries.items() if key in keys}
    return found


def _dealt(entries: Entries, depth: int) -> Mapping[str, Entries]:
    children = defaultdict[str, dict[str, list[int]]](lambda: defaultdict(list))
    for segment, keys in entries.items():
        for key in keys:
            children[f"{key:016x}"[:depth]][segment].append(key)
    return children


def _write(store: Store, path: str, entries: Entries) -> None:
    # A name is never used twice, or one writer could delete what another has just written.
    write_record(store, _folder(path) + secrets.token_hex(8), Node({at: sorted(own) for at, own in entries.items()}))


def _folder(path: str) -> str:
    return f"{ROOT}node-{path}/"
