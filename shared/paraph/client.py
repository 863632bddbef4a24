"""The Python client. It uses the same streams as a producer in any other language."""

import datetime
import re
import uuid
from collections.abc import Iterable, Sequence

from paraph.bank.accounts.names import DEFAULT_SIGNER, canonical_account, current_user
from paraph.engine.imaging.sources import ImageSource, as_list, name_of
from paraph.errors import JobFailed, MalformedJob, notify
from paraph.jobs import wire
from paraph.jobs.backend import Backend
from paraph.jobs.parsing import parse_cheque_job
from paraph.settings import Settings, load_settings
from paraph.verdict import Candidate


class Client:
    """Enrols and verifies through the queues. With no arguments, it finds the service by the PARAPH_* settings."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.backend = Backend(settings or load_settings())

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
        job_id = self.backend.start_enrolment(account, images, details)
        try:
            enrolled = self.backend.outcome(job_id, timeout, wire.Enrolled)
        except JobFailed as error:
            # The workers know an upload only by its number.
            message = re.sub(r"^image (\d+)", lambda found: name_of(images[int(found[1]) - 1], found[0]), error.message)
            raise JobFailed(error.job_id, error.cause, message) from None
        for warning in enrolled.warnings:
            notify(warning)
        return enrolled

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
        return self.backend.outcome(job_id, timeout, wire.Result)

    def identify(
        self, image: ImageSource, *, region: tuple[int, int, int, int] | None = None, timeout: float = 60
    ) -> list[Candidate]:
        """The signers of any account who may have written this, best first. It is empty for a stranger."""
        job_id = self._ask(image, wire.as_fields(kind="identify", region=region), None, urgent=True)
        return self.backend.outcome(job_id, timeout, wire.Identified).candidates

    def declare(self, batch: str, jobs: Iterable[wire.Fields]) -> int:
        """Record the jobs that a batch should hold, as their fields on the wire, for `paraph batch`."""
        return self.backend.declare(batch, jobs)

    def _ask(self, image: ImageSource, details: wire.Fields, job_id: str | None, urgent: bool) -> str:
        if not isinstance(job_id, str | None):
            raise MalformedJob("job_id must be text")
        fields = {"job_id": job_id or uuid.uuid4().hex, **details}
        parse_cheque_job(fields | {"image": "unsent"})
        self.backend.send_cheque(fields, image, urgent, own_id=bool(job_id))
        return fields["job_id"]
