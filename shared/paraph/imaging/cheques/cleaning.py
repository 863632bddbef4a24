"""Keep the handwriting and drop the print, pixel by pixel, with a network trained on generated cheques."""

from functools import cache
from importlib.resources import files

import numpy as np

from paraph.arrays import Floats, Mask
from paraph.inference import Network

STRIDE_PX = 32


@cache
def _network() -> Network:
    return Network(files(__package__).joinpath("cleaner.onnx").read_bytes())


def handwriting_odds(ink: Mask) -> Floats:
    """Log odds for each pixel; they mean nothing where there is no ink."""
    padded = np.pad(ink, [(0, -side % STRIDE_PX) for side in ink.shape])
    return _network().run(ink=padded.astype(np.float32))[0][: ink.shape[0], : ink.shape[1]]
