"""One spelling for each account, whichever way it comes in."""

import getpass
import re
import unicodedata
from collections.abc import Iterable, Iterator

from paraph.errors import MalformedJob

DEFAULT_SIGNER = "holder"
MAX_NAME_LENGTH = 256
_MICR_ACCOUNT = re.compile(r"(\d{9}):0*(\d+)", re.ASCII)


def canonical_account(account: str) -> str:
    """In `routing:number`, spaces, dashes and the number's leading zeros mean nothing. Other text is kept."""
    account = checked_name(account, "account")
    micr = _MICR_ACCOUNT.fullmatch(_without_spacing(account))
    return f"{micr[1]}:{micr[2]}" if micr else account


def read_micr_accounts(lines: Iterable[str]) -> Iterator[str]:
    """Strict, since a header or a number that a spreadsheet has rounded would leave the real account off the list."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            if not is_micr_account(line):
                raise MalformedJob(f"line {number} of the list is not routing:number, in UTF-8 with nothing else")
            yield canonical_account(line)


def is_micr_account(account: str) -> bool:
    return bool(_MICR_ACCOUNT.fullmatch(_without_spacing(account)))


def readable_serial(serial: str | None) -> str | None:
    """Without spacing or leading zeros. A reader's mark for a doubtful digit, or nothing but zeros, is no serial."""
    plain = "".join((serial or "").replace("-", " ").split()).lstrip("0").upper()
    return plain if plain.isalnum() and any(map(str.isdigit, plain)) else None


def current_user() -> str:
    """Who a change or a ruling is put down to, unless they say otherwise."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user often has no name.
        return "unknown"


def _without_spacing(account: str) -> str:
    return re.sub(r"[\s-]", "", account)


def checked_name(name: str, what: str) -> str:
    if not isinstance(name, str) or not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
        raise MalformedJob(f"{what} must be text of 1 to {MAX_NAME_LENGTH} characters")
    if re.search("[\ud800-\udfff\ufffd]", name):
        raise MalformedJob(f"{what} is not valid UTF-8")
    return unicodedata.normalize("NFC", name.strip())
