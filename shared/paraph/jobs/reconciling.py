"""Where each cheque of a batch stands, reconciled against what the batch should hold."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import msgspec

from paraph.bank.accounts.names import serial_on
from paraph.bank.batches import Item, Reconciliation, Ruling, State
from paraph.jobs import wire
from paraph.jobs.backend import Backend
from paraph.jobs.connection import read_entries
from paraph.jobs.evidence.records import Evidence
from paraph.jobs.late_images import arrivals, is_placeholder
from paraph.jobs.manifests import declared, is_unfinished
from paraph.verdict import Decision

DECIDED = {Decision.ACCEPT: State.ACCEPTED, Decision.REVIEW: State.REVIEW, Decision.REJECT: State.REJECTED}
SETTLED = {*DECIDED.values()}
IMAGE_TO_FOLLOW = "image_to_follow"
IN_LEDGER = {b"dead": State.DEAD, b"dropped": State.DROPPED}


class Batch:
    """Asking again reads only the evidence that is new."""

    def __init__(self, backend: Backend, name: str) -> None:
        self._backend, self._name = backend, name
        self._segments: set[str] = set()
        self._endings: dict[str, tuple[tuple[int, ...], Item]] = {}
        self._rulings: dict[str, Ruling] = {}

    def reconcile(self) -> Reconciliation:
        # Each place is read before the next one that a job moves to, so that none slips between two readings.
        unfinished = is_unfinished(self._backend.store, self._name)
        expected = declared(self._backend.store, self._name)
        waiting = dict(self._waiting())
        in_flight = dict(self._in_flight())
        for evidence in self._backend.archive.unseen("batch", self._name, self._segments):
            self._take(evidence)

        known = {job_id: Item(job_id, job, State.MISSING) for job_id, job in (expected | waiting | in_flight).items()}
        known |= {job_id: item for job_id, (_, item) in self._endings.items()}
        for item in list(known.values()):
            # A declared job whose id was taken is already there, as its dead letter.
            if item.job_id != (own := item.job.get("job_id", "")) and own not in self._endings and own not in in_flight:
                known.pop(own, None)
        awaited = {job_id: job for job_id, job in expected.items() if is_placeholder(job)}
        came_in = self._images_that_came(awaited, known)
        known |= {job_id: Item(job_id, job, State.MISSING, IMAGE_TO_FOLLOW) for job_id, job in awaited.items()}
        known = {job_id: item for job_id, item in known.items() if job_id not in came_in}
        open_ids = [job_id for job_id, item in known.items() if item.state not in SETTLED]
        for job_id, (state,) in zip(open_ids, self._backend.ledger.fields_of(open_ids, "state"), strict=True):
            known[job_id] = _as_now(known[job_id], state, job_id in waiting)
        items = [
            replace(each, ruling=self._rulings[key]) if key in self._rulings else each for key, each in known.items()
        ]
        moved = Counter(batch for batch in came_in.values() if batch != self._name)
        return Reconciliation(items, len(expected) - len(came_in), unfinished, moved)

    def _images_that_came(self, awaited: dict[str, wire.Fields], known: dict[str, Item]) -> dict[str, str]:
        """The batch that has the job, for each placeholder that one has replaced."""
        here = {item.job.get("item") for job_id, item in known.items() if job_id not in awaited}
        elsewhere = arrivals(self._backend.store, [job for job in awaited.values() if job["item"] not in here])
        return {job_id: self._name for job_id, job in awaited.items() if job["item"] in here} | elsewhere

    def _waiting(self) -> Iterator[tuple[str, wire.Fields]]:
        for stream in (wire.URGENT_JOBS, wire.JOBS):
            for entry_id, job in read_entries(self._backend.ledger.redis, stream):
                if job.get("batch") == self._name and job.get("kind") != "identify":
                    yield job.get("job_id") or f"{stream}/{entry_id}", job

    def _in_flight(self) -> Iterator[tuple[str, wire.Fields]]:
        job_ids = self._backend.ledger.unfinished()
        for job_id, (text,) in zip(job_ids, self._backend.ledger.fields_of(job_ids, "job"), strict=True):
            if text and (job := msgspec.json.decode(text)).get("batch") == self._name and job.get("kind") != "identify":
                yield job_id, job

    def _take(self, evidence: Evidence) -> None:
        if evidence.kind == "ruling":
            ruling = evidence.read(Ruling)
            self._rulings[evidence.id] = max(self._rulings.get(evidence.id, ruling), ruling, key=lambda each: each.at)
        elif (item := _ending(evidence)) and evidence.order >= self._endings.get(evidence.id, ((),))[0]:
            self._endings[evidence.id] = evidence.order, item


def _ending(evidence: Evidence) -> Item | None:
    if evidence.kind == wire.Result.KIND:
        result = evidence.read(wire.Result)
        job = result.job | {"account": result.account, "serial": serial_on(result.account, result.job) or ""}
        return Item(evidence.id, job, DECIDED[result.decision], " ".join(result.reasons), result.score)
    if evidence.kind in (State.DEAD, State.DROPPED):
        letter = evidence.read(wire.DeadLetter)
        return Item(evidence.id, letter.job, State(evidence.kind), letter.cause)
    return None


def _as_now(item: Item, ledger_state: bytes | None, waiting: bool) -> Item:
    if ledger_state in IN_LEDGER and item.cause:
        return replace(item, state=IN_LEDGER[ledger_state])
    if ledger_state or waiting:
        return replace(item, state=State.PENDING, cause="")
    # A dead letter that Redis has lost can no longer be retried, only submitted again.
    return replace(item, state=State.MISSING) if item.state is State.DEAD else item


def resubmit(backend: Backend, reconciled: Reconciliation) -> int:
    """Those that were declared by their id alone are left for their producer."""
    jobs = [item.job for item in reconciled.in_state(State.MISSING) if item.job.keys() & {"image", "problem"}]
    for job in jobs:
        backend.add(wire.JOBS, job)
    return len(jobs)
