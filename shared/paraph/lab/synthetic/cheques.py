"""Whole cheques of invented designs, at about 200 dpi."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from paraph.engine.arrays import Grey
from paraph.engine.imaging.ink import bounding_box, crop
from paraph.lab.synthetic import printing
from paraph.lab.synthetic.printing import phrase, place, rule, text
from paraph.verdict import Box


@dataclass(frozen=True)
class GeneratedCheque:
    pixels: Grey
    handwriting: Grey  # its coverage, from 0 to 255, signatures included
    boxes: list[Box]  # of the signatures

    def bitonal(self, window: int = 41, margin: float = 28) -> Grey:
        """As a cheque scanner sends it."""
        return cv2.adaptiveThreshold(self.pixels, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, window, margin)


class _Sheet:
    """Places are given as shares of the width and height."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.width = int(rng.integers(1200, 1620))
        self.height = round(self.width / rng.uniform(2.05, 2.5))
        self.printed, self.written = np.zeros((2, self.height, self.width), np.uint8)

    def put(self, patch: Grey, x: float, y: float) -> None:
        place(self.printed, patch, x * self.width, y * self.height)

    def label(self, words: str | None, x: float, y: float, low: float = 9, high: float = 22) -> None:
        self.put(text(words or phrase(self.rng), self.rng.uniform(low, high), self.rng), x, y)

    def line(self, left: float, right: float, y: float) -> None:
        self.put(rule(round((right - left) * self.width), self.rng), left, y)

    def frame(self, left: float, top: float, right: float, bottom: float) -> None:
        corners = (np.array([[left, top], [right, bottom]]) * [self.width, self.height]).astype(int).tolist()
        cv2.rectangle(self.printed, corners[0], corners[1], 255, int(self.rng.choice([1, 1, 2, 3])))

    def write(self, image: Grey, x: float, base: float, width: float, height: float) -> Box:
        """Write ink centred on x, standing on `base`, and shrunk if need be to the room given."""
        tight = bounding_box(image < 128)
        ink = 255 - (crop(image, tight) if tight else image)
        scale = min(1, width * self.width / ink.shape[1], height * self.height / ink.shape[0])
        ink = cv2.resize(ink, [max(1, round(side * scale)) for side in ink.shape[::-1]], interpolation=cv2.INTER_AREA)
        left = min(round(x * self.width - ink.shape[1] / 2), self.width - ink.shape[1] - 25)
        top = min(round(base * self.height - 0.85 * ink.shape[0]), self.height - ink.shape[0] - 15)
        place(self.written, ink, left, top)
        return Box(left, top, ink.shape[1], ink.shape[0])


def write_cheque(
    signatures: Sequence[Grey],
    entries: Sequence[Grey],
    rng: np.random.Generator,
    stacked: bool = False,
    cluttered: bool = True,
) -> GeneratedCheque:
    """`entries` is handwriting for the payee, the amounts, the date and the memo, used in turn.

    A `cluttered` design may have captions, stamps and smudges right through the signature.
    """
    sheet = _Sheet(rng)
    _border(sheet)
    _body(sheet, entries)
    base = rng.uniform(0.72, 0.83)
    if len(signatures) < 2:
        spots = [(rng.uniform(0.72, 0.88), base, rng.uniform(0.2, 0.34), rng.uniform(0.17, 0.3))]
    else:
        spots = (
            [(0.78, 0.67, 0.3, 0.11), (0.78, 0.83, 0.3, 0.11)]
            if stacked
            else [(x, base, 0.17, 0.2) for x in (0.6, 0.87)]
        )
    for x, y, width, _ in spots:
        _signing_line(sheet, x, y, width, cluttered)
    boxes = [sheet.write(image, *spot) for image, spot in zip(signatures, spots, strict=False)]
    return GeneratedCheque(_expose(sheet), sheet.written, boxes)


def _border(sheet: _Sheet) -> None:
    rng, style = sheet.rng, sheet.rng.random()
    if style < 0.4:
        sheet.frame(inset := rng.uniform(0.004, 0.02), 2.2 * inset, 1 - inset, 1 - 2.2 * inset)
    if style < 0.2:
        ornament = printing.emblem(int(rng.integers(12, 28)), rng)
        for y in (0, 1 - len(ornament) / sheet.height):
            sheet.put(np.tile(ornament, (1, 140)), 0, y)
        for x in (0, 1 - len(ornament) / sheet.width):
            sheet.put(np.tile(ornament, (70, 1)), x, 0)
    if style > 0.75:
        sheet.put(printing.bar_code(round(0.42 * sheet.height), rng), rng.uniform(0.955, 0.98), rng.uniform(0.3, 0.42))
    sheet.put(printing.code_line(rng.uniform(21, 28), rng), rng.uniform(0.04, 0.25), rng.uniform(0.88, 0.91))


