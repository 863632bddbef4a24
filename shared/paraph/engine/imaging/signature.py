"""One signature's clean ink, and whether there is enough of it to judge."""

import hashlib
from dataclasses import dataclass

import cv2
import numpy as np

from paraph.engine.arrays import Flags, Mask
from paraph.engine.imaging.ink import stroke_length
from paraph.engine.imaging.marks import Marks
from paraph.verdict import Box, Reason

MAX_AREA_PX = 400_000  # Larger ink is shrunk. At 200 dpi, few signatures reach half of this.
MIN_DIAGONAL_PX = 55  # 7 mm at 200 dpi.
MIN_LENGTH_IN_PEN_WIDTHS = 25  # A smudge or a tick has less.
MAX_INK_SHARE = 0.45  # Of the bounding box.
SPECK_SHARE = 0.01  # A mark with less of the ink than this is kept only near the larger ones.
SPECK_REACH = 0.12  # Of the diagonal of the larger marks' box.


@dataclass(frozen=True)
class Signature:
    box: Box  # in the image as given
    bits: np.ndarray  # the ink, eight pixels to a byte, since it travels between queues
    width: int
    mixed: bool = False  # Print or a stamp ran through it, and some may be left.
    poor: bool = False  # It is faint, broken or on its side, or cleaning may have taken strokes from it.

    @classmethod
    def of(cls, ink: Mask, box: Box, mixed: bool = False, poor: bool = False) -> "Signature":
        if ink.size > MAX_AREA_PX:
            shrink = np.sqrt(MAX_AREA_PX / ink.size)
            size = [max(1, round(side * shrink)) for side in ink.shape[::-1]]
            ink = (cv2.resize(ink * np.uint8(255), size, interpolation=cv2.INTER_AREA) > 100).view(np.uint8)
        return cls(box, np.packbits(ink, axis=1), ink.shape[1], mixed, poor)

    @property
    def ink(self) -> Mask:
        return np.unpackbits(self.bits, axis=1, count=self.width)

    @property
    def digest(self) -> str:
        """The same for the same ink, however the file was saved."""
        return hashlib.sha256(f"{self.width}:".encode() + self.bits.tobytes()).hexdigest()[:24]


@dataclass(frozen=True)
class Findings:
    signatures: list[Signature]
    problem: Reason | None = None  # why there are none, or why those found may not be all
    on_cheque: bool = False


def without_specks(marks: Marks, group: Flags) -> Flags:
    """Of these marks, the writing and the dots close to it, without the dust further off."""
    areas = marks.areas * group
    large = areas >= min(SPECK_SHARE * areas.sum(), areas.max())
    first, last = marks.starts[large].min(axis=0), marks.ends[large].max(axis=0)
    reach = SPECK_REACH * np.hypot(*(last - first))
    return group & ((marks.ends > first - reach) & (marks.starts < last + reach)).all(axis=1)


def unfit_to_judge(ink: Mask) -> Reason | None:
    """For ink cropped to its bounding box."""
    moments = cv2.moments(ink, binaryImage=True)
    length = stroke_length(ink)
    pen_width = moments["m00"] / length
    if pen_width == 0:
        return Reason.NO_SIGNATURE
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / moments["m00"]
    ruled_line = np.linalg.eigvalsh(spread)[0] < (0.6 * pen_width) ** 2
    if moments["m00"] > MAX_INK_SHARE * ink.size and min(ink.shape) >= MIN_DIAGONAL_PX:
        return Reason.TOO_DARK
    if length < MIN_LENGTH_IN_PEN_WIDTHS * pen_width or ruled_line:
        return Reason.NO_SIGNATURE
    return Reason.TOO_COARSE if np.hypot(*ink.shape) < MIN_DIAGONAL_PX else None
