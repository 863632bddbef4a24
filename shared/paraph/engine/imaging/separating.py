"""Part the handwriting on a crop or a card into signatures. A group says which of the marks belong together."""

import cv2
import numpy as np

from paraph.engine.arrays import Flags, Mask
from paraph.engine.imaging.marks import Marks
from paraph.engine.imaging.signature import unfit_to_judge

# On a crop, each of two signatures has this share of the ink, and the gap this share of the shorter one's height.
MIN_PART, MIN_GAP = 0.22, 0.25
MIN_MARK_SHARE = 0.01
# On a card, in heights of the taller piece: the widest space between the words of a name, and under it.
WORD_SPACE, LINE_SPACE = 2.0, 0.15
MIN_SHARE_OF_LARGEST = 0.2  # Less ink than this is a tick, a date or initials.
RULED = 0.9  # A line of print that runs down this much of a space is the side of a box.


def one_above_another(marks: Marks, group: Flags) -> list[Flags]:
    """Split where a band of clear paper runs between two bodies of ink that lie over one another."""
    large = np.flatnonzero(group & (marks.areas >= MIN_MARK_SHARE * marks.areas[group].sum()))
    order = large[np.argsort(marks.starts[large, 1])]
    tops, reach = marks.starts[order, 1], np.maximum.accumulate(marks.ends[order, 1])
    above = np.cumsum(marks.areas[order]) / marks.areas[order].sum()
    for cut in range(1, len(order)):
        shorter = min(reach[cut - 1] - tops[0], reach[-1] - tops[cut])
        if MIN_PART <= above[cut - 1] <= 1 - MIN_PART and tops[cut] - reach[cut - 1] > MIN_GAP * shorter:
            upper = marks.centres[:, 1] < (tops[cut] + reach[cut - 1]) / 2
            parts = (group & upper, group & ~upper)
            if _are_stacked(marks, *parts):
                return [each for part in parts for each in one_above_another(marks, part)]
    return [group]


def _are_stacked(marks: Marks, upper: Flags, lower: Flags) -> bool:
    """The words of a signature that climbs, and a signature and its underline, are not."""
    (first, one), (second, other) = marks.ink(upper), marks.ink(lower)
    overlap = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    heights = [np.count_nonzero(ink.any(axis=1)) for ink in (first, second)]  # A part may be several rows.
    alike = bool(min(heights) > max(heights) / 3)
    return alike and overlap > 0.7 * min(one.width, other.width) and not any(map(unfit_to_judge, (first, second)))


def scattered(marks: Marks, printed: Mask) -> list[Flags]:
    """Each body of handwriting on a page, from the top down."""
    large = np.flatnonzero(marks.areas >= MIN_MARK_SHARE * marks.areas.max())
    boxes = [np.r_[marks.starts[mark], marks.ends[mark]] for mark in large[np.argsort(-marks.areas[large])]]
    while len(joined := _joined(boxes, printed)) < len(boxes):
        boxes = joined
    groups = [((marks.centres >= box[:2]) & (marks.centres <= box[2:])).all(axis=1) for box in boxes]
    least = MIN_SHARE_OF_LARGEST * max(marks.areas[group].sum() for group in groups)
    kept = [group for group in groups if marks.areas[group].sum() >= least]
    return sorted(kept, key=lambda group: marks.starts[group, 1].min())


def _joined(boxes: list[np.ndarray], printed: Mask) -> list[np.ndarray]:
    """Boxes are left, top, right and bottom."""
    joined: list[np.ndarray] = []
    for box in boxes:
        place = next((at for at, other in enumerate(joined) if _belong_together(box, other, printed)), None)
        if place is None:
            joined.append(box)
        else:
            joined[place] = np.r_[np.minimum(box, joined[place])[:2], np.maximum(box, joined[place])[2:]]
    return joined


def _belong_together(one: np.ndarray, other: np.ndarray, printed: Mask) -> bool:
    (right, bottom), (left, top) = np.maximum(one, other)[:2], np.minimum(one, other)[2:]
    across, down, taller = right - left, bottom - top, max(one[3] - one[1], other[3] - other[1])
    if across <= 0:
        return bool(down < LINE_SPACE * taller)
    if down >= 0 or across > WORD_SPACE * taller:
        return False
    space = cv2.dilate(printed[min(one[1], other[1]) : max(one[3], other[3]), left:right], np.ones((1, 5), np.uint8))
    return bool(space.mean(axis=0).max() < RULED)
