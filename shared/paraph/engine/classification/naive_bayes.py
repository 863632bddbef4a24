"""A Naive Bayes for each signer, over the twelve features of a pair (section 3.4 of the 2008 paper).

The paper trains it on hundreds of the signer's own pairs, forgeries included. A new customer has few pairs and no
forgeries, so each class is topped up with pairs drawn from the population's, which weigh less as real ones arrive.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.naive_bayes import GaussianNB

from paraph.engine.arrays import Floats, Indices
from paraph.engine.classification.pair_scaling import normalise
from paraph.engine.classification.selection import best_first

FOLDS = 10
DRAWN_PAIRS = 200
# The next three were chosen on the training writers.
GENUINE_PRIOR_PAIRS = 4.0  # The population weighs as much as this many of the signer's own pairs.
FORGED_PRIOR_PAIRS = 8.0  # More, since a signer's known forgeries are usually one forger's.
VARIANCE_FLOOR = 0.003  # Of the largest variance: a feature that never varied must not overrule the rest.


@dataclass(frozen=True)
class Population:
    """The training writers' pairs, after `normalise`. Index 0 is the forged class and 1 the genuine."""

    means: list[list[float]]
    covariances: list[list[list[float]]]
    forged_slopes: list[float]  # how far a signer's forged mean follows their genuine mean


def fit_signer(genuine_pairs: Floats, forged_pairs: Floats, population: Population) -> Floats:
    """The classifier as five rows: each class's means, each class's variances, and 1 for a selected feature."""
    unit = np.sqrt(np.mean(population.covariances, axis=0).diagonal()) + 1e-6
    pairs, labels, weights = _training_set(normalise(genuine_pairs), normalise(forged_pairs), population)
    pairs = pairs / unit
    folds = np.arange(len(pairs)) % FOLDS
    held_out = np.zeros_like(pairs)
    for fold in range(FOLDS):
        rest = folds != fold
        held_out[~rest] = _evidence(pairs[~rest], _fit(pairs[rest], labels[rest], weights[rest]))

    # The features' log odds add up, so the ten fits above serve every subset.
    margins = held_out * (2 * labels - 1)[:, None]
    # A smoothed accuracy: counting errors alone leaves many subsets tied.
    selected = best_first(pairs.shape[1], lambda subset: float(weights @ np.tanh(margins[:, subset].sum(axis=1))))
    curves = _fit(pairs, labels, weights) * unit ** np.array([[1], [1], [2], [2]])
    return np.vstack([curves, np.isin(np.arange(pairs.shape[1]), selected)])


def pair_log_odds(features: Floats, classifier: Floats) -> Floats:
    """For each pair and feature, the log odds of genuine against forged; 0 for a feature not selected."""
    return _evidence(normalise(features), classifier) * classifier[4]


def _training_set(genuine: Floats, forged: Floats, population: Population) -> tuple[Floats, Indices, Floats]:
    means = np.array(population.means)
    shift = (genuine - means[1]).sum(axis=0) / (len(genuine) + GENUINE_PRIOR_PAIRS)
    means[0] += np.array(population.forged_slopes) * shift
    rng = np.random.default_rng(0)
    pairs, weights = [], []
    for label, (own, prior_pairs) in enumerate([(forged, FORGED_PRIOR_PAIRS), (genuine, GENUINE_PRIOR_PAIRS)]):
        factor = np.linalg.cholesky(population.covariances[label] + 1e-6 * np.eye(own.shape[1]))
        offsets = rng.standard_normal((DRAWN_PAIRS // 2, own.shape[1])) @ factor.T
        pairs.append(np.vstack([own, means[label] + offsets, means[label] - offsets]))
        weights.append(
            np.r_[np.ones(len(own)), np.full(DRAWN_PAIRS, prior_pairs / DRAWN_PAIRS)] / (len(own) + prior_pairs)
        )
    return np.vstack(pairs), np.repeat([0, 1], [len(each) for each in pairs]), np.concatenate(weights)


def _fit(pairs: Floats, labels: Indices, weights: Floats) -> Floats:
    fitted = GaussianNB(var_smoothing=VARIANCE_FLOOR).fit(pairs, labels, sample_weight=weights)
    return np.vstack([fitted.theta_, fitted.var_])


def _evidence(pairs: Floats, curves: Floats) -> Floats:
    means, variances = curves[:2], curves[2:4]
    # Far out, the wider curve always wins, which would call a perfect match forged. So the tails are held level.
    reach = 3 * np.sqrt(variances.min(axis=0))
    pairs = np.clip(pairs, means.min(axis=0) - reach, means.max(axis=0) + reach)
    forged, genuine = -0.5 * ((pairs - means[:, None]) ** 2 / variances[:, None] + np.log(variances)[:, None])
    return genuine - forged
