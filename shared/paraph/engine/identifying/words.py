"""The second paper's system as an identifier. Any change to the gallery fits the vocabulary and the SVMs again."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
from scipy.special import expit

from paraph.engine.classification.one_versus_all import fit_machines
from paraph.engine.classification.visual_words import learn_vocabulary, word_histograms
from paraph.engine.features.extractors import EXTRACTORS
from paraph.engine.identifying.contract import Search, Summary
from paraph.engine.imaging.signature import Signature
from paraph.engine.methods.contract import Profile
from paraph.engine.pipeline import DescribedSignature
from paraph.errors import UnfitGallery

# Chosen on the training writers. Five references each are too few for the paper's grid.
WORDS, COST, GAMMA = 500, 64, 0.5
MIN_MARGIN = -0.3  # The paper names someone whatever the margin.
MAX_REFERENCES = 10


class Words:
    max_signers = 200  # The fit must end well inside a stage's time limit.

    def __init__(self, descriptor: str) -> None:
        self.name = f"{descriptor}-svm"
        self._extract = EXTRACTORS[descriptor]
        self._extract(np.ones((1, 1), np.uint8))  # A missing extra is a wrong setting, and is said at once.

    def summarise(self, _profile: Profile, references: Iterable[Signature], /) -> Summary:
        return [self._extract(each.ink).keypoints.descriptors for each in islice(references, MAX_REFERENCES)]

    def prepare(self, summaries: Sequence[Summary]) -> Search:
        images = [each for summary in summaries for each in summary]
        if len(summaries) < 2 or not any(map(len, images)):
            raise UnfitGallery(
                f"{self.name} needs at least two signers with keypoints; the default identifier does not"
            )
        vocabulary = learn_vocabulary(images, WORDS, np.random.default_rng(0))
        labels = np.repeat(np.arange(len(summaries)), list(map(len, summaries)))
        machines = fit_machines(word_histograms(images, vocabulary), labels, COST, GAMMA)

        def search(questioned: DescribedSignature, _profile_of: object) -> dict[int, float]:
            descriptors = self._extract(questioned.signature.ink).keypoints.descriptors
            margins = machines.margins(word_histograms([descriptors], vocabulary))[0]
            claimed = np.flatnonzero(margins > MIN_MARGIN).tolist() if len(descriptors) else []
            return {place: float(expit(4 * (margins[place] - MIN_MARGIN))) for place in claimed}

        return search
