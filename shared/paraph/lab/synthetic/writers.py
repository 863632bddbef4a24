"""Invented people, who sign a little differently each time, and the forgers who imitate them."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from paraph.lab.synthetic.hand import Hand, Trajectory, perform
from paraph.lab.synthetic.plan import Plan
from paraph.lab.synthetic.scripts import invent_name
from paraph.lab.synthetic.variation import slip, vary_layout, vary_shapes


class Forger(StrEnum):
    FLUENT = "fluent"  # writes at speed, but gets the proportions wrong
    OWN_HAND = "own_hand"  # keeps the layout, but forms the letters their own way
    SLOW = "slow"  # draws with care: trembling, with blunt ends and extra lifts
    TRACING = "tracing"  # follows one specimen through the paper


@dataclass(frozen=True)
class Writer:
    plan: Plan
    hand: Hand
    looseness: float  # 1 is an ordinary writer's variation
    stroke_length_px: float  # at 200 dpi

    @classmethod
    def invent(cls, rng: np.random.Generator) -> "Writer":
        plan = vary_layout(vary_shapes(invent_name(rng), 1.5, rng), 1.3, rng)
        stroke_length = 1350 * (len(plan.targets) / 45) ** 0.3 * rng.lognormal(0, 0.17)
        return cls(plan, Hand.invent(rng), rng.lognormal(0.03, 0.25), stroke_length)

    def sign(self, rng: np.random.Generator) -> Trajectory:
        """One signature, in pixels at 200 dpi."""
        amount = self.looseness * rng.lognormal(0, 0.18)
        plan = slip(vary_layout(vary_shapes(self.plan, amount, rng), 1.6 * amount, rng), 0.012 * amount, rng)
        points, pressures = perform(plan, self.hand.toward(Hand.invent(rng), 0.14), rng)
        length = np.sum(np.abs(np.gradient(points)) * (pressures > 0.3))
        scale = min(self.stroke_length_px / max(length, 1), 620 / np.ptp(points.real), 340 / np.ptp(points.imag))
        return Trajectory(points * scale * np.exp(rng.normal(0, 0.06) + 1j * rng.normal(0.03, 0.04)), pressures)

    def years_later(self, years: float, rng: np.random.Generator) -> "Writer":
        drift = 0.25 * np.sqrt(years)
        plan = vary_layout(vary_shapes(self.plan, drift, rng), drift, rng)
        return replace(self, plan=plan, hand=self.hand.toward(Hand.invent(rng), 0.2 * drift))

    def imitated_by(self, forger: Forger, rng: np.random.Generator) -> "Writer":
        """The forger, as a writer of this signature."""
        own, error = Hand.invent(rng), self.looseness**0.7 * rng.lognormal(0, 0.25)
        shapes, layout, slips, habits = _ERRORS[forger]
        plan = slip(vary_layout(vary_shapes(self.plan, shapes * error, rng), layout * error, rng), slips, rng)
        # The eye copies slant and width far better than the way the pen moves.
        seen = self.hand.toward(own, 0.5 * habits)
        hand = replace(self.hand.toward(own, habits), slant=seen.slant, width=seen.width)
        looseness = self.looseness
        if forger in (Forger.SLOW, Forger.TRACING):
            hand = replace(hand, tremor=hand.tremor + rng.uniform(0.8, 2.8), taper=-1.5, shading=-1, speed_shading=-1.5)
            plan = replace(plan, pressures=1.0 * (plan.pressures > 0))
            looseness *= 0.6
        return Writer(plan, hand, looseness, self.stroke_length_px * rng.lognormal(0.03, 0.15))


# Errors of shape and of layout (in the writer's own variation), slips per arc, and the share of the forger's habits.
_ERRORS = {
    Forger.FLUENT: (1.5, 1.7, 0.035, 0.95),
    Forger.OWN_HAND: (2.2, 0.8, 0.06, 1.0),
    Forger.SLOW: (1.7, 1.2, 0.04, 0.75),
    Forger.TRACING: (1.1, 0.7, 0.02, 0.2),
}
