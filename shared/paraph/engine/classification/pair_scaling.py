"""L&R's twelve features on scales that suit a classifier."""

import numpy as np

from paraph.engine.arrays import Floats
from paraph.engine.matching.lr.matcher import PairFeatures

_UNBOUNDED = np.isin(
    PairFeatures._fields,
    ["descriptor_matches", "work", "transforms", "best_matches", "best_log_odds", "semi_local_violations"],
)
_SCALES = np.isin(PairFeatures._fields, ["largest_scale", "smallest_scale"])


def normalise(features: Floats) -> Floats:
    """Counts are skewed, and their logarithms nearer the normal curves that classifiers assume."""
    features = np.where(_UNBOUNDED, np.log1p(np.abs(features)), features)
    return np.where(_SCALES, np.clip(features, 0.5, 2), features)
