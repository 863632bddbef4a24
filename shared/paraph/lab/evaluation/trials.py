"""Enrol each writer on a few signatures, and question the rest, their forgeries, and other people's."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from paraph.engine.features.template import Template
from paraph.engine.imaging.ink import binarise, bounding_box, crop, median_filter
from paraph.engine.imaging.signature import Signature
from paraph.engine.methods.contract import Comparison, Method
from paraph.engine.progress import Progress, silently
from paraph.errors import BadDataset
from paraph.lab.evaluation.dataset import Person
from paraph.lab.synthetic.another_day import on_another_day


class Kind(StrEnum):
    GENUINE = "genuine"
    SKILLED = "skilled"
    RANDOM = "random"


@dataclass(frozen=True)
class Design:
    reference_counts: Sequence[int] = (5,)
    draws: int = 1  # random choices of references for each writer and count
    conditions: Sequence[bool] = (False,)  # whether the questioned signature is turned, resized and re-inked
    most_of_a_kind: int = 1000  # questioned for each choice of references
    strangers: int = 20
    seed: int = 0


@dataclass(frozen=True)
class Trial:
    group: str
    writer: str
    kind: Kind
    disturbed: bool
    comparison: Comparison


def run_trials(people: Sequence[Person], method: Method, design: Design, progress: Progress = silently) -> list[Trial]:
    rng = np.random.default_rng(design.seed)

    def describe(signatures: Sequence[Signature], disturbed: bool) -> list[Template]:
        return [method.describe(disturb(each, rng) if disturbed else each.ink) for each in signatures]

    # One signature of each writer stands for them as a stranger to the others in their set.
    samples = [person.genuine[rng.integers(len(person.genuine))] for person in people]
    crowd = {disturbed: describe(samples, disturbed) for disturbed in design.conditions}
    trials = []
    for person in progress(people, "Comparing"):
        others = [index for index, other in enumerate(people) if other.group == person.group and other is not person]
        counts = [count for count in design.reference_counts if count < len(person.genuine)]
        if not counts:
            continue
        genuine = {disturbed: describe(person.genuine, disturbed) for disturbed in {False, *design.conditions}}
        forged = {disturbed: describe(person.forged, disturbed) for disturbed in design.conditions}
        for count in counts * design.draws:
            order = rng.permutation(len(person.genuine))
            profile = method.profile([genuine[False][index] for index in order[:count]], [])
            for disturbed in design.conditions:
                cases = [
                    (Kind.GENUINE, genuine[disturbed], rng.permutation(order[count:])[: design.most_of_a_kind]),
                    (Kind.SKILLED, forged[disturbed], rng.permutation(len(person.forged))[: design.most_of_a_kind]),
                    (Kind.RANDOM, crowd[disturbed], rng.permutation(others)[: design.strangers]),
                ]
                trials += [
                    Trial(person.group, person.name, kind, disturbed, method.compare(templates[index], profile))
                    for kind, templates, chosen in cases
                    for index in chosen
                ]
    if not trials:
        raise BadDataset(
            f"no writer has more than {min(design.reference_counts)} genuine signatures, so none can be tested"
        )
    return trials


def disturb(signature: Signature, rng: np.random.Generator) -> np.ndarray:
    ink = median_filter(binarise(on_another_day((1 - signature.ink) * np.uint8(255), rng)))
    box = bounding_box(ink)
    return crop(ink, box) if box else signature.ink
