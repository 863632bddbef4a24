"""Invented names in the manner of several scripts. None is legible; they only move as those scripts do."""

from collections.abc import Callable

import numpy as np

from paraph.lab.synthetic.plan import Plan, Sketch

# The movements of joined handwriting, as (x, y, bend) from the end of the letter before.
CURSIVE_MOVES: dict[str, list[tuple[float, float, float]]] = {
    "small loop": [(0.8, 0.8, 1.1), (0.3, 0.8, 2.4), (0.7, 0, 1.5)],
    "tall loop": [(0.9, 2.3, 1.0), (0.35, 2.1, 2.2), (0.6, 0, 0.8)],
    "cusp": [(0.55, 1, 1.1), (0.65, 0, 0.7)],
    "tall cusp": [(0.6, 2.2, 0.8), (0.7, 0, 0.4)],
    "two cusps": [(0.5, 1, 1), (0.65, 0, 0.9), (1.2, 1, 1.1), (1.35, 0, 0.7)],
    "arch": [(0.4, 1, 0.5), (0.35, 0, 0), (0.95, 1, -1.1), (1.05, 0, -0.8)],
    "two arches": [(0.4, 1, -0.6), (0.4, 0, -0.5), (0.95, 1, -1), (1, 0, -0.7), (1.55, 1, -1), (1.65, 0, -0.4)],
    "oval": [(0.8, 1, -0.6), (0.55, 0, 2.8), (0.75, 1, 2.8), (1.3, 0.8, 1.4)],
    "oval and stem": [(1, 1, -0.8), (0.35, 0, 2.4), (1.05, 1, 1.4), (1.2, 0, 0.6)],
    "oval and mast": [(1, 1, -0.8), (0.35, 0, 2.4), (1.2, 2.3, 1.0), (1.2, 0, 0.5)],
    "oval and tail": [(1, 1, -0.8), (0.35, 0, 2.4), (1.05, 1, 1.4), (0.8, -1.6, -0.3), (0.2, -1.3, -2.2), (1.2, 0, -1)],
    "tail": [(0.5, 1, 0.9), (0.45, -1.7, -0.2), (-0.1, -1.3, -2.2), (0.8, 0.1, -0.6)],
    "mast and arch": [(0.7, 2.3, 1), (0.35, 0, 0.7), (1, 1, -1.1), (1.15, 0, -0.5)],
    "hook": [(0.6, 1.1, 0.6), (0.9, 0.2, -0.9), (0.3, 0.1, -1.6), (1.1, 0.1, 0.5)],
    "shoulder": [(0.45, 1.1, 0.6), (0.95, 0.9, 0.9), (1.05, 0, 0.9)],
    "slur": [(0.7, 0.4, 0.8), (1.5, 0.1, 0.4)],
}


def wander(sketch: Sketch, arcs: int, width: float, low: float, high: float, curl: float) -> None:
    """Swing to and fro inside a box, mostly turning one way, as a hand does in a capital."""
    rng = sketch.rng
    turn, upper = rng.choice([-1, 1]), rng.random() < 0.5
    for _ in range(arcs):
        turn *= -1 if rng.random() < 0.35 else 1
        upper ^= rng.random() < 0.75
        height = rng.uniform(0.55, 1) if upper else rng.uniform(0, 0.45)
        sketch.draw(sketch.x + rng.random() * width, low + height * (high - low), turn * curl * rng.uniform(0.1, 1.6))


def coil(sketch: Sketch, arcs: int, width: float, curl: float) -> None:
    """Curl down through the body of a hanging letter, and out to its stem."""
    rng = sketch.rng
    turn = rng.choice([-1, 1])
    for height in np.sort(rng.uniform(0.1, 1.3, arcs - 1))[::-1]:
        sketch.draw(sketch.x + rng.uniform(0, 0.7) * width, height, turn * curl * rng.uniform(0.3, 1.8))
        turn *= rng.choice([-1, 1])
    sketch.draw(sketch.x + width, rng.uniform(0.3, 1.3), turn * curl * rng.uniform(0, 1.2))


