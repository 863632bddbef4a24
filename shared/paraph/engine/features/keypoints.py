"""Interest points with descriptors: what the L&R matcher takes, whichever extractor made them."""

from dataclasses import dataclass

import cv2
import numpy as np

from paraph.engine.arrays import Flags, Floats, Grey


@dataclass(frozen=True)
class Keypoints:
    points: Floats  # complex x + iy, in pixels
    sizes: Floats  # pixels
    angles: Floats  # radians, from x toward y
    responses: Floats
    dark: Flags  # the sign of the difference of Gaussians: a blob of ink, or of paper
    descriptors: Floats  # (points, size), of unit length
    image: Grey  # blurred so that nearby strokes overlap, for the pixel correlation
    shrunk: int = 1  # `image` has one pixel for this many of the points' in each direction

    @property
    def vectors(self) -> Floats:
        """The descriptors in single precision, whatever they are kept in."""
        if self.descriptors.dtype == np.float32:
            return self.descriptors
        return cv2.add(self.descriptors, 0, dtype=cv2.CV_32F)  # NumPy's own conversion is several times slower.

    @property
    def extent(self) -> complex:
        return self.shrunk * complex(self.image.shape[1], self.image.shape[0])
