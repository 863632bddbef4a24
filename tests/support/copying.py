"""Ways in which a forger copies a signature."""

import cv2
import numpy as np

from paraph.lab.synthetic.another_day import reshaped
from paraph.lab.synthetic.samples import SampleSigner, as_group4
from tests.support.images import saved


def moved(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Turned by up to 5 degrees, and resized by up to a quarter."""
    return reshaped(image, cv2.getRotationMatrix2D((0, 0), rng.uniform(-5, 5), 1.25 ** rng.uniform(-1, 1))[:, :2])


def reprinted(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Moved, stretched a little by the paper feed, blurred, speckled and thresholded again."""
    fed = reshaped(moved(image, rng), np.diag(rng.uniform(0.98, 1.02, 2)))
    soft = cv2.GaussianBlur(fed, (0, 0), rng.uniform(0.5, 1.0)) + rng.normal(0, 8, fed.shape)
    return np.where(soft < rng.uniform(140, 200), 0, 255).astype(np.uint8)


def on_cheque(image: np.ndarray, rng: np.random.Generator) -> bytes:
    return SampleSigner(int(rng.integers(2**31))).cheque_file(image)


COPIES = {
    "turned and resized": lambda image, rng: as_group4(moved(image, rng)),
    "the same, as a poor JPEG": lambda image, rng: saved(moved(image, rng), "JPEG", quality=30),
    "printed and scanned": lambda image, rng: as_group4(reprinted(image, rng)),
    "pasted on a cheque": lambda image, rng: on_cheque(moved(image, rng), rng),
}
