"""What the classic extractors share: the image that they see, and the template that they return."""

from collections.abc import Sequence

import cv2
import numpy as np

from paraph.engine.arrays import Flags, Floats, Grey, Mask
from paraph.engine.features.keypoints import Keypoints
from paraph.engine.features.template import Template

CORRELATION_BLUR_PX = 3.0


def framed(ink: Mask, area_px: int, margin_px: int) -> tuple[Grey, Floats]:
    """White ink on black at a fixed area, so that the scanner's resolution drops out, and the map back to the ink."""
    scale = np.sqrt(area_px / ink.size)
    size = [max(1, round(side * scale)) for side in ink.shape[::-1]]
    image = np.pad(cv2.resize(ink * np.uint8(255), size, interpolation=cv2.INTER_AREA), margin_px)
    return image, np.array([[1, 0, -margin_px], [0, 1, -margin_px]]) / scale


def opencv_frames(found: Sequence[cv2.KeyPoint]) -> Floats:
    return np.array([(*each.pt, each.size, np.radians(each.angle), each.response) for each in found]).reshape(-1, 5)


def as_template(image: Grey, to_ink: Floats, frames: Floats, descriptors: Floats) -> Template:
    """`frames` has a row of x, y, size, angle and response for each descriptor."""
    x, y, sizes, angles, responses = frames.T
    unit = (descriptors / np.maximum(np.linalg.norm(descriptors, axis=1, keepdims=True), 1e-9)).astype(np.float32)
    soft = cv2.GaussianBlur(image, (0, 0), CORRELATION_BLUR_PX)
    return Template(Keypoints(x + 1j * y, sizes, angles, responses, _is_ink(image, x, y, sizes), unit, soft), to_ink)


def _is_ink(image: Grey, x: Floats, y: Floats, sizes: Floats) -> Flags:
    """OpenCV drops the sign of its response, so compare each blob's centre with its surround."""
    sums = cv2.integral(image)
    radii = np.array([[0.45], [1.1]]) * sizes
    left, right = (np.clip(edge, 0, image.shape[1]).astype(int) for edge in (x + 0.5 - radii, x + 1.5 + radii))
    top, bottom = (np.clip(edge, 0, image.shape[0]).astype(int) for edge in (y + 0.5 - radii, y + 1.5 + radii))
    totals = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    centre, surround = totals / ((right - left) * (bottom - top))
    return centre > surround
