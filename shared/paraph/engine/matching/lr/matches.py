"""Pair each questioned keypoint with the nearest reference descriptor."""

from typing import NamedTuple

import numpy as np

from paraph.engine.arrays import Floats, Indices
from paraph.engine.features.keypoints import Keypoints
from paraph.engine.matching.lr.parameters import LRParameters


class Matches(NamedTuple):
    reference: Floats  # complex points
    questioned: Floats
    octaves: Floats  # log2 of the questioned keypoint's size over the reference's
    turns: Floats  # radians
    reference_keypoints: Indices
    reference_extent: complex  # width + i height
    questioned_extent: complex


def match_descriptors(questioned: Keypoints, reference: Keypoints, params: LRParameters) -> Matches:
    ours = theirs = np.zeros(0, int)
    if len(reference.points) >= 2:
        similarity = questioned.vectors @ reference.vectors.T
        rows, nearest = np.arange(len(similarity)), similarity.argmax(axis=1)
        best = similarity[rows, nearest]
        similarity[rows, nearest] = -1
        # Between unit vectors the squared distance is 2 - 2 x similarity.
        distinct = 1 - best <= params.max_distance_ratio**2 * (1 - similarity.max(axis=1))
        strength = np.abs(np.log(questioned.responses / reference.responses[nearest]))
        alike = (questioned.dark == reference.dark[nearest]) & (strength <= -np.log(params.min_response_ratio))
        ours = rows[distinct & alike]
        theirs = nearest[ours]
    return Matches(
        reference.points[theirs],
        questioned.points[ours],
        np.log2(questioned.sizes[ours] / reference.sizes[theirs]),
        questioned.angles[ours] - reference.angles[theirs],
        theirs,
        reference.extent,
        questioned.extent,
    )
