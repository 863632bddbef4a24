"""The second paper's experiments: whose signature is this, among 40 writers?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit

from paraph.engine.arrays import Floats, Indices
from paraph.engine.classification.one_versus_all import KERNELS, fit_machines, search_grid
from paraph.engine.classification.visual_words import DISTANCES, learn_vocabulary, nearest_histogram, word_histograms
from paraph.engine.features.extractors import EXTRACTORS
from paraph.engine.progress import Progress, silently
from paraph.errors import BadDataset
from paraph.lab.evaluation.dataset import Person

SEED = 0


@dataclass(frozen=True)
class Experiments:
    writers: int = 40
    signatures: int = 24
    table_words: Sequence[int] = (5, 10, 15, 20, 25, 30, 35, 40, 100, 500, 1000)
    fold_words: int = 500  # Chosen on the training writers.
    folds: int = 10


@dataclass(frozen=True)
class Recognition:
    experiment: str
    descriptor: str
    words: int
    classifier: str
    recognised: float  # percent


def run_recognition(
    people: Sequence[Person], descriptor: str, plan: Experiments, progress: Progress = silently
) -> Iterator[Recognition]:
    chosen = [person for person in people if len(person.genuine) >= plan.signatures][: plan.writers]
    if len(chosen) < 2:
        raise BadDataset(f"recognition needs at least two writers with {plan.signatures} genuine signatures each")
    signatures = [each for person in chosen for each in person.genuine[: plan.signatures]]
    labels = np.repeat(np.arange(len(chosen)), plan.signatures)
    images = [EXTRACTORS[descriptor](each.ink).keypoints.descriptors for each in progress(signatures, descriptor)]

    halves = next(StratifiedShuffleSplit(1, test_size=0.5, random_state=SEED).split(labels, labels))
    for words in progress(plan.table_words, f"{descriptor}, 50/50"):
        for classifier, right in recognise(images, labels, halves, words, words == plan.fold_words).items():
            yield Recognition("50/50", descriptor, words, classifier, 100 * right / len(halves[1]))

    folds = list(StratifiedKFold(plan.folds, shuffle=True, random_state=SEED).split(labels, labels))
    counts = [recognise(images, labels, fold, plan.fold_words) for fold in progress(folds, f"{descriptor}, folds")]
    for classifier in counts[0]:
        recognised = 100 * sum(each[classifier] for each in counts) / len(labels)
        yield Recognition(f"{plan.folds}-fold", descriptor, plan.fold_words, classifier, recognised)


def recognise(
    images: Sequence[Floats], labels: Indices, split: tuple[Indices, Indices], words: int, variants: bool = False
) -> dict[str, int]:
    """How many test images each classifier names rightly. The vocabulary and the grid see the training images only."""
    training, test = split
    vocabulary = learn_vocabulary([images[index] for index in training], words, np.random.default_rng(SEED))
    histograms = word_histograms(images, vocabulary)
    known, questioned = (histograms[training], labels[training]), histograms[test]
    named = {
        f"nearest, {distance}": nearest_histogram(questioned, *known, distance)
        for distance in (DISTANCES if variants else ["euclidean"])
    }
    for kernel in KERNELS if variants else ["rbf"]:
        machines = fit_machines(*known, *search_grid(*known, SEED, kernel), kernel)
        named[f"SVM, {kernel}"] = machines.margins(questioned).argmax(axis=1)
    return {classifier: int(np.sum(names == labels[test])) for classifier, names in named.items()}
