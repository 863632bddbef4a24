"""The exact course of a signature's strokes, for telling whether two are the very same ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Indices, Mask
from paraph.engine.features.template import Template

POINTS, ANCHORS, BITS = 128, 48, 64
# Places are in radii from the ink's centre. Accounts' histories store these bytes, so a change needs a migration.
IMPRINT = np.dtype(
    [("points", "<f2", (POINTS, 2)), ("anchors", "<f2", (ANCHORS, 2)), ("bits", "u1", (ANCHORS, BITS // 8))]
)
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
    anchors: Floats  # (keypoints, 2): the method's keypoints, which give a first guess at how two inks line up
    bits: Indices  # and a short code of each one's descriptor
    scale: float  # of this image to the ink

    @property
    def points(self) -> Indices:
        """(pixels, 2): x and y."""
        return np.column_stack(np.divmod(self.pixels, self.shape[1])[::-1]).astype(np.int16)

    def imprint(self) -> Floats:
        """The bytes of an IMPRINT."""
        points = (self.points[spread(POINTS, len(self.pixels))] - self.centre) / self.radius
        chosen = spread(ANCHORS, len(self.bits))
        return np.array([(points, self.anchors[chosen], self.bits[chosen])], IMPRINT).view(np.uint8)


def centrelines(ink: Mask, template: Template) -> Centrelines:
    """The ridges of the blurred ink, which stay put when printing and scanning thicken or thin the strokes."""
    moments = cv2.moments(ink, binaryImage=True)
    radius = np.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"] + 1)
    scale = min(RADIUS_PX / radius, MAX_ENLARGEMENT)
    size = [max(1, round(side * scale)) for side in ink.shape[::-1]]
    small = cv2.resize(cv2.GaussianBlur(ink * np.uint8(255), (0, 0), 0.5 / scale), size)
    soft = cv2.GaussianBlur(np.pad(small, MARGIN_PX), (5, 5), 1.0)
    ridge = (soft == cv2.dilate(soft, _ACROSS)) | (soft == cv2.dilate(soft, _DOWN))
    pixels = np.flatnonzero(ridge & (soft >= int(0.3 * soft.max()))).astype(np.int32)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    x, y = on_centrelines(centre, scale).tolist()
    anchors, bits = np.zeros((1, 2)), np.zeros((1, BITS // 8), np.uint8)
    if len(vectors := template.keypoints.vectors[:, :BITS]):
        anchors = (template.in_ink(template.keypoints.points) - centre) / radius
        bits = np.packbits(vectors > vectors.mean(), axis=1)
    return Centrelines(
        pixels, (soft.shape[0], soft.shape[1]), (x, y), float(radius * scale), anchors, bits, float(scale)
    )


def on_centrelines(points: Floats, scale: float) -> Floats:
    """From the ink's pixels."""
    return (points + 0.5) * scale + MARGIN_PX - 0.5


def spread(count: int, among: int) -> Indices:
    """So many indices, spread evenly."""
    return (np.arange(count) * GOLDEN % 1 * among).astype(int)
