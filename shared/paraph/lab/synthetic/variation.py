"""How one writing of a plan differs from the next."""

from dataclasses import replace

import numpy as np

from paraph.engine.arrays import Floats, Indices
from paraph.lab.synthetic.plan import Plan


def scatter(rng: np.random.Generator, count: int) -> Floats:
    return rng.standard_normal(2 * count).view(complex)


def vary_shapes(plan: Plan, amount: float, rng: np.random.Generator) -> Plan:
    """Change the letters from within. An amount of 1 is an ordinary writer's own variation."""
    count, lengths = len(plan.targets), np.abs(plan.chords)
    # Some letters come out nearly the same and others do not.
    spread = amount * rng.lognormal(0, 0.35, plan.letters.max() + 1)[plan.letters]
    reach = np.sqrt(np.minimum(lengths, np.roll(lengths, -1)) + 0.1)
    overshoot = plan.chords * rng.normal(0, 0.04, count)
    return replace(
        plan,
        targets=plan.targets + spread * (0.06 * reach * scatter(rng, count) + overshoot),
        bends=plan.bends + spread * rng.normal(0, 0.16, count) * (0.6 + 0.3 * np.abs(plan.bends)) / (1 + lengths / 8),
        durations=plan.durations * np.exp(spread * rng.normal(0, 0.1, count)),
        pressures=plan.pressures * np.exp(spread * rng.normal(0, 0.05, count)),
    )


def vary_layout(plan: Plan, amount: float, rng: np.random.Generator) -> Plan:
    """Change the size, lean and place of whole letters and words."""
    targets = _vary_groups(plan.targets, plan.letters, 0.055 * amount, 0.05 * amount, rng)
    return replace(plan, targets=_vary_groups(targets, plan.words, 0.035 * amount, 0.13 * amount, rng))


def _vary_groups(targets: Floats, groups: Indices, strain: float, shift: float, rng: np.random.Generator) -> Floats:
    count = groups.max() + 1
    sums = np.bincount(groups, targets.real, count) + 1j * np.bincount(groups, targets.imag, count)
    offsets = targets - (sums / np.maximum(np.bincount(groups, minlength=count), 1))[groups]
    stretch, lean = strain * scatter(rng, count)[groups], strain * scatter(rng, count)[groups]
    spacing = shift * (np.cumsum(rng.normal(0, 1.2, count)) + 0.8j * rng.standard_normal(count))
    return targets + offsets.real * (stretch.real + 0.5j * stretch.imag) + offsets.imag * lean + spacing[groups]


def slip(plan: Plan, rate: float, rng: np.random.Generator) -> Plan:
    """Leave out arcs, add small ones, and lift the pen or keep it down, each at about this rate per arc."""
    copies = rng.choice(3, len(plan.targets), p=[rate, 1 - 2 * rate, rate])
    copies[plan.pressures == 0] = 1
    arcs = np.repeat(np.arange(len(copies)), copies)
    plan, added = plan.take(arcs), np.diff(arcs, prepend=-1) == 0
    toggled = (rng.random(len(arcs)) < np.where(plan.pressures > 0, rate, 4 * rate)) & (np.abs(plan.chords) < 1.6)
    toggled[0] = False
    pressures = np.where(toggled, 0.8 * (plan.pressures == 0), plan.pressures)
    return replace(plan, targets=plan.targets + 0.25 * added * scatter(rng, len(arcs)), pressures=pressures)