def capital(sketch: Sketch) -> None:
    rng = sketch.rng
    height, width = rng.uniform(2, 5), rng.uniform(1.2, 3.5)
    low = -rng.exponential(0.5)
    for _ in range(rng.integers(1, 3)):
        sketch.move(sketch.x + rng.uniform(0, width), rng.uniform(low, height))
        wander(sketch, int(rng.integers(1, 5)), width, low, height, rng.uniform(0.3, 2.2))
    sketch.end_letter(width * rng.uniform(0.5, 1))


def flourish(sketch: Sketch) -> None:
    """Underline, strike through or encircle what has been written."""
    rng, width = sketch.rng, sketch.x
    sketch.end_word()
    if rng.random() < 0.5:
        sketch.move(rng.uniform(0, width), rng.uniform(-1.5, 2.5))
    curl = rng.choice([0.25, 0.8, 2.0])
    turn = rng.choice([-1, 1])
    for sweep in range(rng.integers(1, 4)):
        x = width * (rng.uniform(0.6, 1.25) if sweep % 2 else rng.uniform(-0.2, 0.4))
        sketch.draw(x, rng.uniform(-2.2, 2.5), turn * curl * rng.uniform(0.3, 1.4))
        sketch.end_letter()


def mark(sketch: Sketch, x: float, y: float, length: float) -> None:
    sketch.move(x, y)
    sketch.draw(x + length, y + length * sketch.rng.normal(0.1, 0.25), sketch.rng.normal(0, 0.5))
    sketch.end_letter()


def cursive_word(sketch: Sketch, letters: int) -> None:
    rng = sketch.rng
    lifts, fading, moves = rng.beta(0.6, 2), rng.uniform(0.85, 1), list(CURSIVE_MOVES.values())
    for letter in range(letters):
        arcs, height = moves[rng.integers(len(moves))], fading**letter
        for index, (x, y, bend) in enumerate(arcs):
            if index == 0 and rng.random() < lifts:
                sketch.move(sketch.x + x, y * height)
            else:
                sketch.draw(sketch.x + x, y * height, bend)
        sketch.end_letter(arcs[-1][0] * rng.uniform(0.9, 1.3))
    if rng.random() < 0.5:
        sketch.draw(sketch.x + rng.uniform(0.5, 3), rng.uniform(-0.5, 1.5), rng.normal(0.5, 0.7))
    if rng.random() < 0.4:
        mark(sketch, sketch.x - rng.uniform(0, letters), rng.uniform(1.4, 2.2), rng.choice([0.2, 1.2, 2.5]))


def latin(sketch: Sketch) -> None:
    rng = sketch.rng
    words = int(rng.integers(1, 4))
    for word in range(words):
        capital(sketch)
        if word == words - 1 or rng.random() < 0.6:
            cursive_word(sketch, int(rng.integers(2, 9 - words)))
        sketch.end_word(rng.uniform(0, 1.2))
    if rng.random() < 0.4:
        flourish(sketch)


def scrawl(sketch: Sketch) -> None:
    """Initials and a few oscillations under large sweeps."""
    rng = sketch.rng
    for _ in range(rng.integers(1, 3)):
        capital(sketch)
        step, height, curl = rng.uniform(0.2, 0.6), rng.uniform(0.6, 2.5), rng.normal(0, 1.1)
        for swing in range(2 * rng.integers(0, 6)):
            sketch.draw(sketch.x + rng.normal(0, 0.15), height * rng.uniform(0.6, 1.2) * (1 - swing % 2), curl)
            sketch.end_letter(step)
    for _ in range(rng.integers(1, 3)):
        flourish(sketch)


