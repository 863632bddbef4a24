"""Step 5: compare the images themselves under a transform."""

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Grey


def pixel_correlation(transform: Floats, reference: Grey, questioned: Grey) -> float:
    """Pearson's r between the reference's pixels and the questioned pixels that they map to. Paper is 0."""
    matrix = np.array([transform.real, transform.imag])
    mapped = cv2.warpAffine(questioned, matrix, reference.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    ours, theirs = (image.ravel() - np.float32(cv2.mean(image)[0]) for image in (mapped, reference))
    return float(ours @ theirs / (np.sqrt(ours @ ours) * np.sqrt(theirs @ theirs) + 1e-9))
