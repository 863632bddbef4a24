"""What each part of the fusion adds, on sets that the fusion was not fitted on.

Each set of the folder is left out in turn, and scored by a fusion and thresholds fitted on the others.
"""

import argparse
from collections.abc import Collection
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from tabulate import tabulate

from paraph.engine.classification.measures import MEASURES, PARTS
from paraph.engine.methods.fused import Fused
from paraph.lab.evaluation import rates
from paraph.lab.evaluation.dataset import load_dataset
from paraph.lab.evaluation.trials import Trial, run_trials
from paraph.lab.training.calibration import Targets, fit_thresholds
from paraph.lab.training.fusion_fit import fit_fusion
from paraph.lab.training.models import FITTING
from paraph.settings import load_settings

REFERENCES = 5


def left_out_rates(trials: list[Trial], method: Fused, names: Collection[str], with_thresholds: bool) -> np.ndarray:
    """Percentages, as (condition, measure), averaged over the sets."""
    found = []
    for group in sorted({each.group for each in trials}):
        others = [each for each in trials if each.group != group]
        fitted = Fused(b"", replace(method.figures, fusion=fit_fusion(others, names)))
        others, own = (
            [each for each in trials if (each.group == group) == inside and each.comparison.references == REFERENCES]
            for inside in (False, True)
        )
        if with_thresholds:
            fitted.thresholds = fit_thresholds(others, fitted, Targets())
        for disturbed in (False, True):
            outcomes = rates.outcomes_by_set([each for each in own if each.disturbed == disturbed], fitted)[group]
            found.append([measure(outcomes, np.ones(len(outcomes.scores))) for measure in rates.MEASURES.values()])
    return 100 * np.reshape(found, (-1, 2, len(rates.MEASURES))).mean(axis=0)


def report(trials: list[Trial], method: Fused) -> None:
    whole = left_out_rates(trials, method, MEASURES, with_thresholds=True)
    print(tabulate([("clean", *whole[0]), ("disturbed", *whole[1])], ("", *rates.MEASURES), floatfmt=".2f"), end="\n\n")
    rows = [("nothing", *whole[:, :2].T.ravel())]
    for part, names in PARTS.items():
        rows.append((part, *left_out_rates(trials, method, set(MEASURES) - set(names), False)[:, :2].T.ravel()))
    headers = ("without", "skilled EER, clean", "disturbed", "random EER, clean", "disturbed")
    print(tabulate(rows, headers, floatfmt=".2f"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    method = Fused.load(load_settings().model)
    report(run_trials(load_dataset(parser.parse_args().folder), method, FITTING), method)


if __name__ == "__main__":
    main()
