import shutil
from itertools import chain

import numpy as np
import pytest
from PIL import Image
from scipy.stats import norm

from paraph.engine.methods.catalogue import load_method
from paraph.lab.evaluation import paper_protocol
from paraph.lab.evaluation.dataset import Person, SkippedImage, load_dataset
from paraph.lab.evaluation.rates import MEASURES, Outcomes, rates
from paraph.lab.evaluation.trials import Design, run_trials
from paraph.settings import Settings


def outcomes(writers, kinds, scores):
    return Outcomes(np.array(writers), np.array(kinds), scores, scores > 1, scores < 0)


def test_rates_recover_planted_normal_curves():
    kinds = np.repeat(["genuine", "skilled"], 3000)
    scores = np.random.default_rng(0).normal(2.0 * (kinds == "genuine"))
    row = rates({"set": outcomes(np.arange(6000) % 40, kinds, scores)}, MEASURES)["set"]
    for name, truth in {
        "skilled_eer": norm.sf(1),
        "skilled_accepted": norm.sf(1),
        "genuine_rejected": norm.sf(2),
    }.items():
        assert row[name].value == pytest.approx(100 * truth, abs=1.2)
    assert row["random_eer"] is None


def test_intervals_resample_writers_and_not_trials():
    writers = np.repeat(np.arange(4), 500)
    rate = rates({"set": outcomes(writers, ["skilled"] * 2000, 2.0 * (writers == 0))}, MEASURES)["set"][
        "skilled_accepted"
    ]
    assert (rate.value, rate.low) == (25, 0)
    assert rate.high >= 50


def test_a_reference_is_never_questioned(dataset):
    trials = run_trials(load_dataset(dataset)[:3], load_method("fused", Settings().model), Design([5]))
    assert [sum(each.kind == kind for each in trials) for kind in ("genuine", "skilled", "random")] == [6, 12, 6]


@pytest.mark.parametrize("writers", [44, 11])
def test_the_papers_protocol_gives_table_1_and_trains_on_no_test_image(monkeypatch, writers):
    class Named:
        ink = property(lambda self: self)

    people = [
        Person("gpds", str(n), [Named() for _ in range(24)], [Named() for _ in range(30)]) for n in range(writers)
    ]
    method, calls = load_method("lr-bayes", Settings().model), []
    monkeypatch.setattr(method, "describe", lambda ink: ink)
    monkeypatch.setattr(
        paper_protocol, "pair_features", lambda pairs: calls.append(list(pairs)) or np.ones((len(calls[-1]), 12))
    )
    found = paper_protocol.run_paper_protocol(people, method, progress=lambda items, _: items[:1])["gpds"]

    genuine, false, tests = calls
    assert (len(genuine), len(false)) == (190, 100 + 172)
    assert [np.sum(found.kinds == kind) for kind in ("genuine", "random", "skilled")] == [80, 860, 500]
    assert not {questioned for questioned, _ in tests} & set(chain(*genuine, *false))


def test_a_bad_file_is_named_and_a_duplicate_counts_once(dataset, tmp_path):
    shutil.copytree(dataset / "000", tmp_path / "000")
    shutil.copy(tmp_path / "000/genuine/00.tif", tmp_path / "000/genuine/copy.TIF")
    (tmp_path / "000/genuine/bad.png").write_text("text")
    (tmp_path / "000/genuine/Thumbs.db").write_text("text")
    with pytest.warns(SkippedImage, match=r"bad\.png"):
        assert [len(person.genuine) for person in load_dataset(tmp_path)] == [7]


def test_evaluate_prints_rates_and_draws_a_plot(cli, dataset, tmp_path):
    (row,) = cli("evaluate", dataset, "--references", 3, "--plot", "det.png", "--json").records
    assert row["skilled_eer"]["low"] <= row["skilled_eer"]["value"] < 20
    assert row["random_accepted"]["value"] == 0
    assert Image.open(tmp_path / "det.png").width > 500


def test_the_papers_far_pools_860_to_500(cli, dataset):
    (row,) = cli("evaluate", dataset, "--protocol", "paper", "--json").records
    assert row["far"]["value"] == pytest.approx(
        (860 * row["random_far"]["value"] + 500 * row["skilled_far"]["value"]) / 1360
    )
    assert row["far"]["value"] + row["frr"]["value"] < 70


def test_an_empty_folder_says_what_was_expected(cli, tmp_path):
    assert "<writer>/genuine" in cli("evaluate", tmp_path, status=1).stderr
