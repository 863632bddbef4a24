"""Otsu's threshold, a median filter and a crop by projections: the preprocessing that every method shares."""

import cv2
import numpy as np

from paraph.engine.arrays import Grey, Mask
from paraph.verdict import Box

MIN_CONTRAST = 24  # Grey levels between the means of ink and paper. Otsu splits even the grain of a blank page.
MEDIAN_CENTRE_WEIGHT = 5  # The least that keeps a line one pixel wide.


def binarise(image: Grey) -> Mask:
    _, ink = cv2.threshold(image, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    share = cv2.countNonZero(ink) / ink.size
    if not 0 < share < 1:
        return ink * np.uint8(image.flat[0] < 128)
    contrast = (cv2.mean(image)[0] - cv2.mean(image, ink)[0]) / (1 - share)
    return ink if contrast >= MIN_CONTRAST else np.zeros_like(ink)


def median_filter(ink: Mask) -> Mask:
    """A 3x3 median in which the centre counts several times: specks and pinholes go, thin strokes stay."""
    weights = np.ones((3, 3), np.float32)
    weights[1, 1] = MEDIAN_CENTRE_WEIGHT
    votes = cv2.filter2D(ink, -1, weights, borderType=cv2.BORDER_CONSTANT)
    return (votes > int(weights.sum()) // 2).view(np.uint8)


def bounding_box(ink: Mask) -> Box | None:
    """The span of the row and column projections; None when there is no ink."""
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if not len(rows):
        return None
    return Box(int(columns[0]), int(rows[0]), int(columns[-1] - columns[0] + 1), int(rows[-1] - rows[0] + 1))


def crop(image: Grey, box: Box) -> Grey:
    return image[box.y : box.y + box.height, box.x : box.x + box.width]


def stroke_length(ink: Mask) -> float:
    """Half the length of the ink's outline, in pixels, which hardly depends on the pen."""
    outlines, _ = cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return max(1.0, sum(cv2.arcLength(outline, closed=True) for outline in outlines) / 2)
