"""Rows of printed type. They tell a cheque from a cropped signature, and the MICR line tells which way up it is."""

from typing import NamedTuple

import numpy as np

from paraph.engine.arrays import Floats, Mask
from paraph.engine.imaging.marks import find_marks

GLYPH_HEIGHTS_PX = (7, 45)
MICR_HEIGHTS_PX = (16, 36)  # 0.117 inches, on cheques of any width.
MIN_MICR_DIGITS = 8
MAX_GLYPHS = 700
MIN_PRINTED_GLYPHS = 18
MIDDLE_BAND = (0.17, 0.72)  # Of the height.
MAX_LINES_IN_BLOCK, MAX_GLYPHS_IN_BLOCK = 4, 45
MAX_CHEQUE_LETTER = 0.022  # The usual height of its letters, as a share of its length.
MICR_BAND = 0.25  # Of the height.


class Type(NamedTuple):
    """The marks that stand in a row with others of their height."""

    boxes: Floats  # (glyphs, 4): x, y, width, height
    rows: Floats  # (glyphs, glyphs): whether two share a baseline and a height


def find_type(ink: Mask) -> Type:
    marks = find_marks(ink)
    boxes = np.column_stack([marks.starts, marks.ends - marks.starts, marks.areas])
    width, height, area = boxes[:, 2:].T
    sized = (height >= GLYPH_HEIGHTS_PX[0]) & (height <= GLYPH_HEIGHTS_PX[1]) & (width < 2 * height) & (area > 15)
    glyphs = boxes[sized][np.argsort(-area[sized])[:MAX_GLYPHS], :4].astype(np.int16)
    x, y, _, height = glyphs.T
    rows = (np.abs(height - height[:, None]) <= 2) & (np.abs(y - y[:, None]) <= 3)
    printed = (rows & (np.abs(x - x[:, None]) < 4 * height)).sum(axis=1) >= 3
    return Type(glyphs[printed], rows[printed][:, printed])


def is_cheque(found: Type, height: int, width: int) -> bool:
    """A signing block has type down its height too, but leaves its middle clear, or has few lines of large type."""
    tops, sizes = np.sort(found.boxes[:, 1]), found.boxes[:, 3]
    if len(tops) < MIN_PRINTED_GLYPHS or np.ptp(tops) <= 0.4 * height:
        return False
    in_the_middle = (tops > MIDDLE_BAND[0] * height) & (tops < MIDDLE_BAND[1] * height)
    if len(tops) <= MAX_GLYPHS_IN_BLOCK and not in_the_middle.any():
        return False
    lines = 1 + np.count_nonzero(np.diff(tops) > np.median(sizes))
    return bool(lines > MAX_LINES_IN_BLOCK or np.median(sizes) < MAX_CHEQUE_LETTER * width)


def is_upside_down(found: Type, height: int) -> bool:
    """In doubt, the cheque is taken as it came."""
    top, bottom = _rows_of_digits(found, height)
    return top >= MIN_MICR_DIGITS and top > 1.3 * bottom


def has_code_line(found: Type, height: int) -> bool:
    return max(_rows_of_digits(found, height)) >= MIN_MICR_DIGITS


def _rows_of_digits(found: Type, height: int) -> tuple[int, int]:
    """The longest row of narrow digits near the top, and near the bottom. The MICR line is such a row."""
    _, y, width, tall = found.boxes.T
    digits = (tall >= MICR_HEIGHTS_PX[0]) & (tall <= MICR_HEIGHTS_PX[1]) & (width < 0.85 * tall) & (width > 0.2 * tall)
    # An ornamental border is a longer row still, but hugs the edge.
    middles = (y + tall / 2) / height
    digits &= (middles > 0.035) & (middles < 0.965)
    lengths = (found.rows & digits).sum(axis=1) * digits
    top, bottom = (lengths[band].max(initial=0) for band in (middles < MICR_BAND, middles > 1 - MICR_BAND))
    return int(top), int(bottom)
