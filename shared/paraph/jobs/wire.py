"""The streams, and the records that travel on them. docs/wire.md is the reference."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar, TypeAlias

import msgspec

from paraph.accounts.names import DEFAULT_SIGNER, MAX_NAME_LENGTH, canonical_account, checked_name
from paraph.errors import MalformedJob, MissingImage
from paraph.verdict import Box, Candidate, Decision, Reason, Verdict

JOBS = "paraph:jobs"
URGENT_JOBS = "paraph:jobs:urgent"
ENROLMENTS = "paraph:enrolments"
RESULTS = "paraph:results"
ENROLLED = "paraph:enrolled"
DEAD = "paraph:dead"

WIRE_VERSION = 1
MAX_JOB_CHARACTERS = 65_536
MAX_URL_BYTES = 1024  # S3's limit on a key.
QUESTION_FIELDS = {
    *("job_id", "account", "image", "amount", "serial", "date", "batch", "region", "kind", "metadata"),
    *("other_account", "item"),
}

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
class Question:
    """A job from `paraph:jobs`."""

    identify: bool
    accounts: tuple[str, ...]  # one, or the two readings of a MICR line; to identify, perhaps none
    image: str
    amount: int | None
    region: Box | None
    date: datetime.date | None


@dataclass(frozen=True)
class Enrolment:
    account: str
    signer: str | None  # None for paid cheques, whose signatures are grouped by writer
    images: list[str]
    forged: bool
    vet: bool
    region: Box | None
    by: str
    first_day: datetime.date | None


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
class Setback:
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
    setbacks: list[Setback] = field(default_factory=list)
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


def parse_question(fields: Fields) -> Question:
    if problem := fields.get("problem"):
        raise (MalformedJob if fields.get("image") else MissingImage)(problem)
    if (kind := fields.get("kind") or "verify") not in ("verify", "identify"):
        raise MalformedJob("kind must be verify or identify")
    given = _checked(fields, {"job_id", "image"} | ({"account"} if kind == "verify" else set()), QUESTION_FIELDS)
    if "amount" in given and not re.fullmatch(r"\d{1,18}", given["amount"], re.ASCII):
        raise MalformedJob("amount must be a whole number of minor units, such as 125000 for 1,250.00")
    amount = int(given["amount"]) if "amount" in given else None
    accounts = {canonical_account(given[name]): None for name in ("account", "other_account") if name in given}
    return Question(kind == "identify", tuple(accounts), _url(given["image"]), amount, _region(given), _date(given))


def parse_enrolment(fields: Fields) -> Enrolment:
    flags = ("forged", "vet", "paid_cheques")
    given = _checked(fields, {"job_id", "account", "images"}, {"signer", "region", "metadata", "by", "date", *flags})
    try:
        images = msgspec.json.decode(given["images"], type=list[str])
        forged, vet, paid = (msgspec.json.decode(given.get(name, "false"), type=bool) for name in flags)
    except msgspec.DecodeError:
        raise MalformedJob(f"images must be a JSON list of URLs, and {', '.join(flags)} true or false") from None
    if not images:
        raise MalformedJob("an enrolment needs at least one image")
    if (paid and "signer" in given) or (forged and (vet or paid)):
        raise MalformedJob("paid cheques name no signer, and known forgeries are not vetted")
    signer = None if paid else checked_name(given.get("signer", DEFAULT_SIGNER), "signer")
    account, by = canonical_account(given["account"]), checked_name(given.get("by", "unknown"), "by")
    return Enrolment(account, signer, list(map(_url, images)), forged, vet or paid, _region(given), by, _date(given))


def accounts_named(fields: Fields) -> set[str]:
    """In their canonical spelling, even in a job that is malformed."""
    found = set()
    for name in ("account", "other_account"):
        with suppress(MalformedJob):
            found.add(canonical_account(fields.get(name, "")))
    return found


def as_fields(**values: object) -> Fields:
    def text(value: object) -> str:
        if isinstance(value, tuple | list):
            return ",".join(map(str, value))
        return str(value).lower() if isinstance(value, bool) else str(value)

    return {name: text(value) for name, value in values.items() if value is not None}


def parse_region(text: str) -> Box:
    numbers = re.fullmatch(r"(\d{1,6}),(\d{1,6}),([1-9]\d{0,5}),([1-9]\d{0,5})", text.replace(" ", ""), re.ASCII)
    if not numbers:
        raise MalformedJob("region must be x,y,width,height in whole pixels")
    return Box(*map(int, numbers.groups()))


def _checked(fields: Fields, required: set[str], optional: set[str]) -> Fields:
    """The fields that have a value. Many producers write an empty field for an absent one."""
    if sum(len(name) + len(value) for name, value in fields.items()) > MAX_JOB_CHARACTERS:
        raise MalformedJob(f"a job may hold at most {MAX_JOB_CHARACTERS:,} characters")
    given = {name: value for name, value in fields.items() if value}
    if given.get("version", str(WIRE_VERSION)) != str(WIRE_VERSION):
        raise MalformedJob(f"this Paraph reads jobs of version {WIRE_VERSION}")
    if missing := required - set(given):
        raise MalformedJob(f"missing field: {', '.join(sorted(missing))}")
    # A misspelt `amount` must not let a large cheque pass as one with no amount.
    if unknown := set(given) - required - optional - {"version"}:
        raise MalformedJob(f"unknown field: {', '.join(sorted(unknown))}; put your own data in metadata")
    if not is_job_id(given["job_id"]):
        raise MalformedJob(f"job_id must be 1 to {MAX_NAME_LENGTH} printable characters of UTF-8")
    return given


def _url(text: str) -> str:
    if not 0 < len(text.encode(errors="replace")) <= MAX_URL_BYTES:
        raise MalformedJob(f"an image's URL must be 1 to {MAX_URL_BYTES} bytes")
    return text


def _region(given: Fields) -> Box | None:
    return parse_region(given["region"]) if "region" in given else None


def _date(given: Fields) -> datetime.date | None:
    try:
        return msgspec.convert(given.get("date"), datetime.date | None)
    except msgspec.ValidationError:
        raise MalformedJob("date must be YYYY-MM-DD") from None
