"""The 2008 paper's system: SIFT, L&R matching, and a Naive Bayes for each signer."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product
from pathlib import Path

import numpy as np

from paraph.engine.arrays import Floats, Mask
from paraph.engine.classification.naive_bayes import Population, fit_signer, pair_log_odds
from paraph.engine.classification.thresholds import Thresholds
from paraph.engine.features.sift import describe_with_sift
from paraph.engine.features.template import Template
from paraph.engine.matching.lr.matcher import PairFeatures, match_pair
from paraph.engine.matching.lr.parameters import LRParameters
from paraph.engine.methods.contract import Comparison, Inspection, Profile
from paraph.engine.methods.model_files import Figures, fingerprint, named, read_figures

NAME = "lr-bayes"
MAX_OWN_PAIRS = 500  # Of each class. The paper trains on 190 and 272.
# Naive Bayes counts correlated features several times over, and would round most scores to 0 or 1.
TEMPERATURE = 3.0


class LRBayesFigures(Figures, frozen=True):
    population: Population


class LRBayes:
    def __init__(self, figures: LRBayesFigures) -> None:
        self.figures = figures
        self.model = named(NAME, figures)
        self.model_sha256 = fingerprint(figures)
        self.template_version = named(NAME, figures.population)
        self.thresholds: Sequence[Thresholds] = figures.thresholds

    @classmethod
    def load(cls, folder: Path) -> "LRBayes":
        return cls(read_figures(folder, NAME, LRBayesFigures))

    @staticmethod
    def describe(ink: Mask) -> Template:
        return describe_with_sift(ink)

    def profile(self, references: list[Template], forgeries: list[Template]) -> Profile:
        genuine = pair_features(_some(list(combinations(references, 2))))
        forged = pair_features(_some(list(product(forgeries, references))))
        return Profile(references, forgeries, fit_signer(genuine, forged, self.figures.population))

    def compare(self, questioned: Template, profile: Profile) -> Comparison:
        measures = pair_features(product([questioned], profile.references))
        forged = pair_features(product([questioned], profile.forgeries))
        matches = PairFeatures._fields.index("best_matches")
        like_forgery = bool(forged[:, matches].max(initial=0) > measures[:, matches].max())
        return Comparison(measures, profile.norms, len(profile.references), like_forgery)

    def score_parts(self, comparison: Comparison) -> dict[str, float]:
        odds = pair_log_odds(comparison.measures, comparison.norms).mean(axis=0) / TEMPERATURE
        return dict(zip(PairFeatures._fields, odds.tolist(), strict=True))

    def inspect(self, questioned: Template, reference: Template) -> Inspection:
        found = match_pair(questioned.keypoints, reference.keypoints, LRParameters())
        unmatched = ~np.isin(questioned.keypoints.points, found.questioned_points)
        return Inspection(found.features.best_matches, found, unmatched.astype(float))


def pair_features(pairs: Iterable[tuple[Template, Template]]) -> Floats:
    """A row of twelve features for each (questioned, reference)."""
    rows = [match_pair(ours.keypoints, theirs.keypoints, LRParameters()).features for ours, theirs in pairs]
    return np.array(rows, float).reshape(-1, len(PairFeatures._fields))


def _some(pairs: list[tuple[Template, Template]]) -> list[tuple[Template, Template]]:
    return pairs[:: len(pairs) // MAX_OWN_PAIRS + 1]
