"""The Python client. It uses the same streams as a producer in any other language."""

import datetime
import json
import re
import time
import uuid
from collections.abc import Sequence
from typing import TypeVar

import msgspec

from paraph.accounts.names import DEFAULT_SIGNER, canonical_account
from paraph.errors import JobFailed, NotFound, WaitTimeout
from paraph.jobs import wire
from paraph.jobs.connection import connect, reaching_redis
from paraph.jobs.ledger import Ledger
from paraph.jobs.uploads import upload_cheque, upload_references
from paraph.settings import Settings, load_settings
from paraph.sources import ImageSource, as_list, name_of
from paraph.storage.store import open_store

Outcome = TypeVar("Outcome", wire.Result, wire.Enrolled)


class Client:
    """Enrols and verifies through the queues. With no arguments, it finds the service by the PARAPH_* settings."""

    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or load_settings()
        self.store = open_store(settings.store_address())
        self.ledger = Ledger(connect(settings), settings)

    def enrol(
        self,
        account: str,
        images: Sequence[ImageSource],
        *,
        signer: str = DEFAULT_SIGNER,
        forged: bool = False,
        region: tuple[int, int, int, int] | None = None,
        timeout: float = 60,
    ) -> wire.Enrolled:
        """Add references, or known forgeries, and return once they are in use. If one is refused, none is added."""
        images = as_list(images)
        fields = _fields(
            job_id=uuid.uuid4().hex, account=account, signer=signer, forged=json.dumps(forged), region=region
        )
        wire.parse_enrolment(fields | {"images": json.dumps(["unsent"] * len(images))})
        fields["images"] = json.dumps(upload_references(self.store, canonical_account(account), images))
        self.add(wire.ENROLMENTS, fields)
        try:
            return self._wait(fields["job_id"], timeout, wire.Enrolled)
        except JobFailed as error:
            # The workers know an upload only by its number.
            message = re.sub(r"^image (\d+)", lambda found: name_of(images[int(found[1]) - 1], found[0]), error.message)
            raise JobFailed(error.job_id, error.cause, message) from None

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
        urgent: bool = False,
    ) -> str:
        """Upload the image, unless it is an s3:// URL, and return the accepted job's id. Amounts are in minor units."""
        job_id = job_id or uuid.uuid4().hex
        details = _fields(amount=amount, serial=serial, date=date, batch=batch, region=region, metadata=metadata)
        fields = {"job_id": job_id, "account": canonical_account(account), **details}
        wire.parse_verification(fields | {"image": "unsent"})
        self.add(wire.URGENT_JOBS if urgent else wire.JOBS, fields | {"image": upload_cheque(self.store, image)})
        return job_id

    def wait(self, job_id: str, timeout: float = 30) -> wire.Result:
        """The verdict. Raises JobFailed if the job became a dead letter, and WaitTimeout if it has not ended."""
        return self._wait(job_id, timeout, wire.Result)

    def add(self, stream: str, fields: wire.Fields) -> None:
        """Add an entry as it is, as any other producer would."""
        with reaching_redis():
            self.ledger.redis.xadd(stream, fields)  # type: ignore[arg-type]

    def _wait(self, job_id: str, timeout: float, kind: type[Outcome]) -> Outcome:
        start = time.monotonic()
        with reaching_redis():
            while (standing := self.ledger.standing(job_id)).outcome is None:
                waited = time.monotonic() - start
                if waited >= timeout:
                    where = f"is at {standing.stage}" if standing.state else "has not been taken in, or is unknown"
                    raise WaitTimeout(f"after {timeout:g} s, job {job_id} {where}; see `paraph status`")
                time.sleep(min(0.002 + waited / 20, 0.2))
        if standing.state == "done":
            try:
                return msgspec.json.decode(standing.outcome, type=kind)
            except msgspec.ValidationError:
                raise NotFound(f"job {job_id} is an enrolment, which has no verdict") from None
        letter = msgspec.json.decode(standing.outcome, type=wire.DeadLetter)
        raise JobFailed(job_id, letter.cause, letter.message)


def _fields(**values: object) -> wire.Fields:
    return {
        name: ",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
        for name, value in values.items()
        if value is not None
    }
