import numpy as np
import pytest

from paraph.engine.classification.naive_bayes import Population, fit_signer, pair_log_odds
from paraph.engine.classification.selection import best_first
from paraph.engine.matching.lr.matcher import PairFeatures

TELLING, OTHER = (PairFeatures._fields.index(name) for name in ("pixel_correlation", "linear_correlation"))
NONE = np.zeros((0, 12))


def pairs(count=1, spread=0.0, **values):
    rows = np.ones((count, 12)) + np.random.default_rng(count).normal(0, spread, (count, 12))
    for name, value in values.items():
        rows[:, PairFeatures._fields.index(name)] += value - 1
    return rows


@pytest.fixture
def population():
    means = np.full((2, 12), 0.8)
    means[:, TELLING] = [0.2, 0.6]
    return Population(means.tolist(), [(0.01 * np.eye(12)).tolist()] * 2, [0.0] * 12)


def test_with_one_reference_the_classifier_is_the_populations(population):
    classifier = fit_signer(NONE, NONE, population)
    assert classifier[:2] == pytest.approx(np.array(population.means))
    assert classifier[4, TELLING] == 1
    odds = [pair_log_odds(pairs(pixel_correlation=value), classifier).sum() for value in (0, 0.2, 0.6, 1)]
    assert odds[0] <= odds[1] < 0 < odds[2] <= odds[3]


def test_the_genuine_class_moves_toward_the_signers_own_pairs(population):
    means = [fit_signer(pairs(count, pixel_correlation=0.9), NONE, population)[1, TELLING] for count in (1, 10, 200)]
    assert 0.6 < means[0] < means[1] < means[2] == pytest.approx(0.9, abs=0.01)


def test_known_forgeries_select_the_feature_that_tells_them(population):
    genuine = pairs(200, 0.05, pixel_correlation=0.6, linear_correlation=0.3)
    forged = pairs(201, 0.05, pixel_correlation=0.6, linear_correlation=0.8)
    classifier = fit_signer(genuine, forged, population)
    assert classifier[4, OTHER] == 1
    assert np.mean(pair_log_odds(forged, classifier).sum(axis=1) < 0) > 0.95


def test_best_first_backs_out_of_a_dead_end_that_greed_would_keep():
    merits = {(0,): 5, (1,): 4, (1, 2): 9}
    assert best_first(3, lambda subset: merits.get(tuple(subset), 0)) == [1, 2]
