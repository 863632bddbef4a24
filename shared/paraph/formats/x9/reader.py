"""The cheques of a cash letter file, as a stream. Fields that Paraph does not use are not checked."""

import base64
import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import BinaryIO

from paraph.errors import BadCashLetter, LetterCutShort
from paraph.formats.x9.micr import Reading, read_micr
from paraph.formats.x9.records import Record, read_records
from paraph.formats.x9.totals import CONTROLS, Total

HEADERS = {"01", "10", "20"}
# Each of these ends the item before it. Credits and returns own the images that follow them.
BOUNDARIES = {*HEADERS, "25", "31", "61", "62", *CONTROLS}
FULL_VIEW, SIGNATURE_VIEW = 0, 6


@dataclass(frozen=True)
class Heading:
    """What the headers above a cheque say of it."""

    name: str = "unnamed"  # by its origin, business date and id, so that the file's name does not matter
    date: datetime.date | None = None
    contents: str = ""  # E when its images are to follow, and F when they are those of an earlier E letter
    test_file: bool = False
    preliminary_letter: bool = False
    preliminary_bundle: bool = False

    @property
    def for_payment(self) -> bool:
        return not (self.test_file or self.preliminary_letter or self.preliminary_bundle)

    @property
    def batch(self) -> str:
        return self.name + ("" if self.for_payment else "-test" if self.test_file else "-preliminary")

    def under(self, header: Record) -> "Heading":
        preliminary = header.number_at(3, 4) == 0
        if header.kind == "01":
            return Heading(test_file=header.field(5, 5).upper() == "T")
        if header.kind == "20":
            return replace(self, preliminary_bundle=preliminary)
        date = None
        with suppress(ValueError):
            date = datetime.date.fromisoformat(header.field(23, 30))
        name = f"{header.field(14, 22)}-{header.field(23, 30)}-{header.field(45, 52)}"
        name = "".join(each if each.isprintable() else "?" for each in name)
        return Heading(name, date, header.field(43, 43).upper(), self.test_file, preliminary)


@dataclass
class Cheque:
    heading: Heading
    record: Record
    image: bytes | None = None
    has_front: bool = False  # and not only a snippet of it

    @property
    def on_us(self) -> str:
        return self.record.field(28, 47)

    @property
    def sequence(self) -> str:
        return self.record.field(58, 72)

    @property
    def amount(self) -> int | None:
        return self.record.number_at(48, 57)

    @property
    def readings(self) -> list[Reading]:
        return read_micr(self.record.field(19, 27), self.on_us, self.record.field(3, 17))

    @property
    def awaits_image(self) -> bool:
        return not self.image and self.heading.contents == "E"

    @property
    def problem(self) -> str | None:
        if self.awaits_image:
            return "its image is to follow in another cash letter"
        if not self.image:
            return "the cash letter has no whole front image for this cheque"
        if not self.readings:
            return "the routing number or the account in the cheque's MICR line is unreadable"
        return "the cheque's amount is unreadable" if self.amount is None else None


def read_cheques(file: BinaryIO) -> Iterator[Cheque | BadCashLetter]:
    """Faults of the file come between the cheques, and reading goes on after any that it can."""
    heading = Heading()
    cheque: Cheque | None = None
    view, record, totals = None, None, {control: Total() for control in CONTROLS}
    try:
        for record in read_records(file):
            if record.kind in BOUNDARIES:
                if cheque:
                    yield cheque
                cheque, view = Cheque(heading, record) if record.kind == "25" else None, None
            if record.kind in HEADERS:
                heading = heading.under(record)
            elif record.kind == "50":
                view = (record.number_at(33, 34) or FULL_VIEW) if record.field(32, 32) != "1" else None
            elif record.kind == "52" and cheque:
                _attach(cheque, record, view)
            yield from _balance(totals, record)
        if not record or record.kind != "99":
            raise BadCashLetter(f"{record and record.position}: the file ends here, before its control record")
    except BadCashLetter as fault:
        if cheque and cheque.image:
            yield cheque
        yield LetterCutShort(str(fault))


def _attach(cheque: Cheque, record: Record, view: int | None) -> None:
    """The first full front is kept. A snippet of the signature serves until one comes."""
    span = record.image_span()
    if span and span[0] < span[1] <= len(record.data) and view in (FULL_VIEW, SIGNATURE_VIEW) and not cheque.has_front:
        cheque.image, cheque.has_front = _as_binary(record.data[span[0] : span[1]], record.encoding), view == FULL_VIEW


def _as_binary(image: bytes, encoding: str) -> bytes:
    """Some writers put the image in as hex or base64 text."""
    if re.fullmatch(r"[A-Za-z0-9+/]{64}", image[:64].decode(encoding)):
        for decode in (bytes.fromhex, base64.b64decode):
            with suppress(ValueError):
                return decode(image.decode(encoding))
    return image


def _balance(totals: dict[str, Total], record: Record) -> Iterator[BadCashLetter]:
    for total in totals.values():
        total.add(record)
    if record.kind in CONTROLS:
        if disagreement := totals[record.kind].disagreement(record):
            yield BadCashLetter(disagreement)
        totals[record.kind] = Total()
