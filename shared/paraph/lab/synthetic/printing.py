"""Printed matter for generated cheques. Each piece is a patch of coverage: 0 for paper, 255 for full ink."""

import string
from functools import lru_cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageFont

from paraph.engine.arrays import Grey

# The free fonts that come with Matplotlib.
FONTS = (
    *("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSansMono", "DejaVuSerif", "DejaVuSerif-Bold"),
    *("STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic", "cmss10", "cmr10", "cmb10", "cmtt10"),
)
CAPTIONS = (
    "Authorized Signature",
    "Please sign above",
    "SIGNATURE",
    "AUTHORISED SIGNATORY",
    "Signed",
    "MP",
    "Director",
)
PHRASES = 400  # For each font. Few enough to stay cached, since setting type is slow.


@lru_cache(maxsize=8192)
def _set_type(text: str, font: str) -> Grey:
    face = ImageFont.truetype(Path(matplotlib.get_data_path()) / "fonts" / "ttf" / f"{font}.ttf", 44)
    mask = face.getmask(text, "L")
    return np.asarray(Image.frombytes("L", mask.size, bytes(mask)))


def text(words: str, height: float, rng: np.random.Generator, font: str | None = None) -> Grey:
    """`height` is a capital's, in pixels."""
    large, scale = _set_type(words, font or FONTS[rng.integers(len(FONTS))]), height / 32
    size = (max(1, round(large.shape[1] * scale * rng.uniform(0.65, 1.25))), max(1, round(large.shape[0] * scale)))
    return cv2.resize(large, size, interpolation=cv2.INTER_AREA)


def phrase(rng: np.random.Generator) -> str:
    """A caption, a number, or letters in the shape of a name."""
    rng = np.random.default_rng(rng.integers(PHRASES))
    if rng.random() < 0.2:
        return str(rng.choice(CAPTIONS))
    letters = list(string.digits + "-/." if rng.random() < 0.15 else string.ascii_lowercase + "aeiou")
    words = " ".join("".join(rng.choice(letters, rng.integers(2, 9))) for _ in range(rng.integers(1, 4)))
    return words.upper() if rng.random() < 0.5 else words.title()


def code_line(height: float, rng: np.random.Generator) -> Grey:
    """The MICR line's look: digits of one height at one pitch, between blocky symbols."""
    size, pitch = round(height), round(height * rng.uniform(0.9, 1.15))
    font = str(rng.choice(["DejaVuSansMono-Bold", "DejaVuSansMono", "DejaVuSans-Bold"]))
    pattern = "".join(f":{'0' * rng.integers(4, 11)}: " for _ in range(3))
    line = np.zeros((size, pitch * len(pattern)), np.uint8)
    for place, mark in enumerate(pattern):
        cell = line[:, place * pitch : place * pitch + round(0.62 * size)]
        if mark == "0":
            cell[:] = cv2.resize(_set_type(str(rng.integers(10)), font), cell.shape[::-1], interpolation=cv2.INTER_AREA)
        elif mark == ":":
            cell[size // 5 : -size // 5, :4] = cell[: size // 3, 7:] = cell[-size // 3 :, 7:] = 255
    return line


def rule(length: int, rng: np.random.Generator) -> Grey:
    """Solid, dashed, or microprint, which a scanner turns into a ragged line."""
    line = np.full((rng.choice([1, 2, 2, 2, 3, 4]), length), 255, np.uint8)
    style = rng.random()
    if style < 0.12:
        line[:, np.arange(length) % rng.integers(5, 14) < 3] = 0
    elif style < 0.24:
        line = rng.integers(0, 256, (rng.integers(2, 5), length), np.uint8)
    return line


def emblem(size: int, rng: np.random.Generator) -> Grey:
    """A padlock, a logo or an ornament."""
    patch = np.zeros((size, size), np.uint8)
    for _ in range(rng.integers(2, 6)):
        corners, thickness = rng.integers(0, size, (2, 2)).tolist(), int(rng.choice([-1, -1, 2, 4]))
        if rng.random() < 0.5:
            cv2.rectangle(patch, corners[0], corners[1], int(rng.choice([255, 255, 0])), thickness)
        else:
            cv2.circle(patch, corners[0], int(rng.integers(2, size // 3 + 3)), 255, thickness, cv2.LINE_AA)
    return np.maximum(patch, patch[:, ::-1])


def bar_code(length: int, rng: np.random.Generator) -> Grey:
    bars = np.repeat(np.arange(length) % 2, rng.integers(2, 8, length))[:length]
    return np.tile(255 * bars.astype(np.uint8)[:, None], (1, int(rng.integers(18, 45))))


def stamp(rng: np.random.Generator) -> Grey:
    """A rubber stamp, askew and unevenly inked."""
    size = int(rng.integers(130, 260))
    patch, middle = np.zeros((size, size), np.uint8), size // 2
    for row in range(-1, 2):
        words = text(phrase(rng), size / 13, rng)[:, : round(0.7 * size)]
        place(patch, words, middle - words.shape[1] / 2, middle + row * size / 8 - size / 26)
    if rng.random() < 0.5:
        for radius in (middle - 4, middle - 11):
            cv2.circle(patch, (middle, middle), radius, 255, 2, cv2.LINE_AA)
    else:
        cv2.rectangle(patch, (size // 10, size // 4), (size - size // 10, size - size // 4), 255, 3)
    askew = cv2.warpAffine(patch, cv2.getRotationMatrix2D((middle, middle), rng.normal(0, 12), 1), (size, size))
    return (askew * cv2.resize(rng.uniform(0.3, 1, (5, 5)), (size, size))).astype(np.uint8)


def place(page: Grey, patch: Grey, x: float, y: float) -> None:
    """Lay a patch on a page with its top left corner here. What falls off the page is lost."""
    left, top = round(x), round(y)
    patch = patch[max(0, -top) :, max(0, -left) :]
    target = page[max(0, top) : max(0, top) + patch.shape[0], max(0, left) : max(0, left) + patch.shape[1]]
    np.maximum(target, patch[: target.shape[0], : target.shape[1]], out=target)
