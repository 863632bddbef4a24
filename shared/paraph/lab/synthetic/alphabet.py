"""Legible Latin handwriting: names in joined or separate letters, block capitals, and figures."""

import string

import numpy as np

from paraph.lab.synthetic.plan import Sketch
from paraph.lab.synthetic.scripts import CURSIVE_MOVES, capital, flourish, mark

# Each small letter as (x, y, bend) from the end of the letter before.
JOINED: dict[str, list[tuple[float, float, float]]] = {
    "a": CURSIVE_MOVES["oval and stem"],
    "b": [(0.8, 2.3, 1.0), (0.3, 2.0, 2.2), (0.5, 0, 0.7), (0.95, 0.95, 1.8), (1.4, 0.8, 1.0)],
    "c": [(0.9, 0.95, -1.0), (0.3, 0.2, 2.0), (1.0, 0.1, 1.2)],
    "d": CURSIVE_MOVES["oval and mast"],
    "e": CURSIVE_MOVES["small loop"],
    "f": [(0.9, 2.3, 1.0), (0.4, 2.0, 2.2), (0.3, -1.4, 0.1), (0.4, 0.1, 2.4), (1.0, 0.2, 0.5)],
    "g": CURSIVE_MOVES["oval and tail"],
    "h": CURSIVE_MOVES["mast and arch"],
    "i": CURSIVE_MOVES["cusp"],
    "j": CURSIVE_MOVES["tail"],
    "k": [(0.7, 2.3, 1), (0.35, 0, 0.7), (1.1, 1, -0.8), (0.5, 0.5, -1.8), (1.25, 0, 0.4)],
    "l": CURSIVE_MOVES["tall loop"],
    "m": CURSIVE_MOVES["two arches"],
    "n": CURSIVE_MOVES["arch"],
    "o": CURSIVE_MOVES["oval"],
    "p": [(0.45, 1.1, 0.7), (0.3, -1.4, 0), (1.0, 0.95, -0.9), (0.5, 0.05, -2.4), (1.3, 0.1, 0.4)],
    "r": CURSIVE_MOVES["shoulder"],
    "s": CURSIVE_MOVES["hook"],
    "t": CURSIVE_MOVES["tall cusp"],
    "u": CURSIVE_MOVES["two cusps"],
    "v": [(0.3, 1, -0.4), (0.6, 0, 0.3), (1.0, 1, 0.5), (1.4, 0.8, 1.0)],
    "w": [(0.35, 1, 0.7), (0.55, 0, 0.8), (1.0, 0.9, 1.0), (1.2, 0, 0.8), (1.65, 1, 1.2), (2.0, 0.8, 1.0)],
    "y": [(0.4, 1, 0.6), (0.55, 0, 0.9), (1.1, 1, 1.1), (0.85, -1.6, -0.3), (0.25, -1.3, -2.2), (1.3, 0, -1)],
    "z": [(0.2, 1, -0.5), (0.9, 1, 0.3), (0.2, 0, 0), (1.1, 0, -0.3)],
}

# Capitals and figures on a grid of 4 by 4. A stroke is its points as two digits, x then y, and strokes have bars
# between them. A point is reached in a straight line or, after ( or ), in a curve that turns left or right.
_BLOCKS = """
A 00 24 40|12 32      B 04 00|04 ))12 ))00    C 43 (02 (41        D 04 00|04 ))00       E 44 04 00 40|02 32
F 44 04 00|02 32      G 43 (02 (42 22         H 04 00|44 40|02 42 I 24 20               J 34 31 )01
K 04 00|44 02 40      L 04 00 40              M 00 04 21 44 40    N 00 04 40 44         O 24 ((20 ((24
P 00 04 ))02          Q 24 ((20 ((24|21 40    R 00 04 ))02 40     S 34 ((22 ))00        T 04 44|24 20
U 04 01 (41 44        V 04 20 44              W 04 10 23 30 44    X 04 40|44 00         Y 04 22|44 10
Z 04 44 00 40         0 14 (10 (14            1 13 24 20          2 03 ))22 00 30       3 04 ))12 ))00
4 24 02 32|24 20      5 34 04 02 ))00         6 24 (10 ((01       7 04 34 10            8 24 (22 )10 )22 (24
9 33 ((22 33 20
"""
_BENDS = {"": 0.0, "(": 1.9, ")": -1.9, "((": 3.0, "))": -3.0}
VOWELS, CONSONANTS = "aaeeiouy", "bcdfghjkllmnnprrssttvwz"


