"""The second paper's sections 4.3 and 6: one SVM for each writer against all others, and the grid over C and gamma."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import sklearn
from sklearn.metrics import pairwise
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from paraph.engine.arrays import Floats, Indices

COSTS = [2.0**power for power in range(13)]
GAMMAS = [2.0**power for power in range(-10, 3)]
VALIDATION_SHARE = 0.3

# The first is the paper's. The rest are the other kernels that it proposes to try.
KERNELS: dict[str, Callable[[Floats, Floats, float], Floats]] = {
    "rbf": pairwise.rbf_kernel,
    "linear": lambda ours, theirs, _gamma: ours @ theirs.T,
    "polynomial": lambda ours, theirs, gamma: pairwise.polynomial_kernel(ours, theirs, gamma=gamma),
    "chi-squared": lambda ours, theirs, gamma: pairwise.chi2_kernel(ours, theirs, gamma=gamma),
}


@dataclass(frozen=True)
class Machines:
    kernel: str
    gamma: float
    known: Floats  # (examples, words)
    coefficients: Floats  # (writers, examples)
    intercepts: Floats

    def margins(self, histograms: Floats) -> Floats:
        """(histograms, writers). Above 0, that writer's SVM claims the signature."""
        return KERNELS[self.kernel](histograms, self.known, self.gamma) @ self.coefficients.T + self.intercepts


def fit_machines(known: Floats, labels: Indices, cost: float, gamma: float, kernel: str = "rbf") -> Machines:
    """Labels number the writers from 0."""
    return next(_along_costs(known, labels, [cost], gamma, kernel))


def search_grid(known: Floats, labels: Indices, seed: int, kernel: str = "rbf") -> tuple[float, float]:
    """The C and gamma that recognise most of 30% when fitted on the other 70%. Ties go to the wider margin."""
    fitted, validation, fitted_labels, truth = train_test_split(
        known, labels, test_size=VALIDATION_SHARE, stratify=labels, random_state=seed
    )
    marks = {}
    for gamma in [1.0] if kernel == "linear" else GAMMAS:
        for cost, machines in zip(COSTS, _along_costs(fitted, fitted_labels, COSTS, gamma, kernel), strict=True):
            margins = machines.margins(validation)
            marks[cost, gamma] = np.mean(margins.argmax(axis=1) == truth), margins[np.arange(len(truth)), truth].mean()
    return max(marks, key=lambda setting: marks[setting])


def _along_costs(
    known: Floats, labels: Indices, costs: Sequence[float], gamma: float, kernel: str
) -> Iterator[Machines]:
    """For rising costs. An SVM with no coefficient at its bound stays the same, and is not fitted again."""
    gram, writers = KERNELS[kernel](known, known, gamma), labels.max() + 1
    coefficients, intercepts, unsettled = np.zeros((writers, len(known))), np.zeros(writers), np.arange(writers)
    for cost in costs:
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            for writer in unsettled:
                machine = SVC(C=cost, kernel="precomputed").fit(gram, labels == writer)
                coefficients[writer] = np.bincount(machine.support_, machine.dual_coef_[0], len(known))
                intercepts[writer] = machine.intercept_[0]
        unsettled = np.flatnonzero(np.abs(coefficients).max(axis=1) >= cost * (1 - 1e-9))
        yield Machines(kernel, gamma, known, coefficients.copy(), intercepts.copy())
