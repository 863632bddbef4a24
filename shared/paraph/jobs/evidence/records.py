"""What the archive holds."""

import datetime
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from paraph.engine.classification.thresholds import Thresholds
from paraph.jobs.parsing import accounts_named
from paraph.jobs.wire import Fields

EVIDENCE_VERSION = 1
Part = TypeVar("Part")


@dataclass(frozen=True)
class UsedReference:
    signer: str
    person: str
    forged: bool
    reference_id: str
    image_sha256: str


@dataclass(frozen=True)
class VerdictInputs:
    """What a verdict was made from."""

    image_sha256: str
    model_sha256: str
    date: datetime.date  # of presentment
    thresholds: dict[str, Thresholds]  # for each signer
    strict_amount: int
    high_value_amount: int
    references: list[UsedReference]


class Subject(msgspec.Struct):
    job_id: str
    job: Fields


class Evidence(msgspec.Struct, frozen=True, kw_only=True):
    version: int = EVIDENCE_VERSION
    entry: str  # Unique, and begins with the time in milliseconds.
    kind: str  # verdict, identified, enrolled, dead, dropped or ruling
    id: str  # the job's, or a conflict's letter id
    outcome: msgspec.Raw  # as it was published
    basis: msgspec.Raw = msgspec.Raw(b"null")

    @property
    def order(self) -> tuple[int, ...]:
        return tuple(map(int, self.entry.split("-")))

    @property
    def job(self) -> Fields:
        return self.read(Subject).job

    def read(self, kind: type[Part]) -> Part:
        return msgspec.json.decode(self.outcome, type=kind)

    def read_inputs(self) -> VerdictInputs:
        return msgspec.json.decode(self.basis, type=VerdictInputs)

    def subjects(self) -> set[tuple[str, str]]:
        """What it can be looked up by."""
        job = self.job
        batches = {("batch", job["batch"])} if job.get("batch") else set()
        return {("job", self.id), *batches, *(("account", account) for account in accounts_named(job))}

    @classmethod
    def from_outbox(cls, entry: str, fields: dict[str, Any]) -> "Evidence":
        outcome, basis = msgspec.Raw(fields["outcome"]), msgspec.Raw(fields["basis"])
        return cls(entry=entry, kind=fields["kind"], id=fields["id"], outcome=outcome, basis=basis)
