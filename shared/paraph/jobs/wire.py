"""The streams, and the records that travel on them. docs/wire.md is the reference."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar, TypeAlias

from paraph.bank.accounts.names import MAX_NAME_LENGTH
from paraph.verdict import Box, Candidate, Decision, Reason, Verdict

JOBS = "paraph:jobs"
URGENT_JOBS = "paraph:jobs:urgent"
ENROLMENTS = "paraph:enrolments"
RESULTS = "paraph:results"
ENROLLED = "paraph:enrolled"
DEAD = "paraph:dead"

WIRE_VERSION = 1

Fields: TypeAlias = dict[str, str]


class Stage(StrEnum):
    PREPROCESS = "preprocess"
    FEATURES = "features"
    MATCH = "match"
    CLASSIFY = "classify"

    @property
    def following(self) -> "Stage":
        return list(Stage)[list(Stage).index(self) + 1]


@dataclass(frozen=True)
class Result(Verdict):
    KIND: ClassVar[str] = "verdict"

    job_id: str
    generation: int
    account: str  # the one that it was checked against, in its canonical spelling
    job: Fields
    mandate_version: str | None = None
    signers_version: str | None = None
    version: int = WIRE_VERSION


@dataclass(frozen=True)
class Identified:
    KIND: ClassVar[str] = "identified"

    job_id: str
    generation: int
    candidates: list[Candidate]
    reasons: tuple[Reason, ...]  # why there was no signature to identify
    box: Box | None
    model: str
    job: Fields
    score: float | None = None  # the best candidate's
    decision: Decision = Decision.REVIEW  # Always, so that a reader of verdicts pays nothing on it.
    version: int = WIRE_VERSION


@dataclass(frozen=True)
class UnusedImage:
    """Why an image of a vetted enrolment is not in use."""

    image: int  # its place in `images`, from 0
    held: bool  # for a person to look at; otherwise it is refused
    why: str


@dataclass(frozen=True)
class Enrolled:
    KIND: ClassVar[str] = "enrolled"

    job_id: str
    generation: int
    signer: str | None
    reference_ids: list[str]  # of this enrolment's signatures that are in use
    references: int  # the signer's genuine references in all; for paid cheques, the account's
    job: Fields
    setbacks: list[UnusedImage] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # what a person should look at, though it is enrolled
    version: int = WIRE_VERSION


@dataclass(frozen=True)
class DeadLetter:
    letter_id: str  # The job's id, but for a conflict, whose job id belongs to the first job.
    job_id: str
    generation: int
    stage: str
    cause: str
    message: str
    attempts: int
    at_ms: int
    job: Fields
    version: int = WIRE_VERSION


Outcome: TypeAlias = Result | Identified | Enrolled


def is_job_id(text: str) -> bool:
    return 0 < len(text) <= MAX_NAME_LENGTH and text.isprintable() and "\ufffd" not in text


def as_fields(**values: object) -> Fields:
    def text(value: object) -> str:
        if isinstance(value, tuple | list):
            return ",".join(map(str, value))
        return str(value).lower() if isinstance(value, bool) else str(value)

    return {name: text(value) for name, value in values.items() if value is not None}
