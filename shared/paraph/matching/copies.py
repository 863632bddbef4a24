"""Nobody signs the same way twice: strokes that coincide under one affine map are a copy."""

import cv2
import numpy as np

from paraph.arrays import Floats
from paraph.features.imprint import Centrelines

# These three were chosen on the training writers.
ON_STROKE_PX = 1.1
MIN_COINCIDENCE = 0.72
MAX_STRETCH_PENALTY = 0.15  # Two writings of a plain flourish can be stretched to coincide. A copy seldom needs it.
# Each start is a turn and scale about the centre, and a shift in radii. Cleaning may have cut an end off either ink.
_TURNS = [(np.exp(1j * np.radians(angle)), 0) for angle in (0, -6, 6, -12, 12)]
_CUTS = [(scale, side * 1.6 * (scale - 1)) for scale in (0.87, 1.15) for side in (-1, 1)]
_STARTS = np.array(
    [[[turn.real, turn.imag], [-turn.imag, turn.real], [shift, 0]] for turn, shift in _TURNS + _CUTS], np.float32
)
_STIFFNESS = np.diag([0.1, 0.1, 0.02] * 2).astype(np.float32)
# Points used, fits kept, and for each step the distance in pixels at which a point counts half.
_ROUNDS = ((32, None, (10, 6, 4)), (128, 3, (4, 2, 1.5, 1)))


def is_copy(questioned: Centrelines, imprints: Floats) -> bool:
    return len(imprints) > 0 and coincidence(questioned, imprints) >= MIN_COINCIDENCE


def coincidence(questioned: Centrelines, imprints: Floats) -> float:
    """The largest share of an imprint that one affine map lays on the questioned strokes, less its stretch."""
    field = _distance_field(questioned)
    points = np.concatenate([imprints, np.ones_like(imprints[..., :1])], axis=2, dtype=np.float32)
    starts = _STARTS * np.float32(questioned.radius)
    starts[:, 2] += questioned.centre
    maps, owners = np.tile(starts, (len(points), 1, 1)), np.arange(len(points)).repeat(len(starts))
    marks = np.zeros(len(maps))
    for count, kept, tolerances in _ROUNDS:
        best = np.argsort(-marks)[:kept]
        maps, owners = maps[best], owners[best]
        own = points[owners, :count]
        for tolerance in tolerances:
            maps = maps - _step(own, _sample(field, own @ maps), tolerance)
        distances = _sample(field, own @ maps)[..., 0]
        marks = np.mean(1 / (1 + distances**2 / 2), axis=1)
    longest, shortest = np.log(np.linalg.svd(maps[:, :2], compute_uv=False) / questioned.radius + 1e-9).T
    shares = np.mean(distances < ON_STROKE_PX, axis=1) - np.minimum(longest - shortest, MAX_STRETCH_PENALTY)
    # A map that flattens the imprint could lay it along a single stroke.
    return float((shares * (np.abs(longest + shortest) < 0.9)).max())


def _distance_field(lines: Centrelines) -> Floats:
    """Each pixel's distance to the nearest stroke, and its slopes in x and y."""
    paper = np.ones(lines.shape, np.uint8)
    paper.flat[lines.pixels] = 0
    distances = cv2.distanceTransform(paper, cv2.DIST_L2, 3)
    slopes = (cv2.Sobel(distances, cv2.CV_32F, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1)))
    return cv2.merge([distances, *slopes])


def _sample(field: Floats, points: Floats) -> Floats:
    return cv2.remap(field, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _step(points: Floats, samples: Floats, tolerance: float) -> Floats:
    """One robust Gauss-Newton step for each map."""
    distances = samples[..., :1]
    jacobian = np.concatenate([samples[..., 1:2] * points, samples[..., 2:] * points], axis=2)
    weighted = (jacobian / (1 + (distances / tolerance) ** 2)).swapaxes(1, 2)
    return (
        np.linalg.solve(weighted @ jacobian + _STIFFNESS, weighted @ distances)
        .reshape(-1, 2, 3)
        .swapaxes(1, 2)
        .astype(np.float32)
    )
