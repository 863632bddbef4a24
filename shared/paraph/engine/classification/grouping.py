"""Sort signatures into groups that are alike."""

import numpy as np

from paraph.engine.arrays import Floats


def groups_of(likeness: Floats, least: float) -> list[list[int]]:
    """Largest first. Groups join while their mean likeness reaches `least`, so one odd pair cannot bridge two hands.

    `likeness` is symmetric, (signatures, signatures), and its diagonal is not read.
    """
    groups, means = [[index] for index in range(len(likeness))], np.array(likeness, float)
    np.fill_diagonal(means, -np.inf)
    while len(groups) > 1 and means.max() >= least:
        first, second = sorted(divmod(int(means.argmax()), len(means)))
        joined = np.average(means[[first, second]], axis=0, weights=[len(groups[first]), len(groups[second])])
        means[first], means[:, first] = joined, joined
        means = np.delete(np.delete(means, second, axis=0), second, axis=1)
        groups[first] = sorted(groups[first] + groups.pop(second))
    return sorted(groups, key=lambda group: (-len(group), group))
