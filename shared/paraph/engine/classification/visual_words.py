"""The second paper's Algorithm 1: a k-means vocabulary, word histograms, and the nearest histogram."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.metrics import pairwise

from paraph.engine.arrays import Floats, Indices

MAX_CLUSTERED = 60_000  # Descriptors. More make no better words.

# The first is the paper's. The rest are the other distances that it proposes to try.
DISTANCES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "euclidean": pairwise.euclidean_distances,
    "manhattan": pairwise.manhattan_distances,
    "cosine": pairwise.cosine_distances,
    "chi-squared": lambda ours, theirs: -pairwise.additive_chi2_kernel(ours, theirs),
    "hellinger": lambda ours, theirs: pairwise.euclidean_distances(np.sqrt(ours), np.sqrt(theirs)),
}


def learn_vocabulary(images: Sequence[Floats], words: int, rng: np.random.Generator) -> Floats:
    """Each image is its descriptors, (points, size). The words are the centres of their clusters."""
    share = MAX_CLUSTERED // len(images) + 1
    sample = np.concatenate([each[rng.permutation(len(each))[:share]] for each in images])
    seed = int(rng.integers(2**31))
    clusters = MiniBatchKMeans(min(words, len(sample)), batch_size=2048, max_iter=10, n_init=1, random_state=seed)
    return clusters.fit(sample).cluster_centers_


def word_histograms(images: Sequence[Floats], vocabulary: Floats) -> Floats:
    """Of unit length, so that the paper's range of gamma suits a vocabulary of any size."""
    halves = (vocabulary**2).sum(axis=1) / 2
    counts = np.array(
        [np.bincount((each @ vocabulary.T - halves).argmax(axis=1), minlength=len(halves)) for each in images]
    )
    return counts / np.maximum(np.linalg.norm(counts, axis=1, keepdims=True), 1)


def nearest_histogram(questioned: Floats, known: Floats, labels: Indices, distance: str = "euclidean") -> Indices:
    return labels[DISTANCES[distance](questioned, known).argmin(axis=1)]
