"""SigNet-F with an SVM for each writer, the field's usual system. Random weights take the same time as trained ones."""

import io
import time
from collections.abc import Callable

import cv2
import numpy as np
import torch
from PIL import Image
from sklearn.svm import SVC
from torch import nn

from paraph.engine.inference import Network
from paraph.lab.training.export import export

HEIGHT, WIDTH, FEATURES = 150, 220, 2048
OTHERS = 600  # Other people's signatures, which each writer's SVM is fitted against.


def signet() -> nn.Module:
    def convolution(*shape: int) -> list[nn.Module]:
        return [nn.Conv2d(*shape), nn.BatchNorm2d(shape[1]), nn.ReLU()]

    def dense(inputs: int) -> list[nn.Module]:
        return [nn.Linear(inputs, FEATURES), nn.BatchNorm1d(FEATURES), nn.ReLU()]

    pool = nn.MaxPool2d(3, 2)
    layers = [*convolution(1, 96, 11, 4), pool, *convolution(96, 256, 5, 1, 2), pool, *convolution(256, 384, 3, 1, 1)]
    layers += [*convolution(384, 384, 3, 1, 1), *convolution(384, 256, 3, 1, 1), pool, nn.Flatten()]
    return nn.Sequential(*layers, *dense(3840), *dense(FEATURES)).eval().requires_grad_(False)


class Baseline:
    """On the faster of PyTorch and ONNX Runtime. It only decodes and resizes the image, which flatters it."""

    def __init__(self, files: list[bytes]) -> None:
        torch.set_num_threads(1)
        network = signet()
        exported = Network(export(network, {"pixels": torch.zeros(1, 1, HEIGHT, WIDTH)}, ["features"]))
        runtimes = {
            "PyTorch": lambda pixels: network(torch.from_numpy(pixels)[None]).numpy()[0],
            "ONNX Runtime": lambda pixels: exported.run(pixels=pixels)[0],
        }
        self.runtime = min(runtimes, key=lambda name: _seconds(runtimes[name]))
        self._run = runtimes[self.runtime]
        features = [self._features(file) for file in files[: OTHERS + 5]]
        self._svm = SVC(class_weight="balanced").fit(features, np.arange(len(features)) < 5)

    def verify(self, file: bytes) -> float:
        return self._svm.decision_function([self._features(file)])[0]

    def _features(self, file: bytes) -> np.ndarray:
        grey = np.asarray(Image.open(io.BytesIO(file)).convert("L"))
        return self._run(1 - cv2.resize(grey, (WIDTH, HEIGHT))[None] / np.float32(255))


def _seconds(run: Callable[[np.ndarray], object]) -> float:
    run(pixels := np.zeros((1, HEIGHT, WIDTH), np.float32))
    start = time.process_time()
    for _ in range(20):
        run(pixels)
    return time.process_time() - start
