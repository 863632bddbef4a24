"""Keep the handwriting and drop the print, pixel by pixel, with a network trained on generated cheques."""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Mask
from paraph.engine.imaging.ink import bounding_box, crop
from paraph.engine.imaging.marks import find_marks
from paraph.engine.inference import Network
from paraph.verdict import Box

BLOCK_PX, STRIDE_PX = 4, 32
SOLID_PX = 12  # 1.5 mm.
# These were chosen with the training writers' signatures on generated cheques.
DOUBTFUL_LOG_ODDS = -2
MIN_LIKELY_SHARE = 0.3
UNSURE_LOG_ODDS = (-3, 1)
UNSURE_REACH_PX = (110, 40)  # About a word, which may have been taken for print.
MAX_UNSURE = 0.22  # Of the ink kept.


@cache
def _network() -> Network:
    return Network(files(__package__).joinpath("cleaner.onnx").read_bytes())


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


def is_unclear(ink: Mask, odds: Floats, box: Box, kept_pixels: int) -> bool:
    """Whether so much ink in and beside a signature's box could be either that cleaning may have spoilt it."""
    across, down = UNSURE_REACH_PX
    around = Box(max(0, box.x - across), max(0, box.y - down), box.width + 2 * across, box.height + 2 * down)
    near = crop(odds, around)[crop(ink, around) > 0]
    return bool(np.count_nonzero((near > UNSURE_LOG_ODDS[0]) & (near < UNSURE_LOG_ODDS[1])) > MAX_UNSURE * kept_pixels)


def handwriting(ink: Mask, odds: Floats) -> Mask:
    """Doubtful pixels stay if joined to enough likely ones, since a lost stroke costs more than a stray one."""
    possible = ink & (odds > DOUBTFUL_LOG_ODDS)
    if not (box := bounding_box(possible)):
        return possible
    # An emblem that a stroke touches can pass for handwriting, but no pen is as broad.
    solid = cv2.erode(crop(ink, box), np.ones((SOLID_PX, SOLID_PX), np.uint8), borderValue=0)
    crop(possible, box)[cv2.dilate(solid, np.ones((2 * SOLID_PX, 2 * SOLID_PX), np.uint8)) > 0] = 0
    marks = find_marks(crop(possible, box))
    likely = np.bincount(marks.owners, crop(odds, box)[marks.rows, marks.columns] > 0)
    dropped = (likely < MIN_LIKELY_SHARE * marks.areas)[marks.owners]
    crop(possible, box)[marks.rows[dropped], marks.columns[dropped]] = 0
    return possible
