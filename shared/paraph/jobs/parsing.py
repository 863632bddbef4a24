"""Read a job from its fields, or say what is wrong with them."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from paraph.bank.accounts.names import DEFAULT_SIGNER, MAX_NAME_LENGTH, canonical_account, checked_name
from paraph.bank.batches import AMOUNT
from paraph.errors import MalformedJob, MissingImage
from paraph.jobs.wire import WIRE_VERSION, Fields, is_job_id
from paraph.verdict import Box

MAX_JOB_CHARACTERS = 65_536
MAX_URL_BYTES = 1024  # S3's limit on a key.
CHEQUE_JOB_FIELDS = {
    *("job_id", "account", "image", "amount", "serial", "date", "batch", "region", "kind", "metadata"),
    *("other_account", "other_serial", "item", "test"),
}


@dataclass(frozen=True)
class ChequeJob:
    """A job from `paraph:jobs`."""

    identify: bool
    accounts: tuple[str, ...]  # one, or the two readings of a MICR line; to identify, perhaps none
    image: str
    amount: int | None
    region: Box | None
    date: datetime.date | None
    test: bool = False  # It is not presented for payment.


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


def parse_cheque_job(fields: Fields) -> ChequeJob:
    if problem := fields.get("problem"):
        raise (MalformedJob if fields.get("image") else MissingImage)(problem)
    if (kind := fields.get("kind") or "verify") not in ("verify", "identify"):
        raise MalformedJob("kind must be verify or identify")
    given = _checked(fields, {"job_id", "image"} | ({"account"} if kind == "verify" else set()), CHEQUE_JOB_FIELDS)
    if "amount" in given and not AMOUNT.fullmatch(given["amount"]):
        raise MalformedJob("amount must be a whole number of minor units, such as 125000 for 1,250.00")
    amount = int(given["amount"]) if "amount" in given else None
    accounts = {canonical_account(given[name]): None for name in ("account", "other_account") if name in given}
    if given.get("test", "false") not in ("true", "false"):
        raise MalformedJob("test must be true or false")
    image, test = _url(given["image"]), given.get("test") == "true"
    return ChequeJob(kind == "identify", tuple(accounts), image, amount, _region(given), _date(given), test)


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
