"""What the default method measures between a signature and a signer's references."""

from collections.abc import Sequence

import numpy as np

from paraph.engine.arrays import Floats
from paraph.engine.classification.pair_scaling import normalise
from paraph.engine.features.template import Template
from paraph.engine.matching.alignment import centred
from paraph.engine.matching.dense import DenseMatch, match_patches, positions, shortlist
from paraph.engine.matching.lr.matcher import PairFeatures, match_pair
from paraph.engine.matching.lr.parameters import LRParameters

LR_ON_PATCHES = LRParameters(max_distance_ratio=0.85)

# The measures, under the names of the score's parts that an explanation shows.
PARTS = {
    "stroke shapes": ("mean_distance", "nearest_distance"),
    "style": ("style_distance",),
    "L&R": PairFeatures._fields,
    "pen": ("pen_gap", "pen_for_size"),
}
MEASURES = tuple(name for names in PARTS.values() for name in names)
READ_AGAINST_OWN = PARTS["stroke shapes"]

# In log ratios. Both bound what a choice of pen can win or lose.
SAME_PEN, OTHER_PEN = 0.04, 0.5
OTHER_RESOLUTION = 0.33  # A hand seldom changes size by this much, and 300 dpi against 200 does.


def measure(questioned: Template, references: Sequence[Template]) -> Floats:
    """In the order of MEASURES. L&R runs against the reference that dense matching finds nearest."""
    references = shortlist(questioned, references)
    dense = match_patches(questioned, references)
    distances = dense.log_distances
    features = match_pair(questioned.keypoints, references[int(distances.argmin())].keypoints, LR_ON_PATCHES).features
    style = questioned.style - np.mean([each.style for each in references], axis=0)
    return np.r_[
        distances.mean(),
        distances.min(),
        np.log(np.mean(style**2) + 1e-4),
        normalise(np.array(features, float)),
        _pen(questioned, references, dense),
    ]


def _pen(questioned: Template, references: Sequence[Template], dense: DenseMatch) -> tuple[float, float]:
    """How far the pen's width is from the references', and how much broader it is for the signature's size.

    The same pen is weak evidence for the signer. A broad one fills small loops, which inflates the distances.
    """
    broader = np.log(questioned.pen_width_px / np.array([each.pen_width_px for each in references])).mean()
    larger = _log_size_ratio(questioned, references, dense)
    gap = min(abs(broader), abs(broader - larger)) if abs(larger) > OTHER_RESOLUTION else abs(broader)
    return np.log(SAME_PEN + min(gap, OTHER_PEN)), np.clip(broader - larger, -OTHER_PEN, OTHER_PEN)


def _log_size_ratio(questioned: Template, references: Sequence[Template], dense: DenseMatch) -> float:
    """From the affine part of each alignment, taken from the questioned ink to the reference's."""
    design = np.column_stack([centred(positions(questioned)), np.ones(len(questioned.weights))])
    affine = np.linalg.solve(design.T @ design + 1e-6 * np.eye(3), design.T @ dense.shifts)
    on_canvas = affine[:, :2].swapaxes(1, 2) + np.eye(2)
    maps = np.stack([each.to_ink[:, :2] for each in references]) @ on_canvas @ np.linalg.inv(questioned.to_ink[:, :2])
    scales = np.hypot(maps[:, 0, 0] + maps[:, 1, 1], maps[:, 1, 0] - maps[:, 0, 1]) / 2
    return -float(np.log(scales).mean())
