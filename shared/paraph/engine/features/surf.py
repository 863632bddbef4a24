"""SURF (Bay, Tuytelaars and Van Gool, 2006) from mahotas, and G-SURF, which adds Gabor filters at the same points."""

from functools import cache

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Grey, Mask
from paraph.engine.features.interest_points import as_template, framed
from paraph.engine.features.template import Template
from paraph.errors import BadSetting

# These were chosen on the training writers.
AREA_PX = 30_000
MARGIN_PX = 130  # mahotas drops a point whose window leaves the image.
OCTAVES, SCALES, THRESHOLD, MAX_KEYPOINTS = 3, 6, 10.0, 500
GABOR_WAVELENGTHS_PX, GABOR_DIRECTIONS = (8, 16), 8


def describe_with_surf(ink: Mask) -> Template:
    image, to_ink = framed(ink, AREA_PX, MARGIN_PX)
    return as_template(image, to_ink, *_surf(image))


def describe_with_gabor_surf(ink: Mask) -> Template:
    image, to_ink = framed(ink, AREA_PX, MARGIN_PX)
    frames, descriptors = _surf(image)
    return as_template(image, to_ink, frames, np.hstack([descriptors, _gabor_energies(image, frames[:, :2])]))


def _surf(image: Grey) -> tuple[Floats, Floats]:
    try:
        from mahotas.features.surf import surf
    except ImportError:
        raise BadSetting("SURF needs mahotas; in Paraph's folder, run pip install '.[surf]'") from None
    found = surf(image, OCTAVES, SCALES, threshold=THRESHOLD, max_points=MAX_KEYPOINTS).reshape(-1, 70)
    y, x, scale, score, _, angle = found[:, :6].T
    return np.column_stack([x, y, 4 * scale, angle, score]), found[:, 6:]


def _gabor_energies(image: Grey, points: Floats) -> Floats:
    """A unit vector at each point, of the stroke energy in each direction and wavelength."""
    filters = _gabor_filters()
    windows = [cv2.getRectSubPix(image, filters.shape[1:], point) for point in points.tolist()]
    energies = np.abs(np.reshape(windows, (-1, filters[0].size)) @ filters.reshape(len(filters), -1).T)
    return energies / np.maximum(np.linalg.norm(energies, axis=1, keepdims=True), 1e-9)


@cache
def _gabor_filters() -> Floats:
    """Complex, as (filters, side, side)."""
    side = 3 * max(GABOR_WAVELENGTHS_PX) + 1

    def kernel(wavelength: int, direction: float, phase: float) -> Floats:
        return cv2.getGaborKernel((side, side), wavelength / 2, direction, wavelength, 1, phase) / wavelength

    directions = np.arange(GABOR_DIRECTIONS) * np.pi / GABOR_DIRECTIONS
    return np.array(
        [
            kernel(size, way, 0) + 1j * kernel(size, way, np.pi / 2)
            for size in GABOR_WAVELENGTHS_PX
            for way in directions
        ]
    )
