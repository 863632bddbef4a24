"""Names for the arrays that pass between steps. Images are indexed [row, column]; points are (x, y)."""

from typing import TypeAlias

import numpy as np

Grey: TypeAlias = np.ndarray  # uint8; 0 is black and 255 is white
Mask: TypeAlias = np.ndarray  # uint8; 1 is ink and 0 is paper
Floats: TypeAlias = np.ndarray
Indices: TypeAlias = np.ndarray
Flags: TypeAlias = np.ndarray
