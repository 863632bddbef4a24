"""What the default method measures between a signature and a signer's references."""

from collections.abc import Sequence

import numpy as np

from paraph.arrays import Floats
from paraph.classification.pair_scaling import normalise
from paraph.features.template import Template
from paraph.matching.alignment import centred
from paraph.matching.dense import COST_FLOOR, DenseMatch, match_patches, positions, shortlist
from paraph.matching.lr.matcher import PairFeatures, match_pair
from paraph.matching.lr.parameters import LRParameters

LR_ON_PATCHES = LRParameters(max_distance_ratio=0.85)

# The measures, under the names of the score's parts that an explanation shows.
PARTS = {
    "stroke shapes": (
        "mean_distance",
        "nearest_distance",
        "best_patch_distance",
        "unlikeness",
        "consensus_distance",
        "worst",
        "peak",
    ),
    "layout": ("drift", "roughness", "warp", "aniso", "fill"),
    "style": ("style_distance",),
    "L&R": PairFeatures._fields,
    "size and pen": ("size_gap", "larger", "pen_gap", "turn"),
}
MEASURES = tuple(name for names in PARTS.values() for name in names)
READ_AGAINST_OWN = MEASURES


def measure(questioned: Template, references: Sequence[Template]) -> Floats:
    """In the order of MEASURES. L&R runs against the reference that dense matching finds nearest."""
    references = shortlist(questioned, references)
    dense = match_patches(questioned, references)
    nearest = references[dense.log_distances.argmin()]
    features = match_pair(questioned.keypoints, nearest.keypoints, LR_ON_PATCHES).features
    style = questioned.style - np.mean([each.style for each in references], axis=0)
    found = {
        **_stroke_shapes(questioned, dense),
        **_geometry(questioned, references, dense),
        "style_distance": np.log(np.mean(style**2) + 1e-4),
        **dict(zip(PairFeatures._fields, normalise(np.array(features, float)), strict=True)),
    }
    return np.array([found[name] for name in MEASURES], float)


def _stroke_shapes(questioned: Template, dense: DenseMatch) -> dict[str, float]:
    costs, distances = dense.costs[0], dense.log_distances
    # Each point against a blend of its counterparts, since a genuine stroke often lies between two references'.
    blend = np.einsum("rp,rpd->pd", np.exp(-5 * costs), dense.counterparts)
    likeness = np.einsum("pd,pd->p", blend, questioned.keypoints.descriptors) / (np.linalg.norm(blend, axis=1) + 1e-30)
    return {
        "mean_distance": distances.mean(),
        "nearest_distance": distances.min(),
        "best_patch_distance": questioned.weights @ np.log(costs.min(axis=0)),
        "unlikeness": np.log(dense.average(dense.unlikeness) + COST_FLOOR).mean(),
        "consensus_distance": questioned.weights @ np.log(1 - likeness + COST_FLOOR),
        "worst": np.log(dense.average(dense.costs**2)).mean(),
        "peak": np.log(dense.average(1 / dense.costs)).mean(),
    }


def _geometry(questioned: Template, references: Sequence[Template], dense: DenseMatch) -> dict[str, float]:
    design = np.column_stack([centred(positions(questioned)), np.ones(len(questioned.weights))])
    affine = np.linalg.solve(design.T @ design + 1e-6 * np.eye(3), design.T @ dense.shifts)
    from_ink = np.linalg.inv(questioned.to_ink[:, :2])
    maps = np.stack([each.to_ink[:, :2] for each in references]) @ (affine[:, :2].swapaxes(1, 2) + np.eye(2)) @ from_ink
    M = maps
    al = (M[:, 0, 0] + M[:, 1, 1] + 1j * (M[:, 1, 0] - M[:, 0, 1])) / 2
    be = (M[:, 0, 0] - M[:, 1, 1] + 1j * (M[:, 1, 0] + M[:, 0, 1])) / 2 / al
    larger = -np.log(np.abs(al)).mean()
    pen = np.log(questioned.pen_width_px / np.array([each.pen_width_px for each in references])).mean()
    return {
        "drift": np.log(dense.average(dense.drift) + 1e-3).mean(),
        "roughness": np.log(((dense.shifts - design @ affine) ** 2).mean(axis=(1, 2)) + 1e-6).mean(),
        "warp": np.log((dense.shifts.mean(axis=0) ** 2).mean() + 1e-6),
        "aniso": abs(be.mean()),
        "fill": abs(
            np.log(questioned.keypoints.image.mean() / np.array([e.keypoints.image.mean() for e in references])).mean()
        ),
        "size_gap": np.log(0.05 + min(abs(larger), 0.5)),
        "larger": np.clip(larger, -0.5, 0.5),
        "pen_gap": np.log(0.04 + min(abs(pen), 0.5)),
        "turn": np.log(0.03 + abs(np.angle(al).mean())),
    }
