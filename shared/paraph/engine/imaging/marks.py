"""Connected pieces of ink. Only the inked pixels are kept, since most of a page is paper."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from paraph.engine.arrays import Flags, Floats, Indices, Mask
from paraph.verdict import Box


@dataclass(frozen=True)
class Marks:
    rows: Indices  # of each inked pixel
    columns: Indices
    owners: Indices  # and its mark
    starts: Indices  # (marks, 2): x and y
    ends: Indices  # just past the mark
    areas: Indices

    @cached_property
    def centres(self) -> Floats:
        return np.column_stack([np.bincount(self.owners, each) / self.areas for each in (self.columns, self.rows)])

    def ink(self, chosen: Flags) -> tuple[Mask, Box]:
        """The chosen marks alone, cropped to their box."""
        (left, top), (right, bottom) = self.starts[chosen].min(axis=0).tolist(), self.ends[chosen].max(axis=0).tolist()
        return self.only(chosen, (bottom, right))[top:, left:].copy(), Box(left, top, right - left, bottom - top)

    def only(self, chosen: Flags, shape: tuple[int, ...]) -> Mask:
        ink, own = np.zeros(shape, np.uint8), chosen[self.owners]
        ink[self.rows[own], self.columns[own]] = 1
        return ink


def find_marks(ink: Mask) -> Marks:
    """OpenCV's own statistics visit the paper too, and take three times as long on a cheque."""
    count, labels = cv2.connectedComponents(ink)
    pixels = np.flatnonzero(ink.view(bool))
    owners, rows = labels.take(pixels).astype(np.intp) - 1, pixels // ink.shape[1]
    columns = pixels - rows * ink.shape[1]
    starts, ends = np.full((2, count - 1), max(ink.shape)), np.zeros((2, count - 1), int)
    for axis, values in enumerate((columns, rows)):
        np.minimum.at(starts[axis], owners, values)
        np.maximum.at(ends[axis], owners, values)
    return Marks(rows, columns, owners, starts.T, ends.T + 1, np.bincount(owners))
