"""Bend one signature onto another, and pair each stroke point with its counterpart.

Every array has a leading axis of pairs, so that one call serves all of a job's references or a training batch.
"""

from typing import NamedTuple

import numpy as np

from paraph.engine.arrays import Floats, Indices
from paraph.engine.features.canvas import HEIGHT, WIDTH

# Similarity given up per squared canvas width from where a point is expected, in each round of the search.
SEARCH_PENALTIES = (5.0, 15.0)
DRIFT_PENALTY = 20.0
OUTLIER_DISTANCE = 0.04  # Canvas widths. A pair this far from the fitted warp counts half.
BUMPS = np.array([(x, y) for x in np.linspace(-0.4, 0.4, 5) for y in (-0.1, 0.1)], np.float32)
BUMP_RADIUS = 0.14
STIFFNESS = np.diag([0.01, 0.02, 0.02] + [0.5] * len(BUMPS)).astype(np.float32)


class Alignment(NamedTuple):
    forward: Indices  # (pairs, points): the reference point of each questioned point
    backward: Indices  # and the questioned point of each reference point
    forward_drift: Floats  # the penalty for the distance that the warp leaves between them
    backward_drift: Floats
    warped: Floats  # (pairs, points, 2): the questioned points, in canvas widths from the reference's centre


def centred(points: Floats) -> Floats:
    return (points - np.array([WIDTH / 2, HEIGHT / 2], np.float32)) / np.float32(WIDTH)


def gather(values: Floats, indices: Indices) -> Floats:
    return values[np.arange(len(values))[:, None], indices]


def align(descriptors: Floats, points: Floats, their_descriptors: Floats, their_points: Floats) -> Alignment:
    """Descriptors are unit vectors, (pairs, points, size). Points are in canvas pixels, (pairs, points, 2)."""
    ours, theirs = centred(points), centred(their_points)
    similarity = descriptors @ their_descriptors.swapaxes(1, 2)
    basis, warped = _warp_basis(ours), ours
    for penalty in SEARCH_PENALTIES:
        best = _penalised(similarity, warped, theirs, penalty).argmax(axis=2)
        confidence = np.maximum(np.take_along_axis(similarity, best[..., None], axis=2), 0) ** 4
        warped = ours + _fit_warp(basis, gather(theirs, best) - ours, warped - ours, confidence)

    scores = _penalised(similarity, warped, theirs, DRIFT_PENALTY)
    forward, backward = scores.argmax(axis=2), scores.argmax(axis=1)
    forward_drift = DRIFT_PENALTY * _squared_length(warped - gather(theirs, forward))
    backward_drift = DRIFT_PENALTY * _squared_length(theirs - gather(warped, backward))
    return Alignment(forward, backward, forward_drift, backward_drift, warped)


def _squared_length(vectors: Floats) -> Floats:
    return vectors[..., 0] ** 2 + vectors[..., 1] ** 2


def _penalised(similarity: Floats, ours: Floats, theirs: Floats, penalty: float) -> Floats:
    """Similarity less penalty x squared distance, with the distances from one matrix product."""
    ones = np.ones_like(ours[..., :1])
    left = np.concatenate([2 * ours, -_squared_length(ours)[..., None], -ones], axis=2)
    right = np.concatenate([theirs, ones, _squared_length(theirs)[..., None]], axis=2)
    scores = (penalty * left) @ right.swapaxes(1, 2)
    scores += similarity
    return scores


def _warp_basis(points: Floats) -> Floats:
    """An affine map, and smooth bumps for the drift of the hand."""
    squared = (points[..., :1] - BUMPS[:, 0]) ** 2 + (points[..., 1:] - BUMPS[:, 1]) ** 2
    return np.concatenate([np.ones_like(points[..., :1]), points, np.exp(-squared / (2 * BUMP_RADIUS**2))], axis=2)


def _fit_warp(basis: Floats, wanted: Floats, shifts: Floats, confidence: Floats) -> Floats:
    for tolerance in (2 * OUTLIER_DISTANCE, OUTLIER_DISTANCE):
        weights = confidence / (1 + _squared_length(wanted - shifts)[..., None] / tolerance**2)
        weighted = (basis * weights).swapaxes(1, 2)
        shifts = basis @ np.linalg.solve(weighted @ basis + STIFFNESS, weighted @ wanted)
    return shifts
