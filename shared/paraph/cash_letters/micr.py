"""The account and the serial number of a cheque, from its MICR line. `/` is the On-Us symbol and `*` is unread."""

import re
from typing import NamedTuple

from paraph.accounts.names import canonical_account

_LEADING_SERIAL = re.compile(r"(\d{3,5})[ -]+(\d[\d -]*)", re.ASCII)


class Reading(NamedTuple):
    account: str
    serial: str | None


def read_micr(routing: str, on_us: str, auxiliary: str) -> list[Reading]:
    """One reading; two where a leading group may be the serial or part of the account; none if it is unreadable."""
    *closed, tail = (part.strip() for part in on_us.split("/"))
    fields = [part for part in closed if part]
    if not fields:
        fields, tail = [tail], ""
    number, serial = fields[-1], auxiliary.strip("/ ")
    if not serial and len(tail) >= 3:
        serial = tail
    if not serial and len(fields) > 1:
        serial = fields[-2]

    readings = [(number, serial)]
    if not serial and (split := _LEADING_SERIAL.fullmatch(number)):
        readings.insert(0, (split[2], split[1]))
    if not (
        re.fullmatch(r"\d{9}|\d{4,5}-\d{3,4}", routing, re.ASCII) and re.fullmatch(r"[ -]*\d[\d -]*", number, re.ASCII)
    ):
        return []
    # With a leading group of zeros, both readings are one account.
    distinct = {canonical_account(f"{routing}:{number}"): _serial(serial) for number, serial in reversed(readings)}
    return [Reading(*reading) for reading in reversed(distinct.items())]


def _serial(text: str) -> str | None:
    digits = re.sub("[ -]", "", text)
    return str(int(digits)) if digits.isascii() and digits.isdigit() else None
