"""CPU for each stage, and for one L&R pair beside OpenCV's usual matching. Each image is questioned once."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from tabulate import tabulate

import paraph
from benchmarks.inputs import REFERENCES, accounts_in
from paraph import pipeline
from paraph.features.keypoints import Keypoints
from paraph.matching.lr.matcher import match_pair
from paraph.matching.lr.parameters import LRParameters
from paraph.methods.catalogue import load_method
from paraph.settings import load_settings

QUESTIONED_OF_A_KIND = 4
OPENCV, SIGNET = "OpenCV ratio test and estimateAffinePartial2D", "SigNet-F's layers in PyTorch, no decoding or SVM"
spent: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.process_time()
    yield
    spent[name].append(1000 * (time.process_time() - start))


def opencv_pair(questioned: Keypoints, reference: Keypoints) -> None:
    pairs = cv2.BFMatcher().knnMatch(questioned.descriptors, reference.descriptors, k=2)
    good = [pair[0] for pair in pairs if len(pair) == 2 and pair[0].distance < 0.8 * pair[1].distance]
    if len(good) >= 3:
        ours, theirs = questioned.points[[m.queryIdx for m in good]], reference.points[[m.trainIdx for m in good]]
        cv2.estimateAffinePartial2D(theirs[:, None].view(float), ours[:, None].view(float))


def signet() -> Callable[[], object]:
    """The field's usual network, with random weights, which time the same."""
    import torch
    from torch import nn

    def convolution(*shape: int) -> list[nn.Module]:
        return [nn.Conv2d(*shape), nn.BatchNorm2d(shape[1]), nn.ReLU()]

    def dense(inputs: int) -> list[nn.Module]:
        return [nn.Linear(inputs, 2048), nn.BatchNorm1d(2048), nn.ReLU()]

    pool = nn.MaxPool2d(3, 2)
    layers = [*convolution(1, 96, 11, 4), pool, *convolution(96, 256, 5, 1, 2), pool, *convolution(256, 384, 3, 1, 1)]
    layers += [*convolution(384, 384, 3, 1, 1), *convolution(384, 256, 3, 1, 1), pool, nn.Flatten()]
    network = nn.Sequential(*layers, *dense(3840), *dense(2048)).eval().requires_grad_(False)
    return lambda: network(torch.rand(1, 1, 150, 220))


def time_method(name: str, signer: paraph.Signer, images: list[bytes]) -> None:
    settings = load_settings()
    method = load_method(name, settings.model)
    with timed(f"{name}: profile of {REFERENCES} references"):
        profile = paraph.Signer(signer.references, []).profile(method)
    for image in images[::2]:
        with timed(f"{name}: preprocess"):
            findings = pipeline.preprocess(image)
        with timed(f"{name}: features"):
            described = pipeline.extract(findings, method)
        with timed(f"{name}: match"):
            matched = pipeline.match(described, {"": profile}, method)
        with timed(f"{name}: classify"):
            pipeline.classify(matched, method, None, settings)
        for signature in described.signatures if name == "lr-bayes" else ():
            for reference in profile.references:
                with timed("one L&R pair on SIFT"):
                    match_pair(signature.template.keypoints, reference.keypoints, LRParameters())
                with timed(OPENCV):
                    opencv_pair(signature.template.keypoints, reference.keypoints)
    signer.profile(method)
    for image in images[1::2]:
        with timed(f"{name}: paraph.verify"):
            paraph.verify(image, signer, name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    baseline = signet()
    with accounts_in(parser.parse_args().folder) as accounts:
        for account in accounts:
            signer = paraph.enrol(account.genuine[:REFERENCES])
            paths = [*account.genuine[REFERENCES:][:QUESTIONED_OF_A_KIND], *account.forged[:QUESTIONED_OF_A_KIND]]
            for name in ("fused", "lr-bayes"):
                time_method(name, signer, [path.read_bytes() for path in paths])
            for _ in range(QUESTIONED_OF_A_KIND):
                with timed(SIGNET):
                    baseline()
    against = {"one L&R pair on SIFT": OPENCV, "fused: paraph.verify": SIGNET, "lr-bayes: paraph.verify": SIGNET}
    rows = [
        (
            name,
            np.mean(ms),
            np.percentile(ms, 95),
            np.mean(ms) / np.mean(spent[against[name]]) if name in against else None,
        )
        for name, ms in spent.items()
    ]
    print(tabulate(rows, ("CPU on one thread", "mean ms", "p95 ms", "x baseline"), floatfmt=".2f"))


if __name__ == "__main__":
    main()
