"""The default method: dense matching of learned patches, fused with L&R on the same descriptors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from paraph.engine.arrays import Mask
from paraph.engine.classification.fusion import Fusion, fuse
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
        # A second scan of one signature is no second reference: it would pass for a very steady hand.
        distinct: list[int] = []
        for index, reference in enumerate(references):
            if not distinct or _nearest(reference, [references[each] for each in distinct]) > DUPLICATE_LOG_DISTANCE:
                distinct.append(index)
        own = [
            measure(references[index], [references[other] for other in distinct if other != index])
            for index in distinct[:MAX_OWN_COMPARISONS]
            if len(distinct) > 1
        ]
        norms = np.mean(own, axis=0) if own else np.zeros(len(MEASURES))
        return Profile(references, forgeries, norms, frozenset(range(len(references))) - set(distinct))

    def compare(self, questioned: Template, profile: Profile) -> Comparison:
        references = profile.distinct_references
        measures = measure(questioned, references)
        nearest = measures[MEASURES.index("nearest_distance")]
        like_forgery = bool(profile.forgeries) and bool(_nearest(questioned, profile.forgeries) < nearest)
        return Comparison(measures, profile.norms, len(references), like_forgery)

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
