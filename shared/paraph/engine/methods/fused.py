"""The default method: dense matching of learned patches, fused with L&R on the same descriptors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from paraph.engine.arrays import Floats, Mask
from paraph.engine.classification.fusion import Fusion, fuse
from paraph.engine.classification.grouping import groups_of
from paraph.engine.classification.measures import LR_ON_PATCHES, MEASURES, PARTS, measure
from paraph.engine.classification.thresholds import Thresholds
from paraph.engine.features.canvas import lay_out
from paraph.engine.features.patches import describe_patches
from paraph.engine.features.template import Template
from paraph.engine.inference import Network
from paraph.engine.matching.dense import match_patches, shortlist
from paraph.engine.matching.lr.matcher import match_pair
from paraph.engine.methods.contract import Comparison, Inspection, Profile
from paraph.engine.methods.model_files import NETWORK, Figures, fingerprint, named, read_figures, read_file

NAME = "fused"
# Two scans of one signature are closer than this, and two signatures hardly ever.
DUPLICATE_LOG_DISTANCE = -2.8
# On the training writers, 95% of genuine pairs are closer than this, and 2% of strangers' are.
ALIKE_LOG_DISTANCE = -1.32
# A loose hand's references stay together while they are within this of its two most alike.
SPREAD_WITHIN_FORM = 0.3
MAX_OWN_COMPARISONS = 20
ALIKE_TO_UNLIKE = (0.17, 0.45)  # The patch costs that a picture's colours span.


class FusedFigures(Figures, frozen=True):
    fusion: Fusion


class Fused:
    def __init__(self, network: bytes, figures: FusedFigures) -> None:
        self.figures = figures
        self.model = named(NAME, network, figures)
        self.model_sha256 = fingerprint(network, figures)
        self.template_version = named(NAME, network)
        self.thresholds: Sequence[Thresholds] = figures.thresholds
        self._network = Network(network)

    @classmethod
    def load(cls, folder: Path) -> "Fused":
        return cls(read_file(folder, NETWORK), read_figures(folder, NAME, FusedFigures))

    def describe(self, ink: Mask) -> Template:
        return describe_patches(lay_out(ink), self._network)

    def profile(self, references: list[Template], forgeries: list[Template]) -> Profile:
        distances = _mutual_distances(references)
        # A second scan of one signature is no second reference: it would pass for a very steady hand.
        distinct: list[int] = []
        for index in range(len(references)):
            if distances[index, distinct].min(initial=0) > DUPLICATE_LOG_DISTANCE:
                distinct.append(index)
        forms = tuple(tuple(distinct[at] for at in form) for form in _forms(distances[np.ix_(distinct, distinct)]))
        norms = np.array([_own_spread([references[index] for index in form]) for form in forms])
        return Profile(references, forgeries, norms, frozenset(range(len(references))) - set(distinct), forms)

    def compare(self, questioned: Template, profile: Profile) -> Comparison:
        """With the one form that it is most like, so that the distance between forms never passes for a loose hand."""
        forms = [[profile.references[index] for index in form] for form in profile.forms]
        place = int(np.argmin([_nearest(questioned, form) for form in forms])) if len(forms) > 1 else 0
        measures = measure(questioned, forms[place])
        nearest = measures[MEASURES.index("nearest_distance")]
        like_forgery = bool(profile.forgeries) and bool(_nearest(questioned, profile.forgeries) <= nearest)
        lone = profile.forms[place][0] in profile.lone_references
        return Comparison(measures, profile.norms[place], len(forms[place]), like_forgery, lone)

    def score_parts(self, comparison: Comparison) -> dict[str, float]:
        measures, own = (
            dict(zip(MEASURES, each.tolist(), strict=True)) for each in (comparison.measures, comparison.norms)
        )
        terms, offset = fuse(self.figures.fusion, measures, own, comparison.references)
        return {part: sum(terms.get(name, 0.0) for name in names) for part, names in PARTS.items()} | {
            "baseline": offset
        }

    def inspect(self, questioned: Template, reference: Template) -> Inspection:
        dense = match_patches(questioned, [reference])
        matches = match_pair(questioned.keypoints, reference.keypoints, LR_ON_PATCHES)
        return Inspection(-float(dense.log_distances[0]), matches, np.interp(dense.costs[0], ALIKE_TO_UNLIKE, (0, 1)))


def _nearest(questioned: Template, others: list[Template]) -> float:
    return float(match_patches(questioned, shortlist(questioned, others)).log_distances.min())


def _mutual_distances(references: list[Template]) -> Floats:
    distances = np.zeros((len(references),) * 2)
    for index in range(1, len(references)):
        distances[index, :index] = match_patches(references[index], references[:index]).log_distances
    return distances + distances.T


def _forms(distances: Floats) -> list[list[int]]:
    """The ways in which a signer signs. If no two references are alike, each stands alone."""
    closest = distances[np.triu_indices(len(distances), 1)].min(initial=0)
    reach = max(ALIKE_LOG_DISTANCE, closest + SPREAD_WITHIN_FORM) if closest <= ALIKE_LOG_DISTANCE else -np.inf
    return groups_of(-distances, -reach)


def _own_spread(form: list[Template]) -> Floats:
    """The mean measures of each reference against the rest."""
    if len(form) == 1:
        return np.zeros(len(MEASURES))
    tried = range(min(len(form), MAX_OWN_COMPARISONS))
    return np.mean([measure(form[index], form[:index] + form[index + 1 :]) for index in tried], axis=0)
