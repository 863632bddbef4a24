"""Training batches: for each writer, some genuine signatures and some forgeries, laid on canvases."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from paraph.engine.arrays import Floats, Grey
from paraph.engine.features.canvas import lay_out
from paraph.engine.imaging.ink import binarise, median_filter
from paraph.lab.evaluation.dataset import Person
from paraph.lab.synthetic.another_day import on_another_day, reshaped
from paraph.lab.synthetic.scanning import Pen, scan, with_print_remains
from paraph.lab.synthetic.writers import Forger, Writer
from paraph.lab.training.loss import FORGED, GENUINE

WRITERS = 4
REAL_WRITERS = 3
MIRRORED_SHARE = 0.25
ONE_SITTING_SHARE = 0.4
FORGER_SHARES = {Forger.FLUENT: 0.35, Forger.OWN_HAND: 0.32, Forger.SLOW: 0.28, Forger.TRACING: 0.05}


def generated_group(rng: np.random.Generator) -> list[Grey]:
    writer = Writer.invent(rng)
    authors = [writer] * (GENUINE - 1) + [writer.years_later(rng.exponential(2), rng)]
    kinds = rng.choice(list(FORGER_SHARES), FORGED, p=list(FORGER_SHARES.values()))
    authors += [writer.imitated_by(Forger(kind), rng) for kind in kinds]
    pens = [Pen.invent(rng) for _ in authors]
    if rng.random() < ONE_SITTING_SHARE:
        pens[:GENUINE] = [pens[0]] * GENUINE
    images = [scan(author.sign(rng), pen, rng) for author, pen in zip(authors, pens, strict=True)]
    return [with_print_remains(image, rng) if rng.random() < 0.15 else image for image in images]


def real_group(person: Person, people: Sequence[Person], rng: np.random.Generator) -> list[Grey]:
    """Other people's signatures stand in for forgeries where a writer has none."""
    false = person.forged or [each.genuine[0] for each in people if each is not person]
    chosen = [person.genuine[index] for index in rng.permutation(len(person.genuine))[:GENUINE]]
    chosen += [false[index] for index in rng.choice(len(false), FORGED, replace=len(false) < FORGED)]
    # Stretched, slanted or mirrored all alike, the group is a new writer, which keeps a few from being learnt by heart.
    reshape = np.array([[rng.lognormal(0, 0.15), rng.normal(0, 0.18)], [rng.normal(0, 0.06), rng.lognormal(0, 0.12)]])
    reshape *= np.where(rng.random(2) < MIRRORED_SHARE, -1, 1)
    return [reshaped((1 - each.ink) * np.uint8(255), reshape) for each in chosen]


def make_batch(people: Sequence[Person], rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Canvases and their points. Generated writers stay in the mix, so that tuning forgets no script or pen."""
    usable = [person for person in people if len(person.genuine) >= GENUINE]
    # A small set is met more often than its size alone would have it.
    sizes = Counter(person.group for person in usable)
    chances = np.array([sizes[person.group] ** -0.7 for person in usable])
    groups = []
    if usable:
        chosen = rng.choice(len(usable), min(REAL_WRITERS, len(usable)), replace=False, p=chances / chances.sum())
        groups = [real_group(usable[index], people, rng) for index in chosen]
    groups += [generated_group(rng) for _ in range(WRITERS - len(groups))]
    return lay_out_batch([image for group in groups for image in group], rng)


def lay_out_batch(images: Sequence[Grey], rng: np.random.Generator) -> tuple[Floats, Floats]:
    varied = (on_another_day(image, rng) if rng.random() < 0.4 else image for image in images)
    canvases = [lay_out(median_filter(binarise(image))) for image in varied]
    return np.stack([canvas.pixels for canvas in canvases]), np.stack([canvas.points for canvas in canvases])
