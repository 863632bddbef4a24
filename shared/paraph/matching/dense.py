"""Compare a signature with its references patch by patch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paraph.arrays import Floats
from paraph.features.template import Template
from paraph.matching.alignment import align, centred, gather

SHORTLIST = 10
COST_FLOOR = 0.02  # Added before a logarithm, so that one perfect patch cannot outweigh the rest.


class DenseMatch(NamedTuple):
    """Arrays of (2, references, points) hold the questioned signature's points, then the references'."""

    unlikeness: Floats  # (2, references, points): 1 less the similarity of a point and its counterpart
    drift: Floats  # (2, references, points)
    weights: Floats  # (2, references, points), summing to 1 for each reference
    counterparts: Floats  # (references, points, size): the descriptor that each questioned point was paired with
    shifts: Floats  # (references, points, 2): how the warp moves each questioned point, in canvas widths

    def average(self, values: Floats) -> Floats:
        """For each reference."""
        return (values * self.weights).sum(axis=(0, 2))

    @property
    def costs(self) -> Floats:
        return self.unlikeness + self.drift + COST_FLOOR

    @property
    def log_distances(self) -> Floats:
        return self.average(np.log(self.costs))


def match_patches(questioned: Template, references: Sequence[Template]) -> DenseMatch:
    ours, theirs = questioned.keypoints.descriptors, np.stack([each.keypoints.descriptors for each in references])
    points = np.stack([positions(questioned)] * len(references))
    found = align(ours[None], points, theirs, np.stack([positions(each) for each in references]))
    counterparts = gather(theirs, found.forward)
    similarity = [np.einsum("rpd,pd->rp", counterparts, ours), np.einsum("rpd,rpd->rp", theirs, ours[found.backward])]
    weights = np.array([[questioned.weights] * len(references), [each.weights for each in references]]) / 2
    drift = np.array([found.forward_drift, found.backward_drift])
    return DenseMatch(1 - np.array(similarity), drift, weights, counterparts, found.warped - centred(points))


def shortlist(questioned: Template, references: Sequence[Template]) -> Sequence[Template]:
    """The references worth aligning, by their pooled descriptors. It keeps the cost level as references are added."""
    if len(references) <= SHORTLIST:
        return references
    ours, *theirs = (each.weights @ each.keypoints.descriptors for each in (questioned, *references))
    return [references[index] for index in np.argsort(np.linalg.norm(theirs - ours, axis=1))[:SHORTLIST]]


def positions(template: Template) -> Floats:
    return template.keypoints.points[:, None].view(np.float32)
