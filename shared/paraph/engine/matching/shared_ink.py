"""Ink that coincides exactly on two images is print or a stamp, however much it looks like handwriting."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import permutations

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
MORE_GUESSES = 3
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
ANGLED_TOLERANCES_PX = (0.7,) * 10 + (0.4,)  # The fit spreads along the strokes from where it starts.
BENDING_TOLERANCES_PX = (12, 8, 5, 4, 3)
MIN_ANGLED_SHARE = 0.3  # Perspective lets more of two writings coincide.
WHOLE_SHARE = 0.9
NEARBY_REFERENCES = 10


def shared_among(references: Sequence[Template], duplicates: Set[int]) -> dict[int, float]:
    """By place, the share of each reference's ink that the nearest others have too. Second scans are left out."""
    # A large stamp makes two references seem duplicates, though only part of their ink coincides.
    places = [
        at for at, each in enumerate(references) if not (at in duplicates and is_whole_copy(each, references[:at]))
    ]
    kept = [references[at] for at in places]
    others = ([*kept[at + 1 :], *kept[:at]][:NEARBY_REFERENCES] for at in range(len(kept)))
    return {at: float(np.mean(_shares(references[at], rest))) for at, rest in zip(places, others, strict=True)}


def shares_ink(questioned: Template, references: Sequence[Template], among: Mapping[int, float]) -> bool:
    """`among` is what `shared_among` gave. References that share no ink with each other have no print on them."""
    # With so few references to show a stamp, the search is longer, and goes both ways, since one fit may fail.
    pairs = (pair for at in among for pair in permutations([questioned, references[at]]))
    if len(among) <= 2 and any(max(_shares(one, [other], MORE_GUESSES)) > SURE_SHARE for one, other in pairs):
        return True
    if len(among) > 2 and np.median([*among.values()]) > SURE_SHARE:
        return True
    suspects = [references[at] for at, share in among.items() if share > SUSPECT_SHARE]
    likely = 2 * len(suspects) > len(among) or max(among.values()) > SURE_SHARE
    return likely and max(_shares(questioned, suspects)) > SUSPECT_SHARE


def is_whole_copy(questioned: Template, references: Sequence[Template]) -> bool:
    """A seal alone can be most of a reference, and so pass for a copy of it."""
    return max(_shares(questioned, references)) > WHOLE_SHARE


def _shares(questioned: Template, references: Sequence[Template], tries: int = GUESSES) -> list[float]:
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
        chosen = strokes[spread(STROKE_POINTS, len(strokes))].astype(np.float32)
        pairs = _keypoints(references[index]), targets[similarities[index].argmax(axis=1)]
        shares.append(_coinciding(chosen, pairs, field, radius, tries))
    return shares


def _keypoints(template: Template) -> Floats:
    return on_centrelines(template.in_ink(template.keypoints.points), template.strokes_scale)


def _guesses(sources: Floats, targets: Floats, tries: int) -> Iterator[Floats]:
    for _ in range(tries):
        if len(sources) < 3:
            return
        found, agree = cv2.estimateAffinePartial2D(
            sources, targets, ransacReprojThreshold=GUESS_TOLERANCE_PX, maxIters=150, refineIters=2
        )
        if found is None:
            return
        yield found.T
        sources, targets = sources[agree.ravel() == 0], targets[agree.ravel() == 0]


def _coinciding(strokes: Floats, pairs: tuple[Floats, Floats], field: Floats, radius: float, tries: int) -> float:
    middle, size = strokes.mean(axis=0), np.sqrt(strokes.var(axis=0).sum()) + 1e-6
    centred, sources = (strokes - middle) / size, (pairs[0] - middle) / size
    guesses = np.array([np.pad(each, ((0, 2), (0, 0))) for each in _guesses(sources, pairs[1], tries)], np.float32)
    if not len(guesses):
        return 0.0
    points = _terms(centred)[None]
    flat = np.pad(_fitted(points[..., :3], guesses[:, :3], field, TOLERANCES_PX), ((0, 0), (0, 2), (0, 0)))
    bent = _bent(guesses[0], _terms(sources), pairs[1])
    angled = _fitted(points, np.array([*guesses, bent], np.float32), field, ANGLED_TOLERANCES_PX)
    maps = np.concatenate([guesses, flat, angled])  # Strokes that are not shared can pull a good guess out of shape.
    on_stroke = sample(field, points @ maps)[..., 0] < ON_STROKE_PX
    squares = (centred**2).sum(axis=1)
    neighbours = np.argpartition(squares - 2 * centred @ centred.T, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    shares = (on_stroke[:, neighbours].mean(axis=2) >= MIN_ON_STROKE).mean(axis=1)
    shares[-len(angled) :] *= shares[-len(angled) :] >= MIN_ANGLED_SHARE
    # Two writings can be stretched to coincide in part, and strokes that are shrunk could all lie on one line.
    longest, shortest = np.linalg.svd(maps[:, :2], compute_uv=False).T
    rigid = longest < np.interp(shares, *STRETCH_FOR_SHARE) * shortest
    return float((shares * (rigid & (shortest > MIN_SIZE * radius))).max())


def _terms(points: Floats) -> Floats:
    """The last two are the perspective of a photograph that was taken at an angle."""
    return np.column_stack([points, np.ones(len(points)), points * points[:, :1]]).astype(np.float32)


def _bent(guess: Floats, sources: Floats, targets: Floats) -> Floats:
    """The guess, with the perspective that its keypoints show."""
    for tolerance in BENDING_TOLERANCES_PX:
        errors = targets - sources @ guess
        weighted = sources.T / (1 + (errors**2).sum(axis=1) / tolerance**2) ** 2
        guess = guess + np.linalg.solve(weighted @ sources + 0.01 * np.eye(len(guess)), weighted @ errors)
    return guess


def _fitted(points: Floats, maps: Floats, field: Floats, tolerances: Sequence[float]) -> Floats:
    for tolerance in tolerances:
        maps = maps - precise_step(points, sample(field, points @ maps), tolerance)
    return maps
