"""A scan as a level, bitonal page of about 200 dpi. The scale comes from the cheque's width, not from a dpi tag."""

from dataclasses import dataclass

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Grey, Mask
from paraph.engine.imaging.decoding import Scan
from paraph.engine.imaging.lighting import is_bitonal
from paraph.verdict import Box

NOMINAL_WIDTH_PX = 1400
NATIVE_WIDTHS_PX = (1100, 1800)  # Cheques are 6 to 8.75 inches wide. At about 200 dpi the pixels are used as they are.
MIN_CHEQUE_ASPECT, MAX_CHEQUE_ASPECT = 1.7, 2.9  # A narrower page has lost an end.
MIN_JUDGED_CHEQUE_PX = 560  # About 100 dpi.
THUMBNAIL_PX = 300
MAX_SKEW_DEG, IGNORED_SKEW_DEG = 12, 0.6
INK_SHARE_OF_PRINT = 0.3  # Of the contrast between paper and the darkest print. Ballpoint is paler than print.
CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


@dataclass(frozen=True)
class Page:
    ink: Mask
    to_image: Floats  # (3, 3), from the page's pixel edges to the given image's
    contrast: float  # between the paper and the darkest print, from 0 to 1

    def upside_down(self) -> "Page":
        height, width = self.ink.shape
        half_turn = np.array([[-1, 0, width], [0, -1, height], [0, 0, 1]])
        return Page(cv2.flip(self.ink, -1), self.to_image @ half_turn, self.contrast)


def mapped_box(box: Box, matrix: Floats, shape: tuple[int, ...]) -> Box:
    """The upright box around a box's corners under a transform, within an image of this shape."""
    corners = cv2.perspectiveTransform((CORNERS * box[2:] + box[:2])[None], matrix)[0]
    (left, top), (right, bottom) = (
        np.clip([corners.min(axis=0), corners.max(axis=0)], 0, shape[::-1]).round().astype(int).tolist()
    )
    return Box(left, top, right - left, bottom - top)


def straighten(scan: Scan) -> Page:
    page = _render(scan, _paper_corners(scan.pixels))
    corners = _print_corners(page.ink)
    if corners is None:
        return page
    return _render(scan, cv2.perspectiveTransform(corners[None], page.to_image)[0])


def _paper_corners(pixels: Grey) -> Floats:
    """The paper's corners inside a scanner's black margin or on a dark desk; with neither, the image's."""
    whole = CORNERS * np.array(pixels.shape[::-1])
    step = max(1, max(pixels.shape) // THUMBNAIL_PX)
    paper = cv2.morphologyEx(pixels[::step, ::step], cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    rim = np.concatenate([paper[0], paper[-1], paper[:, 0], paper[:, -1]])
    if not rim.min() < 0.45 * paper.max():
        return whole
    level = np.percentile(paper, 90)
    if np.mean(rim < 0.45 * level) < 0.15:
        return whole
    # Low, since under uneven light one end of the paper may be half as bright as the other.
    threshold = np.percentile(rim, 10) + 0.25 * (level - np.percentile(rim, 10))
    outlines, _ = cv2.findContours((paper > threshold).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.convexHull(max(outlines, key=cv2.contourArea)) if outlines else np.zeros((0, 1, 2), np.int32)
    if len(hull) < 4 or cv2.contourArea(hull) < 0.1 * paper.size:
        return whole
    corners = (cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2) + 0.5) * step
    offsets = corners - corners.mean(axis=0)
    return corners[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))] if len(corners) == 4 else whole


