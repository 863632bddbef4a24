"""Which signatures of a bulk enrolment are by one hand. One bad reference lets a forger in."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from paraph.engine.arrays import Floats
from paraph.engine.classification.grouping import groups_of
from paraph.engine.features.template import Template
from paraph.engine.methods.contract import Method
from paraph.engine.methods.scoring import log_odds

ANCHORS = 5  # References of a known signer that new signatures are compared with.
# Mean log odds between single signatures, chosen on the training writers.
LOOKS_ALIKE = -1.5
SAME_WRITER = -0.5  # Stricter, since there is no name to go by.


def likeness(questioned: Sequence[Template], references: Sequence[Template], method: Method) -> Floats:
    """(questioned, references) log odds."""
    profiles = [method.profile([each], []) for each in references[:ANCHORS]]
    return np.array([[log_odds(method.compare(ours, profile), method) for profile in profiles] for ours in questioned])


def mutual_likeness(templates: Sequence[Template], method: Method) -> Floats:
    odds = np.zeros((len(templates),) * 2)
    for first, second in combinations(range(len(templates)), 2):
        odds[first, second] = odds[second, first] = likeness([templates[first]], [templates[second]], method).item()
    return odds


def trusted(new: Sequence[Template], known: Sequence[Template], method: Method) -> list[int]:
    """Those like the signer's references or, for a new signer, the majority that agree."""
    if known:
        return np.flatnonzero(likeness(new, known, method).mean(axis=1) >= LOOKS_ALIKE).tolist()
    largest = groups_of(mutual_likeness(new, method), LOOKS_ALIKE)[0]
    return largest if 2 * len(largest) > len(new) else []


def by_writer(new: Sequence[Template], cheques: Sequence[int], method: Method) -> list[list[int]]:
    """`cheques` says which cheque bears each signature. Two on one cheque are taken to be two people's."""
    odds = mutual_likeness(new, method)
    odds[np.equal.outer(cheques, cheques)] = -np.inf
    return groups_of(odds, SAME_WRITER)
