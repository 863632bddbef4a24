"""Rubber stamps and seals of many shapes, as patches of coverage."""

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Grey
from paraph.lab.synthetic.printing import emblem, place
from paraph.lab.synthetic.typefaces import invent_line, sized

_AROUND = np.linspace(0, 2 * np.pi, 720, endpoint=False)


def invent_stamp(rng: np.random.Generator) -> Grey:
    stamp = _seal(rng) if rng.random() < 0.5 else _block(rng)
    stamp = np.pad(stamp, 4)
    # Rubber takes the ink unevenly, in fine grain and from one side to the other.
    dry = cv2.resize(rng.standard_normal(np.array(stamp.shape) // rng.integers(2, 9)), stamp.shape[::-1])
    pressed = cv2.resize(rng.uniform(rng.uniform(0.45, 1.1), 1.15, (3, 3)), stamp.shape[::-1])
    return cv2.convertScaleAbs(stamp * pressed * np.clip(rng.uniform(1.5, 6) - 1.5 * dry, 0, 1))


def _block(rng: np.random.Generator) -> Grey:
    """Lines of type, often in a frame."""
    lines = [sized(invent_line(rng), rng.uniform(11, 30), rng)[:, :380] for _ in range(rng.integers(1, 5))]
    gap, margin = int(rng.integers(2, 30)), int(rng.integers(12, 30))
    squareness = rng.choice([0.02, 0.02, 0.15, 0.3, 1, 1])  # At 1, the frame is an oval.
    margin += round(squareness * rng.uniform(15, 45))
    height = sum(len(line) + gap for line in lines) - gap + 2 * margin
    patch, top = np.zeros((height, max(line.shape[1] for line in lines) + 2 * margin), np.uint8), margin
    for line in lines:
        place(patch, line, (patch.shape[1] - line.shape[1]) / 2, top)
        top += len(line) + gap
    outline = np.sign(np.cos(_AROUND)) * np.abs(np.cos(_AROUND)) ** squareness
    outline = outline + 1j * np.sign(np.sin(_AROUND)) * np.abs(np.sin(_AROUND)) ** squareness
    for inset in [4, rng.uniform(9, 20)][: (0, 1, 1, 2)[rng.integers(4)]]:
        _trace(patch, outline, inset, int(rng.integers(1, 6)))
    return patch


def _seal(rng: np.random.Generator) -> Grey:
    """Round, oval, scalloped or of a few sides, with type along its rim."""
    size = int(rng.integers(110, 340))
    patch, band = np.zeros((size, size), np.uint8), size * rng.uniform(0.11, 0.2)
    shape, sides = rng.random(), rng.choice([3, 4, 5, 6, 8])
    circle = outline = np.exp(1j * _AROUND)
    if shape < 0.15:
        outline = circle * np.cos(np.pi / sides) / np.cos(_AROUND % (2 * np.pi / sides) - np.pi / sides)
    elif shape < 0.27:
        outline = circle * (0.97 + 0.03 * np.sin(rng.integers(16, 50) * _AROUND))
    for inset, chance in ((4, 0.97), (4 + rng.uniform(4, 8), 0.35)):
        if rng.random() < chance:
            _trace(patch, outline, inset, int(rng.integers(1, 7)))
    if rng.random() < 0.75:
        _trace(patch, circle, 10 + band, int(rng.integers(1, 5)))
    if shape >= 0.15:
        np.maximum(patch, _along_the_rim(size, band, rng), out=patch)
    middle = (
        emblem(size // 4, rng) if rng.random() < 0.3 else sized(invent_line(rng), size * rng.uniform(0.05, 0.15), rng)
    )
    middle = middle[:, : round(size - 2 * band - 30)]
    place(patch, middle, (size - middle.shape[1]) / 2, (size - len(middle)) / 2)
    return cv2.resize(patch, None, fx=1.15, fy=rng.uniform(0.55, 0.85)) if rng.random() < 0.3 else patch


def _along_the_rim(size: int, band: float, rng: np.random.Generator) -> Grey:
    words = np.pad(sized(invent_line(rng), band * rng.uniform(0.5, 0.75), rng), ((0, 0), (0, int(band))))
    strip = np.tile(words, (1, 4 * size // words.shape[1] + 1))
    y, x = np.indices((size, size), np.float32) - np.float32(size / 2)
    radius = size / 2 - 7 - band / 2
    along = (np.arctan2(y, x) + np.pi) * radius
    down = radius - np.hypot(x, y) + len(strip) / 2
    return cv2.remap(strip, along.astype(np.float32), down.astype(np.float32), cv2.INTER_LINEAR)


def _trace(patch: Grey, outline: Floats, inset: float, thickness: int) -> None:
    """`outline` is complex, and spans -1 to 1 each way."""
    middle = np.array(patch.shape[::-1]) / 2
    points = middle + np.column_stack([outline.real, outline.imag]) * (middle - inset)
    cv2.polylines(patch, [(16 * points).astype(np.int32)], True, 255, thickness, cv2.LINE_AA, shift=4)
