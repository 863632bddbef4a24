"""Nobody signs the same way twice: strokes that coincide under one affine map are a copy."""

import cv2
import numpy as np

from paraph.engine.arrays import Floats
from paraph.engine.features.imprint import IMPRINT, Centrelines

# These three were chosen on the training writers.
ON_STROKE_PX = 1.1
MIN_COINCIDENCE = 0.72
MAX_STRETCH_PENALTY = 0.15  # Two writings of a plain flourish can be stretched to coincide. A copy seldom needs it.
ANCHOR_TOLERANCES = (0.25, 0.1, 0.04)  # In radii, the distance at which a pair of anchors counts half in each fit.
FINALISTS = 4
# For each precise step, the distance in pixels at which a point counts half, and the nearness needed to go on.
PRECISE_STEPS = ((4, 0), (2, 0.6), (1.5, 0.7), (1, 0.7))
_STIFFNESS = np.diag([0.1, 0.1, 0.02] * 2).astype(np.float32)


def is_copy(questioned: Centrelines, imprints: Floats) -> bool:
    return len(imprints) > 0 and coincidence(questioned, imprints) >= MIN_COINCIDENCE


def coincidence(questioned: Centrelines, imprints: Floats) -> float:
    """The largest share of an imprint that one affine map lays on the questioned strokes, less its stretch."""
    known, field = imprints.view(IMPRINT)[:, 0], _distance_field(questioned)
    points = np.ones((*known["points"].shape[:2], 3), np.float32)
    points[..., :2] = known["points"]
    points, maps = np.concatenate([points, points]), _first_guesses(questioned, known)
    best = np.argsort(-_nearness(samples := _sample(field, points @ maps)))[:FINALISTS]
    points, maps, samples = points[best], maps[best], samples[best]
    for tolerance, least in PRECISE_STEPS:
        if least and _nearness(samples).max() < least:
            return 0
        maps = maps - _precise_step(points, samples, tolerance)
        samples = _sample(field, points @ maps)
    longest, shortest = np.log(np.linalg.svd(maps[:, :2], compute_uv=False) / questioned.radius + 1e-9).T
    shares = np.mean(samples[..., 0] < ON_STROKE_PX, axis=1) - np.minimum(longest - shortest, MAX_STRETCH_PENALTY)
    # A map that flattens the imprint could lay it along a single stroke.
    return float((shares * (np.abs(longest + shortest) < 0.9)).max())


def _first_guesses(questioned: Centrelines, known: Floats) -> Floats:
    """A map for each imprint from its anchors, then one from its centre alone, which needs no model in common."""
    ours, theirs = (np.unpackbits(bits, axis=-1) - np.float32(0.5) for bits in (questioned.bits, known["bits"]))
    source = known["anchors"].astype(float).view(complex)[..., 0]
    target = (questioned.anchors @ [1, 1j])[(theirs.reshape(-1, ours.shape[1]) @ ours.T).argmax(axis=1)].reshape(
        source.shape
    )
    turn, shift = np.ones((len(known), 1), complex), np.zeros((len(known), 1), complex)
    for tolerance in ANCHOR_TOLERANCES:
        weights = (tolerance**2 + np.abs(turn * source + shift - target) ** 2) ** -2
        weights /= weights.sum(axis=1, keepdims=True)
        arms = source - (middle := (weights * source).sum(axis=1, keepdims=True))
        pulls = weights * arms.conj()
        turn = (pulls * target).sum(axis=1, keepdims=True) / ((pulls * arms).sum(axis=1, keepdims=True) + 1e-9)
        shift = (weights * target).sum(axis=1, keepdims=True) - turn * middle
    maps = np.concatenate([np.hstack([turn, 1j * turn, shift]), [[1, 1j, 0]] * len(known)]) * questioned.radius
    maps[:, 2] += complex(*questioned.centre)
    return maps.astype(np.complex64)[..., None].view(np.float32)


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
