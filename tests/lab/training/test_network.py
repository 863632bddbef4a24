import numpy as np
import pytest
import torch

from paraph.engine.features.canvas import lay_out
from paraph.engine.features.patches import describe_patches
from paraph.engine.imaging.ink import binarise
from paraph.engine.inference import Network
from paraph.engine.matching.dense import match_patches
from paraph.engine.methods.model_files import NETWORK
from paraph.errors import BadSetting
from paraph.lab.evaluation.dataset import load_dataset
from paraph.lab.training import descent
from paraph.lab.training.batches import make_batch
from paraph.lab.training.descent import Recipe, descend
from paraph.lab.training.export import from_onnx, to_onnx
from paraph.lab.training.loss import log_distances, ranking_loss
from paraph.lab.training.network import StrokeNetwork
from paraph.settings import Settings

SHIPPED = (Settings().model / NETWORK).read_bytes()


def test_training_and_verifying_measure_the_same_distance(person):
    # A template's half precision can tip a near tie in the alignment, so one pair in a few differs by more.
    assert np.median([gap_between_distances(person) for _ in range(5)]) < 1e-3
    assert len(SHIPPED) < 5_000_000


def gap_between_distances(person):
    canvases = [lay_out(binarise(person.pixels())) for _ in range(2)]
    pixels, points = (
        torch.tensor(np.stack([getattr(each, name) for each in canvases])) for name in ("pixels", "points")
    )
    descriptors, weights, _ = from_onnx(SHIPPED).eval()(pixels, points)
    trained = log_distances(descriptors, weights, points, np.array([0]), np.array([1])).item()
    ours, theirs = (describe_patches(each, Network(to_onnx(from_onnx(SHIPPED)))) for each in canvases)
    return abs(match_patches(ours, [theirs]).log_distances[0] - trained)


def test_the_shipped_network_ranks_unseen_writers_far_better_than_an_untrained_one(dataset):
    pixels, points = map(torch.from_numpy, make_batch(load_dataset(dataset), np.random.default_rng(99)))
    with torch.no_grad():
        shipped, untrained = (
            ranking_loss(each(pixels, points), pixels, points) for each in (from_onnx(SHIPPED), StrokeNetwork())
        )
    assert shipped < 0.6 * untrained


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(descent, "SAVE_EVERY", 2)
    recipe, steps_run = Recipe(steps=4, seed=0, learning_rate=0.01, data=""), []

    def run(name, stop_at=None, recipe=recipe):
        def progress(steps, _):
            for step in steps:
                if step == stop_at:
                    raise KeyboardInterrupt
                steps_run.append(step)
                yield step

        return to_onnx(
            descend(
                from_onnx(SHIPPED), lambda rng: make_batch([], rng), 2, ranking_loss, recipe, tmp_path / name, progress
            )
        )

    whole = run("whole")
    with pytest.raises(KeyboardInterrupt):
        run("broken", stop_at=3)
    assert run("broken") == whole != to_onnx(from_onnx(SHIPPED))
    assert steps_run[4:] == [0, 1, 2, 2, 3]
    with pytest.raises(BadSetting, match="other data or options"):
        run("broken", recipe=Recipe(4, 1, 0.01, ""))
