"""A person's way of moving a pen, whatever they write, and the trajectory that it gives."""

from dataclasses import astuple, dataclass
from typing import NamedTuple

import cv2
import numpy as np

from paraph.engine.arrays import Floats
from paraph.lab.synthetic.plan import MAX_BEND, Plan

SAMPLES_PER_ARC = 14


@dataclass(frozen=True)
class Hand:
    """Each habit is in standard deviations from the average person's."""

    slant: float
    width: float
    tall_letters: float
    roundness: float
    curl: float
    fluency: float
    taper: float
    hooks: float
    shading: float
    speed_shading: float
    tremor: float

    @classmethod
    def invent(cls, rng: np.random.Generator) -> "Hand":
        return cls(*rng.standard_normal(len(cls.__dataclass_fields__)))

    def toward(self, other: "Hand", share: float) -> "Hand":
        return Hand(*(own + share * (theirs - own) for own, theirs in zip(astuple(self), astuple(other), strict=True)))


class Trajectory(NamedTuple):
    points: Floats  # complex, at equal steps of time
    pressures: Floats


def smooth(values: Floats, sigma: float) -> Floats:
    """Blur each column along time."""
    return cv2.GaussianBlur(values, (1, 0), sigmaX=0, sigmaY=sigma, borderType=cv2.BORDER_REPLICATE)


def perform(plan: Plan, hand: Hand, rng: np.random.Generator) -> Trajectory:
    """Run through the arcs. Each starts before the last has ended, which rounds the corners as a fluent hand does."""
    ends = np.cumsum(plan.durations * (0.4 + np.abs(plan.chords)) ** 0.35)
    clock = np.interp(np.arange(0, ends[-1], 1 / SAMPLES_PER_ARC), np.r_[0, ends], np.arange(len(ends) + 1))
    arc = np.minimum(clock.astype(int), len(ends) - 1)
    progress = 0.5 - 0.5 * np.cos(np.pi * (clock - arc))
    bends = plan.bends * np.exp(0.22 * hand.roundness) + 0.15 * hand.curl / (1 + np.abs(plan.chords) / 3)
    bends = 1j * (np.clip(bends, -MAX_BEND, MAX_BEND) + 1e-6)
    along = np.expm1(bends[arc] * progress) / np.expm1(bends)[arc]
    points = plan.targets[arc] + plan.chords[arc] * (along - 1)

    x, y = smooth(np.column_stack([points.real, points.imag]), 2.5 * np.exp(0.38 * hand.fluency)).T
    y = y + 0.1 * hand.tall_letters * (y - 0.6 - np.tanh(y - 0.6))
    points = x * np.exp(0.17 * hand.width) + (0.15 + 0.25 * hand.slant) * y + 1j * y
    return Trajectory(_tremble(points, hand, rng), _press(plan.pressures[arc], points, hand))


def _tremble(points: Floats, hand: Hand, rng: np.random.Generator) -> Floats:
    # A slow hand shakes many times within one long stroke, so the shake is laid out by distance, not by time.
    travelled = np.cumsum(np.abs(np.gradient(points))) * 10
    shake = smooth(rng.standard_normal((int(travelled[-1]) + 2, 2)), rng.uniform(1.2, 3)).view(complex)[:, 0]
    return points + 0.015 * np.exp(0.55 * hand.tremor) * np.interp(travelled, np.arange(len(shake)), shake)


def _press(planned: Floats, points: Floats, hand: Hand) -> Floats:
    contact = smooth(planned[:, None], 1.6 * np.exp(0.5 * hand.taper))[:, 0]
    # A pen that lands early or leaves late draws a hook.
    contact = np.interp(np.arange(len(contact)) + 1.1 * hand.hooks, np.arange(len(contact)), contact)
    velocity = np.gradient(points)
    speed = np.abs(velocity) + 1e-6
    downstroke = -velocity.imag / speed
    shading = (0.12 + 0.1 * hand.shading) * downstroke - (0.13 + 0.06 * hand.speed_shading) * np.log(speed / 0.1 + 0.3)
    return np.maximum(1.25 * contact - 0.25, 0) * np.exp(shading)
