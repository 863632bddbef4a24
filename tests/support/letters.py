"""Write cash letter files."""

from dataclasses import dataclass

ROUTING = "021000021"


def record(kind, fields):
    """`fields` maps a first position to its text."""
    text = list(f"{kind:80}")
    for first, value in fields.items():
        text[first - 1 : first - 1 + len(value)] = value
    return "".join(text)


def view(image, side="0", descriptor="00", key="", signature=""):
    head = f"{'52':101}{len(key):<4}{key}{len(signature):5}{signature}{len(image):07}"
    return [record("50", {3: "1", 32: side, 33: descriptor}), (head, image)]


@dataclass
class Item:
    image: bytes | None = b"front"
    amount: int = 1250
    on_us: str = "12345678/0101"
    auxiliary: str = ""
    routing: str = ROUTING
    back: bytes = b"back"

    def records(self):
        fields = {3: self.auxiliary, 19: self.routing, 28: f"{self.on_us:>20}", 48: f"{self.amount:010}", 58: "1"}
        return [record("25", fields), *view(self.back, side="1"), *(view(self.image) if self.image else ())]


def opening(letter_id="A1", use="P", collection="01", contents="I", day="20270104", bundle="01"):
    heading = {3: collection, 14: "121042882", 23: day, 43: contents, 45: letter_id}
    return [record("01", {5: use}), record("10", heading), record("20", {3: bundle})]


def closing(total):
    return [record("70", {7: f"{total:012}"}), record("90", {17: f"{total:>14}"}), record("99", {25: f"{total:<16}"})]


def letter(items, **heading):
    return [
        *opening(**heading),
        *(each for item in items for each in item.records()),
        *closing(sum(item.amount for item in items)),
    ]


def encoded(records, encoding="cp037", newline=None):
    parts = (each.encode(encoding) if isinstance(each, str) else each[0].encode(encoding) + each[1] for each in records)
    return b"".join(part + newline if newline else len(part).to_bytes(4) + part for part in parts)
