"""The steps in the paper's order, and the twelve features of its section 3.4."""

from typing import NamedTuple

import numpy as np

from paraph.engine.arrays import Flags, Floats
from paraph.engine.features.keypoints import Keypoints
from paraph.engine.matching.lr.affine import (
    eigenvalue_scales,
    fit_affine,
    is_distorted,
    linear_correlation,
    match_top_down,
)
from paraph.engine.matching.lr.fusion import fuse
from paraph.engine.matching.lr.hough import Bins, is_peak, vote
from paraph.engine.matching.lr.matches import Matches, match_descriptors
from paraph.engine.matching.lr.parameters import LRParameters
from paraph.engine.matching.lr.pixels import pixel_correlation
from paraph.engine.matching.lr.probability import fast_log_odds, log_odds, lowe_log_odds
from paraph.engine.matching.lr.ransac import ransac
from paraph.engine.matching.lr.semi_local import violates_semi_local

RANSAC_SEED = 2008  # Fixed, so that a retry repeats the verdict.


class PairFeatures(NamedTuple):
    """The defaults describe a pair for which no transform was found."""

    descriptor_matches: float  # TNMatches
    work: float  # PTime, as the votes in all the bins examined, which the machine's load cannot change
    transforms: float = 0  # NAffinT
    best_matches: float = 0  # NMatches
    best_log_odds: float = 0  # PBT, as log odds
    linear_correlation: float = 1  # LCorr
    pixel_correlation: float = 0  # PCorr
    most_to_one_keypoint: float = 0  # MNDesc
    largest_scale: float = 1  # ScaleAffinMax
    smallest_scale: float = 1  # ScaleAffinMin
    semi_local_violations: float = 0  # NIncMatches
    ransac_approved: float = 0  # RansacPar


class PairMatch(NamedTuple):
    features: PairFeatures
    reference_points: Floats  # complex; the matches of the best transform
    questioned_points: Floats


def match_pair(questioned: Keypoints, reference: Keypoints, params: LRParameters) -> PairMatch:
    matches = match_descriptors(questioned, reference, params)
    bins = vote(matches, params)
    features = PairFeatures(len(matches.turns), int(bins.members.sum()))
    nothing = PairMatch(features, matches.reference[:0], matches.questioned[:0])
    proposed, odds = _propose(bins, matches, params)
    if not len(proposed):
        return nothing

    members, approved = ransac(proposed, matches, params, np.random.default_rng(RANSAC_SEED))
    members, approved = fuse(members, approved, odds, matches, params)
    odds = lowe_log_odds(members, fit_affine(members, matches), matches, params)
    violations = np.array([violates_semi_local(row, matches, params) for row in members])
    kept = members & ~violations
    transforms = fit_affine(kept, matches)
    on_images = transforms / (1, 1, reference.shrunk)
    correlations = np.array([pixel_correlation(each, reference.image, questioned.image) for each in on_images])
    accepted = (kept.sum(axis=1) >= 3) & (correlations >= params.min_pixel_correlation)
    if not accepted.any():
        return nothing

    best = highest_priority(accepted, approved, odds)
    smallest, largest = eigenvalue_scales(transforms[best])
    features = features._replace(
        transforms=int(accepted.sum()),
        best_matches=int(kept[best].sum()),
        best_log_odds=float(odds[best]),
        linear_correlation=float(linear_correlation(kept[best, None], matches)[0]),
        pixel_correlation=float(correlations[best]),
        most_to_one_keypoint=int(np.bincount(matches.reference_keypoints[kept[best]]).max()),
        largest_scale=float(largest),
        smallest_scale=float(smallest),
        semi_local_violations=int(violations[best].sum()),
        ransac_approved=int(approved[best]),
    )
    return PairMatch(features, matches.reference[kept[best]], matches.questioned[kept[best]])


def _propose(bins: Bins, matches: Matches, params: LRParameters) -> tuple[Flags, Floats]:
    """Steps 2a to 2g, cheapest first: the hypotheses that pass, and their P_LOWE as log odds."""
    if not len(bins.keys):
        return bins.members, np.zeros(0)
    pool = bins.members.sum(axis=0) > 0
    bins = bins.keep(is_peak(bins, params))
    bins = bins.keep(linear_correlation(bins.members, matches) <= params.max_linear_correlation)
    members = bins.members[fast_log_odds(bins, matches, params) >= log_odds(params.min_fast_probability)]
    transforms = fit_affine(members, matches)
    sound = ~is_distorted(transforms, params)
    members = match_top_down(members[sound], transforms[sound], pool, matches, params)
    odds = lowe_log_odds(members, fit_affine(members, matches), matches, params)
    probable = odds >= log_odds(params.min_lowe_probability)
    return members[probable], odds[probable]


def highest_priority(accepted: Flags, approved: Flags, odds: Floats) -> int:
    """Step 6. The priority is P_LOWE, plus 1 if RANSAC approved, so approval comes first and the odds break ties."""
    return int(np.lexsort((odds, approved, accepted))[-1])
