"""Pick the signatures out of the handwriting at the lower right of a page."""

import cv2
import numpy as np

from paraph.engine.arrays import Flags, Mask
from paraph.engine.imaging.cleaning import clean
from paraph.engine.imaging.ink import bounding_box, crop
from paraph.engine.imaging.marks import Marks, find_marks
from paraph.engine.imaging.quality import Lifted, lifted
from paraph.verdict import Box

# Shares of the page. The search starts further out than a signature's centre may lie, since its strokes reach there.
SEARCH_FROM = (0.42, 0.36)
CENTRE_FROM = (0.52, 0.55)
AMOUNT_LINE_ROWS = (0.4, 0.64)
ONE_SIGNATURE_WIDTH = 0.36  # Wider handwriting with a gap in it is two signatures.
SURE_GAP = 0.085
MIN_MARK_PX = 40  # A smaller mark joins a signature, but cannot start or widen one.
NEAR_PX = 14
MIN_PART = 0.22  # Of the ink, for each of two signatures.
MIN_STACKED_HEIGHT_PX = 28
MIN_STACKED_ASPECT = 1.2


def search_zone(page: Mask) -> Box:
    height, width = page.shape
    left, top = round(SEARCH_FROM[0] * width), round(SEARCH_FROM[1] * height)
    return Box(left, top, width - left, height - top)


def signatures_in(page: Mask, zone: Box, anywhere: bool) -> list[Lifted]:
    """With `anywhere`, all of the zone's handwriting is one signature."""
    ink = crop(page, zone)
    if not bounding_box(ink):
        return []
    cleaned = clean(ink)
    marks = find_marks(cleaned.handwriting)
    # Handwriting that stands on the line for the amount in words, or above it, is not a signature.
    floor = 0 if anywhere else max(CENTRE_FROM[1] * page.shape[0], _amount_line(page)) - zone.y
    seeds = (marks.areas >= MIN_MARK_PX) & (marks.centres[:, 1] > floor)
    if not anywhere:
        seeds &= marks.starts[:, 0] > 0  # The end of the memo.
    if not seeds.any():
        return []
    found = []
    for group in [seeds] if anywhere else _split(marks, seeds, page.shape[1]):
        centre = np.average(marks.centres[group, 0], weights=marks.areas[group]) + zone.x
        kept, box = marks.ink(_with_small_marks(marks, group, others=seeds & ~group))
        if (anywhere or centre > CENTRE_FROM[0] * page.shape[1]) and not cleaned.is_scrap(kept, box):
            found.append(lifted(cleaned, kept, box)._replace(box=box._replace(x=box.x + zone.x, y=box.y + zone.y)))
    return found


def _amount_line(page: Mask) -> int:
    """The lowest long rule across the middle of the page, or 0."""
    first, last = (round(share * page.shape[0]) for share in AMOUNT_LINE_ROWS)
    band = cv2.dilate(page[first:last, page.shape[1] // 7 : page.shape[1] * 4 // 7], np.ones((3, 1), np.uint8))
    ruled = np.flatnonzero(cv2.reduce(band, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S) > 0.85 * band.shape[1])
    return first + int(ruled[-1]) if len(ruled) else 0


def _split(marks: Marks, group: Flags, page_width: int) -> list[Flags]:
    """Side by side at a wide gap, or stacked where clear paper runs between two bodies of ink."""
    total = marks.areas[group].sum()
    for axis in (0, 1):
        order = np.flatnonzero(group)[np.argsort(marks.starts[group, axis])]
        starts, reach = marks.starts[order, axis], np.maximum.accumulate(marks.ends[order, axis])
        gaps, before = starts[1:] - reach[:-1], np.cumsum(marks.areas[order])[:-1] / total
        even = (before >= MIN_PART) & (before <= 1 - MIN_PART)
        if axis == 0:
            too_wide = reach[-1] - starts[0] > ONE_SIGNATURE_WIDTH * page_width
            cuts = (gaps > SURE_GAP * page_width) | (even & too_wide & (gaps > NEAR_PX))
        else:
            tall = np.minimum(reach[:-1] - starts[0], reach[-1] - starts[1:]) >= MIN_STACKED_HEIGHT_PX
            cuts = (tall & (gaps > np.where(even, 3, NEAR_PX))) | (gaps > 3 * NEAR_PX)
        if cuts.any():
            first = np.isin(np.arange(len(group)), order[: np.where(cuts, gaps, 0).argmax() + 1])
            parts = (first, group & ~first)
            # The words of a signature that climbs steeply lie one above the other too, but are not wide.
            if axis == 0 or gaps[cuts].max() > 3 * NEAR_PX or all(_is_wide(marks, part) for part in parts):
                return [each for part in parts for each in _split(marks, part, page_width)]
    return [group]


def _is_wide(marks: Marks, group: Flags) -> bool:
    width, height = marks.ends[group].max(axis=0) - marks.starts[group].min(axis=0)
    return bool(width > MIN_STACKED_ASPECT * height)


def _with_small_marks(marks: Marks, group: Flags, others: Flags) -> Flags:
    """Add the dots and loose strokes that lie within or just beside the group's box."""
    first, last = marks.starts[group].min(axis=0) - NEAR_PX, marks.ends[group].max(axis=0) + NEAR_PX
    return group | (((marks.centres > first) & (marks.centres < last)).all(axis=1) & (marks.areas >= 4) & ~others)
