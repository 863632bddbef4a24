"""Fuse the measures of a comparison into calibrated log odds, read against the signer's own spread."""

from dataclasses import dataclass

import numpy as np

from paraph.engine.arrays import Floats


@dataclass(frozen=True)
class Term:
    weight: float
    centre: float  # The training pairs' mean, so that a term's part in the score is 0 for a middling pair.
    own_weight: float = 0.0  # for the same measure among the signer's references
    own_centre: float = 0.0


@dataclass(frozen=True)
class Fusion:
    terms: dict[str, Term]
    offsets: list[float]  # for `count_basis`
    damping: float  # The share of the evidence that is lost with one reference; with n, it is 1/n of that.


def own_share(references: Floats | int) -> Floats:
    """How far the signer's own spread is trusted over the population's. One reference has no spread."""
    return 1 - 1 / np.asarray(references)


def count_basis(references: Floats | int) -> Floats:
    """More references bring a nearer one by chance alone, to forgeries too, and the offsets take that out."""
    count = np.asarray(references, float)
    return np.stack([np.ones_like(count), 1 / count, count == 1, np.log(count)], axis=-1)


def fuse(
    fusion: Fusion, measures: dict[str, float], own: dict[str, float], references: int
) -> tuple[dict[str, float], float]:
    """Each measure's part in the log odds, and the offset for this number of references."""
    gain, trust = 1 - fusion.damping / references, float(own_share(references))
    parts = {
        name: gain
        * (term.weight * (measures[name] - term.centre) + trust * term.own_weight * (own[name] - term.own_centre))
        for name, term in fusion.terms.items()
    }
    return parts, float(count_basis(references) @ fusion.offsets)
