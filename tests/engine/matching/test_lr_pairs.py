from dataclasses import replace

import cv2
import numpy as np
import pytest

from paraph.engine.features.keypoints import Keypoints
from paraph.engine.features.sift import describe_with_sift
from paraph.engine.imaging.ink import binarise
from paraph.engine.matching.lr.matcher import PairFeatures, match_pair
from paraph.engine.matching.lr.matches import match_descriptors
from paraph.engine.matching.lr.parameters import LRParameters
from paraph.lab.synthetic.another_day import reshaped
from paraph.lab.synthetic.samples import SampleSigner


def keypoints(image):
    return describe_with_sift(binarise(image)).keypoints


def some(points, count):
    return Keypoints(
        **{name: value if name in ("image", "shrunk") else value[:count] for name, value in vars(points).items()}
    )


def test_a_turned_copy_is_found_with_its_turn(person):
    image = person.pixels()
    turned = reshaped(image, cv2.getRotationMatrix2D((0, 0), -20, 1)[:, :2])
    found = match_pair(keypoints(turned), keypoints(image), LRParameters())
    ours, theirs = (each - each.mean() for each in (found.questioned_points, found.reference_points))
    assert np.degrees(np.angle(np.vdot(theirs, ours))) == pytest.approx(20, abs=2)
    assert found.features.pixel_correlation > 0.9
    assert found.features.ransac_approved
    assert found.features.largest_scale == pytest.approx(found.features.smallest_scale, rel=0.05)


def test_another_persons_signature_gives_no_transform():
    found = match_pair(keypoints(SampleSigner(2).pixels()), keypoints(SampleSigner(1).pixels()), LRParameters())
    assert found.features[2:] == PairFeatures(0, 0)[2:]


def test_all_twelve_features_repeat_exactly(person):
    pair = keypoints(person.pixels()), keypoints(person.pixels())
    features = match_pair(*pair, LRParameters()).features
    assert len(features) == 12
    assert features == match_pair(*pair, LRParameters()).features


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_keypoints_on_either_side_is_no_match(person, count):
    full = keypoints(person.pixels())
    for pair in ((some(full, count), full), (full, some(full, count))):
        assert match_pair(*pair, LRParameters()).features.transforms == 0


def test_a_match_needs_the_same_sign_and_a_like_response(person):
    points = keypoints(person.pixels())
    assert 0 < points.dark.mean() < 1
    assert len(match_descriptors(points, points, LRParameters()).turns) == len(points.points)
    for changed in (replace(points, dark=~points.dark), replace(points, responses=points.responses / 20)):
        assert len(match_descriptors(changed, points, LRParameters()).turns) == 0
