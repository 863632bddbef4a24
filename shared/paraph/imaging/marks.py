"""Connected pieces of ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from paraph.arrays import Flags, Floats, Indices, Mask
from paraph.imaging.ink import crop
from paraph.verdict import Box


@dataclass(frozen=True)
class Marks:
    labels: Indices  # for each pixel, 0 or its mark's number from 1
    starts: Indices  # (marks, 2): x and y
    ends: Indices  # just past the mark
    areas: Indices
    centres: Floats

    def ink(self, chosen: Flags) -> tuple[Mask, Box]:
        """The chosen marks alone, cropped to their box."""
        (left, top), (right, bottom) = self.starts[chosen].min(axis=0).tolist(), self.ends[chosen].max(axis=0).tolist()
        box = Box(left, top, right - left, bottom - top)
        return np.append(False, chosen).view(np.uint8).take(crop(self.labels, box)), box


def find_marks(ink: Mask) -> Marks:
    """OpenCV's own statistics visit the paper too, and take three times as long on a cheque."""
    count, labels = cv2.connectedComponents(ink)
    pixels = np.flatnonzero(ink.view(bool))
    owners, places = labels.ravel()[pixels].astype(np.intp) - 1, np.divmod(pixels, ink.shape[1])[::-1]
    starts, ends = np.full((2, count - 1), max(ink.shape)), np.zeros((2, count - 1), int)
    for axis, values in enumerate(places):
        np.minimum.at(starts[axis], owners, values)
        np.maximum.at(ends[axis], owners, values)
    areas = np.bincount(owners)
    centres = np.column_stack([np.bincount(owners, values) / areas for values in places])
    return Marks(labels, starts.T, ends.T + 1, areas, centres)
