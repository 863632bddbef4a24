"""Choose thresholds for wanted error rates, and refuse when the sample is too small to support them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from paraph.engine.classification.thresholds import Thresholds
from paraph.engine.methods import scoring
from paraph.engine.methods.contract import Method
from paraph.engine.progress import Progress, silently
from paraph.errors import BadDataset, BadSetting
from paraph.lab.evaluation.dataset import Person
from paraph.lab.evaluation.trials import Design, Kind, Trial, run_trials

REFERENCE_COUNTS = (1, 2, 3, 5, 10)
EXPECTED_ERRORS = 10  # A rate measured on fewer errors than this is mostly chance.
MIN_WRITERS = 10
STRICT_SHARE = 1 / 3  # Of the false acceptances, for amounts above PARAPH_STRICT_AMOUNT.


@dataclass(frozen=True)
class Targets:
    """The defaults are about half the product's firm limits, which must also hold on writers unlike these."""

    skilled_accepted: float = 0.018
    random_accepted: float = 0.0005
    genuine_rejected: float = 0.008


def fit_thresholds(trials: Sequence[Trial], method: Method, targets: Targets) -> list[Thresholds]:
    """Each rate is met in the worse of the conditions that the trials hold."""
    table, strangers = [], _stranger_floor(trials, method, targets)
    for count, own in _by_count(trials).items():
        conditions = [
            [each for each in own if each.disturbed == disturbed] for disturbed in {each.disturbed for each in own}
        ]
        accept, strict = (
            max(strangers, *(_quantile(each, method, Kind.SKILLED, 1 - rate) for each in conditions))
            for rate in (targets.skilled_accepted, targets.skilled_accepted * STRICT_SHARE)
        )
        reject = min(accept, *(_quantile(each, method, Kind.GENUINE, targets.genuine_rejected) for each in conditions))
        table.append(Thresholds(count, reject, accept, strict))
    return table


def calibrate(
    people: Sequence[Person], method: Method, kind: Kind, rate: float, progress: Progress = silently
) -> tuple[list[Thresholds], list[Trial]]:
    """Move the model's thresholds so that `rate` of skilled forgeries pass, or of genuine signatures reach a clerk."""
    if any(row.accept_from > 1 for row in method.thresholds):
        raise BadSetting("this model's fusion is not fitted yet; run `paraph train FOLDER --steps 0` with it first")
    available = [len(person.forged) if kind is Kind.SKILLED else len(person.genuine) - 1 for person in people]
    _check_sample([size for size, person in zip(available, people, strict=True) if len(person.genuine) > 1], kind, rate)
    trials = run_trials(people, method, Design(REFERENCE_COUNTS, strangers=5), progress)

    # No wish for fewer reviews may let other people's signatures through.
    measured, strangers = {}, _stranger_floor(trials, method, Targets())
    for count, own in _by_count(trials).items():
        if _is_enough(list(Counter((each.group, each.writer) for each in own if each.kind is kind).values()), rate):
            wanted = _quantile(own, method, kind, 1 - rate if kind is Kind.SKILLED else rate, by_set=False)
            measured[count] = max(wanted, strangers)
    shifts = {
        row.references: logit(measured[row.references]) - logit(row.accept_from)
        for row in method.thresholds
        if row.references in measured
    }
    # Where writers have too few signatures to measure a count, it follows the nearest, but only toward caution.
    return [
        _shifted(
            row, shifts.get(row.references, max(0, shifts[min(shifts, key=lambda count: abs(count - row.references))]))
        )
        for row in method.thresholds
    ], trials


def _stranger_floor(trials: Sequence[Trial], method: Method, targets: Targets) -> float:
    """Over all the trials together, since so rare an error needs every one of them."""
    return _quantile(trials, method, Kind.RANDOM, 1 - targets.random_accepted)


def _shifted(row: Thresholds, shift: float) -> Thresholds:
    accept, strict = expit(logit([row.accept_from, row.strict_accept_from]) + shift).tolist()
    return replace(row, reject_below=min(row.reject_below, accept), accept_from=accept, strict_accept_from=strict)


def _by_count(trials: Sequence[Trial]) -> dict[int, list[Trial]]:
    groups = {count: [each for each in trials if each.comparison.references == count] for count in REFERENCE_COUNTS}
    return {count: own for count, own in groups.items() if own}


def _quantile(trials: Sequence[Trial], method: Method, kind: Kind, level: float, by_set: bool = True) -> float:
    """Just above that share of the scores. With `by_set`, a large set counts no more than a small one."""
    own = [each for each in trials if each.kind is kind]
    if not own:
        return 0.0
    sizes = Counter(each.group for each in own)
    weights = [1 / sizes[each.group] if by_set else 1 for each in own]
    scores = [scoring.score(each.comparison, method) for each in own]
    return float(np.clip(np.quantile(scores, level, weights=weights, method="inverted_cdf") * (1 + 1e-9), 0, 1 - 1e-15))


def _is_enough(sizes: list[int], rate: float) -> bool:
    return sum(sizes) * rate >= EXPECTED_ERRORS and sum(size > 0 for size in sizes) >= MIN_WRITERS


def _check_sample(sizes: list[int], kind: Kind, rate: float) -> None:
    if not _is_enough(sizes, rate):
        what = "forgeries" if kind is Kind.SKILLED else "genuine signatures besides each writer's first"
        advice = " With no forgeries, use --review-rate." if kind is Kind.SKILLED and not any(sizes) else ""
        raise BadDataset(
            f"the sample is too small for a rate of {rate:.2%}: that needs {math.ceil(EXPECTED_ERRORS / rate):,} "
            f"{what}, of {MIN_WRITERS} writers or more, "
            f"and there are {sum(sizes):,} of {sum(size > 0 for size in sizes)}.{advice}"
        )