def _body(sheet: _Sheet, entries: Sequence[Grey]) -> None:
    rng = sheet.rng
    sheet.label(None, 0.05, 0.06, 16, 30)
    for x, y in ((0.05, 0.13), (0.05, 0.17), (0.4, 0.08), (0.06, 0.62), (0.2, 0.68)):
        sheet.label(None, x, y, 9, 16)
    sheet.label(str(rng.integers(1000, 1020)), 0.88, 0.06, 14, 22)
    date, payee, words, memo = rng.uniform([0.17, 0.3, 0.44, 0.76], [0.22, 0.36, 0.53, 0.82])
    for name, left, right, y in (("Date", 0.72, 0.94, date), ("Pay", 0.12, 0.74, payee), ("Memo", 0.13, 0.42, memo)):
        sheet.label(name, left - 0.07, y - 0.035, 12, 19)
        sheet.line(left, right, y)
    sheet.line(0.05, 0.77, words)
    sheet.label(None, 0.78, words - 0.03)
    sheet.put(printing.emblem(int(rng.integers(20, 55)), rng), rng.uniform(0.5, 0.93), rng.uniform(0.45, 0.6))
    figures = rng.choice([payee + 0.02, words - 0.04])
    sheet.frame(0.78, figures - 0.11, 0.95, figures)
    fields = [(0.42, payee, 0.5, 0.11), (0.86, figures - 0.03, 0.14, 0.08), (0.3, words, 0.3, 0.1)]
    fields += [(0.6, words, 0.28, 0.1), (0.83, date, 0.18, 0.08), (0.28, memo, 0.26, 0.1)]
    for index, field in enumerate(fields if entries else ()):
        sheet.write(entries[index % len(entries)], *field)


def _signing_line(sheet: _Sheet, x: float, y: float, width: float, cluttered: bool) -> None:
    rng = sheet.rng
    y += rng.uniform(-0.02, 0.03)
    if rng.random() < 0.75:
        sheet.line(x - width * rng.uniform(0.45, 0.6), min(0.97, x + width * rng.uniform(0.45, 0.6)), y)
    if not cluttered:
        sheet.label(printing.CAPTIONS[0], x - 0.3 * width, y + 0.02, 9, 14)
        return
    if rng.random() < 0.12:
        sheet.frame(x - 0.6 * width, y - rng.uniform(0.15, 0.25), min(0.98, x + 0.6 * width), y + 0.08)
    # Captions and printed names: under the line, at its end, and above the signature.
    for chance, across, down in ((0.8, -0.2, 0.015), (0.35, -0.1, 0.055), (0.3, 0.35, -0.03), (0.3, -0.4, -0.17)):
        if rng.random() < chance:
            sheet.label(None, x + width * (across + rng.uniform(-0.2, 0.2)), y + down + rng.uniform(-0.01, 0.01))
    if rng.random() < 0.1:
        sheet.put(printing.stamp(rng), x + rng.uniform(-0.2, 0.05), y - rng.uniform(0.15, 0.35))
    if rng.random() < 0.1:
        smudge = cv2.resize(np.pad(rng.integers(0, 256, (4, 4), np.uint8), 1), rng.integers(12, 60, 2).tolist())
        sheet.put(smudge, x + rng.uniform(-0.1, 0.1), y - rng.uniform(0, 0.2))


def _security_pattern(sheet: _Sheet) -> Grey:
    """Fine waves, tinted bands and dust. Near a scanner's threshold they break into ragged lines."""
    rng = sheet.rng
    pattern, along = np.zeros_like(sheet.printed), np.linspace(0, sheet.width, 120)
    for _ in range(rng.choice([0, 0, 1, 2, 4])):
        swing = rng.uniform(10, 250) * np.sin(along / rng.uniform(40, 400) + rng.uniform(0, 7))
        wave = swing + rng.normal(0, 0.5) * (along - 0.75 * sheet.width) + rng.uniform(0.4, 0.9) * sheet.height
        band = rng.random() < 0.4
        offsets = rng.uniform(4, 16) * np.arange(1 if band else rng.integers(1, 20))
        curves = [np.column_stack([along, wave + offset]).astype(np.int32) for offset in offsets]
        tone, thickness = (
            (rng.uniform(35, 90), rng.integers(8, 90)) if band else (rng.uniform(25, 70), rng.integers(1, 3))
        )
        cv2.polylines(pattern, curves, False, int(tone), int(thickness))
    screen = 1 - rng.uniform(0.1, 0.9) * cv2.resize(
        rng.random((96, 96)), None, fx=rng.uniform(1, 2), fy=rng.uniform(1, 2)
    )
    screened = (pattern * np.tile(screen.astype(np.float32), (9, 17))[: sheet.height, : sheet.width]).astype(np.uint8)
    for x, y in rng.integers(0, [sheet.width, sheet.height], (rng.choice([0, 10, 150]), 2)).tolist():
        cv2.circle(screened, (x, y), int(rng.integers(0, 3)), 200, -1)
    return screened


def _expose(sheet: _Sheet) -> Grey:
    """Ink and print on patterned paper, through a scanner's optics."""
    rng, pattern = sheet.rng, _security_pattern(sheet)
    printed, written = (
        cv2.convertScaleAbs(layer, alpha=rng.uniform(0.45, 1)) for layer in (sheet.printed, sheet.written)
    )
    dark = cv2.GaussianBlur(np.maximum(np.maximum(printed, written), pattern), (3, 3), rng.uniform(0.3, 0.75))
    grain = rng.integers(0, rng.integers(4, 30), dark.shape, np.uint8)
    return 255 - cv2.add(cv2.convertScaleAbs(dark, alpha=0.9, beta=rng.uniform(0, 20)), grain)
