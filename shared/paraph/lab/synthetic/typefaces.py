"""Type in every face that the machine has, as patches of coverage. More faces teach better what print is."""

import string
from collections import defaultdict
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from matplotlib import font_manager, ft2font
from PIL import Image, ImageFont

from paraph.engine.arrays import Grey
from paraph.lab.synthetic.alphabet import invent_word
from paraph.lab.synthetic.printing import CAPTIONS

CAPITAL_PX = 34  # The height of a capital in what `invent_line` returns.
# The consonants of some scripts, and the vowel signs that may follow one.
DEVANAGARI = ("कखगघचजटडतथदधनपबभमयरलवशषसहअउ", "ाािीुूेो")
BENGALI = ("কখগঘচজটডতথদধনপবভমযরলশষসহঅ", "াািীুূে")
ARABIC = ("ابتجحدرسشصطعفقكلمنهوي", "اوي")


@cache
def _families(sample: str) -> list[list[str]]:
    """The files of each family that has these characters, so that a family of many weights counts once."""
    shipped = Path(matplotlib.get_data_path(), "fonts", "ttf").glob("*.ttf")
    families = defaultdict(list)
    for path in sorted({*font_manager.findSystemFonts(), *map(str, shipped)}):
        face = ft2font.FT2Font(path)
        # Matplotlib's last resort has a box for every character.
        if (
            face.scalable
            and "Last Resort" not in face.family_name
            and all(face.get_char_index(ord(each)) for each in sample)
        ):
            families[face.family_name].append(path)
    return [families[name] for name in sorted(families)]


def invent_line(rng: np.random.Generator) -> Grey:
    """A few words of a caption, a name, a number or another script, in any face."""
    words = _words(rng)
    line = set_line(" ".join(words) if rng.random() < 0.06 else words, 48, rng)
    weight = rng.choice([0, 0, 0, 2, 3, 4])  # Ribbons, toner and rubber all spread.
    return cv2.dilate(line, np.ones((weight, weight), np.uint8)) if weight else line


def set_line(words: str, size: int, rng: np.random.Generator) -> Grey:
    families = _families("Aag1" if words.isascii() else words[0])
    if not families:
        words, families = CAPTIONS[0], _families("Aag1")
    family = families[rng.integers(len(families))]
    mask = ImageFont.truetype(family[rng.integers(len(family))], size).getmask(words, "L")
    return np.pad(np.asarray(Image.frombytes("L", mask.size, bytes(mask))), 3)


def word_in(script: tuple[str, str], syllables: int, rng: np.random.Generator) -> str:
    consonants, signs = script
    return "".join(rng.choice(list(consonants)) + rng.choice([*signs, *[""] * len(signs)]) for _ in range(syllables))


def _words(rng: np.random.Generator) -> str:
    kind, lengths = rng.random(), rng.integers(1, 10, rng.integers(1, 5))
    if kind < 0.1:
        words = str(rng.choice(CAPTIONS))
    elif kind < 0.22:
        return " ".join("".join(rng.choice(list(string.digits + "0-/.,$*#():"), each)) for each in lengths)
    elif kind < 0.245:
        return " ".join(word_in(DEVANAGARI if kind < 0.24 else ARABIC, each, rng) for each in lengths)
    else:
        words = " ".join(invent_word(rng, each) + rng.choice(["", "", "", "", ".", ",", "x"]) for each in lengths)
    return str(rng.choice([words.upper(), words.title(), words.title(), words.capitalize()]))


def sized(line: Grey, capital_px: float, rng: np.random.Generator) -> Grey:
    scale = capital_px / CAPITAL_PX
    size = (max(1, round(line.shape[1] * scale * rng.uniform(0.75, 1.2))), max(1, round(line.shape[0] * scale)))
    return cv2.resize(line, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
