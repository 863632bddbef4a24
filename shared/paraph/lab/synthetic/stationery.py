"""What a page has on it besides type and handwriting. Each function draws on a layer of coverage, anywhere."""

import cv2
import numpy as np

from paraph.engine.arrays import Grey
from paraph.lab.synthetic.printing import bar_code, code_line, emblem, place, rule


def _spot(layer: Grey, rng: np.random.Generator) -> tuple[int, int]:
    return int(rng.integers(-30, layer.shape[1])), int(rng.integers(-10, layer.shape[0]))


def _weight(rng: np.random.Generator) -> int:
    return int(rng.choice([1, 1, 2, 2, 2, 3, 3, 4, 5, 7]))


def signing_line(layer: Grey, rng: np.random.Generator) -> None:
    """Solid, dashed, dotted or microprint."""
    length = int(rng.integers(150, 900))
    line = rule(length, rng)
    if rng.random() < 0.3:
        line, period = np.full((_weight(rng), length), 255, np.uint8), rng.integers(5, 24)
        line[:, np.arange(length) % period >= period * rng.choice([0.35, 0.65, 1, 1, 1])] = 0
    left = (layer.shape[1] - length) / 2 + rng.normal(0, 90)
    place(layer, line, left, layer.shape[0] * rng.normal(0.6, 0.14))


def box(layer: Grey, rng: np.random.Generator) -> None:
    """Around the middle or anywhere, with square or round corners."""
    size = np.array([rng.integers(60, 600), rng.integers(35, 260)])
    corner = (layer.shape[::-1] - size) / 2 + rng.normal(0, [70, 30]) if rng.random() < 0.6 else _spot(layer, rng)
    radius, weight = int(rng.choice([0, 0, 0, 8, 16])), _weight(rng)
    (left, top), (right, bottom) = np.add(corner, radius).astype(int), (corner + size - radius).astype(int)
    centres = [(right, bottom), (left, bottom), (left, top), (right, top)]
    arcs = [
        cv2.ellipse2Poly((int(x), int(y)), (radius, radius), 90 * turn, 0, 90, 10)
        for turn, (x, y) in enumerate(centres)
    ]
    cv2.polylines(layer, [np.vstack(arcs)], True, 255, weight)


def table(layer: Grey, rng: np.random.Generator) -> None:
    """Or the comb of boxes for a date."""
    (left, top), cell = _spot(layer, rng), (int(rng.integers(28, 200)), int(rng.integers(30, 110)))
    columns, rows, weight = int(rng.integers(1, 9)), int(rng.integers(1, 4)), _weight(rng)
    left -= columns * cell[0] // 2
    for column in range(columns):
        for row in range(rows):
            cv2.rectangle(layer, (left + column * cell[0], top + row * cell[1], cell[0] + 1, cell[1] + 1), 255, weight)


def ruled_paper(layer: Grey, rng: np.random.Generator) -> None:
    """Ruled, squared or dotted, often so pale that it breaks up."""
    pitch, weight, tone = rng.integers(22, 90), rng.integers(1, 4), np.uint8(rng.integers(120, 256))
    rows, columns = ((np.arange(side) + rng.integers(pitch)) % pitch < weight for side in layer.shape)
    ruled = [rows[:, None] | (columns & False), rows[:, None] | columns, rows[:, None] & columns][
        rng.choice([0, 0, 1, 1, 2])
    ]
    np.maximum(layer, ruled * tone, out=layer)


def guilloche(layer: Grey, rng: np.random.Generator) -> None:
    """Families of fine waves or rosettes."""
    height, width = layer.shape
    along, count = np.linspace(0, 1, 200), rng.integers(2, 24)
    if rng.random() < 0.7:
        wave = rng.uniform(5, 120) * np.sin(along * width / rng.uniform(12, 300) + rng.uniform(0, 7))
        first = along * width + 1j * (wave + rng.normal(0, 0.4) * (along - 0.5) * width + rng.uniform(0, height))
        curves = first + 1j * rng.uniform(4, 18) * (np.arange(count)[:, None] - count / 2)
    else:
        petals = 1 + rng.uniform(0.05, 0.3) * np.sin(2 * np.pi * rng.integers(5, 14) * along)
        turns = np.exp(2j * np.pi * (along + np.arange(count)[:, None] / 97))
        curves = complex(*_spot(layer, rng)) + rng.uniform(30, 160) * petals * turns
    points = (16 * np.stack([curves.real, curves.imag], axis=-1)).astype(np.int32)
    cv2.polylines(layer, list(points), False, int(rng.integers(110, 220)), 1, cv2.LINE_AA, shift=4)


