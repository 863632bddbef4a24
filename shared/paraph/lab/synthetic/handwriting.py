"""Handwriting of every kind and from every pen, as patches of coverage, for teaching what is not print."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Grey
from paraph.lab.synthetic import scripts
from paraph.lab.synthetic.alphabet import block_capitals, legible_name
from paraph.lab.synthetic.hand import Hand, Trajectory, perform
from paraph.lab.synthetic.lettering import invent_lettering
from paraph.lab.synthetic.plan import Sketch
from paraph.lab.synthetic.scanning import STEP_PX, lay_ink
from paraph.lab.synthetic.variation import vary_layout, vary_shapes

MAX_SIZE_PX = (760, 380)
LETTERING_SHARE, PAD_SHARE = 0.22, 0.08


def struck_through(sketch: Sketch) -> None:
    """A scrawl with the strokes that are most like print: nearly straight lines, hatching, or a ring around it."""
    rng = sketch.rng
    (scripts.scrawl if rng.random() < 0.6 else scripts.latin)(sketch)
    width, style = sketch.x, rng.random()
    sketch.end_word()
    if style < 0.55:
        for _ in range(rng.integers(1, 3)):
            sketch.move(rng.uniform(-3, 1), level := rng.uniform(-1, 1.5))
            sketch.draw(width + rng.uniform(0, 9), level + rng.normal(0, 0.45), rng.normal(0, 0.08))
            sketch.end_word()
    elif style < 0.85:
        ring = np.exp(1j * (rng.uniform(0, 7) + rng.choice([-1, 1]) * np.arange(rng.integers(7, 14)) * np.pi / 4))
        points = (0.6 * width + 1) * ring.real + 1j * rng.uniform(2, 4.5) * ring.imag + complex(width / 2, 1)
        # No hand comes round to the very line that it began on.
        points = points + np.cumsum(rng.normal(0, 0.3, (len(ring), 2)) @ [1, 1j] + rng.normal(0, 0.12) * (1 + 1j))
        turn = np.angle(ring[1] / ring[0])
        sketch.move(points[0].real, points[0].imag)
        for point in points[1:]:
            sketch.draw(point.real, point.imag, 0.8 * turn)
    else:
        for swing in range(rng.integers(6, 20)):
            sketch.draw(width / 4 + 0.2 * swing + 2 * (swing % 2), 2.5 * (swing % 2), rng.normal(0, 0.25))


# Each script's share, and the usual height of its small letters in pixels.
SCRIPTS: dict[Callable[[Sketch], None], tuple[float, float]] = {
    legible_name: (0.29, 20),
    block_capitals: (0.06, 19),
    scripts.latin: (0.1, 20),
    scripts.scrawl: (0.06, 26),
    struck_through: (0.19, 22),
    scripts.hanging: (0.16, 27),
    scripts.right_to_left: (0.11, 24),
    scripts.square: (0.03, 24),
}


def invent_handwriting(rng: np.random.Generator) -> Grey:
    """Coverage, in which a scanner's usual threshold lies at 128."""
    if rng.random() < LETTERING_SHARE:
        return _inked(invent_lettering(rng), 18, rng)
    script = list(SCRIPTS)[rng.choice(len(SCRIPTS), p=[share for share, _ in SCRIPTS.values()])]
    script(sketch := Sketch(rng))
    hand, looseness = Hand.invent(rng), rng.uniform(0.5, 2.0)
    if rng.random() < 0.35:  # Upright and careful, which is the handwriting most like print.
        hand = replace(hand, slant=rng.normal(-0.5, 0.5), fluency=rng.normal(-1.5, 0.6), hooks=0.3 * hand.hooks)
        looseness *= 0.6
    points, pressures = perform(vary_layout(vary_shapes(sketch.plan(), looseness, rng), looseness, rng), hand, rng)
    size = SCRIPTS[script][1] * rng.lognormal(-0.05, 0.3)
    scale = min(size, MAX_SIZE_PX[0] / np.ptp(points.real), MAX_SIZE_PX[1] / np.ptp(points.imag))
    trajectory = Trajectory(scale * points, pressures)
    if rng.random() < PAD_SHARE:
        return _on_a_pad(trajectory, int(rng.choice([1, 1, 2, 2, 3, 5])))
    return _inked(lay_ink(trajectory) / STEP_PX, scale, rng)


def _inked(laid: Floats, letter_px: float, rng: np.random.Generator) -> Grey:
    kind = rng.choice(["ballpoint", "faint", "felt"], p=[0.63, 0.22, 0.15])
    spread, darkness = {
        "ballpoint": (rng.uniform(0.55, 1.2), rng.uniform(1.3, 2.6)),
        "faint": (rng.uniform(0.5, 1.0), rng.uniform(0.85, 1.4)),
        "felt": (min(rng.uniform(1.2, 2.4), 0.5 + letter_px / 14), rng.uniform(2.5, 5)),
    }[kind]
    ink = cv2.GaussianBlur(laid, (0, 0), spread)
    ink *= darkness * np.sqrt(2 * np.pi) * spread
    # Ballpoints skip and blot.
    patchy = cv2.resize(rng.standard_normal(np.array(ink.shape) // rng.integers(3, 14) + 2), ink.shape[::-1])
    return cv2.convertScaleAbs(ink * np.exp(rng.uniform(0.02, 0.3) * patchy), alpha=128)


def _on_a_pad(trajectory: Trajectory, width_px: int) -> Grey:
    """One width whatever the pressure, in straight steps between the pad's samples."""
    points = trajectory.points.conj()
    corners = np.column_stack([points.real - points.real.min(), points.imag - points.imag.min()]).round() + 8
    patch = np.zeros(corners.max(axis=0).astype(int)[::-1] + 8, np.uint8)
    down = trajectory.pressures > 0.3
    cuts = np.flatnonzero(np.diff(down)) + 1
    for stroke, drawn in zip(np.split(corners.astype(np.int32), cuts), np.split(down, cuts), strict=True):
        if drawn[0]:
            cv2.polylines(patch, [stroke], False, 255, width_px)
    return patch
