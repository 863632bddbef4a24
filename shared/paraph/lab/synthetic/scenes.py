"""Small bitonal views of handwriting among print, with the truth of which ink is which."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from paraph.engine.arrays import Floats, Grey, Mask
from paraph.engine.imaging.ink import bounding_box
from paraph.lab.synthetic import stationery
from paraph.lab.synthetic.cheques import write_cheque
from paraph.lab.synthetic.handwriting import invent_handwriting
from paraph.lab.synthetic.printing import place
from paraph.lab.synthetic.stamps import invent_stamp
from paraph.lab.synthetic.typefaces import invent_line, sized

WIDTH, HEIGHT = 384, 224
# Making a patch takes longer than training on it, so each of this many is made once, and then moved about.
STOCK: dict[Callable[[np.random.Generator], Grey], int] = {
    invent_handwriting: 16_000,
    invent_line: 12_000,
    invent_stamp: 3_500,
}
CHEQUES, CHEQUE_SHARE = 2_500, 0.22
THRESHOLD = 128
HALO = 0.6  # Of the threshold. Print this near a stroke would be as dark without the print.


class Scene(NamedTuple):
    ink: Mask
    handwriting: Mask


def invent_scene(rng: np.random.Generator) -> Scene:
    if rng.random() < CHEQUE_SHARE:
        return _part_of_a_cheque(rng)
    written, printed = np.zeros((2, HEIGHT, WIDTH), np.uint8)
    quarter_turns = int(rng.choice(4, p=[0.88, 0.04, 0.04, 0.04]))
    for _ in range(rng.choice(3, p=[0.1, 0.7, 0.2])):
        _lay(
            written,
            _from_stock(invent_handwriting, rng),
            rng,
            90 * quarter_turns + rng.normal(0, rng.choice([2, 12])),
            0.16,
        )
    clutter = rng.choice([0, 0.6, 1.2, 2], p=[0.14, 0.3, 0.36, 0.2])
    form = np.zeros((WIDTH, WIDTH) if quarter_turns % 2 else (HEIGHT, WIDTH), np.uint8)
    for draw, rate in PRINT_RATES.items():
        for _ in range(rng.poisson(clutter * rate)):
            draw(form, rng)
    skew = rng.choice([0, 0.4, 1.5, 4], p=[0.3, 0.3, 0.3, 0.1]) * rng.standard_normal()
    _lay(printed, cv2.convertScaleAbs(form, alpha=rng.uniform(0.7, 1.2)), rng, 90 * quarter_turns + skew, 0)
    for _ in range(rng.poisson(0.33 * clutter)):
        _lay(printed, _from_stock(invent_stamp, rng), rng, rng.normal(0, rng.choice([4, 25])), 0.15)
    return _cropped(_scanned(written, printed, rng), rng)


def _part_of_a_cheque(rng: np.random.Generator) -> Scene:
    layers = _corner_of_cheque(int(rng.integers(CHEQUES)))
    centre = rng.normal([0.6, 0.55], [0.16, 0.13]) * layers.shape[1::-1]
    view = cv2.getRotationMatrix2D(centre.tolist(), rng.normal(0, 0.7) * rng.integers(2), rng.lognormal(0, 0.1))
    view[:, 2] += np.array([WIDTH, HEIGHT]) / 2 - centre
    ink, handwriting = cv2.split(cv2.warpAffine(layers, view, (WIDTH, HEIGHT)))
    return Scene((ink > rng.uniform(80, 140)).view(np.uint8), (handwriting > 30).view(np.uint8))


@cache
def _corner_of_cheque(number: int) -> Grey:
    """The ink of its lower right, and the handwriting there, as two channels."""
    rng = np.random.default_rng([number, 1])  # The tests' cheques have plain numbers as their seeds.
    writing = [np.where(_from_stock(invent_handwriting, rng) > THRESHOLD, 0, 255).astype(np.uint8) for _ in range(3)]
    cheque = write_cheque(writing[: rng.choice(3, p=[0.1, 0.75, 0.15])], writing[1:], rng, stacked=rng.random() < 0.5)
    halo = cv2.GaussianBlur(cheque.handwriting, (3, 3), 0.55)
    layers = cv2.merge([255 - cheque.bitonal(margin=rng.uniform(20, 45)), halo])
    return layers[len(layers) // 3 :, layers.shape[1] * 2 // 5 :].copy()


def _type(layer: Grey, rng: np.random.Generator) -> None:
    """One line or a paragraph. Large type is the most like handwriting."""
    height = rng.choice([rng.uniform(6, 14), rng.uniform(13, 28), rng.uniform(26, 75)], p=[0.25, 0.6, 0.15])
    left, top = rng.uniform(-80, layer.shape[1] - 80), rng.uniform(-20, len(layer))
    for row in range(rng.choice([1, 1, 1, 2, 2, 3, 6])):
        line = sized(_from_stock(invent_line, rng), height, rng)
        place(layer, 255 - line if rng.random() < 0.015 else line, left, top + row * height * 1.7)


# How many of each a scene of middling clutter has.
PRINT_RATES: dict[Callable[[Grey, np.random.Generator], None], float] = {
    _type: 1.7,
    stationery.signing_line: 0.6,
    stationery.box: 0.22,
    stationery.table: 0.08,
    stationery.ruled_paper: 0.07,
    stationery.guilloche: 0.1,
    stationery.sweeps: 0.1,
    stationery.screen: 0.07,
    stationery.dark_edge: 0.08,
    stationery.device: 0.35,
    stationery.smudge: 0.08,
    stationery.dust: 0.2,
}


def _from_stock(invent: Callable[[np.random.Generator], Grey], rng: np.random.Generator) -> Grey:
    return _stocked(invent, int(rng.integers(STOCK[invent])))


@cache
def _stocked(invent: Callable[[np.random.Generator], Grey], number: int) -> Grey:
    return invent(np.random.default_rng(number))


def _lay(layer: Grey, patch: Grey, rng: np.random.Generator, degrees: float, looseness: float) -> None:
    """About the middle of the layer. `looseness` is how much its size, shape and place vary."""
    middle = np.array(patch.shape[::-1]) / 2
    linear = cv2.getRotationMatrix2D((0, 0), degrees, rng.lognormal(0, looseness))[:, :2]
    linear = linear @ (np.eye(2) + rng.normal(0, 0.4 * looseness, (2, 2)))
    target = rng.normal([WIDTH / 2, HEIGHT / 2], np.array([1.3 * WIDTH, HEIGHT]) * looseness)
    moved = cv2.warpAffine(patch, np.column_stack([linear, target - linear @ middle]), (WIDTH, HEIGHT))
    np.maximum(layer, moved, out=layer)


def _scanned(written: Grey, printed: Grey, rng: np.random.Generator) -> Scene:
    """Both layers take the same wear, so that wear tells nothing of which is which."""
    layers = cv2.merge([cv2.convertScaleAbs(written, alpha=rng.uniform(0.9, 1.25)), printed])
    if rng.random() < 0.2:  # A thumbnail or a fax.
        coarse = np.round(np.array([WIDTH, HEIGHT]) * rng.uniform(0.4, 0.85) * [1, rng.choice([1, 1, 0.7])])
        layers = cv2.resize(layers, coarse.astype(int).tolist(), interpolation=cv2.INTER_AREA)
        layers = cv2.resize(
            layers, (WIDTH, HEIGHT), interpolation=int(rng.choice([cv2.INTER_NEAREST, cv2.INTER_LINEAR]))
        )
    written, printed = cv2.split(cv2.GaussianBlur(layers, (5, 5), rng.uniform(0.2, 0.8)))
    threshold = THRESHOLD * rng.choice([rng.uniform(0.75, 1.1), rng.uniform(0.4, 0.75)], p=[0.75, 0.25])
    top, left = rng.integers(0, 200, 2)
    grain = _grain(int(rng.integers(2)))[top : top + HEIGHT, left : left + WIDTH] * np.float32(rng.uniform(0, 0.22))
    ink = np.maximum(written, printed) * (1 + grain) > threshold
    return Scene(ink.view(np.uint8), (written > np.minimum(HALO * threshold, printed)).view(np.uint8))


@cache
def _grain(coarseness: int) -> Floats:
    noise = np.random.default_rng(0).standard_normal((HEIGHT + 200, WIDTH + 200), np.float32)
    grain = cv2.GaussianBlur(noise, (0, 0), 0.4 + 0.5 * coarseness)
    return grain / grain.std()


def _cropped(scene: Scene, rng: np.random.Generator) -> Scene:
    """Often cut close around the handwriting, as a snippet is, right through any print."""
    box = bounding_box(scene.handwriting & scene.ink)
    if box is None or rng.random() < 0.7:
        return scene
    left, top, right, bottom = rng.integers(0, 25, 4)
    kept = np.zeros_like(scene.ink)
    kept[max(0, box.y - top) : box.y + box.height + bottom, max(0, box.x - left) : box.x + box.width + right] = 1
    return Scene(scene.ink & kept, scene.handwriting)
