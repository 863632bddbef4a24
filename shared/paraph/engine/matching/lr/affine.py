"""Steps 2b and 2d to 2f: affine transforms, and the tests on their shape.

A transform is three complex numbers (a, b, c), which take a reference point (x, y) to a x + b y + c.
"""

import numpy as np

from paraph.engine.arrays import Flags, Floats
from paraph.engine.matching.lr.matches import Matches
from paraph.engine.matching.lr.parameters import LRParameters

_RIDGE = 1e-6 * np.eye(3)  # Points in a line then give a flat transform, which is rejected, and no exception.


def _homogeneous(points: Floats) -> Floats:
    return np.array([points.real, points.imag, np.ones(len(points))])


def transform_points(transforms: Floats, points: Floats) -> Floats:
    return transforms @ _homogeneous(points)


def linear_correlation(members: Flags, matches: Matches) -> Floats:
    """The larger of |r| between x and y in the two images. Near 1, the points lie too nearly in a line to fit."""
    points = np.array([matches.reference, matches.questioned])
    x, y = points.real, points.imag
    mean_x, mean_y, xx, yy, xy = np.array([x, y, x * x, y * y, x * y]) @ (members.T / members.sum(axis=1))
    variances = np.maximum(xx - mean_x**2, 0) * np.maximum(yy - mean_y**2, 0)
    correlations = np.where(variances > 1e-6, np.abs(xy - mean_x * mean_y) / np.sqrt(variances + 1e-12), 1)
    return correlations.max(axis=0)


def fit_affine(members: Flags, matches: Matches) -> Floats:
    """Least squares over each hypothesis's matches."""
    design = _homogeneous(matches.reference)
    normal = (members @ (design[:, None] * design).reshape(9, -1).T).reshape(-1, 3, 3)
    return np.linalg.solve(normal + _RIDGE, (members @ (design * matches.questioned).T)[..., None])[..., 0]


def is_distorted(transforms: Floats, params: LRParameters) -> Flags:
    """Stretched, sheared or mirrored further than two writings of one name can be."""
    across, down = np.abs(transforms[:, 0]), np.abs(transforms[:, 1])
    area = (transforms[:, 0].conj() * transforms[:, 1]).imag
    stretched = np.maximum(across, down) > params.max_axis_ratio * np.minimum(across, down)
    return stretched | (area <= across * down * np.sin(np.radians(params.min_axis_angle_deg)) + 1e-6)


def compatible(transforms: Floats, matches: Matches, tolerance: float) -> Flags:
    """The matches that each transform predicts to within a share of the reference's width and height."""
    errors = transform_points(transforms, matches.reference) - matches.questioned
    across, down = transforms[:, :1], transforms[:, 1:2]
    # Cross products take the errors back into the reference's frame, with no division by a flat transform's area.
    limit = tolerance * np.abs((across.conj() * down).imag)
    within_x = np.abs((errors.conj() * down).imag) < limit * matches.reference_extent.real
    return within_x & (np.abs((across.conj() * errors).imag) < limit * matches.reference_extent.imag)


def match_top_down(members: Flags, transforms: Floats, pool: Flags, matches: Matches, params: LRParameters) -> Flags:
    """Add the matches of other bins, `pool`, that agree with each transform."""
    return members | (pool & compatible(transforms, matches, params.top_down_tolerance))


def eigenvalue_scales(transform: Floats) -> Floats:
    """The absolute eigenvalues of one transform, the smaller first."""
    return np.sort(np.abs(np.linalg.eigvals([transform[:2].real, transform[:2].imag])))
