"""What a method does at each stage."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Protocol

from paraph.engine.arrays import Floats, Mask
from paraph.engine.classification.thresholds import Thresholds
from paraph.engine.features.template import Template
from paraph.engine.matching.lr.matcher import PairMatch
from paraph.engine.methods.model_files import Figures


@dataclass(frozen=True)
class Profile:
    """A signer, as one method knows them."""

    references: list[Template]
    forgeries: list[Template]
    norms: Floats  # what the method has learnt from comparing these with each other
    duplicates: frozenset[int] = frozenset()  # references that are only another scan of an earlier one

    @property
    def distinct_references(self) -> list[Template]:
        return [each for index, each in enumerate(self.references) if index not in self.duplicates]


@dataclass(frozen=True)
class Comparison:
    """A questioned signature against one signer. It holds all that scoring needs."""

    measures: Floats
    norms: Floats
    references: int
    like_forgery: bool = False


@dataclass(frozen=True)
class Inspection:
    """One pair in the detail that a picture needs."""

    nearness: float  # orders a signer's references
    matches: PairMatch
    differences: Floats  # for each questioned keypoint, from 0 (alike) to 1


class Method(Hashable, Protocol):
    model: str  # Named in every verdict. It changes with any weight or threshold.
    model_sha256: str
    template_version: str  # Changes when stored templates and profiles no longer hold.
    thresholds: Sequence[Thresholds]

    @property
    def figures(self) -> Figures:
        """What was fitted, as the model's folder holds it."""

    def describe(self, ink: Mask) -> Template: ...

    def profile(self, references: list[Template], forgeries: list[Template]) -> Profile: ...

    def compare(self, questioned: Template, profile: Profile) -> Comparison: ...

    def score_parts(self, comparison: Comparison) -> dict[str, float]:
        """Named log odds of genuine against forged, which add up to the score's."""

    def inspect(self, questioned: Template, reference: Template) -> Inspection: ...
