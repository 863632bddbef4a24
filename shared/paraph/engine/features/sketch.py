"""One short vector for a signature, for choosing which signers of a large gallery are worth verifying against."""

from collections.abc import Sequence

import numpy as np

from paraph.engine.arrays import Floats
from paraph.engine.features.template import Template

# Descriptors are pooled softly around these places, in shares of the image. Chosen on the training writers.
CELLS = np.array([complex(x, y) for x in np.linspace(0.12, 0.88, 6) for y in (0.3, 0.7)])
CELL_SIZE = 0.07 + 0.15j


def sketch(templates: Sequence[Template]) -> Floats:
    """Of unit length. Several signatures of one person give their mean."""
    return _unit(np.sum([_pooled(each) for each in templates], axis=0)).astype(np.float32)


def _pooled(template: Template) -> Floats:
    found = template.keypoints
    across = (found.points.real / found.extent.real - CELLS.real[:, None]) / CELL_SIZE.real
    down = (found.points.imag / found.extent.imag - CELLS.imag[:, None]) / CELL_SIZE.imag
    return _unit((np.exp(-(across**2 + down**2) / 2) @ found.vectors).ravel())


def _unit(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) + 1e-9)
