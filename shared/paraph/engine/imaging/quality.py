"""How far a signature that has been lifted off a page can be trusted."""

from typing import NamedTuple

import cv2

from paraph.engine.arrays import Mask
from paraph.engine.imaging.cleaning import Cleaned
from paraph.engine.imaging.ink import stroke_length
from paraph.verdict import Box

MAX_PRINT_LEFT = 0.16  # The share of a signature that the network expects to be print.
MAX_UNSURE_BESIDE = 0.2  # Ink that was dropped, but may have been strokes, as a share of the signature.
# Each of these is passed by one to three in a hundred of the training writers' signatures.
MAX_UPRIGHTNESS = 1.7  # The ink's spread down the page over its spread across.
MIN_PEN_PX = 1.35
MIN_PIECE_PX = 45  # The mean length of stroke in a connected piece.


class Lifted(NamedTuple):
    ink: Mask
    box: Box
    mixed: bool  # as in Signature
    poor: bool


def lifted(cleaned: Cleaned, ink: Mask, box: Box) -> Lifted:
    moments, length = cv2.moments(ink, binaryImage=True), stroke_length(ink)
    # The canvas squeezes a signature that is on its side, until any two look alike.
    sideways = moments["mu02"] > MAX_UPRIGHTNESS**2 * moments["mu20"]
    mixed = sideways or cleaned.print_left(ink, box) > MAX_PRINT_LEFT
    faint = moments["m00"] / length < MIN_PEN_PX or length / (cv2.connectedComponents(ink)[0] - 1) < MIN_PIECE_PX
    return Lifted(ink, box, mixed, bool(mixed or faint or cleaned.unsure_beside(ink, box) > MAX_UNSURE_BESIDE))
