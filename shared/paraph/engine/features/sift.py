"""SIFT keypoints of a signature (Lowe, 2004), from OpenCV. The settings were chosen on the training writers."""

import cv2
import numpy as np

from paraph.engine.arrays import Mask
from paraph.engine.features.interest_points import as_template, framed, opencv_frames
from paraph.engine.features.template import Template

AREA_PX, MARGIN_PX = 20_000, 8
MAX_KEYPOINTS = 400
LAYERS = 5  # To an octave. Lowe's 3 leave a simple flourish too few points.
CONTRAST_THRESHOLD = 0.04
EDGE_THRESHOLD = 20  # Twice Lowe's, since all of a signature is edges.


def describe_with_sift(ink: Mask) -> Template:
    image, to_ink = framed(ink, AREA_PX, MARGIN_PX)
    found, raw = cv2.SIFT.create(MAX_KEYPOINTS, LAYERS, CONTRAST_THRESHOLD, EDGE_THRESHOLD).detectAndCompute(
        image, None
    )
    # Square roots, so that a few strong gradients do not rule the distance.
    return as_template(image, to_ink, opencv_frames(found), np.sqrt(np.reshape(raw if found else [], (-1, 128))))
