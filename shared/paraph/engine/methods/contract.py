"""What a method does at each stage."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from paraph.engine.arrays import Floats, Mask
from paraph.engine.classification.thresholds import Thresholds
from paraph.engine.features.template import Template
from paraph.engine.matching.lr.matcher import PairMatch
from paraph.engine.methods.model_files import Figures

PEN = "pen"  # The part of a score, if a method has one, that comes from the pen and not from the hand.


@dataclass(frozen=True)
class Profile:
    """A signer, as one method knows them."""

    references: list[Template]
    forgeries: list[Template]
    norms: Floats  # what the method has learnt from comparing these with each other
    duplicates: frozenset[int] = frozenset()  # references that are only another scan of an earlier one
    forms: tuple[tuple[int, ...], ...] = ()  # the distinct references in groups that are alike, if the method can tell
    shared_ink: Mapping[int, float] = field(default_factory=dict)  # how much of a reference's ink the others have too

    @property
    def lone_references(self) -> list[int]:
        """Those that no other is like. Each may be somebody else's signature, so none can get a cheque accepted."""
        return [form[0] for form in self.forms if len(form) == 1] if len(self.forms) > 1 else []

    def doubts(self, names: Sequence[str]) -> list[str]:
        """What a person should check. `names` are those of the references."""
        groups = ["(" + ", ".join(names[index] for index in form) + ")" for form in self.forms if len(form) > 1]
        found = []
        if lone := ", ".join(names[index] for index in self.lone_references):
            found.append(
                f"no other reference is like {lone}; it may be a stranger's, so a cheque that matches it goes to review"
            )
        if len(groups) > 1:
            found.append(
                f"the references fall into unlike groups; check that each is this signer's: {' '.join(groups)}"
            )
        return found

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
    lone_reference: bool = False  # It is most like a reference that is unlike the signer's others.
    shares_print: bool = False  # Print or a stamp, on it and on a reference, may be what matches.
    inconclusive: bool = False  # A mismatch would be the fault of poor references or of another pen.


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
