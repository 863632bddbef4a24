"""One line of results, and the table of them."""

from collections.abc import Iterable
from dataclasses import dataclass

from tabulate import tabulate


@dataclass(frozen=True)
class Row:
    what: str
    value: float
    unit: str
    against: str = ""
    baseline: float | None = None
    at_most: float | None = None  # of the ratio where there is a baseline, or else of the value
    at_least: float | None = None

    def cells(self) -> tuple[str, ...]:
        judged = self.value if self.baseline is None else self.value / self.baseline
        ratio = "" if self.baseline is None else f"{judged:.2f} x {self.against} ({self.baseline:,.2f})"
        goal = ""
        if self.at_most is not None:
            goal = f"at most {self.at_most:g}: {'met' if judged <= self.at_most else 'MISSED'}"
        if self.at_least is not None:
            goal = f"at least {self.at_least:g}: {'met' if judged >= self.at_least else 'MISSED'}"
        return self.what, f"{self.value:,.2f} {self.unit}", ratio, goal


def print_table(rows: Iterable[Row]) -> None:
    print(tabulate([row.cells() for row in rows], ("What", "Measured", "Ratio", "Goal"), "github"), flush=True)
