"""Compare a signature with its references patch by patch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paraph.engine.arrays import Floats
from paraph.engine.features.template import Template
from paraph.engine.matching.alignment import align, centred, gather

SHORTLIST = 10
COST_FLOOR = 0.02  # Added before a logarithm, so that one perfect patch cannot outweigh the rest.


class DenseMatch(NamedTuple):
    log_distances: Floats  # (references,): the weighted mean of the log costs, in both directions
    costs: Floats  # (references, points): each questioned point's unlikeness to its counterpart, plus its drift
    shifts: Floats  # (references, points, 2): how the warp moves each questioned point, in canvas widths


def match_patches(questioned: Template, references: Sequence[Template]) -> DenseMatch:
    ours, theirs = questioned.keypoints.vectors, np.stack([each.keypoints.vectors for each in references])
    points = np.stack([positions(questioned)] * len(references))
    found = align(ours[None], points, theirs, np.stack([positions(each) for each in references]))
    forward = np.einsum("rpd,pd->rp", gather(theirs, found.forward), ours) - found.forward_drift
    backward = np.einsum("rpd,rpd->rp", theirs, ours[found.backward]) - found.backward_drift
    costs = 1 + COST_FLOOR - np.array([forward, backward])
    weights = np.array([[questioned.weights] * len(references), [each.weights for each in references]]) / 2
    return DenseMatch((weights * np.log(costs)).sum(axis=(0, 2)), costs[0], found.warped - centred(points))


def shortlist(questioned: Template, references: Sequence[Template]) -> Sequence[Template]:
    """The references worth aligning, by their pooled descriptors. It keeps the cost level as references are added."""
    if len(references) <= SHORTLIST:
        return references
    ours, *theirs = (each.weights @ each.keypoints.vectors for each in (questioned, *references))
    return [references[index] for index in np.argsort(np.linalg.norm(theirs - ours, axis=1))[:SHORTLIST]]


def positions(template: Template) -> Floats:
    return template.keypoints.points[:, None].view(np.float32)
