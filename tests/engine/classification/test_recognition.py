import numpy as np
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from paraph.engine.classification import one_versus_all
from paraph.engine.classification.one_versus_all import COSTS, GAMMAS, fit_machines, search_grid
from paraph.engine.classification.visual_words import DISTANCES, learn_vocabulary, nearest_histogram, word_histograms
from paraph.lab.evaluation import recognition
from paraph.lab.evaluation.dataset import load_dataset

rng = np.random.default_rng(0)
LABELS = np.repeat(np.arange(3), 10)
POINTS = np.abs(np.eye(3)[LABELS] + rng.normal(0, 0.15, (30, 3)))


def test_the_vocabulary_finds_planted_words_and_histograms_count_them():
    vocabulary = learn_vocabulary([POINTS], 3, rng)
    assert sorted(vocabulary.argmax(axis=1)) == [0, 1, 2]
    (histogram,) = word_histograms([POINTS[7:14]], vocabulary)
    assert histogram[vocabulary.argmax(axis=0)] == pytest.approx([0.6, 0.8, 0])


@pytest.mark.parametrize("distance", DISTANCES)
def test_the_nearest_histogram_names_its_writer(distance):
    assert nearest_histogram(np.eye(3), POINTS, LABELS, distance).tolist() == [0, 1, 2]


def test_the_svms_are_scikit_learns_one_against_the_rest_at_every_cost():
    for cost, machines in zip(COSTS, one_versus_all._along_costs(POINTS, LABELS, COSTS, 0.5, "rbf"), strict=True):
        expected = OneVsRestClassifier(SVC(C=cost, gamma=0.5)).fit(POINTS, LABELS).decision_function(POINTS)
        assert machines.margins(POINTS) == pytest.approx(expected, abs=0.02)


def test_the_grid_is_the_papers_and_its_choice_separates_the_writers():
    assert (COSTS[0], COSTS[-1], GAMMAS[0], GAMMAS[-1]) == (1, 2**12, 2**-10, 4)
    machines = fit_machines(POINTS, LABELS, *search_grid(POINTS, LABELS, seed=0))
    assert machines.margins(np.eye(3)).argmax(axis=1).tolist() == [0, 1, 2]


def test_neither_the_vocabulary_nor_the_grid_sees_a_test_image(dataset, monkeypatch):
    seen = []
    monkeypatch.setattr(
        recognition, "learn_vocabulary", lambda own, *rest: seen.append(len(own)) or learn_vocabulary(own, *rest)
    )
    monkeypatch.setattr(recognition, "search_grid", lambda own, *_: seen.append(len(own)) or (8, 1))
    plan = recognition.Experiments(writers=4, signatures=6, table_words=[5], fold_words=30, folds=3)
    rows = list(recognition.run_recognition(load_dataset(dataset), "fast", plan))
    assert seen == [12, 12] + [16, 16] * 3
    assert (rows[-1].experiment, rows[-1].classifier, rows[-1].recognised > 80) == ("3-fold", "SVM, rbf", True)
