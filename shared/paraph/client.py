"""The Python client. It uses the same streams as a producer in any other language."""

import datetime
import json
import re
import time
import uuid
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

import msgspec

from paraph.bank.accounts.names import DEFAULT_SIGNER, canonical_account, current_user
from paraph.engine.imaging.sources import ImageSource, as_list, name_of
from paraph.errors import JobFailed, NotFound, WaitTimeout, notify
from paraph.jobs import wire
from paraph.jobs.connection import connect, entry_ms, reaching_redis
from paraph.jobs.ledger import Ledger, Standing
from paraph.jobs.manifests import declare
from paraph.jobs.memory import Headroom
from paraph.jobs.parsing import parse_enrolment, parse_question
from paraph.jobs.submissions import Submissions
from paraph.jobs.uploads import upload_cheque, upload_references
from paraph.settings import Settings, load_settings
from paraph.storage.store import open_own_store
from paraph.verdict import Candidate

if TYPE_CHECKING:
    from paraph.bank.accounts.registry import Registry
    from paraph.jobs.evidence.archive import Archive

Ending = TypeVar("Ending", wire.Result, wire.Identified, wire.Enrolled)


class Client:
    """Enrols and verifies through the queues. With no arguments, it finds the service by the PARAPH_* settings."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or load_settings()
        self.ledger = Ledger(connect(self.settings), self.settings)
        self.store = open_own_store(self.settings, self.ledger.redis)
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

    def enrol(
        self,
        account: str,
        images: Sequence[ImageSource],
        *,
        signer: str = DEFAULT_SIGNER,
        forged: bool = False,
        region: tuple[int, int, int, int] | None = None,
        first_day: datetime.date | str | None = None,
        by: str | None = None,
        timeout: float = 60,
    ) -> wire.Enrolled:
        """Add references, or known forgeries, and return once they are in use. If one is refused, none is added."""
        images = as_list(images)
        details = wire.as_fields(signer=signer, forged=forged, region=region, date=first_day, by=by or current_user())
        try:
            enrolled = self.outcome(self.start_enrolment(account, images, details), timeout, wire.Enrolled)
        except JobFailed as error:
            # The workers know an upload only by its number.
            message = re.sub(r"^image (\d+)", lambda found: name_of(images[int(found[1]) - 1], found[0]), error.message)
            raise JobFailed(error.job_id, error.cause, message) from None
        for warning in enrolled.warnings:
            notify(warning)
        return enrolled

    def start_enrolment(self, account: str, images: Sequence[ImageSource], details: wire.Fields) -> str:
        fields = {"job_id": uuid.uuid4().hex, "account": canonical_account(account), **details}
        parse_enrolment(fields | {"images": json.dumps(["unsent"] * len(images))})
        with reaching_redis():
            urls = upload_references(self.store, fields["account"], images)
        self.add(wire.ENROLMENTS, fields | {"images": json.dumps(urls)})
        return fields["job_id"]

    def submit(
        self,
        account: str,
        image: ImageSource,
        amount: int | None = None,
        *,
        job_id: str | None = None,
        serial: str | None = None,
        date: datetime.date | str | None = None,
        batch: str | None = None,
        region: tuple[int, int, int, int] | None = None,
        metadata: str | None = None,
        item: str | None = None,
        urgent: bool = False,
    ) -> str:
        """Upload the image, unless it is an s3:// URL, and return the accepted job's id. Amounts are in minor units."""
        details = wire.as_fields(
            amount=amount, serial=serial, date=date, batch=batch, region=region, metadata=metadata, item=item
        )
        return self._ask(image, {"account": canonical_account(account), **details}, job_id, urgent)

    def wait(self, job_id: str, timeout: float = 30) -> wire.Result:
        """The verdict. Raises JobFailed if the job became a dead letter, and WaitTimeout if it has not ended.

        If this client submitted a cheque under an id that another job had, that is a dead letter too.
        """
        return self.outcome(job_id, timeout, wire.Result)

    def identify(
        self, image: ImageSource, *, region: tuple[int, int, int, int] | None = None, timeout: float = 60
    ) -> list[Candidate]:
        """The signers of any account who may have written this, best first. It is empty for a stranger."""
        job_id = self._ask(image, wire.as_fields(kind="identify", region=region), None, urgent=True)
        return self.outcome(job_id, timeout, wire.Identified).candidates

    def declare(self, batch: str, jobs: Iterable[wire.Fields]) -> int:
        """Record the jobs that a batch should hold, as their fields on the wire, for `paraph batch`."""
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
            while not (ending := self._ending(job_id, standing := self._submissions.standing(job_id))):
                waited = time.monotonic() - start
                if waited >= timeout:
                    raise WaitTimeout(f"after {timeout:g} s, job {job_id} {standing.whereabouts}; see `paraph status`")
                time.sleep(min(0.002 + waited / 20, 0.2))
        return _decoded(job_id, ending, kind)

    def _ask(self, image: ImageSource, details: wire.Fields, job_id: str | None, urgent: bool) -> str:
        fields = {"job_id": job_id or uuid.uuid4().hex, **details}
        parse_question(fields | {"image": "unsent"})
        with reaching_redis():
            fields["image"] = upload_cheque(self.store, image)
            if job_id:
                self._submissions.remember(fields)
        self.add(wire.URGENT_JOBS if urgent else wire.JOBS, fields)
        return fields["job_id"]

    def _ending(self, job_id: str, standing: Standing) -> str | bytes | None:
        """A job that Redis does not know is not looked for in the archive: its id may have been used before."""
        if not (standing.ended_in and standing.entry):
            return standing.letter
        if found := cast(list[Any], self.ledger.redis.xrange(standing.ended_in, standing.entry, standing.entry)):
            return found[0][1][b"json"]
        since = entry_ms(standing.entry)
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
