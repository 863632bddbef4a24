"""From a trajectory to the bitonal image that a scanner gives."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Grey
from paraph.lab.synthetic.hand import Trajectory

MARGIN_PX = 10
STEP_PX = 0.7  # Close enough for dots of ink to join into a line.
GRAIN_SIZE_PX = 1200
CAPTIONS = ("Authorised Signatory", "Please sign above", "SIGNATURE", "MP", "Director")


@dataclass(frozen=True)
class Pen:
    """A pen together with the scanner that reads it."""

    spread_px: float
    darkness: float  # in multiples of the scanner's threshold
    grain: float  # how unevenly the ink takes

    @classmethod
    def invent(cls, rng: np.random.Generator) -> "Pen":
        return cls(rng.uniform(0.7, 1.15), rng.uniform(1.5, 2.6), rng.uniform(0.03, 0.22))


def scan(trajectory: Trajectory, pen: Pen, rng: np.random.Generator) -> Grey:
    ink = cv2.GaussianBlur(lay_ink(trajectory), (0, 0), pen.spread_px)
    height, width = ink.shape
    top, left = rng.integers(GRAIN_SIZE_PX - height), rng.integers(GRAIN_SIZE_PX - width)
    threshold = STEP_PX / (np.sqrt(2 * np.pi) * pen.spread_px * pen.darkness)
    uneven = ink * (1 + pen.grain * _grain()[top : top + height, left : left + width])
    return (uneven < np.float32(threshold)).view(np.uint8) * np.uint8(255)


def lay_ink(trajectory: Trajectory) -> Floats:
    """A dot of ink for each step along the path, as heavy as the pen's pressure there."""
    travelled = np.cumsum(np.abs(np.gradient(trajectory.points)))
    steps = np.arange(0, travelled[-1], STEP_PX)
    points = np.interp(steps, travelled, trajectory.points)
    x, y = points.real - points.real.min() + MARGIN_PX, points.imag.max() - points.imag + MARGIN_PX
    return deposit(x, y, np.interp(steps, travelled, trajectory.pressures))


def deposit(x: Floats, y: Floats, pressures: Floats) -> Floats:
    """Share each dot of ink among the four pixels around it."""
    ink = np.zeros((int(y.max()) + MARGIN_PX, int(x.max()) + MARGIN_PX), np.float32)
    right, below = x % 1, y % 1
    shares = np.array([(1 - right) * (1 - below), right * (1 - below), (1 - right) * below, right * below]) * pressures
    pixels = y.astype(int) * ink.shape[1] + x.astype(int) + np.array([[0], [1], [ink.shape[1]], [ink.shape[1] + 1]])
    np.add.at(ink.ravel(), pixels.ravel(), shares.astype(np.float32).ravel())
    return ink


@cache
def _grain() -> Floats:
    noise = np.random.default_rng(0).standard_normal((GRAIN_SIZE_PX, GRAIN_SIZE_PX), np.float32)
    grain = cv2.GaussianBlur(noise, (0, 0), 0.6)
    return grain / grain.std()


def with_print_remains(image: Grey, rng: np.random.Generator) -> Grey:
    """Add what cleaning a cheque leaves: stubs of the signing line, a gap where it ran, and bits of a caption."""
    image = image.copy()
    height, width = image.shape
    line = int(height * rng.uniform(0.55, 0.9))
    if rng.random() < 0.5:
        image[line : line + 2] = 255
    for left in rng.integers(0, width, rng.integers(0, 4)):
        image[line : line + 2, left : left + rng.integers(4, 30)] = 0
    if rng.random() < 0.5:
        caption = CAPTIONS[rng.integers(len(CAPTIONS))]
        start = rng.integers(len(caption))
        corner = (int(rng.integers(width)), int(height * rng.uniform(0.6, 1)))
        cv2.putText(image, caption[start : start + rng.integers(1, 4)], corner, cv2.FONT_HERSHEY_SIMPLEX, 0.55, 0, 1)
    return image
