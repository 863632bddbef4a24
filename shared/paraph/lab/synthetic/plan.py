"""A signature as its writer intends it: a chain of arcs, each aimed at a target."""

from dataclasses import dataclass, fields

import numpy as np

from paraph.engine.arrays import Floats, Indices

MAX_BEND = 4.6  # Radians. Nearer a full turn, an arc over a given chord grows without bound.


@dataclass(frozen=True)
class Plan:
    """One entry per arc. Lengths are in heights of a small letter, and y points up."""

    targets: Floats  # complex x + iy
    bends: Floats  # radians turned along the arc, anticlockwise
    pressures: Floats  # 0 where the pen travels in the air
    durations: Floats  # about 1; a long one gives a sharp corner, a short one is rounded away
    letters: Indices  # the letter or flourish that the arc belongs to
    words: Indices

    def take(self, arcs: Indices) -> "Plan":
        return Plan(*(getattr(self, field.name)[arcs] for field in fields(self)))

    @property
    def chords(self) -> Floats:
        return np.diff(self.targets, prepend=self.targets[0])


class Sketch:
    """Collects arcs from left to right; `x` is where the next letter starts."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.x = 0.0
        self._arcs: list[tuple[complex, float, bool, int, int]] = []
        self._letter = self._word = 0

    def move(self, x: float, y: float) -> None:
        self._arcs.append((complex(x, y), self.rng.normal(0, 0.7), False, self._letter, self._word))

    def draw(self, x: float, y: float, bend: float = 0.0) -> None:
        self._arcs.append((complex(x, y), bend, bool(self._arcs), self._letter, self._word))

    def end_letter(self, width: float = 0.0) -> None:
        self._letter += 1
        self.x += width

    def end_word(self, gap: float = 0.0) -> None:
        self._word += 1
        self.end_letter(gap)

    def plan(self) -> Plan:
        targets, bends, down, letters, words = (np.array(column) for column in zip(*self._arcs, strict=True))
        pressures = down * self.rng.lognormal(0, 0.12, len(down))
        return Plan(targets, bends, pressures, self.rng.lognormal(0, 0.25, len(down)), letters, words)
