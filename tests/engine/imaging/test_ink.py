import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.engine.imaging.ink import binarise, bounding_box, median_filter
from paraph.engine.imaging.marks import find_marks
from paraph.engine.imaging.signature import without_specks


def test_otsu_finds_pale_ink_on_grey_paper(person):
    truth = person.pixels() == 0
    noisy = np.where(truth, 130, 190) + np.random.default_rng(0).normal(0, 5, truth.shape)
    assert np.array_equal(binarise(noisy.astype(np.uint8)), truth)


def test_the_grain_of_blank_paper_is_not_ink():
    assert not binarise(np.random.default_rng(0).normal(220, 6, (100, 300)).clip(0, 255).astype(np.uint8)).any()


@pytest.mark.parametrize("width", [1, 2])
def test_the_median_filter_keeps_thin_strokes_and_drops_specks(width):
    strokes = np.zeros((60, 60), np.uint8)
    strokes[50 : 50 + width, 5:55] = 1
    for offset in range(width):
        strokes[np.arange(5, 40), np.arange(5, 40) + offset] = 1
    dirty = strokes.copy()
    dirty[5, 40] = dirty[30, 5:7] = 1
    cleaned = median_filter(dirty)
    assert not (cleaned > strokes).any()
    assert cleaned.sum() >= strokes.sum() - 4


@given(st.sets(st.tuples(st.integers(0, 39), st.integers(0, 29)), min_size=1))
def test_the_bounding_box_is_tight(pixels):
    ink, (x, y) = np.zeros((30, 40), np.uint8), np.array(list(pixels)).T
    ink[y, x] = 1
    assert bounding_box(ink) == (x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1)


def test_dust_far_from_the_writing_is_left_out(person):
    ink = np.pad(binarise(person.pixels()), 200)
    dusty = ink.copy()
    dusty[5:8, 5:8] = 1
    marks = find_marks(dusty)
    assert np.array_equal(marks.only(without_specks(marks, marks.areas > 0), ink.shape), ink)