def hanging(sketch: Sketch) -> None:
    """Letters that hang from a head line, with vowel signs above and below, as in Devanagari and Bengali."""
    rng = sketch.rng
    head_line, curl = rng.choice(["word", "letter", "none"], p=[0.5, 0.3, 0.2]), rng.uniform(1.1, 2.2)
    for _ in range(rng.choice([2, 2, 2, 3])):
        start = sketch.x
        for _ in range(rng.integers(2, 5)):
            width = rng.uniform(1, 1.7)
            sketch.move(sketch.x + rng.uniform(0, 0.5), rng.uniform(0.9, 1.6))
            coil(sketch, int(rng.integers(2, 5)), width, curl)
            stem = sketch.x + width
            for _ in range(rng.choice([0, 1, 1, 1, 2])):
                (sketch.draw if rng.random() < 0.4 else sketch.move)(stem, 1.6)
                sketch.draw(stem, 0, rng.normal(0, 0.2))
                stem += 0.45
            if rng.random() < 0.2:
                wander(sketch, 2, width * 1.3, -1, 0, curl)
            elif rng.random() < 0.35:
                sketch.move(stem - 0.3, 1.6)
                sketch.draw(stem - rng.uniform(0.8, 1.4), rng.uniform(1.6, 2.6), rng.uniform(0.5, 3.8))
            if head_line == "letter":
                sketch.move(sketch.x, 1.6)
                sketch.draw(stem, 1.6, rng.normal(0, 0.3))
            sketch.end_letter(stem - sketch.x)
        if head_line == "word":
            sketch.move(start - rng.uniform(0, 0.5), 1.6)
            sketch.draw(sketch.x + rng.uniform(0, 1), 1.6, rng.normal(0, 0.1))
        sketch.end_word(rng.uniform(0.6, 2))


def right_to_left(sketch: Sketch) -> None:
    """Teeth, bowls and dots inside long sweeps, as in Persian and Arabic signatures."""
    rng = sketch.rng
    width = sketch.x = rng.uniform(4, 9)
    sketch.move(width, rng.uniform(0, 2))
    for _ in range(rng.integers(1, 7)):
        if rng.random() < 0.3:
            sketch.move(sketch.x, rng.uniform(0, 2))
        low, high = [(0, 0.8), (-1.2, 0.6), (0, 2.8)][rng.integers(3)]
        wander(sketch, int(rng.integers(2, 5)), -rng.uniform(0.5, 1.6), low, high, rng.uniform(0.6, 2))
        sketch.end_letter(-rng.uniform(0.4, 1.1))
    sketch.x = -width * 0.3
    sketch.end_word()
    for _ in range(rng.integers(1, 4)):
        if rng.random() < 0.5:
            sketch.move(rng.uniform(0, width), rng.uniform(-3, 4))
        wander(sketch, int(rng.integers(1, 4)), width * 1.6, -rng.uniform(1, 4), rng.uniform(1, 5), rng.uniform(0.3, 2))
        sketch.end_word()
    for _ in range(rng.integers(0, 3)):
        mark(sketch, rng.uniform(0, width), rng.uniform(-1.5, 2.5), 0.25)


def square(sketch: Sketch) -> None:
    """Characters of short strokes in boxes, partly run together, as in Chinese."""
    rng = sketch.rng
    joined = rng.uniform(0, 0.6)
    for _ in range(rng.integers(2, 4)):
        for depth in np.sort(rng.uniform(0, 2.2, rng.integers(4, 10))):
            start = complex(sketch.x + rng.uniform(0, 1.8), 3 - depth)
            end = start + rng.choice([1 + 0.15j, -1j, -0.6 - 0.8j, 0.7 - 0.7j]) * rng.uniform(0.4, 1.8)
            (sketch.draw if rng.random() < joined else sketch.move)(start.real, start.imag)
            sketch.draw(end.real, end.imag, rng.normal(0, 0.4))
            sketch.end_letter()
        sketch.end_word(rng.uniform(2.6, 3.4))


SCRIPT_SHARES: dict[Callable[[Sketch], None], float] = {
    latin: 0.33,
    scrawl: 0.14,
    hanging: 0.28,
    right_to_left: 0.2,
    square: 0.05,
}


def invent_name(rng: np.random.Generator) -> Plan:
    sketch = Sketch(rng)
    list(SCRIPT_SHARES)[rng.choice(len(SCRIPT_SHARES), p=list(SCRIPT_SHARES.values()))](sketch)
    return sketch.plan()
