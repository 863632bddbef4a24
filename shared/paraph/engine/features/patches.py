"""Describe a signature with the stroke network."""

import cv2
import numpy as np

from paraph.engine.features.canvas import Canvas
from paraph.engine.features.keypoints import Keypoints
from paraph.engine.features.template import Template
from paraph.engine.inference import Network

CORRELATION_BLUR_PX = 1.15


def describe_patches(canvas: Canvas, network: Network) -> Template:
    descriptors, weights, style = network.run(pixels=canvas.pixels, points=canvas.points)
    # Half the size and half precision, since a template crosses Redis once and is read from the store each night.
    soft = cv2.GaussianBlur(cv2.pyrDown(cv2.convertScaleAbs(canvas.pixels, alpha=255)), (0, 0), CORRELATION_BLUR_PX)
    descriptors = descriptors.astype(np.float16)
    # The canvas has taken out turn and size, so to L&R every point has the same.
    same = np.ones(len(canvas.points), np.float32)
    keypoints = Keypoints(canvas.points.view(np.complex64)[:, 0], same, same, same, same > 0, descriptors, soft, 2)
    return Template(keypoints, canvas.to_image, weights=weights, style=style, pen_width_px=canvas.pen_width_px)
