"""Neat handwriting with the true shapes of a script's letters: the middle lines of type, as a hand would bend them."""

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Mask
from paraph.lab.synthetic.alphabet import invent_word
from paraph.lab.synthetic.scanning import deposit
from paraph.lab.synthetic.typefaces import BENGALI, DEVANAGARI, set_line, word_in

TYPE_PX = 72
MAX_POINTS = 30_000  # All that OpenCV samples at once. Only a face of solid blocks has more.
# Each finds the pixels on one side of a stroke that can go without breaking it: 1 is ink, and -1 paper.
_THINNING = [
    np.ascontiguousarray(np.rot90(np.array(kernel), turn))
    for turn in range(4)
    for kernel in ([[-1, -1, -1], [0, 1, 0], [1, 1, 1]], [[0, -1, -1], [1, 1, -1], [0, 1, 0]])
]


def invent_lettering(rng: np.random.Generator) -> Floats:
    """Ink laid along the strokes, about 1 for each pixel of their length, and not yet spread by a pen."""
    script, gap = rng.choice(3, p=[0.55, 0.3, 0.15]), " " * rng.integers(1, 6)
    lengths = rng.integers(2, 5, rng.integers(1, 4))
    words = [
        invent_word(rng, 2 * each - 1).title() if script == 2 else word_in([DEVANAGARI, BENGALI][script], each, rng)
        for each in lengths
    ]
    rows, columns = np.nonzero(_thinned(np.pad(set_line(gap.join(words), TYPE_PX, rng) > 100, 24).view(np.uint8)))
    rows, columns = rows[:MAX_POINTS], columns[:MAX_POINTS]
    points = columns + 1j * rows
    unsteadiness = rng.uniform(0.7, 1.5)
    for wavelength, reach in ((110, 5.0), (34, 2.6), (15, 0.7)):
        points = points + unsteadiness * reach * _smooth_noise(columns, rows, wavelength, rng)
    slanted = points.real * rng.lognormal(0, 0.15) - rng.normal(0.05, 0.13) * points.imag
    scale = min(rng.uniform(0.45, 1.15), 700 / np.ptp(slanted))
    x, y = (scale * (each - each.min()) + 10 for each in (slanted, points.imag))
    pressures = np.clip(1 + 0.25 * _smooth_noise(columns, rows, 20, rng).real, 0.2, 1.4)
    return deposit(x, y, 1.1 * scale * pressures)


def _thinned(ink: Mask) -> Mask:
    for _ in range(6):
        for kernel in _THINNING:
            ink = ink - cv2.morphologyEx(ink, cv2.MORPH_HITMISS, kernel).clip(0, 1)
    return ink


def _smooth_noise(columns: Floats, rows: Floats, wavelength: float, rng: np.random.Generator) -> Floats:
    """Complex, of about unit size."""
    coarse = rng.standard_normal((int(rows.max() / wavelength) + 3, int(columns.max() / wavelength) + 3, 2), np.float32)
    places = (np.column_stack([columns, rows]) / wavelength + rng.random(2)).astype(np.float32)
    return cv2.remap(coarse, places[None], None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)[0] @ [1, 1j]
