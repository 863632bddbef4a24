"""Submit a file's cheques, each once, however often the file comes.

A job's id is made from what the cheque is, not from where it stands in a file. The ids that each letter has
submitted are kept in the store, since Redis forgets a job after a few days.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import msgspec

from paraph.cash_letters.reader import Cheque
from paraph.jobs.client import Client
from paraph.jobs.uploads import upload_cheque
from paraph.jobs.wire import JOBS, Fields
from paraph.storage.records import Record, hashed, read_record, write_record

CHUNK = 200  # Jobs between notes in the store. After a crash, the ledger ignores the few that are sent again.


class Submitted(Record, frozen=True):
    job_ids: list[str]


@dataclass
class Tally:
    batch: str
    cheques: int = 0
    submitted: int = 0
    already_submitted: int = 0
    faulty: int = 0  # of those submitted; each becomes a dead letter


def job_fields(cheques: Iterable[Cheque]) -> Iterator[tuple[Cheque, Fields]]:
    """Each cheque's job, but for the URL of its image."""
    repeats: Counter[str] = Counter()
    for cheque in cheques:
        readings = cheque.readings
        values = {
            "account": readings[0].account if readings else None,
            "serial": readings[0].serial if readings else None,
            "other_account": readings[1].account if len(readings) > 1 else None,
            "amount": cheque.amount,
            "date": cheque.date,
            "batch": cheque.batch,
            "problem": cheque.problem,
            "metadata": json.dumps(
                {"routing": cheque.record.field(19, 27), "on_us": cheque.on_us, "sequence": cheque.sequence}
            ),
        }
        fields = {name: str(value) for name, value in values.items() if value is not None}
        digest = hashlib.sha256(msgspec.json.encode(fields) + (cheque.image or b"")).hexdigest()[:16]
        # A cheque that stands twice in a letter is presented twice.
        repeats[digest] += 1
        yield cheque, {"job_id": f"{cheque.batch}-{digest}-{repeats[digest]}", **fields}


def ingest(cheques: Iterable[Cheque], client: Client) -> list[Tally]:
    tallies: dict[str, Tally] = {}
    known: set[str] = set()
    batch, sent = "", list[str]()
    try:
        for cheque, fields in job_fields(cheques):
            if cheque.batch != batch or len(sent) >= CHUNK:
                _remember(client, batch, sent)
            if cheque.batch != batch:
                batch, known = cheque.batch, submitted_before(client, cheque.batch)
            tally = tallies.setdefault(batch, Tally(batch))
            tally.cheques += 1
            if fields["job_id"] in known:
                tally.already_submitted += 1
                continue
            client.add(JOBS, fields | ({"image": upload_cheque(client.store, cheque.image)} if cheque.image else {}))
            sent.append(fields["job_id"])
            tally.submitted += 1
            tally.faulty += "problem" in fields
    finally:
        _remember(client, batch, sent)
    return list(tallies.values())


def submitted_before(client: Client, batch: str) -> set[str]:
    notes = (read_record(client.store, key, Submitted) for key in client.store.keys(_prefix(batch)))
    return {job_id for note in notes for job_id in note.job_ids}


def _remember(client: Client, batch: str, sent: list[str]) -> None:
    if sent:
        write_record(client.store, _prefix(batch) + hashed("".join(sent)), Submitted(sent))
        sent.clear()


def _prefix(batch: str) -> str:
    return f"_paraph/letters/{hashed(batch)}/"