def _print_corners(ink: Mask) -> Floats | None:
    """A level frame around the print, or None if the page is level and filled by it already."""
    dots = cv2.findNonZero(ink[::3, ::3])
    if dots is None or len(dots) < 100:
        return None
    points = 3 * (dots.reshape(-1, 2)[:: len(dots) // 2500 + 1] @ [1, 1j])
    (left, right), (top, bottom) = _spans(points, 0.01)
    sideways = bottom - top > right - left
    angle = _level(points, 90.0 * sideways, MAX_SKEW_DEG, step=1.0)
    turn = np.exp(1j * np.radians(angle := _level(points, angle, 0.75, step=0.25)))
    (left, right), (top, bottom) = _spans(points / turn, 0.002)
    if abs(angle) <= IGNORED_SKEW_DEG and right - left > 0.8 * ink.shape[1] and bottom - top > 0.72 * ink.shape[0]:
        return None
    size = np.array([right - left, bottom - top])
    frame = (([left, top] + size * (CORNERS + np.array([0.035, 0.06]) * (2 * CORNERS - 1))) @ [1, 1j]) * turn
    return np.column_stack([frame.real, frame.imag])


def _spans(points: Floats, outlying: float) -> Floats:
    """From the least to the most, in x and in y, leaving out this share at each end."""
    spare = round(outlying * len(points))
    return np.sort([points.real, points.imag])[:, [spare, -1 - spare]]


def _level(points: Floats, around: float, reach: float, step: float) -> float:
    """The angle at which the ink falls most sharply into rows."""
    angles = around + np.arange(-reach, reach + step / 2, step)
    rows = ((points * np.exp(-1j * np.radians(angles))[:, None]).imag / max(3, 12 * step)).round().astype(int)
    rows -= rows.min()
    counts = np.bincount(
        (rows + (rows.max() + 1) * np.arange(len(angles))[:, None]).ravel(), minlength=(rows.max() + 1) * len(angles)
    )
    return float(angles[(counts.reshape(len(angles), -1) ** 2).sum(axis=1).argmax()])


def _render(scan: Scan, corners: Floats) -> Page:
    sides = np.linalg.norm((np.roll(corners, -1, axis=0) - corners) * [1, scan.pixel_aspect], axis=1)
    size = (sides[:2] + sides[2:]) / 2
    scale = 1 if NATIVE_WIDTHS_PX[0] <= size.max() <= NATIVE_WIDTHS_PX[1] else NOMINAL_WIDTH_PX / size.max()
    size = np.maximum(np.round(size * scale), 1).astype(int)
    to_image = cv2.getPerspectiveTransform((CORNERS * size).astype(np.float32), corners.astype(np.float32))
    pixels = scan.pixels
    if not np.allclose(to_image, np.eye(3), atol=1e-6):
        # Warping alone would skip the pixels between its samples, and thin strokes with them.
        shrink = np.minimum(1, [scale, scale * scan.pixel_aspect])
        shrunk = np.maximum(np.round(shrink * pixels.shape[::-1]), 1).astype(int)
        small = cv2.resize(pixels, shrunk.tolist(), interpolation=cv2.INTER_AREA)
        centres = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
        matrix = np.linalg.inv(centres) @ np.diag([*(shrunk / pixels.shape[::-1]), 1]) @ to_image @ centres
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        pixels = cv2.warpPerspective(small, matrix, size.tolist(), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    if is_bitonal(scan.pixels):
        return Page((pixels < 150).view(np.uint8), to_image, 1.0)
    return Page(*_threshold(pixels, to_image))


def _threshold(pixels: Grey, to_image: Floats) -> tuple[Mask, Floats, float]:
    """Each pixel against the paper around it, which takes out tints and uneven light."""
    small = cv2.resize(pixels, [max(1, side // 6) for side in pixels.shape[::-1]], interpolation=cv2.INTER_AREA)
    paper = cv2.medianBlur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), 5)
    flat = cv2.divide(pixels, cv2.resize(paper, pixels.shape[::-1]), scale=255)
    darkest, usual = np.percentile(flat[::3, ::3], [0.5, 50])
    return (
        (flat < int(usual - INK_SHARE_OF_PRINT * (usual - darkest))).view(np.uint8),
        to_image,
        float(usual - darkest) / 255,
    )
