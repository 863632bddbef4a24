"""Lay points exactly on a signature's strokes. A map has a row for each term: x, y, 1 and perhaps two more."""

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Indices
from paraph.engine.features.imprint import MARGIN_PX

_STIFFNESS = {terms: np.diag([0.1, 0.1, 0.02, 0.1, 0.1][:terms] * 2).astype(np.float32) for terms in (3, 5)}


def distance_field(strokes: Indices) -> Floats:
    """Each pixel's distance to the nearest stroke, and its slopes in x and y."""
    paper = np.ones(strokes.max(axis=0)[::-1] + MARGIN_PX + 1, np.uint8)
    paper[strokes[:, 1], strokes[:, 0]] = 0
    distances = cv2.distanceTransform(paper, cv2.DIST_L2, 3)
    slopes = (cv2.Sobel(distances, cv2.CV_32F, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1)))
    return cv2.merge([distances, *slopes])


def sample(field: Floats, points: Floats) -> Floats:
    return cv2.remap(field, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def precise_step(points: Floats, samples: Floats, tolerance: float) -> Floats:
    """One robust Gauss-Newton step for each map."""
    distances, terms = samples[..., :1], points.shape[-1]
    jacobian = np.concatenate([samples[..., 1:2] * points, samples[..., 2:] * points], axis=2)
    weighted = (jacobian / (1 + (distances / tolerance) ** 2)).swapaxes(1, 2)
    return (
        np.linalg.solve(weighted @ jacobian + _STIFFNESS[terms], weighted @ distances)
        .reshape(-1, 2, terms)
        .swapaxes(1, 2)
        .astype(np.float32)
    )
