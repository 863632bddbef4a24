"""Step 2h: look for a precise transform inside each hypothesis."""

import numpy as np

from paraph.engine.arrays import Flags
from paraph.engine.matching.lr.affine import compatible, fit_affine
from paraph.engine.matching.lr.matches import Matches
from paraph.engine.matching.lr.parameters import LRParameters


def ransac(members: Flags, matches: Matches, params: LRParameters, rng: np.random.Generator) -> tuple[Flags, Flags]:
    """The hypotheses' new members, and which were approved. One that fails keeps its matches."""
    hypotheses, count = members.shape
    lots = rng.random((hypotheses, params.ransac_draws, count)) + ~members[:, None]
    triples = lots <= np.partition(lots, 2, axis=2)[..., 2:3]
    transforms = fit_affine(triples.reshape(-1, count), matches)
    inliers = compatible(transforms, matches, params.ransac_tolerance).reshape(lots.shape) & members[:, None]
    best = inliers[np.arange(hypotheses), inliers.sum(axis=2).argmax(axis=1)]
    # Three matches always fit their own transform, so they prove nothing without a fourth.
    approved = best.sum(axis=1) > np.maximum(params.ransac_share * members.sum(axis=1), 3)
    return np.where(approved[:, None], best, members), approved
