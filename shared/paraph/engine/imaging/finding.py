"""From a scan, of a whole cheque or of a cropped signature, to the signatures on it."""

import cv2
import numpy as np

from paraph.engine.arrays import Grey, Mask
from paraph.engine.imaging.cheques.page import Page, mapped_box, straighten
from paraph.engine.imaging.cheques.signing_area import search_zone, signatures_in
from paraph.engine.imaging.cheques.type_rows import MIN_PRINTED_GLYPHS, find_type, is_cheque, is_upside_down
from paraph.engine.imaging.decoding import Scan
from paraph.engine.imaging.ink import binarise, bounding_box, crop, median_filter, stroke_length
from paraph.engine.imaging.marks import find_marks
from paraph.engine.imaging.signature import Findings, Signature, unfit_to_judge, without_specks
from paraph.engine.limits import MAX_SIGNATURES
from paraph.errors import MalformedJob
from paraph.verdict import Box, Reason

MIN_CHEQUE_PX = 300  # Along its length. Below this no print can be made out.
MIN_JUDGED_CHEQUE_PX = 560  # About 100 dpi.
MAX_QUICK_PX = 200_000
MIN_CONTRAST = 0.15
MAX_ZONE_INK = 0.3
MIN_CHEQUE_ASPECT = 1.7  # A narrower page has lost an end.
MAX_CHEQUE_ASPECT = 2.9
MIN_PAGE_COVER = 0.7  # Of the cells of a coarse grid.
MAX_LARGE_CROP_INK = 0.22
MAX_SIGNATURE_MARKS = 35  # The training writers' signatures have at most 23.
MIN_SHARE_OF_LARGEST = 0.15  # Less ink than this beside a signature is initials or a stray mark.


def find_signatures(scan: Scan, region: Box | None = None) -> Findings:
    height, width = scan.pixels.shape
    if region and not (0 <= region.x < width and 0 <= region.y < height and region.width > 0 and region.height > 0):
        raise MalformedJob(f"the region lies outside the image, which is {width} by {height} pixels")
    # A quick way out for most cropped signatures. A large image is always looked at properly.
    small = binarise(scan.pixels) if scan.pixels.size < MAX_QUICK_PX else None
    few_marks = small is not None and cv2.connectedComponents(small)[0] <= 2 * MIN_PRINTED_GLYPHS
    if not few_marks and max(height, width) >= MIN_CHEQUE_PX and (page := _as_cheque(scan)):
        return _on_cheque(page, scan, region)
    region = region or Box(0, 0, width, height)
    if small is None or region != Box(0, 0, width, height) or scan.pixel_aspect != 1:
        small = binarise(_square_pixels(crop(scan.pixels, region), scan.pixel_aspect))
    return _cropped(small, region, scan.pixel_aspect)


def _as_cheque(scan: Scan) -> Page | None:
    page = straighten(scan)
    found = find_type(page.ink)
    if not is_cheque(found, page.ink.shape[0]):
        return None
    return page.upside_down() if is_upside_down(found, page.ink.shape[0]) else page


def _on_cheque(page: Page, scan: Scan, region: Box | None) -> Findings:
    height, width = page.ink.shape
    zone = mapped_box(region, np.linalg.inv(page.to_image), page.ink.shape) if region else search_zone(page.ink)
    flaws = {
        Reason.TOO_COARSE: max(mapped_box(Box(0, 0, width, height), page.to_image, scan.pixels.shape)[2:])
        < MIN_JUDGED_CHEQUE_PX,
        Reason.TOO_FAINT: page.contrast < MIN_CONTRAST,
        Reason.TOO_DARK: cv2.countNonZero(crop(page.ink, zone)) > MAX_ZONE_INK * zone.width * zone.height,
        Reason.CLIPPED: not region and width < MIN_CHEQUE_ASPECT * height,
    }
    if flaw := next((reason for reason, holds in flaws.items() if holds), None):
        return Findings([], flaw)

    found = [each for each in signatures_in(page.ink, zone, anywhere=bool(region)) if not unfit_to_judge(each.ink)]
    least = MIN_SHARE_OF_LARGEST * max((cv2.countNonZero(each.ink) for each in found), default=0)
    signatures = [
        Signature.of(ink, mapped_box(box, page.to_image, scan.pixels.shape), unclear)
        for ink, box, unclear in found
        if cv2.countNonZero(ink) >= least and box.x + box.width < width - 1 and box.y + box.height < height - 1
    ]
    if not signatures:
        return Findings([], Reason.CLIPPED if found else Reason.NO_SIGNATURE)
    return Findings(signatures[:MAX_SIGNATURES])


def _cropped(binary: Mask, region: Box, pixel_aspect: float) -> Findings:
    marks = find_marks(filtered := median_filter(binary))
    if (box := bounding_box(ink := without_specks(filtered, marks))) is None:
        return Findings([], Reason.NO_SIGNATURE)
    ink = crop(ink, box)
    if problem := unfit_to_judge(ink) or _page_in_disguise(ink, len(marks.areas)):
        return Findings([], problem)
    top, bottom = (round(row / pixel_aspect) for row in (box.y, box.y + box.height))
    return Findings([Signature.of(ink, Box(region.x + box.x, region.y + top, box.width, bottom - top))])


def _page_in_disguise(ink: Mask, marks: int) -> Reason | None:
    """A cheque too poor to be recognised must not be matched whole: its print would vouch for any signature."""
    if not MIN_CHEQUE_ASPECT <= max(ink.shape) / min(ink.shape) <= MAX_CHEQUE_ASPECT:
        return None
    area = cv2.countNonZero(ink)
    if max(ink.shape) >= MIN_JUDGED_CHEQUE_PX and area > MAX_LARGE_CROP_INK * ink.size:
        return Reason.TOO_DARK
    if marks <= MAX_SIGNATURE_MARKS:
        return None
    # A faint signature breaks into many marks too, but leaves more of its box empty.
    if np.mean(cv2.resize(ink * np.uint8(255), (10, 5), interpolation=cv2.INTER_AREA) > 1) < MIN_PAGE_COVER:
        return None
    letters = find_marks(ink).areas > max(6, 2 * (area / stroke_length(ink)) ** 2)
    return Reason.UNCLEAR_SIGNATURE if letters.sum() > MAX_SIGNATURE_MARKS else None


def _square_pixels(pixels: Grey, aspect: float) -> Grey:
    if aspect == 1:
        return pixels
    return cv2.resize(pixels, (pixels.shape[1], int(np.ceil(pixels.shape[0] * aspect))), interpolation=cv2.INTER_AREA)
