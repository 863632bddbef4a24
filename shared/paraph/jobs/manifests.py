"""The jobs that each batch should hold. They are kept in the store, so that a job that Redis never got is missed."""

from collections.abc import Iterable
from itertools import islice

import msgspec

from paraph.errors import MalformedJob
from paraph.jobs.wire import Fields, is_job_id
from paraph.storage.parallel import in_parallel
from paraph.storage.records import StoredRecord, hashed, read_record, write_record
from paraph.storage.store import Store

CHUNK = 1000


class Declared(StoredRecord, frozen=True):
    jobs: list[Fields]


def declare(store: Store, batch: str, jobs: Iterable[Fields]) -> int:
    """Declaring a job again does no harm."""
    remaining, count = iter(jobs), 0
    while chunk := [{name: str(value) for name, value in job.items()} for job in islice(remaining, CHUNK)]:
        for job in chunk:
            count += 1
            if not is_job_id(job.get("job_id", "")) or job.setdefault("batch", batch) != batch:
                raise MalformedJob(f"job {count} has no usable job_id, or names another batch")
        write_record(store, f"{_prefix(batch)}jobs/{hashed(msgspec.json.encode(chunk).decode())}", Declared(chunk))
    return count


def declared(store: Store, batch: str) -> dict[str, Fields]:
    chunks = in_parallel(lambda key: read_record(store, key, Declared), store.keys(f"{_prefix(batch)}jobs/"))
    return {job["job_id"]: job for chunk in chunks for job in chunk.jobs}


def mark_unfinished(store: Store, batch: str, unfinished: bool) -> None:
    """While its cash letter has not been read to the end, a batch may hold more than is declared."""
    if unfinished:
        store.put(f"{_prefix(batch)}unfinished", b"")
    else:
        store.delete(f"{_prefix(batch)}unfinished")


def is_unfinished(store: Store, batch: str) -> bool:
    return store.get(f"{_prefix(batch)}unfinished") is not None


def _prefix(batch: str) -> str:
    return f"_paraph/batches/{hashed(batch)}/"
