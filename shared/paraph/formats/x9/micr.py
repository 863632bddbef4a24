"""The account and the serial number of a cheque, from its MICR line. `/` is the On-Us symbol and `*` is unread."""

import re
from typing import NamedTuple

from paraph.bank.accounts.names import canonical_account, is_micr_account

MIN_SERIAL_DIGITS = 3
_LEADING_SERIAL = re.compile(r"(\d{3,5})[ -]+(\d[\d -]*)", re.ASCII)


class Reading(NamedTuple):
    account: str
    serial: str | None
    as_printed: str  # the account, with its spaces and dashes
    with_code: str | None  # the serial with the transaction code beside it, which may after all be a part of it


def read_micr(routing: str, on_us: str, auxiliary: str) -> list[Reading]:
    """One reading; two where a leading group may be the serial or part of the account; none if it is unreadable."""
    *closed, tail = (part.strip() for part in on_us.split("/"))
    fields = [part for part in closed if part]
    if not fields:
        fields, tail = [tail], ""
    number, serial = fields[-1], auxiliary.strip("/ ").partition("/")[0]
    with_code = None
    if not serial and len(tail) >= MIN_SERIAL_DIGITS:
        # A transaction code may stand beside the serial.
        serial = next((group for group in re.split("[ -]+", tail) if len(group) >= MIN_SERIAL_DIGITS), tail)
        with_code = _serial(tail) if serial != tail else None
    if not serial and len(fields) > 1:
        serial = fields[-2]

    readings = [(number, serial)]
    if not serial and (split := _LEADING_SERIAL.fullmatch(number)):
        readings.insert(0, (split[2], split[1]))
    if not is_micr_account(f"{routing}:{number}"):
        return []
    # With a leading group of zeros, both readings are one account.
    distinct: dict[str, Reading] = {}
    for digits, its_serial in readings:
        account = canonical_account(printed := f"{routing}:{digits}")
        distinct.setdefault(account, Reading(account, _serial(its_serial), printed, with_code))
    return list(distinct.values())


def _serial(text: str) -> str | None:
    digits = re.sub("[ -]", "", text)
    return str(int(digits)) if digits.isascii() and digits.isdigit() else None
