"""The detection error trade-off: false rejections against false acceptances, on normal deviate scales."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri
from sklearn.metrics import det_curve

from paraph.lab.evaluation.rates import Outcomes
from paraph.lab.evaluation.trials import Kind

TICKS = np.array([0.1, 0.5, 1, 2, 5, 10, 20, 40, 60])


def save_det_plot(sets: dict[str, Outcomes], path: Path) -> None:
    figure = Figure(figsize=(6.5, 6), layout="constrained")
    axes = figure.add_subplot(xlabel="forgeries accepted, %", ylabel="genuine signatures rejected, %")
    for number, (name, outcomes) in enumerate(sets.items()):
        for impostor, style in ((Kind.SKILLED, "-"), (Kind.RANDOM, ":")):
            pool = np.isin(outcomes.kinds, [Kind.GENUINE.value, impostor.value])
            if impostor.value in outcomes.kinds:
                errors = det_curve(outcomes.kinds[pool] == Kind.GENUINE.value, outcomes.scores[pool])[:2]
                x, y = ndtri(np.clip(errors, 1e-5, 1 - 1e-5))
                axes.plot(x, y, style, color=f"C{number}", label=f"{name}, {impostor}".replace("$", r"\$"))
    ticks, labels = ndtri(TICKS / 100), [f"{tick:g}" for tick in TICKS]
    axes.set(
        xticks=ticks, xticklabels=labels, yticks=ticks, yticklabels=labels, xlim=ticks[[0, -1]], ylim=ticks[[0, -1]]
    )
    axes.grid(alpha=0.3)
    if axes.lines:
        axes.legend(fontsize="small")
    figure.savefig(path, dpi=120)
