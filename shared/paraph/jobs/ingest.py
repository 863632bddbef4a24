"""Submit a file's cheques, each once, however often the file comes.

A job's id is made from what the cheque is, not from where it stands in a file. Each job is declared in the store
before it is submitted, so one that never reaches Redis shows as missing.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

import msgspec

from paraph.bank.batches import State
from paraph.errors import BadCashLetter, LetterCutShort
from paraph.formats.x9.micr import Reading
from paraph.formats.x9.reader import Cheque
from paraph.jobs.backend import Backend
from paraph.jobs.late_images import note_arrival, placeholder
from paraph.jobs.manifests import mark_unfinished
from paraph.jobs.reconciling import Batch
from paraph.jobs.uploads import upload_cheque
from paraph.jobs.wire import JOBS, Fields, as_fields
from paraph.storage.parallel import in_parallel

CHUNK = 200


@dataclass
class Tally:
    batch: str
    cheques: int = 0
    submitted: int = 0
    already_submitted: int = 0
    faulty: int = 0  # of those submitted; each becomes a dead letter
    images_to_follow: int = 0  # These are declared, and have no job until their images come.


def job_fields(cheques: Iterable[Cheque]) -> Iterator[tuple[Cheque, Fields]]:
    """Each cheque's job, but for the URL of its image."""
    repeats: Counter[str] = Counter()

    def numbered(cheque: Cheque, content: bytes) -> str:
        """A cheque that stands twice in a letter is presented twice."""
        repeats[name := f"{cheque.heading.batch}-{hashlib.sha256(content).hexdigest()[:16]}"] += 1
        return f"{name}-{repeats[name]}"

    for cheque in cheques:
        readings = cheque.readings
        fields = as_fields(
            account=readings[0].account if readings else None,
            serial=readings[0].serial if readings else None,
            other_account=readings[1].account if len(readings) > 1 else None,
            amount=cheque.amount,
            date=cheque.heading.date,
            batch=cheque.heading.batch,
            test=None if cheque.heading.for_payment else True,
            problem=cheque.problem,
            metadata=json.dumps(
                {"routing": cheque.record.field(19, 27), "on_us": cheque.on_us, "sequence": cheque.sequence}
            ),
        )
        # A letter sent again with a better image or a corrected amount makes a new job of the same item.
        named_by = fields | _as_printed(readings)
        job_id = numbered(cheque, msgspec.json.encode(named_by) + (cheque.image or b""))
        item = numbered(cheque, msgspec.json.encode([fields["metadata"], named_by.get("serial")]))
        other_serial = as_fields(other_serial=readings[0].with_code if readings else None)
        yield cheque, {"job_id": job_id, "item": item, **fields, **other_serial}


def _as_printed(readings: Sequence[Reading]) -> Fields:
    """Ids come from these spellings, as in every release, so that an old letter sent again makes no second job."""
    accounts = (each.as_printed if "-" in each.account else each.account for each in readings)
    spelt = dict(zip(("account", "other_account"), accounts, strict=False))
    return spelt | as_fields(serial=readings[0].with_code if readings else None)


def ingest(letter: Iterable[Cheque | BadCashLetter], backend: Backend) -> list[Tally]:
    tallies: dict[str, Tally] = {}
    cut_short = False

    def cheques() -> Iterator[Cheque]:
        nonlocal cut_short
        for found in letter:
            cut_short = isinstance(found, LetterCutShort)
            if isinstance(found, Cheque):
                yield found

    for batch, jobs in groupby(job_fields(cheques()), lambda job: job[0].heading.batch):
        mark_unfinished(backend.store, batch, True)
        _submit(jobs, tallies.setdefault(batch, Tally(batch)), backend)
        mark_unfinished(backend.store, batch, cut_short)
    return list(tallies.values())


def _submit(jobs: Iterator[tuple[Cheque, Fields]], tally: Tally, backend: Backend) -> None:
    known = {item.job_id for item in Batch(backend, tally.batch).reconcile().items if item.state is not State.MISSING}

    def with_image(job: tuple[Cheque, Fields]) -> Fields:
        cheque, fields = job
        return fields | ({"image": upload_cheque(backend.store, cheque.image)} if cheque.image else {})

    while chunk := list(islice(jobs, CHUNK)):
        awaited = [placeholder(fields) for cheque, fields in chunk if cheque.awaits_image]
        ready = [(cheque, fields) for cheque, fields in chunk if not cheque.awaits_image]
        new = list(in_parallel(with_image, (job for job in ready if job[1]["job_id"] not in known)))
        backend.declare(tally.batch, [*new, *awaited])
        note_arrival(backend.store, [fields for cheque, fields in ready if cheque.heading.contents == "F"])
        for fields in new:
            backend.add(JOBS, fields)
        tally.cheques += len(chunk)
        tally.submitted += len(new)
        tally.already_submitted += len(ready) - len(new)
        tally.images_to_follow += len(awaited)
        tally.faulty += sum("problem" in fields for fields in new)
