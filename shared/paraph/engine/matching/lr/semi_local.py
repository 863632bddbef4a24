"""Step 4: a true match has the same neighbours in both images, arranged alike (Schmid and Mohr, 1997)."""

import numpy as np

from paraph.engine.arrays import Flags
from paraph.engine.matching.lr.matches import Matches
from paraph.engine.matching.lr.parameters import LRParameters

SAME_PLACE_PX = 1.0  # SIFT repeats a point for each of its orientations, and a point is not its own neighbour.


def violates_semi_local(members: Flags, matches: Matches, params: LRParameters) -> Flags:
    """For one hypothesis's row of `members`, the matches that break the constraints."""
    violations = np.zeros_like(members)
    points = np.array([matches.reference[members], matches.questioned[members]])
    if points.shape[1] <= params.neighbours:
        return violations
    distances = np.abs(points[:, None] - points[:, :, None])
    distances[:, (distances < SAME_PLACE_PX).any(axis=0)] = np.inf
    ours, theirs = np.argsort(distances, axis=2, kind="stable")[..., : params.neighbours]
    rows = np.arange(len(ours))[:, None]
    common = (ours[:, :, None] == theirs[:, None]).any(axis=2) & np.isfinite(distances[0, rows, ours])

    # Each common neighbour implies a turn and a scale about the match. Consecutive ones must imply the same.
    ours = ours[rows, np.argsort(~common, axis=1, kind="stable")]
    counted = np.arange(params.neighbours) < common.sum(axis=1, keepdims=True)
    arms = np.where(counted, points[:, ours] - points[..., None], 1)
    implied = arms[1] / arms[0]
    change = np.log(implied[:, 1:] / implied[:, :-1])
    stretched = np.abs(change.real) > np.log(params.max_neighbour_stretch)
    turned = np.abs(change.imag) > np.radians(params.max_neighbour_turn_deg)
    rearranged = ((stretched | turned) & counted[:, 1:]).any(axis=1)
    violations[members] = rearranged | (common.sum(axis=1) < params.min_common_neighbours)
    return violations
