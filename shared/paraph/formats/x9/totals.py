"""Check the amounts of a bundle, a letter or a file against its control record."""

from dataclasses import dataclass, field

from paraph.formats.x9.records import Record

ITEM_AMOUNTS = {"25": (48, 57), "31": (32, 41)}
# Banks lay out the type 61 credit in three ways, and a file does not say which.
CREDIT_AMOUNTS = {"61": [(48, 57), (49, 58), (3, 14)], "62": [(48, 61)]}
CONTROLS = {"70": ("bundle", 7, 18), "90": ("cash letter", 17, 30), "99": ("file", 25, 40)}


@dataclass
class Total:
    items: int = 0
    credits: dict[str, list[int]] = field(
        default_factory=lambda: {kind: [0] * len(places) for kind, places in CREDIT_AMOUNTS.items()}
    )

    def add(self, record: Record) -> None:
        if record.kind in ITEM_AMOUNTS:
            self.items += record.number_at(*ITEM_AMOUNTS[record.kind]) or 0
        for layout, place in enumerate(CREDIT_AMOUNTS.get(record.kind, ())):
            self.credits[record.kind][layout] += record.number_at(*place) or 0

    def disagreement(self, control: Record) -> str | None:
        """Writers may or may not add credits to a total, and they count items too differently to check that."""
        what, first, last = CONTROLS[control.kind]
        stated = control.number_at(first, last)
        possible = {self.items + one + other for one in (0, *self.credits["61"]) for other in (0, *self.credits["62"])}
        if (stated or 0) in possible:
            return None
        says = "gives no total" if stated is None else f"gives a total of {stated:,}"
        return f"{control.position}: the {what}'s control record {says}, and its items add up to {self.items:,}"
