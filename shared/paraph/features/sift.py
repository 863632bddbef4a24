"""SIFT keypoints of a signature (Lowe, 2004), from OpenCV."""

from dataclasses import dataclass

import cv2
import numpy as np

from paraph.arrays import Flags, Floats, Grey, Mask
from paraph.features.keypoints import Keypoints
from paraph.features.template import Template


@dataclass(frozen=True)
class SiftParameters:
    """Chosen on the training writers, by how well single pairs tell forgeries."""

    area_px: int = 20_000  # Every signature is brought to this area, so the scanner's resolution drops out.
    margin_px: int = 8
    max_keypoints: int = 400
    contrast_threshold: float = 0.04
    edge_threshold: float = 20  # Twice Lowe's, since all of a signature is edges.
    layers: int = 5  # To an octave. Lowe's 3 leave a simple flourish too few points.
    correlation_blur_px: float = 3.0


def describe_with_sift(ink: Mask, params: SiftParameters) -> Template:
    scale = np.sqrt(params.area_px / ink.size)
    size = [max(1, round(side * scale)) for side in ink.shape[::-1]]
    image = np.pad(cv2.resize(ink * np.uint8(255), size, interpolation=cv2.INTER_AREA), params.margin_px)
    sift = cv2.SIFT.create(params.max_keypoints, params.layers, params.contrast_threshold, params.edge_threshold)
    found, raw = sift.detectAndCompute(image, None)
    x, y, sizes, angles, responses = np.array([(*k.pt, k.size, k.angle, k.response) for k in found]).reshape(-1, 5).T
    histograms = np.asarray(raw if found else [], np.float32).reshape(-1, 128)
    # Square roots of the normalised histograms, so that a few strong gradients do not rule the distance.
    descriptors = np.sqrt(histograms / np.maximum(histograms.sum(axis=1, keepdims=True), 1))
    soft = cv2.GaussianBlur(image, (0, 0), params.correlation_blur_px)
    dark = _is_ink(image, x, y, sizes)
    to_ink = np.array([[1, 0, -params.margin_px], [0, 1, -params.margin_px]]) / scale
    return Template(Keypoints(x + 1j * y, sizes, np.radians(angles), responses, dark, descriptors, soft), to_ink)


def _is_ink(image: Grey, x: Floats, y: Floats, sizes: Floats) -> Flags:
    """OpenCV drops the sign of its response, so compare each blob's centre with its surround."""
    sums = cv2.integral(image)
    radii = np.array([[0.45], [1.1]]) * sizes
    left, right = (np.clip(edge, 0, image.shape[1]).astype(int) for edge in (x + 0.5 - radii, x + 1.5 + radii))
    top, bottom = (np.clip(edge, 0, image.shape[0]).astype(int) for edge in (y + 0.5 - radii, y + 1.5 + radii))
    totals = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    centre, surround = totals / ((right - left) * (bottom - top))
    return centre > surround
