"""Make a scan or a photograph dark ink on evenly white paper."""

import cv2
import numpy as np

from paraph.engine.arrays import Grey

THUMBNAIL_PX = 320
# In a thumbnail's pixels, or in the image's if it is smaller. Anything broader is no stroke, but shade or a desk.
BROADEST_STROKE_PX = 21
MIN_DARK_SHARE = 0.62  # Of a negative.
MAX_BROAD_SHARE = 0.25  # Of its bright pixels, which would otherwise be paper on a dark desk.


def is_bitonal(pixels: Grey) -> bool:
    return not cv2.countNonZero(cv2.inRange(pixels[::4], np.array(1), np.array(254)))


def dark_on_light(pixels: Grey) -> Grey:
    """A negative is turned over: a pad with a dark theme, or a scanner that gets the polarity tag wrong."""
    step = max(1, max(pixels.shape) // THUMBNAIL_PX)
    _, bright = cv2.threshold(pixels[::step, ::step], 0, 1, cv2.THRESH_OTSU)
    count = cv2.countNonZero(bright)
    if not 0 < count < (1 - MIN_DARK_SHARE) * bright.size:
        return pixels
    broad = cv2.morphologyEx(bright, cv2.MORPH_OPEN, np.ones((BROADEST_STROKE_PX // 2,) * 2, np.uint8))
    return 255 - pixels if cv2.countNonZero(broad) < MAX_BROAD_SHARE * count else pixels


def evenly_lit(pixels: Grey) -> Grey:
    """Each pixel against the paper around it, which takes out tints, shadows and the desk."""
    if is_bitonal(pixels):
        return pixels
    shrink = min(1, THUMBNAIL_PX / max(pixels.shape))
    size = [max(1, round(side * shrink)) for side in pixels.shape[::-1]]
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((BROADEST_STROKE_PX,) * 2, np.uint8))
    # The noise of a dark desk must not be raised to the contrast of ink.
    shortfall = cv2.subtract(cv2.resize(paper, pixels.shape[::-1]), pixels)
    lit = cv2.resize(np.maximum(paper, max(1, int(paper.max()) // 2)), pixels.shape[::-1])
    return 255 - cv2.divide(shortfall, lit, scale=255)
