"""CPU of the Python interface on one thread. Kinds of work take turns, so that a busy spell falls on all alike."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator

import cv2
import numpy as np

import paraph
from benchmarks.baseline import Baseline
from benchmarks.inputs import REFERENCES, Account, on_cheque
from benchmarks.table import Row
from paraph.engine import pipeline
from paraph.engine.features.keypoints import Keypoints
from paraph.engine.imaging.decoding import decode
from paraph.engine.matching.lr.matcher import match_pair
from paraph.engine.matching.lr.parameters import LRParameters
from paraph.engine.methods.catalogue import load_method
from paraph.lab.synthetic.samples import SampleSigner
from paraph.settings import load_settings
from tests.support.images import saved

MS = "ms CPU"


class Clock:
    def __init__(self) -> None:
        self._spent = defaultdict(list)

    def __call__(self, name: str, work: Callable[..., object], *arguments: object) -> object:
        start = time.process_time()
        result = work(*arguments)
        self._spent[name].append(1000 * (time.process_time() - start))
        return result

    def __getitem__(self, name: str) -> float:
        """The first call, which loads the models, is left out."""
        return float(np.mean(self._spent[name][1:] or self._spent[name]))


def rows(accounts: list[Account]) -> Iterator[Row]:
    clock = Clock()
    baseline = Baseline([path.read_bytes() for account in accounts for path in account.genuine[:7]])
    for number, account in enumerate(accounts):
        _verify(account, number, baseline, clock)
    _many_references(clock)
    name, signet = f"SigNet-F on {baseline.runtime}", clock["baseline"]
    yield Row("`verify`, cropped signature", clock["crop"], MS, name, signet, at_most=0.5)
    yield Row("`verify`, whole 200 dpi bitonal cheque", clock["cheque"], MS, name, signet, at_most=1.3)
    yield Row("`verify`, 50 references (generated)", clock["verify 50"], MS, "5", clock["verify 5"], at_most=2)
    yield Row("`verify`, 300 dpi colour JPEG", clock["300 dpi"], MS, name, signet)
    yield Row("`verify`, 600 dpi colour JPEG", clock["600 dpi"], MS, "300 dpi", clock["300 dpi"])
    yield Row("`verify`, `lr-bayes`", clock["lr-bayes"], MS, name, signet)
    yield Row("one L&R pair on SIFT", clock["L&R"], MS, "OpenCV's ratio test and RANSAC", clock["OpenCV"])
    yield Row("`enrol`, 5 references", clock["enrol"], MS)
    yield Row("`enrol`, 50 references (generated)", clock["enrol 50"], MS, "5", clock["enrol 5"])
    yield from _identify(accounts, clock)


def _verify(account: Account, number: int, baseline: Baseline, clock: Clock) -> None:
    signer = clock("enrol", paraph.enrol, account.genuine[:REFERENCES])
    paths = account.questioned
    for path in paths[:4]:
        clock("baseline", baseline.verify, path.read_bytes())
    for path in paths[:4]:
        clock("crop", paraph.verify, path.read_bytes(), signer)
    for cheque in [on_cheque(path, 2 * number + place) for place, path in enumerate(paths[4:6])]:
        clock("cheque", paraph.verify, cheque, signer)
    if number % 4 == 0:
        for dpi in (300, 600):
            grey = SampleSigner(dpi + number).cheque(decode(paths[-1]).pixels).pixels
            colour = cv2.cvtColor(cv2.resize(grey, None, fx=dpi / 200, fy=dpi / 200), cv2.COLOR_GRAY2RGB)
            clock(f"{dpi} dpi", paraph.verify, saved(colour, "JPEG"), signer)
        method = load_method("lr-bayes", load_settings().model)
        references = signer.profile(method).references
        clock("lr-bayes", paraph.verify, paths[-2].read_bytes(), signer, "lr-bayes")
        for each in pipeline.extract(pipeline.preprocess(paths[-1]), method).signatures:
            for reference in references:
                clock("L&R", match_pair, each.template.keypoints, reference.keypoints, LRParameters())
                clock("OpenCV", _opencv_pair, each.template.keypoints, reference.keypoints)


def _many_references(clock: Clock) -> None:
    """Generated, since no real writer has so many."""
    for person in map(SampleSigner, range(500, 506)):
        for count in (5, 50):
            signer = clock(f"enrol {count}", paraph.enrol, [person.genuine() for _ in range(count)])
            for image in [person.genuine() for _ in range(8)]:
                clock(f"verify {count}", paraph.verify, image, signer)


def _identify(accounts: list[Account], clock: Clock) -> Iterator[Row]:
    signers = {account.name: paraph.enrol(account.genuine[:REFERENCES]) for account in accounts}
    small, large = max(2, len(accounts) // 10), len(accounts)
    for method in ("verifier", "surf"):
        for size in (small, large):
            gallery = paraph.Gallery(dict(list(signers.items())[:size]))
            for account in accounts[:small]:
                for path in account.questioned[size == large :: 2][:3]:
                    clock(f"{method} {size}", paraph.identify, path, gallery, method)
        what = f"`identify` among {large}, `{method}`"
        yield Row(what, clock[f"{method} {large}"], MS, f"among {small}", clock[f"{method} {small}"])


def _opencv_pair(questioned: Keypoints, reference: Keypoints) -> None:
    pairs = cv2.BFMatcher().knnMatch(questioned.descriptors, reference.descriptors, k=2)
    good = [pair[0] for pair in pairs if len(pair) == 2 and pair[0].distance < 0.8 * pair[1].distance]
    if len(good) >= 3:
        ours, theirs = questioned.points[[m.queryIdx for m in good]], reference.points[[m.trainIdx for m in good]]
        cv2.estimateAffinePartial2D(theirs[:, None].view(float), ours[:, None].view(float))
