"""Evidence in the store: segments of gzipped JSON lines, which are never changed, and an index to them."""

import datetime
import gzip
import hashlib
import zlib
from collections.abc import Collection, Iterator, Sequence

import msgspec
from redis import Redis

from paraph.errors import StoreUnavailable
from paraph.jobs.connection import read_entries
from paraph.jobs.evidence.index import add_entries, key_of, segments_with
from paraph.jobs.evidence.records import EVIDENCE_VERSION, Evidence
from paraph.jobs.ledger import OUTBOX
from paraph.storage.parallel import in_parallel
from paraph.storage.store import Store

SEGMENTS = "_paraph/archive/segments/"


class Archive:
    def __init__(self, store: Store, redis: Redis) -> None:
        self._store, self._redis = store, redis

    def add(self, evidence: Sequence[Evidence]) -> None:
        """Adding the same evidence again does no harm."""
        lines = msgspec.json.Encoder().encode_lines(evidence)
        moment = datetime.datetime.fromtimestamp(evidence[0].order[0] / 1000, datetime.UTC)
        segment = f"{moment:%Y-%m-%d/%H%M%S}-{hashlib.sha256(lines).hexdigest()[:12]}"
        self._store.put(_key(segment), gzip.compress(lines, compresslevel=4, mtime=0))
        add_entries(self._store, {segment: {key_of(*subject) for each in evidence for subject in each.subjects()}})

    def about(self, kind: str, name: str) -> list[Evidence]:
        """All that is known of a "job", a "batch" or an "account", oldest first."""
        return sorted(
            {each.entry: each for each in self.unseen(kind, name, set())}.values(), key=lambda each: each.order
        )

    def unseen(self, kind: str, name: str, seen_segments: set[str]) -> Iterator[Evidence]:
        """In no order, and perhaps with repeats. The segments read are added to `seen_segments`."""
        # The outbox is read first, since evidence leaves it only after the store has it.
        waiting = (Evidence.from_outbox(*entry) for entry in read_entries(self._redis, OUTBOX))
        yield from _chosen(list(waiting), kind, name)
        yield from self.stored(kind, name, seen_segments)

    def stored(self, kind: str, name: str, seen_segments: set[str]) -> Iterator[Evidence]:
        segments = sorted(segments_with(self._store, key_of(kind, name)) - seen_segments)
        for segment, evidence in zip(segments, in_parallel(self._read, segments), strict=True):
            yield from _chosen(evidence, kind, name)
            seen_segments.add(segment)

    def _read(self, segment: str) -> list[Evidence]:
        if (data := self._store.get(_key(segment))) is None:
            return []  # The bank's rule for keeping records has expired it.
        try:
            evidence = msgspec.json.Decoder(Evidence).decode_lines(gzip.decompress(data))
        except (OSError, EOFError, zlib.error, msgspec.DecodeError):
            raise StoreUnavailable(f"the archive's {_key(segment)} is damaged; restore it from a backup") from None
        if any(each.version > EVIDENCE_VERSION for each in evidence):
            raise StoreUnavailable(f"the archive's {_key(segment)} was written by a newer Paraph; upgrade this one")
        return evidence


def _chosen(evidence: Collection[Evidence], kind: str, name: str) -> Iterator[Evidence]:
    if kind == "job":
        return (each for each in evidence if each.id == name)
    if kind == "batch":
        return (each for each in evidence if each.job.get("batch") == name)
    return (each for each in evidence if (kind, name) in each.subjects())


def _key(segment: str) -> str:
    return f"{SEGMENTS}{segment}.jsonl.gz"