def _read_blocks() -> dict[str, list[str]]:
    blocks: dict[str, list[str]] = {}
    for word in _BLOCKS.replace("|", " | ").split():
        if len(word) == 1 and word != "|":
            steps = blocks[word] = []
        else:
            steps.append(word)
    return blocks


BLOCKS = _read_blocks()


def invent_word(rng: np.random.Generator, letters: int) -> str:
    """Consonants and vowels mostly take turns, so that it could be said aloud."""
    vowel, word = rng.random() < 0.3, ""
    for _ in range(letters):
        word += rng.choice(list(VOWELS if vowel else CONSONANTS))
        vowel ^= rng.random() < 0.8
    return word


def block_letter(sketch: Sketch, letter: str, height: float, width: float) -> None:
    lifted = True
    for step in BLOCKS[letter]:
        if step != "|":
            x, y = sketch.x + int(step[-2]) * width / 4, int(step[-1]) * height / 4
            sketch.move(x, y) if lifted else sketch.draw(x, y, _BENDS[step[:-2]])
        lifted = step == "|"
    sketch.end_letter(width * (0.7 if letter in "I1" else 1) + 0.35)


def small_letters(sketch: Sketch, word: str, lifts: float) -> None:
    """`lifts` is the chance that the pen leaves the paper before a letter: 1 for separate letters."""
    crossed = []
    for place, letter in enumerate(word):
        (x, y, bend), *rest = JOINED[letter]
        if place == 0 or sketch.rng.random() < lifts:
            sketch.move(sketch.x + x, y)
        else:
            sketch.draw(sketch.x + x, y, bend)
        for x, y, bend in rest:
            sketch.draw(sketch.x + x, y, bend)
        if letter in "ijt":
            crossed.append((sketch.x + 0.1, 1.4, 1.1) if letter == "t" else (sketch.x + 0.5, 1.6, 0.12))
        sketch.end_letter(x + 0.15 * lifts)
    for spot in crossed:
        mark(sketch, *spot)


def legible_name(sketch: Sketch) -> None:
    rng = sketch.rng
    lifts, height, words = rng.choice([0.03, 0.3, 1.0]), rng.uniform(1.9, 3.6), int(rng.integers(1, 4))
    for word in range(words):
        if rng.random() < 0.25:
            capital(sketch)
        else:
            block_letter(sketch, rng.choice(list(string.ascii_uppercase)), height, height * rng.uniform(0.45, 0.8))
        if word == words - 1 or rng.random() < 0.6:
            small_letters(sketch, invent_word(rng, int(rng.integers(2, 9))), lifts)
        else:
            mark(sketch, sketch.x, 0, 0.1)
        sketch.end_word(rng.uniform(0.4, 1.6))
    if rng.random() < 0.3:
        flourish(sketch)


def block_capitals(sketch: Sketch) -> None:
    """A name as a form asks for it, or a date or an amount."""
    rng = sketch.rng
    letters, width = list(string.digits if rng.random() < 0.3 else string.ascii_uppercase), rng.uniform(0.9, 1.6)
    for _ in range(rng.integers(1, 3)):
        for letter in rng.choice(letters, rng.integers(2, 7)):
            block_letter(sketch, letter, 2, width)
        sketch.end_word(rng.uniform(0.5, 1.5))
