"""Error rates, with intervals from resampling writers: a writer's trials are not independent of each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_curve

from paraph.engine.arrays import Flags, Floats, Indices
from paraph.engine.classification.thresholds import thresholds_for
from paraph.engine.methods import scoring
from paraph.engine.methods.contract import Method
from paraph.lab.evaluation.trials import Kind, Trial

RESAMPLES = 300


@dataclass(frozen=True)
class Outcomes:
    """One set's trials, as columns."""

    writers: Indices  # numbered from 0
    kinds: np.ndarray
    scores: Floats
    accepted: Flags
    rejected: Flags


@dataclass(frozen=True)
class Rate:
    """In percent, with a 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.1f}-{self.high:.1f})"


Measure = Callable[[Outcomes, Floats], float]  # The second argument weighs each trial.


def outcomes_by_set(trials: Sequence[Trial], method: Method) -> dict[str, Outcomes]:
    """Decided at the model's own thresholds, which were fixed beforehand."""
    found = {}
    for group in sorted({trial.group for trial in trials}):
        own = [trial for trial in trials if trial.group == group]
        scores = np.array([scoring.score(trial.comparison, method) for trial in own])
        limits = [thresholds_for(trial.comparison.references, method.thresholds) for trial in own]
        found[group] = Outcomes(
            np.unique([trial.writer for trial in own], return_inverse=True)[1],
            np.array([trial.kind.value for trial in own]),
            scores,
            scores >= [limit.accept_from for limit in limits],
            scores < [limit.reject_below for limit in limits],
        )
    return found


def equal_error_rate(genuine: Flags, scores: Floats, weights: Floats) -> float:
    if not (weights[genuine].any() and weights[~genuine].any()):
        return np.nan
    false_accepts, true_accepts, _ = roc_curve(genuine, scores, sample_weight=weights)
    return float(np.interp(0, false_accepts + true_accepts - 1, false_accepts))


def equal_error(impostor: Kind) -> Measure:
    def measure(outcomes: Outcomes, weights: Floats) -> float:
        pool = np.isin(outcomes.kinds, [Kind.GENUINE.value, impostor.value])
        return equal_error_rate(outcomes.kinds[pool] == Kind.GENUINE.value, outcomes.scores[pool], weights[pool])

    return measure


def share(kind: Kind, decision: str) -> Measure:
    def measure(outcomes: Outcomes, weights: Floats) -> float:
        weights = weights * (outcomes.kinds == kind.value)
        return float(weights @ getattr(outcomes, decision) / weights.sum()) if weights.any() else np.nan

    return measure


MEASURES = {
    "skilled_eer": equal_error(Kind.SKILLED),
    "random_eer": equal_error(Kind.RANDOM),
    "genuine_accepted": share(Kind.GENUINE, "accepted"),
    "genuine_rejected": share(Kind.GENUINE, "rejected"),
    "skilled_accepted": share(Kind.SKILLED, "accepted"),
    "random_accepted": share(Kind.RANDOM, "accepted"),
}


def rates(sets: dict[str, Outcomes], measures: dict[str, Measure]) -> dict[str, dict[str, Rate | None]]:
    """A row for each set, and one for their mean. A rate is None where there was nothing to measure it on."""
    rng = np.random.default_rng(0)
    samples = {}
    for name, outcomes in sets.items():
        count = outcomes.writers.max() + 1
        # The first sample is the data as they are.
        picks = np.vstack([np.ones(count), rng.multinomial(count, np.full(count, 1 / count), RESAMPLES)])
        samples[name] = np.array(
            [[each(outcomes, pick[outcomes.writers]) for each in measures.values()] for pick in picks]
        )
    if len(samples) > 1:
        samples["mean"] = np.ma.masked_invalid(list(samples.values())).mean(axis=0).filled(np.nan)
    return {name: dict(zip(measures, map(_rate, 100 * values.T), strict=True)) for name, values in samples.items()}


def _rate(samples: Floats) -> Rate | None:
    return None if np.isnan(samples[0]) else Rate(float(samples[0]), *np.nanpercentile(samples, [2.5, 97.5]).tolist())
