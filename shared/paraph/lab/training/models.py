"""`paraph train`: from signatures, or from a seed alone, to a whole model."""

import dataclasses
import hashlib
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from paraph.engine.methods import fused, lr_bayes
from paraph.engine.methods.catalogue import load_method
from paraph.engine.methods.model_files import NETWORK, read_file, write_model
from paraph.engine.progress import Progress, silently
from paraph.errors import BadDataset, BadSetting
from paraph.lab.evaluation.dataset import Person
from paraph.lab.evaluation.trials import Design, run_trials
from paraph.lab.training.calibration import REFERENCE_COUNTS, Targets, fit_thresholds
from paraph.lab.training.fusion_fit import fit_fusion
from paraph.lab.training.population import measure_population

# Steps and learning rates. The shipped network is the first with seed 0.
FROM_SEED = (8000, 6e-3)
TUNING = (3000, 2e-3)
# A tuned network is averaged with the one that it started from. On held-out writers that beat either alone.
ORIGINAL_SHARE = 0.5
HELD_OUT_SHARE = 0.3  # Writers kept from the network, since its distances on those it has learnt are too good.
MIN_FITTING_WRITERS = 10
FITTING = Design(REFERENCE_COUNTS, conditions=(False, True), most_of_a_kind=5, strangers=3)


def train_model(
    people: Sequence[Person] | None,
    method: str,
    base: Path,
    out: Path,
    steps: int | None = None,
    seed: int = 0,
    progress: Progress = silently,
) -> None:
    load_method(method, base)  # A wrong name or model fails now, not after the training.
    if people is None and (method == lr_bayes.NAME or steps == 0):
        raise BadSetting("there is nothing to fit without a folder of signatures")
    if people is None:
        _rebuild_network(base, out, steps or FROM_SEED[0], seed, progress)
    elif method == lr_bayes.NAME:
        _fit_lr_bayes(people, base, out, progress)
    elif steps == 0:
        _fit_fused(read_file(base, NETWORK), people, "Network as before.", base, out, progress)
    else:
        learnt, held_out = _split(people, seed)
        _check_enough(held_out, f" among the {HELD_OUT_SHARE:.0%} of writers that are kept from the network")
        network = _train_network(read_file(base, NETWORK), learnt, out, steps or TUNING[0], seed, progress)
        _fit_fused(network, held_out, f"Network tuned on {len(learnt)} other writers.", base, out, progress)


def _rebuild_network(base: Path, out: Path, steps: int, seed: int, progress: Progress) -> None:
    network = _train_network(None, [], out, steps, seed, progress)
    figures = fused.Fused.load(base).figures
    origin = f"Network from generated signatures, seed {seed}, {steps} steps."
    if network != read_file(base, NETWORK):
        # Generated signatures cannot say how real ones score, and another network's thresholds do not carry over.
        origin += " It sends everything to review until you select it and run `paraph train FOLDER --steps 0`."
        table = [
            dataclasses.replace(row, reject_below=0.0, accept_from=2.0, strict_accept_from=2.0)
            for row in figures.thresholds
        ]
        figures = replace(figures, thresholds=table, origin=origin)
        warnings.warn(origin, stacklevel=1)
    write_model(out, fused.NAME, figures, base, network)


def _train_network(
    start: bytes | None, people: Sequence[Person], out: Path, steps: int, seed: int, progress: Progress
) -> bytes:
    import torch

    from paraph.lab.training.batches import make_batch
    from paraph.lab.training.descent import Recipe, descend
    from paraph.lab.training.export import from_onnx, to_onnx
    from paraph.lab.training.loss import ranking_loss
    from paraph.lab.training.network import StrokeNetwork

    torch.manual_seed(seed)
    digests = "".join(each.digest for person in people for each in (*person.genuine, *person.forged))
    data = hashlib.sha256((start or b"") + digests.encode()).hexdigest()
    recipe = Recipe(steps, seed, (TUNING if start else FROM_SEED)[1], data)
    network = from_onnx(start) if start else StrokeNetwork()
    checkpoint = out / "checkpoint.pt"
    descend(network, partial(make_batch, people), 2, ranking_loss, recipe, checkpoint, progress)
    if start:
        for tuned, original in zip(network.state_dict().values(), from_onnx(start).state_dict().values(), strict=True):
            if tuned.is_floating_point():
                tuned.lerp_(original, ORIGINAL_SHARE)
    return to_onnx(network)


def _fit_fused(network: bytes, people: Sequence[Person], story: str, base: Path, out: Path, progress: Progress) -> None:
    _check_enough(people)
    figures = fused.Fused.load(base).figures
    trials = run_trials(people, fused.Fused(network, figures), _design(people), progress)
    figures = replace(
        figures, fusion=fit_fusion(trials), origin=f"Fusion and thresholds fitted on {len(people)} writers. {story}"
    )
    thresholds = fit_thresholds(trials, fused.Fused(network, figures), Targets())
    write_model(out, fused.NAME, replace(figures, thresholds=thresholds), base, network)


def _fit_lr_bayes(people: Sequence[Person], base: Path, out: Path, progress: Progress) -> None:
    _check_enough(people)
    origin = f"Population measured on {len(people)} writers, and thresholds on up to 100 of them."
    figures = lr_bayes.LRBayesFigures(measure_population(people, progress), origin=origin, thresholds=[])
    method = lr_bayes.LRBayes(figures)
    # SIFT pairs are slow, and past a hundred writers or so the thresholds hardly move.
    sample = people[:: len(people) // 101 + 1]
    thresholds = fit_thresholds(run_trials(sample, method, _design(people), progress), method, Targets())
    write_model(out, lr_bayes.NAME, replace(figures, thresholds=thresholds), base)


def _design(people: Sequence[Person]) -> Design:
    """Fewer writers are each tried more often."""
    return dataclasses.replace(FITTING, draws=int(np.clip(round(200 / len(people)), 1, 3)))


def _split(people: Sequence[Person], seed: int) -> tuple[list[Person], list[Person]]:
    """Evenly through each set, among the writers with forgeries."""
    order = np.random.default_rng(seed).permutation(len(people))
    ranked = sorted((people[index] for index in order), key=lambda person: (not person.forged, person.group))
    held = np.diff(np.floor(np.arange(len(ranked) + 1) * HELD_OUT_SHARE)) > 0
    return [each for each, out in zip(ranked, held, strict=True) if not out], [
        each for each, out in zip(ranked, held, strict=True) if out
    ]


def _check_enough(people: Sequence[Person], where: str = "") -> None:
    usable = sum(len(person.genuine) >= 4 and bool(person.forged) for person in people)
    if usable < MIN_FITTING_WRITERS:
        raise BadDataset(
            f"fitting needs {MIN_FITTING_WRITERS} writers with 4 genuine signatures and a forgery{where}, and there "
            f"are {usable}. With no forgeries, use `paraph calibrate --review-rate`."
        )
