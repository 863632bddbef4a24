"""The classic extractors by name. Each turns ink into a template that L&R and visual words can both use."""

from collections.abc import Callable
from typing import TypeAlias

from paraph.engine.arrays import Mask
from paraph.engine.features.corners import describe_with_fast, describe_with_orb
from paraph.engine.features.sift import describe_with_sift
from paraph.engine.features.surf import describe_with_gabor_surf, describe_with_surf
from paraph.engine.features.template import Template

Extractor: TypeAlias = Callable[[Mask], Template]

EXTRACTORS: dict[str, Extractor] = {
    "sift": describe_with_sift,
    "surf": describe_with_surf,
    "orb": describe_with_orb,
    "fast": describe_with_fast,
    "g-surf": describe_with_gabor_surf,
}
