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
ROUGH_POINTS, ROUGH_STEPS, ROUGH_REACH_PX, OVERSHOOT = 32, 4, 8, 2
FINALISTS = 6
# For each precise step, the distance in pixels at which a point counts half, and the nearness needed to go on.
PRECISE_STEPS = ((6, 0), (3, 0), (2, 0.6), (1.5, 0.7), (1, 0.7))


def is_copy(questioned: Centrelines, imprints: Floats) -> bool:
    return len(imprints) > 0 and coincidence(questioned, imprints) >= MIN_COINCIDENCE


def coincidence(questioned: Centrelines, imprints: Floats) -> float:
    """The largest share of an imprint that one affine map lays on the questioned strokes, less its stretch."""
    field, points = _distance_field(questioned), np.ones((*imprints.shape[:2], 3), np.float32)
    points[..., :2] = imprints
    starts = _STARTS * np.float32(questioned.radius)
    starts[:, 2] += questioned.centre
    points, maps = _rough_fits(field, points, starts)
    samples = _sample(field, points @ maps)
    for tolerance, least in PRECISE_STEPS:
        if least and _nearness(samples).max() < least:
            return 0
        maps = maps - _precise_step(points, samples, tolerance)
        samples = _sample(field, points @ maps)
    longest, shortest = np.log(np.linalg.svd(maps[:, :2], compute_uv=False) / questioned.radius + 1e-9).T
    shares = np.mean(samples[..., 0] < ON_STROKE_PX, axis=1) - np.minimum(longest - shortest, MAX_STRETCH_PENALTY)
    # A map that flattens the imprint could lay it along a single stroke.
    return float((shares * (np.abs(longest + shortest) < 0.9)).max())


def _rough_fits(field: Floats, points: Floats, starts: Floats) -> tuple[Floats, Floats]:
    """Pull a few points of every imprint, from every start, toward the strokes. Returns the best, with their maps."""
    few = points[:, :ROUGH_POINTS]
    inverse = OVERSHOOT * np.linalg.solve(few.swapaxes(1, 2) @ few + _STIFFNESS[:3, :3] / 10, few.swapaxes(1, 2))
    maps = starts.swapaxes(0, 1).reshape(3, -1)  # Side by side, so that one product serves all the starts.
    for _ in range(ROUGH_STEPS):
        distances, across, down = cv2.split(_sample(field, (few @ maps).reshape(-1, len(starts), 2)))
        pull = np.minimum(distances, ROUGH_REACH_PX)
        maps = maps - inverse @ cv2.merge([pull * across, pull * down]).reshape(len(few), ROUGH_POINTS, -1)
    distances = _sample(field, (few @ maps).reshape(-1, len(starts), 2))[..., 0].reshape(len(few), ROUGH_POINTS, -1)
    best = np.argsort(np.minimum(distances, 3).sum(axis=1), axis=None)[:FINALISTS]
    imprints, chosen = np.divmod(best, len(starts))
    return points[imprints], maps.reshape(len(few), 3, -1, 2)[imprints, :, chosen]


def _nearness(samples: Floats) -> Floats:
    return (samples[..., 0] < 2 * ON_STROKE_PX).sum(axis=1) / samples.shape[1]


def _distance_field(lines: Centrelines) -> Floats:
    """Each pixel's distance to the nearest stroke, and its slopes in x and y."""
    paper = np.ones(lines.shape, np.uint8)
    paper.flat[lines.pixels] = 0
    distances = cv2.distanceTransform(paper, cv2.DIST_L2, 3)
    slopes = (cv2.Sobel(distances, cv2.CV_32F, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1)))
    return cv2.merge([distances, *slopes])


def _sample(field: Floats, points: Floats) -> Floats:
    return cv2.remap(field, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _precise_step(points: Floats, samples: Floats, tolerance: float) -> Floats:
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
