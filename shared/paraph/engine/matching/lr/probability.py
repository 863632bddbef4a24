"""Steps 2c and 2g: how unlikely it is that chance gave a hypothesis its matches.

Both are log odds, since the probabilities of good hypotheses all round to 1.
"""

import numpy as np
from scipy.special import betainc

from paraph.engine.arrays import Flags, Floats, Indices
from paraph.engine.matching.lr.affine import transform_points
from paraph.engine.matching.lr.hough import Bins
from paraph.engine.matching.lr.matches import Matches
from paraph.engine.matching.lr.parameters import LRParameters


def log_odds(probability: float) -> float:
    return float(np.log(probability / (1 - probability)))


def fast_log_odds(bins: Bins, matches: Matches, params: LRParameters) -> Floats:
    """P_FAST, which needs no transform: only the bin's votes, angle and scale."""
    sine = np.sin(bins.angles * 2 * np.pi / params.angle_bins) ** 2
    width, height = matches.questioned_extent.real**2, matches.questioned_extent.imag**2
    octaves = bins.octaves + np.array([[-1], [0]])
    across = np.sqrt(width + (height - width) * sine) / (np.exp2(octaves) * matches.reference_extent.real)
    down = np.sqrt(height + (width - height) * sine) / (np.exp2(octaves) * matches.reference_extent.imag)
    one_bin = params.location_bin**2 / ((across + 1) * (down + 1)) / params.angle_bins * 0.6 * 0.25 ** np.abs(octaves)
    return _against_chance(len(matches.turns), bins.members.sum(axis=1), 8 * one_bin.sum(axis=0), params)


def lowe_log_odds(members: Flags, transforms: Floats, matches: Matches, params: LRParameters) -> Floats:
    """P_LOWE: the hypothesis's matches, out of all that fall inside the reference's outline."""
    origin, across, down = transform_points(transforms, np.array([0, 1, 1j])).T[..., None]
    across, down, offsets = across - origin, down - origin, matches.questioned - origin
    area = (across.conj() * down).imag + 1e-12
    x, y = (offsets.conj() * down).imag / area, (across.conj() * offsets).imag / area
    inside = (x >= 0) & (x <= matches.reference_extent.real) & (y >= 0) & (y <= matches.reference_extent.imag)
    hits = members.sum(axis=1)
    chance = params.location_bin**2 / params.angle_bins * 0.5
    return _against_chance(np.maximum(inside.sum(axis=1), hits), hits, chance, params)


def _against_chance(trials: Indices | int, hits: Indices, chance: Floats | float, params: LRParameters) -> Floats:
    binomial_tail = betainc(hits, trials - hits + 1, chance)
    return np.log(params.prior_odds / np.maximum(binomial_tail, 1e-300))
