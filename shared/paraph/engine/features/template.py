"""Everything that a method has measured on one signature."""

from dataclasses import dataclass, field

import numpy as np

from paraph.engine.arrays import Floats, Indices
from paraph.engine.features.keypoints import Keypoints

TEMPLATE_FORMAT = 2  # Raise it when cleaning, describing or profiling changes, and stored templates are rebuilt.


@dataclass(frozen=True)
class Template:
    keypoints: Keypoints
    to_ink: Floats  # (2, 3): the affine map from the keypoints' image back to the signature's ink
    imprint: Floats = field(default_factory=lambda: np.zeros(0))  # for finding copies
    strokes: Indices = field(default_factory=lambda: np.zeros((0, 2), np.int16))  # the points of its Centrelines
    strokes_scale: float = 1.0  # and their scale
    mixed: bool = False  # as in Signature
    poor: bool = False
    # The rest comes from the stroke network only.
    weights: Floats = field(default_factory=lambda: np.zeros(0))  # how much each point tells; they sum to 1
    style: Floats = field(default_factory=lambda: np.zeros(0))  # the hand's habits, pooled over the signature
    pen_width_px: float = 0.0

    def in_ink(self, points: Floats) -> Floats:
        """Complex keypoint positions, as (points, 2) in the ink's pixels."""
        return np.column_stack([points.real, points.imag, np.ones(len(points))]) @ self.to_ink.T
