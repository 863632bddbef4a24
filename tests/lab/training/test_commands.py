import shutil

import pytest

import paraph
from paraph.lab.synthetic.samples import write_dataset


@pytest.fixture
def verdict_of(person, references, monkeypatch):
    image = person.genuine()

    def verdict(model, method=None):
        with monkeypatch.context() as patch:
            patch.setenv("PARAPH_MODEL", str(model))
            return paraph.verify(image, paraph.enrol(references), method)

    return verdict


def test_train_tunes_a_model_that_a_setting_selects(cli, tmp_path, verdict_of):
    write_dataset(tmp_path / "bank", writers=34, genuine=4, forged=2)
    assert "PARAPH_MODEL=" in cli("train", "bank", "--steps", 2, "--out", "ours").stderr
    tuned, shipped = verdict_of(tmp_path / "ours"), verdict_of("")
    assert tuned.model != shipped.model
    assert tuned.score > 0.5
    assert verdict_of(tmp_path / "ours", "lr-bayes") == verdict_of("", "lr-bayes")


def test_a_network_from_a_seed_decides_nothing_until_it_is_fitted(cli, tmp_path, verdict_of):
    assert "--steps 0" in cli("train", "--steps", 1, "--seed", 3, "--out", "fresh").stderr
    assert verdict_of(tmp_path / "fresh").decision == "review"


def test_train_refuses_too_few_writers_before_it_starts(cli, dataset, tmp_path):
    assert "fitting needs 10 writers" in cli("train", dataset, "--out", "ours", status=1).stderr
    assert not list((tmp_path / "ours").iterdir())


def test_a_review_rate_is_set_from_genuine_signatures_alone(cli, dataset, tmp_path, verdict_of):
    shutil.copytree(dataset, tmp_path / "paid", ignore=shutil.ignore_patterns("forged"))
    rows = cli("calibrate", "paid", "--review-rate", 0.3, "--out", "ours", "--json").records
    assert rows[0]["genuine_accepted"] == pytest.approx(70, abs=2)
    assert rows[0]["skilled_accepted"] is None
    ours, shipped = verdict_of(tmp_path / "ours"), verdict_of("")
    assert ours.score == shipped.score
    assert ours.model != shipped.model
    assert "--review-rate" in cli("calibrate", "paid", "--false-accept-rate", 0.3, status=1).stderr


def test_a_false_accept_rate_is_met_or_the_sample_is_called_too_small(cli, dataset):
    rows = cli("calibrate", dataset, "--false-accept-rate", 0.25, "--json").records
    assert 15 < rows[2]["skilled_accepted"] <= 25
    assert "needs 1,000 forgeries" in cli("calibrate", dataset, "--false-accept-rate", 0.01, status=1).stderr
