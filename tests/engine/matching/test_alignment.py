import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from paraph.engine.features.canvas import HEIGHT, POINTS, WIDTH
from paraph.engine.matching.alignment import align


@given(st.floats(-0.15, 0.15), st.floats(-8, 8), st.integers(0, 99))
def test_alignment_pairs_shuffled_points_through_a_turn_and_a_wave(turn, wave, seed):
    rng = np.random.default_rng(seed)
    points = rng.uniform(0.1, 0.9, (POINTS, 2)) * [WIDTH, HEIGHT]
    # Each descriptor occurs four times, so likeness alone cannot pair the points.
    descriptors = np.tile(rng.standard_normal((POINTS // 4, 64)), (4, 1))
    descriptors /= np.linalg.norm(descriptors, axis=1, keepdims=True)
    centre = np.array([WIDTH, HEIGHT]) / 2
    moved = (points - centre) @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]] + centre
    moved[:, 1] += wave * np.sin(2 * np.pi * points[:, 0] / WIDTH)
    order = rng.permutation(POINTS)

    found = align(descriptors[None], points[None], descriptors[None, order], moved[None, order])
    assert np.mean(found.backward[0] == order) > 0.97
    assert np.mean(order[found.forward[0]] == np.arange(POINTS)) > 0.97
    assert found.forward_drift.mean() < 0.002
