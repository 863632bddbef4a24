"""Lay a signature on a canvas of fixed size, free of its tilt, size and pen, and pick points along its strokes."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Indices, Mask
from paraph.engine.imaging.ink import stroke_length

HEIGHT, WIDTH = 112, 256
POINTS = 192  # About one for every four canvas pixels of stroke.
SPREADS_ACROSS = (4.3, 4.4)  # Standard deviations of the ink that the canvas spans, in x and y.
MAX_STRETCH = 1.5  # A flat signature is not pulled taller than this.


@dataclass(frozen=True)
class Canvas:
    pixels: Floats  # (HEIGHT, WIDTH); a stroke's cross-section sums to about 1
    points: Floats  # (POINTS, 2), with equal ink between neighbours
    to_image: Floats  # (2, 3), the affine map from the canvas back to the ink
    pen_width_px: float


def lay_out(ink: Mask) -> Canvas:
    moments = cv2.moments(ink, binaryImage=True)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / moments["m00"]
    axes = _canvas_axes(spread + np.eye(2))
    to_image = np.column_stack([axes, centre - axes @ [(WIDTH - 1) / 2, (HEIGHT - 1) / 2]])

    step_x, step_y = np.linalg.norm(axes, axis=0)
    soft = cv2.GaussianBlur(ink * np.uint8(255), (0, 0), sigmaX=0.45 * step_x, sigmaY=0.45 * step_y)
    pixels = cv2.warpAffine(soft, to_image, (WIDTH, HEIGHT), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    pen_width = moments["m00"] / stroke_length(ink)
    density = pixels * np.float32(np.sqrt(step_x * step_y) / pen_width / 255)
    return Canvas(density, _stroke_points(density), to_image, pen_width)


def _canvas_axes(spread: Floats) -> Floats:
    """The image's steps for one canvas pixel in x and in y, as columns."""
    lean = complex(spread[0, 0] - spread[1, 1], 2 * spread[0, 1]) / np.trace(spread)
    # The long axis gives the tilt of a wide signature. A round or upright one has none that can be trusted.
    trust = np.clip((abs(lean) - 0.15) / 0.35, 0, 1) * np.clip(3 * (1 - abs(np.angle(lean)) / np.pi) - 0.5, 0, 1)
    tilt = trust * np.angle(lean) / 2
    turn = np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])
    steps = np.linalg.cholesky(turn.T @ spread @ turn) * SPREADS_ACROSS / (WIDTH, HEIGHT)
    steps[1, 1] = max(steps[1, 1], steps[0, 0] / MAX_STRETCH)
    return turn @ steps


def _stroke_points(density: Floats) -> Floats:
    order = _space_filling_order()
    # Squaring draws the points to the middle of a stroke, and the cap keeps blots from taking them all.
    mass = np.cumsum(np.minimum(density.ravel()[order], 0.5) ** 2)
    picked = order[np.searchsorted(mass, (np.arange(POINTS) + 0.5) * mass[-1] / POINTS)]
    return np.column_stack([picked % WIDTH, picked // WIDTH]).astype(np.float32)


@cache
def _space_filling_order() -> Indices:
    """The canvas's pixels along a Hilbert curve, so that equal steps in ink spread evenly in both directions."""
    curve = np.zeros(1, complex)
    while (side := int(np.sqrt(len(curve)))) < WIDTH:
        mirrored = 1j * curve.conj()
        last = complex(2 * side - 1, side - 1) - mirrored
        curve = np.concatenate([mirrored, curve + 1j * side, curve + complex(side, side), last])
    x, y = curve.real.astype(int), curve.imag.astype(int)
    return (y * WIDTH + x)[(x < WIDTH) & (y < HEIGHT)]
