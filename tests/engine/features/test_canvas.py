import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from paraph.engine.features.canvas import POINTS, lay_out
from paraph.engine.imaging.ink import binarise
from paraph.lab.synthetic.another_day import reshaped
from paraph.lab.synthetic.samples import SampleSigner

WIDE = SampleSigner(1).pixels()


@given(st.floats(-12, 12), st.floats(0.8, 3))
def test_the_canvas_takes_out_turn_and_size(degrees, scale):
    moved = reshaped(WIDE, cv2.getRotationMatrix2D((0, 0), degrees, scale)[:, :2])
    plain, other = (cv2.GaussianBlur(lay_out(binarise(image)).pixels, (0, 0), 1.5).ravel() for image in (WIDE, moved))
    assert np.corrcoef(plain, other)[0, 1] > 0.85


@given(st.integers(0, 10_000))
def test_every_point_maps_back_onto_a_stroke(seed):
    image = SampleSigner(seed).pixels()
    canvas = lay_out(binarise(image))
    x, y = np.round(np.column_stack([canvas.points, np.ones(POINTS)]) @ canvas.to_image.T).astype(int).T
    assert np.percentile(cv2.distanceTransform(image, cv2.DIST_L2, 3)[y, x], 95) < 2.5
