"""Keep the handwriting and drop the print, pixel by pixel, with a network trained on generated scenes."""

import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Mask
from paraph.engine.imaging.ink import crop, median_filter
from paraph.engine.imaging.marks import find_marks
from paraph.engine.inference import Network
from paraph.verdict import Box

BLOCK_PX, STRIDE_PX = 4, 32
# The rest were chosen with the training writers' signatures, alone and among generated print.
DOUBTFUL_LOG_ODDS = -1.5
SURE_LOG_ODDS, MIN_SURE_SHARE = 3.0, 0.4  # A piece of ink with this share of sure pixels is firm.
MIN_FIRM_SHARE, NEAR_FIRM_PX = 0.6, 20
MAX_SURE_IN_SCRAP, MIN_PRINT_IN_SCRAP = 0.05, 0.3
PRINT_LOG_ODDS = -3.5  # Ink below this is surely print.
MIN_LIKELY_SHARE = 0.3  # Of a piece of doubtful ink, for it to be kept.
MAX_STRAY_PRINT = 0.03  # With less sure print than this, the page has none, and every stroke on it is kept.
MIN_HANDWRITING = 0.5  # unless less than this is likely to be handwriting
BESIDE_PX = (110, 40)  # About a word, which may have been taken for print.


@dataclass(frozen=True)
class Cleaned:
    handwriting: Mask
    ink: Mask  # as it was given
    odds: Floats
    has_print: bool
    sure_print: float  # as a share of the ink

    def is_scrap(self, kept: Mask, box: Box) -> bool:
        """Part of a pattern can pass for a stroke, but not for a sure one."""
        sure = np.mean(crop(self.odds, box)[kept > 0] > SURE_LOG_ODDS)
        return bool(sure < MAX_SURE_IN_SCRAP) and self.print_left(kept, box) > MIN_PRINT_IN_SCRAP

    def print_left(self, kept: Mask, box: Box) -> float:
        """The expected share of print in a signature."""
        odds = crop(self.odds, box)[kept > 0]
        return float(np.mean(0.5 - 0.5 * np.tanh(odds / 2))) if self.has_print else 0.0

    def unsure_beside(self, kept: Mask, box: Box) -> float:
        across, down = BESIDE_PX
        around = Box(max(0, box.x - across), max(0, box.y - down), box.width + 2 * across, box.height + 2 * down)
        dropped = crop(self.odds, around)[crop(self.ink, around) > crop(self.handwriting, around)]
        return np.count_nonzero(dropped > PRINT_LOG_ODDS) / cv2.countNonZero(kept)


@cache
def _exported() -> bytes:
    return files(__package__).joinpath("cleaner.onnx").read_bytes()


@cache
def _network() -> Network:
    return Network(_exported())


@cache
def cleaner_digest() -> str:
    return hashlib.sha256(_exported()).hexdigest()


def clean(ink: Mask, shrink: float = 1.0) -> Cleaned:
    """The network sees the ink at this scale, which should make it about 200 dpi."""
    odds = handwriting_odds(ink) if shrink == 1 else _odds_at(ink, shrink)
    inked = odds[ink.view(bool)]
    sure_print = float(np.mean(inked < PRINT_LOG_ODDS))
    has_print = bool(sure_print > MAX_STRAY_PRINT or np.mean(inked > 0) < MIN_HANDWRITING)
    kept = _handwriting(ink, odds) if has_print else ink
    return Cleaned(median_filter(kept), ink, odds, has_print, sure_print)


def _odds_at(ink: Mask, scale: float) -> Floats:
    size = [max(1, round(side * scale)) for side in ink.shape[::-1]]
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    seen = (cv2.resize(ink * np.uint8(255), size, interpolation=how) > 100).view(np.uint8)
    # Odds mean nothing where there is no ink, so the ink's are spread over the paper beside it.
    weighed, weights = (cv2.blur(each, (3, 3)) for each in (handwriting_odds(seen) * seen, seen.astype(np.float32)))
    return cv2.resize((weighed + 1e-3 * PRINT_LOG_ODDS) / (weights + 1e-3), ink.shape[::-1])


def handwriting_odds(ink: Mask) -> Floats:
    """Log odds for each pixel. They mean nothing where there is no ink."""
    padded = cv2.copyMakeBorder(ink, 0, -ink.shape[0] % STRIDE_PX, 0, -ink.shape[1] % STRIDE_PX, cv2.BORDER_CONSTANT)
    (blocks,) = _network().run(ink=in_blocks(padded))
    odds = np.empty(padded.shape, np.float32)
    for row, planes in enumerate(blocks.reshape(BLOCK_PX, BLOCK_PX, *blocks.shape[1:])):
        odds[row::BLOCK_PX] = cv2.merge(list(planes)).reshape(len(planes[0]), -1)
    return odds[: ink.shape[0], : ink.shape[1]]


def in_blocks(image: Mask) -> Floats:
    """A plane for each pixel of a 4x4 block. The runtime's own shuffles take a third of the network's time."""
    rows = (np.ascontiguousarray(image[row::BLOCK_PX]).view(np.uint8) for row in range(BLOCK_PX))
    return np.array([plane for row in rows for plane in cv2.split(row.reshape(len(row), -1, BLOCK_PX))], np.float32)


def _handwriting(ink: Mask, odds: Floats) -> Mask:
    """Doubtful pixels stay if joined to enough likely ones, since a lost stroke costs more than a stray one."""
    marks = find_marks(ink & (odds > DOUBTFUL_LOG_ODDS))
    own = odds[marks.rows, marks.columns]
    likely, sure = (np.bincount(marks.owners, own > least) / marks.areas for least in (0, SURE_LOG_ODDS))
    kept, firm = likely >= MIN_LIKELY_SHARE, sure >= MIN_SURE_SHARE
    # Beside firm strokes, a weak piece that lies apart from them is more often a scrap of a pattern.
    if marks.areas[firm].sum() > MIN_FIRM_SHARE * marks.areas[kept].sum():
        near = cv2.dilate(marks.only(firm, ink.shape), np.ones((2 * NEAR_FIRM_PX + 1,) * 2, np.uint8))
        kept &= np.bincount(marks.owners, near[marks.rows, marks.columns]) > 0
    return marks.only(kept, ink.shape)
