"""Interest points with descriptors: what the L&R matcher takes, whichever extractor made them."""

from dataclasses import dataclass

from paraph.arrays import Flags, Floats, Grey


@dataclass(frozen=True)
class Keypoints:
    points: Floats  # complex x + iy, in pixels of `image`
    sizes: Floats  # pixels
    angles: Floats  # radians, from x toward y
    responses: Floats
    dark: Flags  # the sign of the difference of Gaussians: a blob of ink, or of paper
    descriptors: Floats  # (points, size), of unit length
    image: Grey  # blurred so that nearby strokes overlap, for the pixel correlation

    @property
    def extent(self) -> complex:
        return complex(self.image.shape[1], self.image.shape[0])
