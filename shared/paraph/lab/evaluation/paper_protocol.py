"""The 2008 paper's own experiment (its section 4): a classifier for each writer, trained with their forgeries.

Table 1 counts pairs. With GPDS's 24 genuine signatures and 30 forgeries, it comes to 20 and 5 images for training and
4 and 25 for testing, each paired with the 20. Other writers give one image each: a test image meets all 20, and a
training image 4 of them. The same shares are used here, and no test image is in any training pair. A set with fewer
than 44 writers makes up the 43 with more images of each.
"""

import math
from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from paraph.engine.arrays import Floats
from paraph.engine.classification.naive_bayes import fit_signer, pair_log_odds
from paraph.engine.features.template import Template
from paraph.engine.imaging.signature import Signature
from paraph.engine.methods.lr_bayes import LRBayes, pair_features
from paraph.engine.progress import Progress, silently
from paraph.errors import BadDataset
from paraph.lab.evaluation.dataset import Person
from paraph.lab.evaluation.rates import Measure, Outcomes, share
from paraph.lab.evaluation.trials import Kind

GENUINE_TEST_SHARE = 4 / 24
FORGED_TRAINING_SHARE = 5 / 30
STRANGER_TRAINING_SHARE = 4 / 20
STRANGERS = 43
RANDOM_TESTS, SKILLED_TESTS = 860, 500
PRIOR_LOG_ODDS = np.log(190 / (172 + 100))  # The classes' shares of Table 1's training pairs.

_random_accepted, _skilled_accepted = share(Kind.RANDOM, "accepted"), share(Kind.SKILLED, "accepted")


def _pooled_accepted(outcomes: Outcomes, weights: Floats) -> float:
    accepted = RANDOM_TESTS * _random_accepted(outcomes, weights) + SKILLED_TESTS * _skilled_accepted(outcomes, weights)
    return accepted / (RANDOM_TESTS + SKILLED_TESTS)


PAPER_MEASURES: dict[str, Measure] = {
    "frr": share(Kind.GENUINE, "rejected"),
    "far": _pooled_accepted,
    "skilled_far": _skilled_accepted,
    "random_far": _random_accepted,
}


def run_paper_protocol(people: Sequence[Person], method: LRBayes, progress: Progress = silently) -> dict[str, Outcomes]:
    rng = np.random.default_rng(0)
    found = {}
    for group in sorted({person.group for person in people}):
        members = [person for person in people if person.group == group and len(person.genuine) >= 2]
        rounds = math.ceil(STRANGERS / max(1, len(members) - 1))
        crowd = [_shuffled(person.genuine, method, rng, most=2 * rounds) for person in members]
        rows = []
        for index in progress(range(len(members)), group):
            if len(members[index].genuine) >= 3 and len(members[index].forged) >= 2 and len(members) > 1:
                others = [crowd[other] for other in rng.permutation(len(crowd)) if other != index]
                twos = (images[2 * turn : 2 * turn + 2] for turn in range(rounds) for images in others)
                strangers = [two for two in twos if len(two) == 2][:STRANGERS]
                rows.append(_test_writer(members[index], strangers, method, rng))
        if rows:
            writers = np.repeat(np.arange(len(rows)), [len(kinds) for kinds, _ in rows])
            kinds, odds = (np.concatenate(column) for column in zip(*rows, strict=True))
            found[group] = Outcomes(writers, kinds, odds, odds > 0, odds <= 0)
    if not found:
        raise BadDataset("the paper's protocol needs two writers or more, with 3 genuine signatures and 2 forgeries")
    return found


def split(templates: list[Template], first_share: float) -> tuple[list[Template], list[Template]]:
    count = max(1, round(first_share * len(templates)))
    return templates[:count], templates[count:]


def _test_writer(
    person: Person, strangers: list[list[Template]], method: LRBayes, rng: np.random.Generator
) -> tuple[np.ndarray, Floats]:
    unseen, references = split(_shuffled(person.genuine, method, rng), GENUINE_TEST_SHARE)
    known_forgeries, forgeries = split(_shuffled(person.forged, method, rng), FORGED_TRAINING_SHARE)
    few_references, _ = split(references, STRANGER_TRAINING_SHARE)
    false_pairs = [*product(known_forgeries, references), *product([each[0] for each in strangers], few_references)]
    classifier = fit_signer(
        pair_features(combinations(references, 2)), pair_features(false_pairs), method.figures.population
    )

    tests = {Kind.GENUINE: unseen, Kind.SKILLED: forgeries, Kind.RANDOM: [each[1] for each in strangers]}
    features = pair_features(product([each for images in tests.values() for each in images], references))
    kinds = np.repeat([kind.value for kind in tests], [len(images) * len(references) for images in tests.values()])
    return kinds, pair_log_odds(features, classifier).sum(axis=1) + PRIOR_LOG_ODDS


def _shuffled(
    signatures: list[Signature], method: LRBayes, rng: np.random.Generator, most: int | None = None
) -> list[Template]:
    return [method.describe(signatures[index].ink) for index in rng.permutation(len(signatures))[:most]]
