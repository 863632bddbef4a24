"""Images that were not recognised as a cheque's front, but are no cropped signature either."""

import cv2
import numpy as np

from paraph.engine.arrays import Mask
from paraph.engine.imaging.cheques.page import MAX_CHEQUE_ASPECT, MIN_CHEQUE_ASPECT, MIN_JUDGED_CHEQUE_PX
from paraph.engine.imaging.cheques.type_rows import MAX_CHEQUE_LETTER
from paraph.engine.imaging.ink import stroke_length
from paraph.engine.imaging.marks import find_marks
from paraph.engine.imaging.signature import Signature
from paraph.verdict import Reason

MAX_LARGE_CROP_INK = 0.22
MAX_SIGNATURE_MARKS = 35  # The training writers' signatures have at most 23.
MIN_PAGE_COVER = 0.7  # Of the cells of a coarse grid.
MIN_BACK_PX = 1000
MAX_ENDORSEMENT = 0.45  # Of its length. An endorsement runs across the back, which is under half as wide as long.


def too_poor_a_front(ink: Mask, handwriting: Mask) -> Reason | None:
    """A cheque too poor to be recognised must not be matched whole: its payee line is in the holder's hand too."""
    if not MIN_CHEQUE_ASPECT <= max(ink.shape) / min(ink.shape) <= MAX_CHEQUE_ASPECT:
        return None
    area, marks = cv2.countNonZero(ink), find_marks(np.ascontiguousarray(ink))
    if max(ink.shape) >= MIN_JUDGED_CHEQUE_PX and area > MAX_LARGE_CROP_INK * ink.size:
        return Reason.TOO_DARK
    letters = marks.areas > max(6, 2 * (area / stroke_length(ink)) ** 2)
    if letters.sum() <= MAX_SIGNATURE_MARKS:
        return None
    # A faint signature breaks into many marks too, but leaves more of its box empty. A caption's letters are larger.
    cover = np.mean(cv2.resize(ink * np.uint8(255), (10, 5), interpolation=cv2.INTER_AREA) > 1)
    printed = letters & (np.bincount(marks.owners, handwriting[marks.rows, marks.columns]) < marks.areas / 2)
    heights = (marks.ends - marks.starts)[printed if printed.any() else letters, int(ink.shape[1] > ink.shape[0])]
    small = np.median(heights) < MAX_CHEQUE_LETTER * max(ink.shape)
    return Reason.UNCLEAR_SIGNATURE if cover >= MIN_PAGE_COVER and small else None


def is_back(shape: tuple[int, ...], signatures: list[Signature]) -> bool:
    """Or a front with too little print to be known. An endorsement or a payee may be in the holder's own hand."""
    length, longest = max(shape), max(max(each.box[2:]) for each in signatures)
    shaped = length >= MIN_BACK_PX and MIN_CHEQUE_ASPECT <= length / min(shape) <= MAX_CHEQUE_ASPECT
    return shaped and longest < MAX_ENDORSEMENT * length
