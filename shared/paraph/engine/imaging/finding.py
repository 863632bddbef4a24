"""From a scan, of a whole cheque or of a cropped signature, to the signatures on it."""

from dataclasses import replace

import cv2
import numpy as np

from paraph.engine.imaging.cheques.page import MIN_CHEQUE_ASPECT, MIN_JUDGED_CHEQUE_PX, Page, mapped_box, straighten
from paraph.engine.imaging.cheques.signing_area import search_zone, signatures_in
from paraph.engine.imaging.cheques.type_rows import (
    MIN_PRINTED_GLYPHS,
    Type,
    find_type,
    has_code_line,
    is_cheque,
    is_upside_down,
)
from paraph.engine.imaging.decoding import Scan
from paraph.engine.imaging.ink import binarise, crop
from paraph.engine.imaging.lighting import dark_on_light
from paraph.engine.imaging.signature import Findings, Signature, unfit_to_judge
from paraph.engine.imaging.snippets import in_snippet
from paraph.engine.limits import MAX_SIGNATURES
from paraph.errors import MalformedJob
from paraph.verdict import Box, Reason

MIN_CHEQUE_PX = 300  # Along its length. Below this no print can be made out.
MAX_QUICK_PX = 200_000
MIN_CONTRAST = 0.15
MAX_ZONE_INK = 0.3
MIN_SHARE_OF_LARGEST = 0.15  # Less ink than this beside a signature is initials or a stray mark.


def find_signatures(scan: Scan, region: Box | None = None, may_be_card: bool = False) -> Findings:
    """A printed page that is too narrow for a cheque is a clipped one, unless it may be a signature card or a form."""
    height, width = scan.pixels.shape
    if region and not (0 <= region.x < width and 0 <= region.y < height and region.width > 0 and region.height > 0):
        raise MalformedJob(f"the region lies outside the image, which is {width} by {height} pixels")
    scan = replace(scan, pixels=dark_on_light(scan.pixels))
    # A quick way out for most cropped signatures. A large image is always looked at properly.
    small = binarise(scan.pixels) if scan.pixels.size < MAX_QUICK_PX else None
    few_marks = small is not None and cv2.connectedComponents(small)[0] <= 2 * MIN_PRINTED_GLYPHS
    if few_marks or max(height, width) < MIN_CHEQUE_PX:
        return in_snippet(scan, region, may_be_card=may_be_card)
    page = straighten(scan)
    found = find_type(page.ink)
    if not is_cheque(found, *page.ink.shape):
        return in_snippet(scan, region, may_be_card=may_be_card)
    # A card has no code line to say which way is up, so it is read as it was given.
    if (region or may_be_card) and _is_card(page, found, scan):
        return in_snippet(scan, region, card=not region)
    upright = page.upside_down() if is_upside_down(found, len(page.ink)) else page
    return replace(_on_cheque(upright, scan, region), on_cheque=True)


def _is_card(page: Page, found: Type, scan: Scan) -> bool:
    """The print on a card may cover only a strip of it, as a cheque does of a flatbed's glass."""
    narrow_print, narrow_image = (
        max(each.shape) < MIN_CHEQUE_ASPECT * min(each.shape) for each in (page.ink, scan.pixels)
    )
    return narrow_print or (narrow_image and not has_code_line(found, len(page.ink)))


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
    large = [each for each in found if cv2.countNonZero(each.ink) >= least]
    signatures = [
        Signature.of(ink, mapped_box(box, page.to_image, scan.pixels.shape), mixed, poor)
        for ink, box, mixed, poor in large
        if box.x + box.width < width - 1 and box.y + box.height < height - 1
    ]
    # A signature that is left out may be a forgery beside a good one.
    problems = {
        Reason.CLIPPED: len(signatures) < len(large),
        Reason.NO_SIGNATURE: not signatures,
        Reason.UNCLEAR_SIGNATURE: len(signatures) > MAX_SIGNATURES,
    }
    return Findings(signatures[:MAX_SIGNATURES], next((reason for reason, holds in problems.items() if holds), None))
