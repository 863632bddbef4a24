"""Measure the population that every signer's Naive Bayes starts from."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from paraph.engine.classification.naive_bayes import Population
from paraph.engine.classification.pair_scaling import normalise
from paraph.engine.methods.lr_bayes import LRBayes, pair_features
from paraph.engine.progress import Progress, silently
from paraph.errors import BadDataset
from paraph.lab.evaluation.dataset import Person

GENUINE, FORGED = 7, 4  # Images of each writer: the number of writers matters more.


def measure_population(people: Sequence[Person], progress: Progress = silently) -> Population:
    rng = np.random.default_rng(0)
    usable = [person for person in people if len(person.genuine) >= 3 and person.forged]
    if len(usable) < 3:
        raise BadDataset("lr-bayes needs at least 3 writers, each with 3 genuine signatures and a forgery")
    by_writer = []
    for person in progress(usable, "Measuring pairs"):
        genuine, forged = (
            [LRBayes.describe(images[index].ink) for index in rng.permutation(len(images))[:most]]
            for images, most in ((person.genuine, GENUINE), (person.forged, FORGED))
        )
        by_writer.append(
            [normalise(pair_features(pairs)) for pairs in (product(forged, genuine), combinations(genuine, 2))]
        )

    forged_means, genuine_means = np.array([[pairs.mean(axis=0) for pairs in writer] for writer in by_writer]).swapaxes(
        0, 1
    )
    spread = genuine_means - genuine_means.mean(axis=0)
    slopes = (spread * forged_means).sum(axis=0) / ((spread**2).sum(axis=0) + 1e-9)
    classes = [np.vstack(column) for column in zip(*by_writer, strict=True)]
    return Population(
        [pairs.mean(axis=0).round(5).tolist() for pairs in classes],
        [np.cov(pairs.T).round(7).tolist() for pairs in classes],
        slopes.round(4).tolist(),
    )
