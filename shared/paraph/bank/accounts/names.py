"""One spelling for each account, whichever way it comes in."""

import getpass
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping

from paraph.errors import MalformedJob

DEFAULT_SIGNER = "holder"
MAX_NAME_LENGTH = 256
_NINE_DIGIT_ACCOUNT = re.compile(r"(\d{9}):0*(\d+)", re.ASCII)
# In a Canadian routing number the dash is a character of the MICR line, between the branch and the bank.
_DASHED_ACCOUNT = re.compile(r"(\d{4,5}-\d{3,4}):[0-]*(\d[\d-]*)", re.ASCII)


def canonical_account(account: str) -> str:
    """In `routing:number`, spaces, dashes and the number's leading zeros mean nothing. Other text is kept."""
    account = checked_name(account, "account")
    return _micr_spelling(account) or account


def read_micr_accounts(lines: Iterable[str]) -> Iterator[str]:
    """Strict, since a header or a number that a spreadsheet has rounded would leave the real account off the list."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            if not is_micr_account(line):
                raise MalformedJob(f"line {number} of the list is not routing:number, in UTF-8 with nothing else")
            yield canonical_account(line)


def is_micr_account(account: str) -> bool:
    return _micr_spelling(account) is not None


def readable_serial(serial: str | None) -> str | None:
    """Without spacing or leading zeros. A reader's mark for a doubtful digit, or nothing but zeros, is no serial."""
    plain = "".join((serial or "").replace("-", " ").split()).lstrip("0").upper()
    return plain if plain.isalnum() and any(map(str.isdigit, plain)) else None


def serial_on(account: str, job: Mapping[str, str]) -> str | None:
    """A job's serial, unless `account` is the reading of its MICR line that takes those digits for its own."""
    serial, first, other = (job.get(name, "") for name in ("serial", "account", "other_account"))
    if other and _micr_spelling(other) == account and (first_spelt := _micr_spelling(first)):
        digits = re.escape(readable_serial(serial) or "")
        if digits and re.fullmatch(first_spelt.replace(":", f":{digits}0*"), account):
            return None
    return serial or None


def current_user() -> str:
    """Who a change or a ruling is put down to, unless they say otherwise."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user often has no name.
        return "unknown"


def _micr_spelling(account: str) -> str | None:
    unspaced = "".join(account.split())
    found = _NINE_DIGIT_ACCOUNT.fullmatch(unspaced.replace("-", "")) or _DASHED_ACCOUNT.fullmatch(unspaced)
    return f"{found[1]}:{found[2].replace('-', '')}" if found else None


def checked_name(name: str, what: str) -> str:
    if not isinstance(name, str) or not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
        raise MalformedJob(f"{what} must be text of 1 to {MAX_NAME_LENGTH} characters")
    if re.search("[\ud800-\udfff\ufffd]", name):
        raise MalformedJob(f"{what} is not valid UTF-8")
    return unicodedata.normalize("NFC", name.strip())
