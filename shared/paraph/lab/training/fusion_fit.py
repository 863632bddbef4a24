"""Fit the fusion by logistic regression."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from paraph.engine.arrays import Floats
from paraph.engine.classification.fusion import Fusion, Term, count_basis, own_share
from paraph.engine.classification.measures import MEASURES, PARTS, READ_AGAINST_OWN
from paraph.lab.evaluation.trials import Kind, Trial

KIND_WEIGHTS = {Kind.GENUINE: 1.0, Kind.SKILLED: 1.0, Kind.RANDOM: 3.0}
WRITER_WEIGHT = 6.0  # Against the penalty, a writer's trials count as this many independent ones of each kind.
# On each part's squared weights. With less, L&R's twelve features fit quirks that do not carry to another set.
PENALTIES = {"L&R": 100.0, "pen": 10.0}


def fit_fusion(trials: Sequence[Trial], names: Collection[str] = MEASURES) -> Fusion:
    """The score is the chance of genuine where genuine signatures and skilled forgeries are equally common."""
    used = [index for index, name in enumerate(MEASURES) if name in names]
    genuine, weights = np.array([each.kind is Kind.GENUINE for each in trials]), _weights(trials)
    counts = np.array([each.comparison.references for each in trials])
    measures = np.array([each.comparison.measures for each in trials])[:, used]
    own = np.array([each.comparison.norms for each in trials])[:, used]
    skilled_or_genuine = np.array([each.kind is not Kind.RANDOM for each in trials])
    centres = measures[skilled_or_genuine].mean(axis=0)
    penalties = np.array([PENALTIES.get(part, 1) for part, members in PARTS.items() for _ in members])[used]
    scales = (measures[skilled_or_genuine].std(axis=0) + 1e-6) * np.sqrt(penalties)
    own_centres = own[counts > 1].mean(axis=0)
    read = np.isin(np.array(MEASURES)[used], READ_AGAINST_OWN)

    evidence = np.hstack(
        [(measures - centres) / scales, own_share(counts)[:, None] * read * (own - own_centres) / scales]
    )
    coefficients = _regress(np.hstack([evidence, 10 * count_basis(counts)]), genuine, weights)[: evidence.shape[1]]
    total = evidence @ coefficients
    gain, lost, *offsets = _regress(
        np.column_stack([total, -total / counts, 10 * count_basis(counts)]), genuine, weights
    )

    direct, against_own = gain * coefficients.reshape(2, -1) / scales
    figures = np.column_stack([direct, centres, against_own * read, own_centres * read]).round(5) + 0.0  # No "-0.0".
    terms = {MEASURES[index]: Term(*row) for index, row in zip(used, figures.tolist(), strict=True)}
    return Fusion(terms, [round(10 * float(offset), 5) for offset in offsets], round(float(lost / gain), 5))


def _regress(design: Floats, genuine: Floats, weights: Floats) -> Floats:
    # The count's columns are scaled up by the caller, which all but frees them from the penalty.
    return LogisticRegression(solver="newton-cholesky", fit_intercept=False).fit(design, genuine, weights).coef_[0]


def _weights(trials: Sequence[Trial]) -> Floats:
    """Each set counts the same, however many writers it has."""
    sizes = Counter((each.group, each.kind) for each in trials)
    writers_per_set = len({(each.group, each.writer) for each in trials}) / len({each.group for each in trials})
    shares = np.array([KIND_WEIGHTS[each.kind] / sizes[each.group, each.kind] for each in trials])
    return shares * WRITER_WEIGHT * writers_per_set
