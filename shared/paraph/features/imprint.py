"""The bare geometry of a signature's strokes, free of any model, for telling whether two are the very same ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from paraph.arrays import Floats, Indices, Mask

POINTS = 128
RADIUS_PX = 100  # The ink's root mean square distance from its centre, once scaled.
MAX_ENLARGEMENT = 1.5
MARGIN_PX = 8
GOLDEN = (5**0.5 - 1) / 2
_ACROSS, _DOWN = np.ones((1, 3), np.uint8), np.ones((3, 1), np.uint8)


@dataclass(frozen=True)
class Centrelines:
    pixels: Indices  # flat indices, in an image of this shape
    shape: tuple[int, int]
    centre: tuple[float, float]
    radius: float

    def imprint(self) -> Floats:
        """(POINTS, 2) points on the strokes, in radii from the centre. Any first part of them is evenly spread."""
        picked = self.pixels[(np.arange(POINTS) * GOLDEN % 1 * len(self.pixels)).astype(int)]
        return ((np.column_stack(np.divmod(picked, self.shape[1])[::-1]) - self.centre) / self.radius).astype(
            np.float16
        )


def centrelines(ink: Mask) -> Centrelines:
    """The ridges of the blurred ink, which stay put when printing and scanning thicken or thin the strokes."""
    moments = cv2.moments(ink, binaryImage=True)
    radius = np.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"] + 1)
    scale = min(RADIUS_PX / radius, MAX_ENLARGEMENT)
    size = [max(1, round(side * scale)) for side in ink.shape[::-1]]
    small = cv2.resize(cv2.GaussianBlur(ink * np.uint8(255), (0, 0), 0.5 / scale), size)
    soft = cv2.GaussianBlur(np.pad(small, MARGIN_PX), (5, 5), 1.0)
    ridge = (soft == cv2.dilate(soft, _ACROSS)) | (soft == cv2.dilate(soft, _DOWN))
    pixels = np.flatnonzero(ridge & (soft >= int(0.3 * soft.max()))).astype(np.int32)
    x, y = ((moments[name] / moments["m00"] + 0.5) * scale + MARGIN_PX - 0.5 for name in ("m10", "m01"))
    return Centrelines(pixels, (soft.shape[0], soft.shape[1]), (x, y), float(radius * scale))