def sweeps(layer: Grey, rng: np.random.Generator) -> None:
    """A security pattern too pale to show whole: ragged arcs where its lines crowd together, and grain elsewhere."""
    height, width = layer.shape
    along, pattern = np.linspace(-0.2, 1.2, 60), np.zeros(layer.shape, np.float32)
    for _ in range(rng.integers(1, 4)):
        bend, slope, level = rng.normal(0, 350), rng.normal(0, 200), rng.uniform(0.1, 0.9) * height
        pivot, crowd = rng.random(), np.zeros_like(layer)
        for offset in np.linspace(-1, 1, rng.integers(1, 14)) * rng.uniform(0.02, 0.5):
            across = along - pivot - offset
            rows = level + slope * (along - pivot) + bend * across**2 + rng.uniform(5, 40) * offset
            points = (16 * np.column_stack([along * width, rows])).astype(np.int32)
            crowd = cv2.add(
                crowd, cv2.polylines(0 * layer, [points], False, 80, int(rng.integers(1, 4)), cv2.LINE_AA, 4)
            )
        pattern += crowd * np.float32(rng.uniform(0.5, 1.5))
    grain = cv2.resize(rng.random((height // 2 + 30, width // 2 + 40), np.float32), (width, height))
    ragged = (np.minimum(pattern, rng.uniform(60, 160)) + rng.uniform(0, 70)) * (0.2 + 1.4 * grain)
    np.maximum(layer, cv2.convertScaleAbs(ragged), out=layer)


def screen(layer: Grey, rng: np.random.Generator) -> None:
    """A tint or a halftone, which a scanner turns into dots or hatching."""
    y, x = np.indices((96, 96)) * 2 * np.pi / 96
    across, down = rng.integers(-24, 25, 2)
    tile = np.sin(across * x + down * y) * (np.sin(across * y - down * x) if rng.random() < 0.6 else 1)
    tile = np.clip(rng.uniform(20, 90) * (1 + tile) + rng.normal(0, rng.uniform(0, 25), tile.shape), 0, 255)
    patch = np.tile(tile.astype(np.uint8), (4, 6))[: rng.integers(30, 380), : rng.integers(80, 570)]
    left, top = _spot(layer, rng)
    place(layer, patch, left - patch.shape[1] / 2, top - len(patch) / 2)


def dark_edge(layer: Grey, rng: np.random.Generator) -> None:
    """Where the scanner saw past the paper, or the rim that a desk leaves around a photographed slip."""
    height, width = layer.shape
    size = (width * rng.uniform(0.7, 1.3), height * rng.uniform(0.55, 1.2))
    middle = rng.normal([width / 2, height / 2], [35, 20]).tolist()
    corners = cv2.boxPoints((middle, size, rng.normal(0, 3) * rng.integers(2)))
    paper = cv2.fillPoly(np.zeros_like(layer), [corners.astype(np.int32)], 255)
    rim = int(rng.choice([3, 6, 10, 20, 300]))
    beyond = cv2.dilate(paper, np.ones((2 * rim + 1,) * 2, np.uint8)) if rim < 300 else np.full_like(layer, 255)
    np.maximum(layer, beyond - paper, out=layer)


def device(layer: Grey, rng: np.random.Generator) -> None:
    """An emblem, a bar code, a square code, a code line, an ornamental border or a punched hole."""
    kind = rng.integers(7)
    if kind < 2:
        patch = emblem(int(rng.integers(18, 130)), rng)
    elif kind == 2:
        patch = np.rot90(bar_code(int(rng.integers(80, 300)), rng), int(rng.integers(2)))
    elif kind == 3:
        patch = np.kron(rng.integers(0, 2, (21, 21)), np.full((rng.integers(2, 7),) * 2, 255)).astype(np.uint8)
    elif kind == 4:
        patch = code_line(rng.uniform(20, 34), rng)
    elif kind == 5:
        patch = np.rot90(np.tile(emblem(int(rng.integers(12, 34)), rng), (1, 40)), int(rng.integers(2)))
    else:
        patch = cv2.circle(np.zeros((60, 60), np.uint8), (30, 30), int(rng.integers(8, 28)), 255, -1)
    left, top = _spot(layer, rng)
    place(layer, patch, left - patch.shape[1] / 2, top - len(patch) / 2)


def smudge(layer: Grey, rng: np.random.Generator) -> None:
    """A blot, or a thumb's print."""
    size = rng.integers(20, 170, 2)
    y, x = np.indices(size.tolist()) / size[:, None, None] * 2 - 1
    grain = cv2.resize(rng.standard_normal(size // rng.integers(1, 6) + 2), size[::-1].tolist())
    if rng.random() < 0.25:
        grain = 0.4 * grain + 1.5 * np.sin(np.hypot(x * size[1], y * size[0]) * rng.uniform(0.5, 0.9))
    blot = np.clip(1.2 - x**2 - y**2, 0, 1) * (rng.uniform(120, 300) + rng.uniform(20, 70) * grain)
    place(layer, np.clip(blot, 0, 255).astype(np.uint8), *_spot(layer, rng))


def dust(layer: Grey, rng: np.random.Generator) -> None:
    """Specks, and the streak of a dirty scanner."""
    for x, y in rng.integers(0, layer.shape[::-1], (rng.choice([4, 20, 200]), 2)).tolist():
        cv2.circle(layer, (x, y), int(rng.choice([0, 0, 1, 1, 2])), 255, -1)
    if rng.random() < 0.2:
        start = rng.integers(layer.shape[0])
        layer[:, start : start + rng.integers(1, 3)] = rng.integers(60, 256, (len(layer), 1))
