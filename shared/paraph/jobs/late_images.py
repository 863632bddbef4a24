"""Cheques that come in one cash letter (contents E), with their images in a later one (contents F).

The first letter declares a placeholder for each cheque, so that one whose image never comes shows as missing. The
second may have another id and date, and so another batch. It notes under its date which cheques it has brought.
"""

import datetime
from collections.abc import Collection, Sequence

from paraph.jobs.wire import Fields
from paraph.storage.records import StoredRecord, hashed, read_record, write_record
from paraph.storage.store import Store

MAX_DAYS_LATE = 7


class Arrival(StoredRecord, frozen=True):
    batch: str
    cheques: list[str]


def placeholder(job: Fields) -> Fields:
    """With neither an image nor a problem, so that nothing ever submits it."""
    return {name: value for name, value in job.items() if name != "problem"} | {"job_id": f"{job['item']}-awaited"}


def is_placeholder(job: Fields) -> bool:
    return "image" not in job and job.get("job_id") == f"{job.get('item')}-awaited"


def note_arrival(store: Store, jobs: Sequence[Fields]) -> None:
    """The jobs are of one batch."""
    if jobs:
        arrival = Arrival(jobs[0]["batch"], list(map(_cheque, jobs)))
        write_record(store, _prefix(jobs[0], 0) + hashed(repr(arrival)), arrival)


def arrivals(store: Store, placeholders: Collection[Fields]) -> dict[str, str]:
    """For each of one batch's placeholders whose image has come, by its id, the batch that has its job."""
    if not placeholders:
        return {}
    prefixes = {_prefix(next(iter(placeholders)), days) for days in range(MAX_DAYS_LATE + 1)}
    noted = (read_record(store, key, Arrival) for prefix in sorted(prefixes) for key in store.keys(prefix))
    batches = {cheque: each.batch for each in noted for cheque in each.cheques}
    return {job["job_id"]: batches[_cheque(job)] for job in placeholders if _cheque(job) in batches}


def _cheque(job: Fields) -> str:
    """What is left of an item without its batch comes from the MICR line and the sequence number alone."""
    return job["item"].removeprefix(job["batch"]) + job.get("test", "")


def _prefix(job: Fields, days_later: int) -> str:
    day = datetime.date.fromisoformat(job["date"]).toordinal() + days_later if "date" in job else 0
    return f"_paraph/batches/late-images/{day}/"
