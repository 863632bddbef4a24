"""Split a file into records, one at a time: ASCII or EBCDIC, behind length prefixes or between newlines."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from paraph.errors import BadCashLetter

MAX_RECORD_BYTES = 10_111_000  # An image record with the longest key, digital signature and image that it can declare.
FILE_HEADERS = {b"01": "latin-1", b"\xf0\xf1": "cp037"}
PADDING = b"\x00\x1a\r\n \x40\x25\x15"  # What transfers leave after the last record, in either encoding.
HEADER_BYTES = 80
ASK_FOR_FRAMING = "ask the sender for a file with a 4-byte big-endian length before each record"


@dataclass(frozen=True)
class Record:
    number: int  # from 1
    offset: int
    data: bytes
    encoding: str

    def field(self, first: int, last: int) -> str:
        """By the standard's positions, which count from 1 and include both ends. Blanks around it are dropped."""
        return self.data[first - 1 : last].decode(self.encoding).strip(" \0")

    def number_at(self, first: int, last: int) -> int | None:
        text = self.field(first, last)
        return int(text) if text.isascii() and text.isdigit() else None

    @property
    def kind(self) -> str:
        return self.field(1, 2)

    @property
    def position(self) -> str:
        return f"record {self.number}, at byte {self.offset}"

    def image_span(self) -> tuple[int, int] | None:
        """Where an image record says that its image starts and ends: after a key and a digital signature."""
        end = 101
        for digits in (4, 5, 7):
            start, length = end + digits, self.number_at(end + 1, end + digits)
            if length is None and self.field(end + 1, end + digits):
                return None
            end = start + (length or 0)
        return start, end


def read_records(file: BinaryIO) -> Iterator[Record]:
    head = file.read(6)
    prefixed, encoding = _framing(head)
    offset, number = 0, 1
    while head:
        here = Record(number, offset, b"", encoding)
        data, size = _read_prefixed(file, head, here) if prefixed else _read_line(file, head, here)
        record = Record(number, offset, data, encoding)
        if data.strip(PADDING):
            yield record
            number += 1
        offset += size
        if prefixed and record.kind == "99":
            head, skipped = _skip_padding(file)
            offset += skipped
        else:
            head = file.read(4 if prefixed else 1)


def _framing(head: bytes) -> tuple[bool, str]:
    """Whether each record follows its length, and the encoding."""
    if head[:2] in FILE_HEADERS:
        return False, FILE_HEADERS[head[:2]]
    if head[4:] not in FILE_HEADERS:
        raise BadCashLetter("not an X9.37 cash letter: it does not start with a file header record")
    if head[:2] != b"\0\0":
        raise BadCashLetter(f"its length prefixes are not 4-byte big-endian numbers; {ASK_FOR_FRAMING}")
    return True, FILE_HEADERS[head[4:]]


def _skip_padding(file: BinaryIO) -> tuple[bytes, int]:
    """The prefix of another file's header, if one follows this file's last record, and the bytes before it."""
    padding = 0
    while (byte := file.read(1)) and byte in PADDING:
        padding += 1
    # A header is 80 bytes long, so the first three bytes of its prefix have just been taken for padding.
    return (b"\0\0\0" + byte, padding - 3) if byte else (b"", padding)


def _read_prefixed(file: BinaryIO, head: bytes, here: Record) -> tuple[bytes, int]:
    length = int.from_bytes(head[:4])
    if length > MAX_RECORD_BYTES:
        raise BadCashLetter(f"{here.position}: its length of {length:,} bytes is impossible, so the file is damaged")
    data = head[4:] + file.read(max(0, length - len(head[4:])))
    if len(data) < length:
        raise BadCashLetter(f"{here.position}: the file is cut short inside this record")
    return data, 4 + len(data)


def _read_line(file: BinaryIO, head: bytes, here: Record) -> tuple[bytes, int]:
    data, declared = bytearray(head), 0
    # EBCDIC has two newlines of its own, and a file that has been transferred may have ASCII's.
    newlines = b"\r\n" if here.encoding == "latin-1" else b"\r\n\x25\x15"
    while True:
        while (len(data) <= declared or data[-1] not in newlines) and (byte := file.read(1)):
            data += byte + file.read(max(0, declared - len(data) - 1))
            if here.number == 1 and data[HEADER_BYTES:] == "10".encode(here.encoding):
                raise BadCashLetter(f"it has no framing: neither length prefixes nor newlines; {ASK_FOR_FRAMING}")
            if len(data) > MAX_RECORD_BYTES:
                raise BadCashLetter(f"{here.position}: the record never ends, so the file is damaged")
        # An image may hold newlines, so its declared length overrules them.
        so_far = Record(here.number, here.offset, bytes(data), here.encoding)
        span = so_far.image_span() if so_far.kind == "52" else None
        if not span or span[1] < len(data) or span[1] <= declared:
            break
        declared = span[1]
    if len(data) < declared:
        raise BadCashLetter(f"{here.position}: the file is cut short inside this record")
    kept = span[1] if span else 0
    return bytes(data[:kept] + data[kept:].rstrip(newlines)), len(data)
