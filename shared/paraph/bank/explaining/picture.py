"""Draw an explanation."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from paraph.bank.explaining.explanation import Explanation, Pairing, Strokes
from paraph.engine.arrays import Mask

GENUINE, FORGED = "#2166ac", "#d6301d"
GAP_PX = 25
MATCHES_SHOWN = 30


def draw(explanation: Explanation) -> Figure:
    verdict = explanation.verdict
    figure = Figure(figsize=(11, 6.5), layout="constrained")
    score = "no score" if verdict.score is None else f"score {verdict.score:.3f}"
    figure.suptitle("   ".join([verdict.decision.upper(), score, *verdict.reasons]), fontsize=15)
    figure.supxlabel("\n".join([*explanation.notes, f"model {verdict.model}"]), fontsize=9)
    if explanation.strokes:
        grid = figure.add_gridspec(2, 1)
        top, bottom = map(figure.add_subfigure, (grid[0], grid[1]))
        left, right = top.subplots(1, 2, width_ratios=[3, 2])
        _draw_strokes(left, explanation.strokes)
        _draw_parts(right, explanation.parts)
        for axes, pairing in zip(
            bottom.subplots(1, len(explanation.pairings), squeeze=False)[0], explanation.pairings, strict=True
        ):
            _draw_pairing(axes, explanation.strokes.ink, pairing)
    return figure


def _draw_strokes(axes: Axes, strokes: Strokes) -> None:
    rows, columns = np.nonzero(strokes.ink)
    picture = np.ones((*strokes.ink.shape, 4))
    differences = np.ones(len(rows))
    if len(strokes.points):
        _, nearest = KDTree(strokes.points).query(np.column_stack([columns, rows]), k=min(3, len(strokes.points)))
        differences = strokes.differences[nearest].reshape(len(rows), -1).mean(axis=1)
    picture[rows, columns] = LinearSegmentedColormap.from_list("", ["#333333", FORGED, FORGED])(differences)
    axes.imshow(picture)
    axes.set_title("Questioned: red strokes differ from the references", fontsize=10)
    axes.set_axis_off()


def _draw_parts(axes: Axes, parts: dict[str, float]) -> None:
    bars = axes.barh(
        list(parts), list(parts.values()), color=[GENUINE if each > 0 else FORGED for each in parts.values()]
    )
    axes.bar_label(bars, fmt="%+.1f", padding=2, fontsize=8)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.15)
    axes.invert_yaxis()
    axes.set_title("Parts of the score, in log odds of genuine", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_pairing(axes: Axes, questioned: Mask, pairing: Pairing) -> None:
    zoom, below = questioned.shape[1] / pairing.reference.shape[1], questioned.shape[0] + GAP_PX
    bottom = below + zoom * pairing.reference.shape[0]
    axes.imshow(questioned, cmap="gray_r", vmax=1.8)
    axes.imshow(pairing.reference, cmap="gray_r", extent=(0, questioned.shape[1], bottom, below))
    lines = np.stack([pairing.questioned_matches, zoom * pairing.reference_matches + [0, below]], axis=1)
    shown = lines[:: len(lines) // MATCHES_SHOWN + 1]
    colours = colormaps["viridis"](shown[:, 0, 0] / questioned.shape[1])
    axes.add_collection(LineCollection(list(shown), colors=colours, linewidths=0.7))
    axes.set(xlim=(0, questioned.shape[1]), ylim=(bottom, 0))
    axes.set_title(f"Above a near reference: {len(lines)} L&R matches", fontsize=10)
    axes.set_axis_off()
