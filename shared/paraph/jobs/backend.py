"""The way to an installation's Redis and store, for the client, the commands and all that they call."""

import json
import time
import uuid
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

import msgspec

from paraph.bank.accounts.names import canonical_account
from paraph.engine.imaging.sources import ImageSource
from paraph.errors import JobFailed, NotFound, WaitTimeout
from paraph.jobs import wire
from paraph.jobs.connection import connect, entry_ms, reaching_redis
from paraph.jobs.ledger import JobStatus, Ledger
from paraph.jobs.manifests import declare
from paraph.jobs.memory import Headroom
from paraph.jobs.parsing import parse_enrolment
from paraph.jobs.submissions import Submissions
from paraph.jobs.uploads import upload_cheque, upload_references
from paraph.settings import Settings
from paraph.storage.images import Images
from paraph.storage.store import open_own_store

if TYPE_CHECKING:
    from paraph.bank.accounts.registry import Registry
    from paraph.jobs.evidence.archive import Archive

Ending = TypeVar("Ending", wire.Result, wire.Identified, wire.Enrolled)


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.ledger = Ledger(connect(settings), settings)
        self.store = open_own_store(settings, self.ledger.redis)
        self.headroom = Headroom(self.ledger.redis)
        self._submissions = Submissions(self.ledger)

    @cached_property
    def archive(self) -> "Archive":
        from paraph.jobs.evidence.archive import Archive

        return Archive(self.store, self.ledger.redis)

    @cached_property
    def registry(self) -> "Registry":
        from paraph.bank.accounts.registry import Registry

        return Registry(self.store, self.ledger.redis, self.settings.zone)

    @cached_property
    def images(self) -> Images:
        return Images(self.store, self.settings.image_urls)

    def start_enrolment(self, account: str, images: Sequence[ImageSource], details: wire.Fields) -> str:
        fields = {"job_id": uuid.uuid4().hex, "account": canonical_account(account), **details}
        parse_enrolment(fields | {"images": json.dumps(["unsent"] * len(images))})
        with reaching_redis():
            urls = upload_references(self.store, fields["account"], images)
        self.add(wire.ENROLMENTS, fields | {"images": json.dumps(urls)})
        return fields["job_id"]

    def send_cheque(self, fields: wire.Fields, image: ImageSource, urgent: bool, own_id: bool) -> None:
        """`own_id` says that the caller chose the job's id, so another job may have it."""
        with reaching_redis():
            job = fields | {"image": upload_cheque(self.store, image)}
            if own_id:
                self._submissions.remember(job)
        self.add(wire.URGENT_JOBS if urgent else wire.JOBS, job)

    def declare(self, batch: str, jobs: Iterable[wire.Fields]) -> int:
        with reaching_redis():
            return declare(self.store, batch, jobs)

    def add(self, stream: str, fields: wire.Fields) -> None:
        """Add an entry as it is, as any other producer would, but not to a Redis that is nearly full."""
        with reaching_redis():
            if stream != wire.URGENT_JOBS:
                self.headroom.reserve(sum(map(len, fields.values())))
            self.ledger.redis.xadd(stream, fields)  # type: ignore[arg-type]

    def outcome(self, job_id: str, timeout: float, kind: type[Ending]) -> Ending:
        start = time.monotonic()
        with reaching_redis():
            while not (ending := self._ending(job_id, status := self._submissions.status(job_id))):
                waited = time.monotonic() - start
                if waited >= timeout:
                    raise WaitTimeout(f"after {timeout:g} s, job {job_id} {status.whereabouts}; see `paraph status`")
                time.sleep(min(0.002 + waited / 20, 0.2))
        return _decoded(job_id, ending, kind)

    def _ending(self, job_id: str, status: JobStatus) -> str | bytes | None:
        """A job that Redis does not know is not looked for in the archive: its id may have been used before."""
        if not (status.ended_in and status.entry):
            return status.letter
        if found := cast(list[Any], self.ledger.redis.xrange(status.ended_in, status.entry, status.entry)):
            return found[0][1][b"json"]
        since = entry_ms(status.entry)
        trimmed = (each for each in self.archive.stored("job", job_id, set()) if each.order[0] >= since)
        return next((bytes(each.outcome) for each in trimmed if each.kind not in ("ruling", "dead")), None)


def _decoded(job_id: str, ending: str | bytes, kind: type[Ending]) -> Ending:
    fields = msgspec.json.decode(ending)
    if "cause" in fields:
        raise JobFailed(job_id, fields["cause"], fields["message"])
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError:
        raise NotFound(f"job {job_id} is an enrolment or an identification; see `paraph results {job_id}`") from None
