"""Each step of the 2008 paper's section 2, on a planted truth."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from paraph.engine.matching.lr import affine, fusion, hough, probability
from paraph.engine.matching.lr.matcher import highest_priority
from paraph.engine.matching.lr.matches import Matches
from paraph.engine.matching.lr.parameters import LRParameters
from paraph.engine.matching.lr.pixels import pixel_correlation
from paraph.engine.matching.lr.ransac import ransac
from paraph.engine.matching.lr.semi_local import violates_semi_local

PARAMS = LRParameters(location_bin=0.25, max_neighbour_stretch=1.7)
EXTENT = 400 + 200j
IDENTITY = np.array([[1, 1j, 0]])


def scattered(count, seed=0):
    rng = np.random.default_rng(seed)
    return rng.uniform(0, 400, count) + 1j * rng.uniform(0, 200, count)


def matches_of(reference, questioned, turn=0.0, octaves=0.0):
    count = len(reference)
    return Matches(
        reference, questioned, np.full(count, octaves), np.full(count, turn), np.arange(count), EXTENT, EXTENT
    )


def first(count, total):
    return (np.arange(total) < count)[None]


@pytest.mark.parametrize(("degrees", "octave", "angle_bin"), [(0, 0, 0), (60, 1, 2), (-30, -1, 11)])
def test_the_fullest_hough_bin_holds_the_planted_similarity(degrees, octave, angle_bin):
    turn, points = np.radians(degrees), scattered(30)
    moved = points * 2.0**octave * np.exp(1j * turn) + (13 - 7j)
    moved[20:] = scattered(10, seed=1)
    bins = hough.vote(matches_of(points, moved, turn + 0.01, octave + 0.01), PARAMS)
    fullest = bins.members.sum(axis=1).argmax()
    assert bins.members[fullest, :20].all()
    assert (bins.angles[fullest], bins.octaves[fullest]) == (angle_bin, octave)


@pytest.mark.parametrize(("count", "bins"), [(0, 0), (3, 0), (4, 16)])
def test_a_bin_needs_four_votes_and_each_match_casts_sixteen(count, bins):
    points = np.full(count, EXTENT / 2)
    assert len(hough.vote(matches_of(points, points), PARAMS).keys) == bins


def test_a_bin_with_a_fuller_neighbour_is_no_peak_even_across_the_ends_of_the_circle():
    def key(x, angle):
        return (x + 2048 << 36) + (2048 << 24) + (angle << 12) + 2048

    votes = {key(0, 0): 5, key(0, 11): 6, key(1, 11): 4, key(3, 11): 4}
    bins = hough.Bins(np.array(list(votes)), np.vstack([first(count, 6) for count in votes.values()]))
    assert hough.is_peak(bins, PARAMS).tolist() == [False, True, False, True]


def test_linear_correlation_is_the_larger_of_the_two_images():
    cloud, line = scattered(40), np.arange(40) * (3 + 2j)
    everything = first(40, 40)
    expected = abs(np.corrcoef(cloud.real, cloud.imag)[0, 1])
    assert affine.linear_correlation(everything, matches_of(cloud, cloud))[0] == pytest.approx(expected)
    assert affine.linear_correlation(everything, matches_of(cloud, line))[0] == pytest.approx(1)
    assert affine.linear_correlation(everything, matches_of(np.arange(40) + 5j, cloud))[0] == 1


def test_p_fast_follows_its_formula():
    bins = hough.Bins(np.array([2048]), first(6, 100))
    chance = 8 * (1 / 16) * (1 / 12) * 0.6 * (0.25 / 9 + 1 / 4)
    odds = probability.fast_log_odds(bins, matches_of(scattered(100), scattered(100)), PARAMS)
    assert odds[0] == pytest.approx(np.log(0.01 / binom.sf(5, 100, chance)))


def test_p_lowe_counts_only_the_matches_inside_the_outline():
    points = scattered(50)
    matches = matches_of(points, np.where(np.arange(50) < 30, points, points + 1000))
    odds = probability.lowe_log_odds(first(5, 50), IDENTITY, matches, PARAMS)
    assert odds[0] == pytest.approx(np.log(0.01 / binom.sf(4, 30, 1 / 384)))


@given(st.lists(st.complex_numbers(max_magnitude=3), min_size=3, max_size=3))
def test_the_affine_fit_recovers_any_transform_from_its_own_members(planted):
    points = scattered(20)
    moved = affine.transform_points(np.array(planted), points)
    moved[12:] += 99
    assert affine.fit_affine(first(12, 20), matches_of(points, moved))[0] == pytest.approx(planted, abs=1e-3)


@pytest.mark.parametrize(
    ("across", "down", "distorted"),
    [(1, 1j, False), (1.4j, -1.2, False), (2.1, 1j, True), (1, 0.8 + 0.8j, True), (1, -1j, True), (0, 0, True)],
)
def test_stretched_sheared_mirrored_and_flat_transforms_are_distorted(across, down, distorted):
    assert affine.is_distorted(np.array([[across, down, 5]]), PARAMS)[0] == distorted


def test_top_down_matching_adds_the_pooled_matches_that_agree():
    points = scattered(9)
    errors = np.array([0, 0, 0, 0, 45, 20j, 55, 30j, 0])
    members = affine.match_top_down(first(4, 9), IDENTITY, first(8, 9)[0], matches_of(points, points + errors), PARAMS)
    assert members.tolist() == first(6, 9).tolist()


@pytest.mark.parametrize(("inliers", "approved", "kept"), [(25, True, 25), (15, False, 30)])
def test_ransac_approves_only_when_over_two_thirds_agree(inliers, approved, kept):
    points = scattered(30)
    errors = np.where(np.arange(30) < inliers, 0, 300 * np.exp(2.4j * np.arange(30)))
    members, verdicts = ransac(first(30, 30), matches_of(points, points + errors), PARAMS, np.random.default_rng(0))
    assert (verdicts[0], members.tolist()) == (approved, first(kept, 30).tolist())


@pytest.mark.parametrize(
    ("approved", "survivor"), [([False, False], range(10)), ([True, False], range(5)), ([True, True], range(5, 10))]
)
def test_fusion_pools_like_hypotheses_unless_ransac_approved_one(approved, survivor):
    points = scattered(15)
    matches = matches_of(points, points + np.repeat([0, 3, 200], 5))
    members = np.repeat(np.eye(3, dtype=bool), 5, axis=1)
    fused, _ = fusion.fuse(members, np.array([*approved, False]), np.array([5.0, 9, 1]), matches, PARAMS)
    assert [np.flatnonzero(row).tolist() for row in fused] == [list(survivor), list(range(10, 15))]


def test_semi_local_constraints_pass_a_turned_copy_and_catch_a_displaced_match():
    points = scattered(40)
    turned = points * 1.3 * np.exp(2j)
    assert not violates_semi_local(np.ones(40, bool), matches_of(points, turned), PARAMS).any()
    turned[7] = turned[np.abs(points - points[7]).argmax()] + 5
    violations = violates_semi_local(np.ones(40, bool), matches_of(points, turned), PARAMS)
    assert violations[7]
    assert violations.sum() < 5


def test_semi_local_constraints_check_angles_as_well_as_neighbours():
    points = scattered(40)
    assert violates_semi_local(np.ones(40, bool), matches_of(points, points.conj()), PARAMS).mean() > 0.9


def test_pixel_correlation_is_high_only_under_the_true_transform(person):
    image = cv2.GaussianBlur(255 - person.pixels(), (0, 0), 2)
    shifted = np.pad(image, ((30, 0), (50, 0)))
    assert pixel_correlation(np.array([1, 1j, 50 + 30j]), image, shifted) == pytest.approx(1, abs=1e-4)
    assert pixel_correlation(IDENTITY[0], image, shifted) < 0.3


def test_priority_puts_ransac_before_probability():
    odds = np.array([90.0, 10, 20, 99])
    assert highest_priority(np.array([True, True, True, False]), np.array([False, True, True, True]), odds) == 2
