"""From a scan to the signatures on it."""

import cv2
import numpy as np

from paraph.arrays import Grey
from paraph.errors import MalformedJob
from paraph.imaging.decoding import Scan
from paraph.imaging.ink import binarise, bounding_box, crop, median_filter
from paraph.imaging.signature import Findings, Signature, unfit_to_judge, without_specks
from paraph.verdict import Box, Reason


def find_signatures(scan: Scan, region: Box | None = None) -> Findings:
    height, width = scan.pixels.shape
    region = region or Box(0, 0, width, height)
    if not (0 <= region.x < width and 0 <= region.y < height and region.width > 0 and region.height > 0):
        raise MalformedJob(f"the region lies outside the image, which is {width} by {height} pixels")
    ink = without_specks(median_filter(binarise(_square_pixels(crop(scan.pixels, region), scan.pixel_aspect))))
    if (box := bounding_box(ink)) is None:
        return Findings([], Reason.NO_SIGNATURE)
    if problem := unfit_to_judge(crop(ink, box)):
        return Findings([], problem)
    top, bottom = (round(row / scan.pixel_aspect) for row in (box.y, box.y + box.height))
    return Findings([Signature.of(crop(ink, box), Box(region.x + box.x, region.y + top, box.width, bottom - top))])


def _square_pixels(pixels: Grey, aspect: float) -> Grey:
    if aspect == 1:
        return pixels
    return cv2.resize(pixels, (pixels.shape[1], int(np.ceil(pixels.shape[0] * aspect))), interpolation=cv2.INTER_AREA)
