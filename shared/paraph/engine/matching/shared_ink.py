"""Ink that coincides exactly on two images is print or a stamp, however much it looks like handwriting."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from paraph.engine.arrays import Floats
from paraph.engine.features.imprint import on_centrelines, spread
from paraph.engine.features.template import Template
from paraph.engine.matching.registration import distance_field, precise_step, sample

# These were chosen on the training writers, with and without a stamp in a joined hand. Distances are in the pixels of
# Centrelines.
REFERENCES_TRIED = 2
GUESSES = 2  # The likeliest map may lay the signature on the signature, and the next the stamp on the stamp.
GUESS_TOLERANCE_PX = 3.0
TOLERANCES_PX = (1.5, 0.8, 0.5, 0.4, 0.4)
MIN_SIZE = 0.5
STRETCH_FOR_SHARE = ((0.25, 0.45), (1.05, 1.25))  # One line of print hardly fixes the scale across it.
ON_STROKE_PX = 1.0
NEIGHBOURS = 40
MIN_ON_STROKE = 0.8  # Of a point's neighbours. Two writings cross and touch, but do not stay together for long.
STROKE_POINTS = 320
# Shares of a reference's strokes. A steady hand passes the first now and then, with one reference or another.
SUSPECT_SHARE, SURE_SHARE = 0.05, 0.12
NEARBY_REFERENCES = 10


def shared_among(references: Sequence[Template]) -> tuple[float, ...]:
    """For each reference, the share of ink that it has in common with the others that are most like it."""
    others = ([*references[at + 1 :], *references[:at]][:NEARBY_REFERENCES] for at in range(len(references)))
    return tuple(float(np.mean(_shares(each, rest))) for each, rest in zip(references, others, strict=True))


def shares_ink(questioned: Template, references: Sequence[Template], among: Sequence[float]) -> bool:
    """`among` is what `shared_among` gave. References that share no ink with each other have no print on them."""
    if len(references) == 1:
        return max(_shares(questioned, references)) > SURE_SHARE
    if len(references) > 2 and np.median(among) > SURE_SHARE:
        return True
    suspects = [each for each, share in zip(references, among, strict=True) if share > SUSPECT_SHARE]
    likely = 2 * len(suspects) > len(references) or max(among) > SURE_SHARE
    return likely and max(_shares(questioned, suspects)) > SUSPECT_SHARE


def _shares(questioned: Template, references: Sequence[Template]) -> list[float]:
    """For the nearest references, the share of their strokes that lies, in whole patches, on the questioned ones."""
    ours = questioned.keypoints.vectors
    references = [each for each in references if min(len(ours), len(each.keypoints.points)) > 2]
    if not references:
        return [0.0]
    similarities = [each.keypoints.vectors @ ours.T for each in references]
    nearest = np.argsort([-np.quantile(each.max(axis=1), 0.8) for each in similarities])[:REFERENCES_TRIED]
    field, targets, shares = distance_field(questioned.strokes), _keypoints(questioned), []
    radius = np.sqrt(questioned.strokes.var(axis=0).sum())
    for index in nearest:
        strokes = references[index].strokes
        maps = list(_guesses(_keypoints(references[index]), targets[similarities[index].argmax(axis=1)]))
        chosen = strokes[spread(STROKE_POINTS, len(strokes))].astype(np.float32)
        shares.append(_coinciding(chosen, np.array(maps, np.float32), field, radius) if maps else 0.0)
    return shares


def _keypoints(template: Template) -> Floats:
    return on_centrelines(template.in_ink(template.keypoints.points), template.strokes_scale)


def _guesses(sources: Floats, targets: Floats) -> Iterator[Floats]:
    for _ in range(GUESSES):
        if len(sources) < 3:
            return
        found, agree = cv2.estimateAffinePartial2D(
            sources, targets, ransacReprojThreshold=GUESS_TOLERANCE_PX, maxIters=150, refineIters=2
        )
        if found is None:
            return
        yield found.T
        sources, targets = sources[agree.ravel() == 0], targets[agree.ravel() == 0]


def _coinciding(strokes: Floats, maps: Floats, field: Floats, radius: float) -> float:
    middle, size = strokes.mean(axis=0), np.sqrt(strokes.var(axis=0).sum()) + 1e-6
    centred = (strokes - middle) / size
    points = np.column_stack([centred, np.ones(len(strokes), np.float32)])[None]
    maps = guesses = np.concatenate([maps[:, :2] * size, maps[:, 2:] + middle @ maps[:, None, :2]], axis=1)
    for tolerance in TOLERANCES_PX:
        maps = maps - precise_step(points, sample(field, points @ maps), tolerance)
    maps = np.concatenate([guesses, maps])  # Strokes that are not shared can pull a good guess out of shape.
    on_stroke = sample(field, points @ maps)[..., 0] < ON_STROKE_PX
    squares = (centred**2).sum(axis=1)
    neighbours = np.argpartition(squares - 2 * centred @ centred.T, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    shares = (on_stroke[:, neighbours].mean(axis=2) >= MIN_ON_STROKE).mean(axis=1)
    # Two writings can be stretched to coincide in part, and strokes that are shrunk could all lie on one line.
    longest, shortest = np.linalg.svd(maps[:, :2], compute_uv=False).T
    rigid = longest < np.interp(shares, *STRETCH_FOR_SHARE) * shortest
    return float((shares * (rigid & (shortest > MIN_SIZE * radius))).max())
