"""Nobody signs the same way twice: strokes that coincide under one affine map are a copy."""

import numpy as np

from paraph.engine.arrays import Floats
from paraph.engine.features.imprint import IMPRINT, Centrelines
from paraph.engine.matching.registration import distance_field, precise_step, sample

# These three were chosen on the training writers.
ON_STROKE_PX = 1.1
MIN_COINCIDENCE = 0.72
MAX_STRETCH_PENALTY = 0.15  # Two writings of a plain flourish can be stretched to coincide. A copy seldom needs it.
ANCHOR_TOLERANCES = (0.25, 0.1, 0.04)  # In radii, the distance at which a pair of anchors counts half in each fit.
FINALISTS = 4
# For each precise step, the distance in pixels at which a point counts half, and the nearness needed to go on.
PRECISE_STEPS = ((4, 0), (2, 0.6), (1.5, 0.7), (1, 0.7))


def is_copy(questioned: Centrelines, imprints: Floats) -> bool:
    return len(imprints) > 0 and coincidence(questioned, imprints) >= MIN_COINCIDENCE


def coincidence(questioned: Centrelines, imprints: Floats) -> float:
    """The largest share of an imprint that one affine map lays on the questioned strokes, less its stretch."""
    known, field = imprints.view(IMPRINT)[:, 0], distance_field(questioned.points)
    points = np.ones((*known["points"].shape[:2], 3), np.float32)
    points[..., :2] = known["points"]
    points, maps = np.concatenate([points, points]), _first_guesses(questioned, known)
    best = np.argsort(-_nearness(samples := sample(field, points @ maps)))[:FINALISTS]
    points, maps, samples = points[best], maps[best], samples[best]
    for tolerance, least in PRECISE_STEPS:
        if least and _nearness(samples).max() < least:
            return 0
        maps = maps - precise_step(points, samples, tolerance)
        samples = sample(field, points @ maps)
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
