"""Steps 1 and 2a: vote for similarity transforms, and keep the peaks."""

from typing import NamedTuple

import numpy as np

from paraph.engine.arrays import Flags, Floats, Indices
from paraph.engine.matching.lr.matches import Matches
from paraph.engine.matching.lr.parameters import LRParameters

# A bin's key holds x, y, angle and octave in 12 bits each, offset so that none is negative.
_STRIDES = 1 << np.array([36, 24, 12, 0])
_ORIGIN = 2048
_TWO_NEAREST = np.array([0, 1])


class Bins(NamedTuple):
    keys: Indices  # ascending
    members: Flags

    @property
    def angles(self) -> Indices:
        return self.keys // _STRIDES[2] % 4096

    @property
    def octaves(self) -> Indices:
        return self.keys % 4096 - _ORIGIN

    def keep(self, kept: Flags) -> "Bins":
        return Bins(self.keys[kept], self.members[kept])


def vote(matches: Matches, params: LRParameters) -> Bins:
    """Each match votes for the two nearest bins in each of four dimensions. Bins with too few votes are dropped."""
    step = 2 * np.pi / params.angle_bins
    angles = _nearest_two(matches.turns / step)[:, None] % params.angle_bins
    octaves = _nearest_two(matches.octaves)[None]
    scales, extent = np.exp2(octaves), matches.reference_extent
    # Where the reference's centre falls, measured from the questioned image's, under each bin's own turn and scale.
    arms = (matches.reference - extent / 2) * np.exp(1j * step * angles)
    places = ((matches.questioned - matches.questioned_extent / 2) / scales - arms) / params.location_bin
    x, y = _nearest_two(places.real / extent.real) + _ORIGIN, _nearest_two(places.imag / extent.imag) + _ORIGIN
    votes = (x[:, None] * _STRIDES[0] + y[None] * _STRIDES[1] + angles * _STRIDES[2] + octaves + _ORIGIN).ravel()

    keys, bin_of_vote, counts = np.unique(votes, return_inverse=True, return_counts=True)
    valid = counts >= params.min_votes
    counted = np.flatnonzero(valid[bin_of_vote])
    members = np.zeros((valid.sum(), len(matches.turns)), bool)
    members[np.cumsum(valid)[bin_of_vote[counted]] - 1, counted % max(len(matches.turns), 1)] = True
    return Bins(keys[valid], members)


def _nearest_two(values: Floats) -> Indices:
    return np.add.outer(_TWO_NEAREST, np.floor(values).astype(int))


def is_peak(bins: Bins, params: LRParameters) -> Flags:
    """The neighbour rule: no direct neighbour has more votes."""
    votes, angles = bins.members.sum(axis=1), bins.angles[:, None]
    turned = ((angles + np.array([-1, 1])) % params.angle_bins - angles) * _STRIDES[2]
    neighbours = bins.keys[:, None] + np.hstack(
        [turned, np.tile(np.outer([-1, 1], _STRIDES[[0, 1, 3]]).ravel(), (len(votes), 1))]
    )
    found = np.minimum(np.searchsorted(bins.keys, neighbours), len(votes) - 1)
    return ~((bins.keys[found] == neighbours) & (votes[found] > votes[:, None])).any(axis=1)
