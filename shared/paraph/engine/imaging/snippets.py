"""The signatures in an image that is no whole cheque: a crop, a photograph of a slip, a pad's drawing or a card."""

import cv2
import numpy as np

from paraph.engine.arrays import Grey, Mask
from paraph.engine.imaging.cheques.unrecognised import is_back, too_poor_a_front
from paraph.engine.imaging.cleaning import Cleaned, clean
from paraph.engine.imaging.decoding import Scan
from paraph.engine.imaging.ink import binarise, bounding_box, crop, stroke_length
from paraph.engine.imaging.lighting import evenly_lit
from paraph.engine.imaging.marks import find_marks
from paraph.engine.imaging.quality import lifted
from paraph.engine.imaging.separating import one_above_another, scattered
from paraph.engine.imaging.signature import Findings, Signature, unfit_to_judge, without_specks
from paraph.engine.limits import MAX_SIGNATURES, MAX_SPECIMENS
from paraph.verdict import Box, Reason

MAX_PIXELS = 6_000_000  # A larger image is shrunk first. It is a close photograph, with pixels to spare.
# The cleaner knows signatures at about 200 dpi, where few are outside these sizes.
PEN_PX, BROAD_PEN_PX = 3.2, 4.6
DIAGONALS_PX = (200, 380)
MAX_CLEANED_PX = 4_500_000
MIN_PRINT_AROUND_SCRAP = 0.4
MARGIN_PX = 8  # Paper around the ink, which shows the cleaner that its strokes end there.


def in_snippet(scan: Scan, region: Box | None, card: bool = False, may_be_card: bool = False) -> Findings:
    """On a `card`, each body of handwriting is a signature of its own. One with little print shows by its rows."""
    area = region or Box(0, 0, *scan.pixels.shape[::-1])
    given = crop(scan.pixels, area)
    pixels = _squared(given, scan.pixel_aspect)
    page = binarise(evenly_lit(pixels))
    if (inked := bounding_box(page)) is None:
        return Findings([], Reason.TOO_DARK if pixels.max() < 128 else Reason.NO_SIGNATURE)
    page = crop(page, inked)
    cleaned = clean(np.pad(page, MARGIN_PX), _scale_for_cleaning(page))
    handwriting = crop(cleaned.handwriting, Box(MARGIN_PX, MARGIN_PX, inked.width, inked.height))
    if not card and (problem := too_poor_a_front(page, handwriting)):
        return Findings([], problem)

    def in_image(box: Box) -> Box:
        steps = np.divide(given.shape, pixels.shape)[::-1]
        corner = (np.add(box[:2], inked[:2]) - MARGIN_PX) * steps + area[:2]
        return Box(*np.round([*corner, *box[2:] * steps]).astype(int).tolist())

    bodies = _bodies_of_handwriting(cleaned, card)
    if may_be_card and cleaned.has_print and not region and len(bodies) > 1:
        bodies = _bodies_of_handwriting(cleaned, card := True)
    flaws = [unfit_to_judge(ink) for ink, _ in bodies]
    found = [lifted(cleaned, *body) for body, flaw in zip(bodies, flaws, strict=True) if not flaw]
    signatures = [Signature.of(ink, in_image(box), mixed, poor) for ink, box, mixed, poor in found]
    if not signatures:
        too_dark = Reason.TOO_DARK in (*flaws, unfit_to_judge(page))
        return Findings([], Reason.TOO_DARK if too_dark else next(iter(flaws), Reason.NO_SIGNATURE))
    if cleaned.has_print and not (card or region) and is_back(given.shape, signatures):
        return Findings([], Reason.UNCLEAR_SIGNATURE)
    most = MAX_SPECIMENS if card else MAX_SIGNATURES
    return Findings(signatures[:most], Reason.UNCLEAR_SIGNATURE if signatures[most:] else None)


def _bodies_of_handwriting(cleaned: Cleaned, card: bool) -> list[tuple[Mask, Box]]:
    marks = find_marks(cleaned.handwriting)
    if not len(marks.areas):
        return []
    if card:
        groups = scattered(marks, printed=(cleaned.ink > cleaned.handwriting).view(np.uint8))
    else:
        groups = one_above_another(marks, np.ones(len(marks.areas), bool))
    bodies = (marks.ink(without_specks(marks, group)) for group in groups)
    # Neat lettering is no surer than a scrap is, but has little sure print around it.
    patterned = cleaned.sure_print > MIN_PRINT_AROUND_SCRAP
    return [body for body in bodies if not (patterned and cleaned.is_scrap(*body))]


def _squared(pixels: Grey, aspect: float) -> Grey:
    """With square pixels, and not too many."""
    shrink = min(1, np.sqrt(MAX_PIXELS / (pixels.size * aspect)))
    size = np.ceil([pixels.shape[1] * shrink, pixels.shape[0] * aspect * shrink]).astype(int).tolist()
    return pixels if size == [*pixels.shape[::-1]] else cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _scale_for_cleaning(ink: Mask) -> float:
    """From the pen's width and the ink's extent, since a dpi tag is too often wrong."""
    pen, diagonal = cv2.countNonZero(ink) / stroke_length(ink), float(np.hypot(*ink.shape))
    scale = 1.0
    if pen > BROAD_PEN_PX:
        scale = min(1, max(PEN_PX / pen, DIAGONALS_PX[1] / diagonal))
    elif pen < PEN_PX and diagonal < DIAGONALS_PX[0]:
        scale = min(2, DIAGONALS_PX[0] / diagonal, PEN_PX / pen)
    return min(scale, float(np.sqrt(MAX_CLEANED_PX / ink.size)))
