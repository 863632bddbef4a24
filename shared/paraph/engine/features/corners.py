"""ORB and FAST corners, from OpenCV. Bits become +1 and -1, so that Euclidean distance ranks as Hamming's does."""

from collections.abc import Sequence

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Grey, Mask
from paraph.engine.features.interest_points import as_template, framed, opencv_frames
from paraph.engine.features.template import Template

AREA_PX, MARGIN_PX = 30_000, 40  # The margin is wider than ORB's border, inside which it finds nothing.
MAX_KEYPOINTS, LEVELS = 500, 4
FAST_THRESHOLD = 40


def describe_with_orb(ink: Mask) -> Template:
    image, to_ink = framed(ink, AREA_PX, MARGIN_PX)
    return _template(image, to_ink, *cv2.ORB.create(MAX_KEYPOINTS, nlevels=LEVELS).detectAndCompute(image, None))


def describe_with_fast(ink: Mask) -> Template:
    """FAST only detects. Its corners have no direction, so ORB's descriptor at them is an upright BRIEF."""
    image, to_ink = framed(ink, AREA_PX, MARGIN_PX)
    corners = cv2.FastFeatureDetector.create(FAST_THRESHOLD).detect(cv2.GaussianBlur(image, (3, 3), 0))
    strongest = sorted(corners, key=lambda corner: -corner.response)[:MAX_KEYPOINTS]
    return _template(image, to_ink, *cv2.ORB.create().compute(image, strongest))


def _template(image: Grey, to_ink: Floats, found: Sequence[cv2.KeyPoint], packed: Floats) -> Template:
    bits = np.unpackbits(packed, axis=1) if found else np.zeros((0, 256))
    frames = opencv_frames(found)
    frames[:, 4] = np.abs(frames[:, 4]) + 1e-9  # Harris's score has a sign, and L&R compares logarithms.
    return as_template(image, to_ink, frames, 2.0 * bits - 1)
