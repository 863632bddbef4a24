"""Step 3: merge hypotheses that say the same thing."""

import numpy as np

from paraph.engine.arrays import Flags, Floats
from paraph.engine.matching.lr.affine import fit_affine, transform_points
from paraph.engine.matching.lr.matches import Matches
from paraph.engine.matching.lr.parameters import LRParameters


def overlap(transforms: Floats, extent: complex) -> Floats:
    """For each pair of transforms, 1 when they put the reference's corners in the same places."""
    corners = transform_points(transforms, np.array([0, extent.real, extent, 1j * extent.imag]))
    perimeters = np.abs(corners - corners[:, [1, 2, 3, 0]]).sum(axis=1)
    return 1 - np.abs(corners[:, None] - corners).sum(axis=2) / (perimeters[:, None] + perimeters + 1e-9)


def fuse(members: Flags, approved: Flags, odds: Floats, matches: Matches, params: LRParameters) -> tuple[Flags, Flags]:
    """The hypotheses that remain, and which of those RANSAC approved.

    An approved hypothesis displaces any like it that is unapproved or less probable. Unapproved ones pool their
    matches, and the pooled hypothesis is checked again.
    """
    order = np.lexsort((-odds, ~approved))
    members, approved = members[order], approved[order]
    while len(members) > 1:
        alike = overlap(fit_affine(members, matches), matches.reference_extent) >= params.min_fusion_overlap
        np.fill_diagonal(alike, False)
        if not alike.any():
            break
        best = alike.any(axis=1).argmax()
        if not approved[best]:
            members[best] |= members[alike[best]].any(axis=0)
        members, approved = members[~alike[best]], approved[~alike[best]]
    return members, approved
