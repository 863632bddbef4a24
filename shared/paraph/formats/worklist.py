"""The clerks' list: every cheque of a batch that is not accepted, as CSV."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

from paraph.bank.batches import AMOUNT, Item, State

COLUMNS = ("account", "serial", "amount", "cause", "state", "score", "ruling", "job_id", "image")
PLAIN_NUMBER = re.compile(r"[1-9]\d{0,10}", re.ASCII)
# What a spreadsheet would run as a formula, or turn into a number, a date, a time or a truth value.
NOT_TEXT = re.compile(r"\s*([=+\-@＝＋－＠\t\r'].*|[\d\s.,:/%$€£()eE+-]*\d[\d\s.,:/%)]*|true|false)", re.I | re.S)  # noqa: RUF001
MICR_ACCOUNT = re.compile(r"\d{9}:\d+", re.ASCII)


def write_worklist(items: Iterable[Item], file: TextIO) -> int:
    """Largest amount first, after those whose amount is unknown."""
    # A clerk may also have found an accepted cheque to be forged.
    open_items = [
        each for each in items if each.state is not State.ACCEPTED or (each.ruling and not each.ruling.genuine)
    ]
    open_items.sort(key=lambda item: (-(float("inf") if (amount := _amount(item)) is None else amount), item.job_id))
    writer = csv.writer(file)
    writer.writerow(COLUMNS)
    writer.writerows(map(_row, open_items))
    return len(open_items)


def as_text(text: str) -> str:
    """A leading apostrophe keeps it text."""
    harmless = PLAIN_NUMBER.fullmatch(text) or MICR_ACCOUNT.fullmatch(text) or not NOT_TEXT.fullmatch(text)
    # Where the list separator is a semicolon, a spreadsheet starts a new cell there, quoted or not.
    return re.sub(r"(?<=[;\t\r\n])(?=[\s\"]*[=+\-@])", "'", text if harmless else "'" + text)


def _amount(item: Item) -> int | None:
    text = item.job.get("amount", "")
    return int(text) if AMOUNT.fullmatch(text) else None


def _row(item: Item) -> list[object]:
    account, serial, image = (as_text(item.job.get(name, "")) for name in ("account", "serial", "image"))
    ruling = item.ruling and ("genuine" if item.ruling.genuine else "forged")
    score = None if item.score is None else f"{item.score:.3f}"
    cause = item.cause or item.state.value
    return [account, serial, _amount(item), cause, item.state.value, score, ruling, as_text(item.job_id), image]
