"""Changes that leave a signature its writer's own."""

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Grey

MAX_TURN_DEG = 11
MAX_RESIZE = 1.3
MIN_INK_LEFT = 0.25  # A faint signature could otherwise fade away altogether.


def on_another_day(image: Grey, rng: np.random.Generator) -> Grey:
    """Turn and resize a bitonal signature, and give it a finer or broader pen."""
    move = cv2.getRotationMatrix2D((0, 0), rng.uniform(-1, 1) * MAX_TURN_DEG, MAX_RESIZE ** rng.uniform(-1, 1))
    soft = cv2.GaussianBlur(reshaped(image, move[:, :2]), (0, 0), rng.uniform(0.5, 0.9))
    inked = cv2.threshold(soft, rng.uniform(120, 228), 255, cv2.THRESH_BINARY)[1]
    return inked if np.count_nonzero(inked == 0) > MIN_INK_LEFT * np.count_nonzero(image == 0) else image


def reshaped(image: Grey, matrix: Floats) -> Grey:
    """The whole image under a linear map, on white paper."""
    height, width = image.shape
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ matrix.T
    move = np.column_stack([matrix, 4 - corners.min(axis=0)])
    return cv2.warpAffine(image, move, (np.ptp(corners, axis=0) + 8).astype(int).tolist(), borderValue=255)
