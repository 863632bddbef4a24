"""The streams, and the records that travel on them. docs/wire.md is the reference."""

import datetime
import re
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

import msgspec

from paraph.accounts.names import DEFAULT_SIGNER, MAX_NAME_LENGTH, canonical_account, checked_name
from paraph.errors import MalformedJob, MissingImage
from paraph.verdict import Box, Verdict

JOBS = "paraph:jobs"
URGENT_JOBS = "paraph:jobs:urgent"
ENROLMENTS = "paraph:enrolments"
RESULTS = "paraph:results"
ENROLLED = "paraph:enrolled"
DEAD = "paraph:dead"

WIRE_VERSION = 1
MAX_JOB_CHARACTERS = 65_536
MAX_URL_BYTES = 1024  # S3's limit on a key.

Fields: TypeAlias = dict[str, str]


class Stage(StrEnum):
    PREPROCESS = "preprocess"
    FEATURES = "features"
    MATCH = "match"
    CLASSIFY = "classify"


@dataclass(frozen=True)
class Verification:
    accounts: tuple[str, ...]  # one, or the two readings of a MICR line
    image: str
    amount: int | None
    region: Box | None


@dataclass(frozen=True)
class Enrolment:
    account: str
    signer: str
    images: list[str]
    forged: bool
    region: Box | None


@dataclass(frozen=True)
class Result(Verdict):
    job_id: str
    generation: int
    account: str  # the one that it was checked against, in its canonical spelling
    job: Fields
    version: int = WIRE_VERSION


@dataclass(frozen=True)
class Enrolled:
    job_id: str
    generation: int
    signer: str
    reference_ids: list[str]  # of this enrolment's images
    references: int  # the signer's genuine references in all
    job: Fields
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
    job: Fields
    version: int = WIRE_VERSION


def is_job_id(text: str) -> bool:
    return 0 < len(text) <= MAX_NAME_LENGTH and text.isprintable() and "\ufffd" not in text


def parse_verification(fields: Fields) -> Verification:
    if problem := fields.get("problem"):
        raise (MalformedJob if fields.get("image") else MissingImage)(problem)
    optional = {"amount", "serial", "date", "batch", "region", "kind", "metadata", "other_account"}
    given = _checked(fields, {"job_id", "account", "image"}, optional)
    if given.get("kind", "verify") != "verify":
        raise MalformedJob("kind must be verify")
    if "amount" in given and not re.fullmatch(r"\d{1,18}", given["amount"], re.ASCII):
        raise MalformedJob("amount must be a whole number of minor units, such as 125000 for 1,250.00")
    try:
        msgspec.convert(given.get("date"), datetime.date | None)
    except msgspec.ValidationError:
        raise MalformedJob("date must be YYYY-MM-DD") from None
    amount = int(given["amount"]) if "amount" in given else None
    accounts = {canonical_account(given[name]): None for name in ("account", "other_account") if name in given}
    return Verification(tuple(accounts), _url(given["image"]), amount, _region(given))


def parse_enrolment(fields: Fields) -> Enrolment:
    given = _checked(fields, {"job_id", "account", "images"}, {"signer", "forged", "region", "metadata"})
    try:
        images = msgspec.json.decode(given["images"], type=list[str])
        forged = msgspec.json.decode(given.get("forged", "false"), type=bool)
    except msgspec.DecodeError:
        raise MalformedJob("images must be a JSON list of image URLs, and forged true or false") from None
    if not images:
        raise MalformedJob("an enrolment needs at least one image")
    signer = checked_name(given.get("signer", DEFAULT_SIGNER), "signer")
    return Enrolment(canonical_account(given["account"]), signer, [_url(url) for url in images], forged, _region(given))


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
