"""Write a model whose thresholds suit a bank's own signatures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from paraph.engine.classification.thresholds import Thresholds
from paraph.engine.methods import scoring
from paraph.engine.methods.catalogue import load_method
from paraph.engine.methods.contract import Method
from paraph.engine.methods.model_files import write_model
from paraph.engine.progress import Progress, silently
from paraph.lab.evaluation.dataset import Person
from paraph.lab.evaluation.trials import Kind, Trial
from paraph.lab.training.calibration import calibrate


def write_calibrated_model(
    people: Sequence[Person], name: str, base: Path, out: Path, kind: Kind, rate: float, progress: Progress = silently
) -> list[dict[str, float | None]]:
    """Returns the new thresholds, each with the percentages that it accepts of these same signatures."""
    method = load_method(name, base)
    table, trials = calibrate(people, method, kind, rate, progress)
    goal = "skilled forgeries accepted" if kind is Kind.SKILLED else "genuine signatures not accepted"
    origin = f"{method.figures.origin} Thresholds then set for {rate:.2%} of {goal}, on {len(people)} writers."
    write_model(out, name, replace(method.figures, thresholds=table, origin=origin), base)
    return [vars(row) | {f"{each}_accepted": _accepted(trials, each, row, method) for each in Kind} for row in table]


def _accepted(trials: Sequence[Trial], kind: Kind, row: Thresholds, method: Method) -> float | None:
    own = [each.comparison for each in trials if each.kind is kind and each.comparison.references == row.references]
    return 100 * float(np.mean([scoring.score(each, method) >= row.accept_from for each in own])) if own else None
