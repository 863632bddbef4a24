"""Run the stroke network, without PyTorch."""

import os
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from paraph.features.canvas import Canvas
from paraph.features.keypoints import Keypoints
from paraph.features.template import Template

CORRELATION_BLUR_PX = 2.5


class PatchDescriber:
    def __init__(self, network: bytes) -> None:
        self._network = network

    @cached_property
    def _session(self) -> Any:
        """Made on first use, so that workers of the other stages never load the runtime."""
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read on import. Otherwise the runtime reports to its maker.
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        return onnxruntime.InferenceSession(self._network, options, providers=["CPUExecutionProvider"])

    def describe(self, canvas: Canvas) -> Template:
        descriptors, weights, style = self._session.run(
            None, {"pixels": canvas.pixels[None], "points": canvas.points[None]}
        )
        soft = cv2.GaussianBlur(cv2.convertScaleAbs(canvas.pixels, alpha=255), (0, 0), CORRELATION_BLUR_PX)
        # The canvas has taken out turn and size, so to L&R every point has the same.
        same = np.ones(len(canvas.points), np.float32)
        keypoints = Keypoints(canvas.points.view(np.complex64)[:, 0], same, same, same, same > 0, descriptors[0], soft)
        return Template(keypoints, canvas.to_image, weights[0], style[0], canvas.pen_width_px)
