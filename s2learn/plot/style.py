"""The colours, markers and legend that the pictures share."""

from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex, to_rgb
from scipy.spatial.distance import cdist

from s2learn._types import Array, Floats, Ints

# Okabe and Ito's colour-blind-safe set. Markers differ too, so colour is never the only cue.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#999999"]
COLOURS += ["#332288", "#882255"]  # from Paul Tol's, so that ten digits each get their own
MARKERS = "os^Dv<>"
INK = "#1a1a1a"
MAX_LEGEND_CLASSES = 60
MAX_LISTED_CLUSTERS = 30  # more are only named in place
MAX_COLOURS = 64


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (6, 6)) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def colour(index: int) -> str:
    return COLOURS[index] if index < len(COLOURS) else _many_colours()[index % MAX_COLOURS]


@cache
def _many_colours() -> list[str]:
    """Each further colour is the farthest from all before it, in lightness and two axes of hue."""
    candidates = np.array(list(product(np.linspace(0.1, 0.85, 9), repeat=3)))
    opponents = np.array([[0.45, 0.89, 0.17], [1, -1, 0], [0.35, 0.35, -0.7]]).T
    lightness = candidates @ opponents[:, 0]
    candidates = candidates[(lightness > 0.25) & (lightness < 1.15)]
    chosen = list(map(to_rgb, COLOURS))
    while len(chosen) < MAX_COLOURS:
        gaps = cdist(candidates @ opponents, np.array(chosen) @ opponents).min(axis=1)
        chosen.append(tuple(candidates[gaps.argmax()]))
    return list(map(to_hex, chosen))


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def tints(count: int, strength: float | None = None) -> Floats:
    """Each class's colour mixed with white. By default, the more there are the less white."""
    strength = strength or min(0.12 + 0.025 * count, 0.55)
    return np.asarray(1 - strength * (1 - np.array([to_rgb(colour(i)) for i in range(count)])))


def plain(text: object) -> str:
    """Users' text, which Matplotlib must neither typeset as maths nor hide from a legend."""
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def class_indices(labels: Any, classes: Array) -> Ints:
    """Each label's place in `classes`, or −1."""
    return np.asarray(pd.Index(classes, dtype=object).get_indexer(pd.Index(labels, dtype=object)))


def draw_answers(
    ax: Axes, points: Floats, labels: Any, classes: Array, solid: Array | None = None
) -> list[tuple[PathCollection, Ints]]:
    """Mark the answers, hollow unless `solid`. Returns each set of marks with its rows."""
    size = float(np.clip(2500 / max(len(points), 1), 1.5, 22))
    indices = class_indices(labels, classes)
    drawn = []
    for index in np.unique(indices):
        rows = np.flatnonzero(indices == index)
        look: dict[str, Any] = {"c": INK, "marker": "x", "linewidths": 0.8, "label": "no answer"}
        if index >= 0:
            name = plain(classes[index]) if len(classes) <= MAX_LEGEND_CLASSES else None
            look = {"c": colour(index), "marker": marker(index), "linewidths": 0, "label": name}
        if index >= 0 and len(classes) > 6:  # or pale colours would fade into the stronger tints
            look |= {"edgecolors": INK, "linewidths": 0.3}
        if index >= 0 and solid is not None and not solid[rows].all():
            faces = np.where(solid[rows], look.pop("c"), "none")
            look |= {"facecolors": faces, "edgecolors": colour(index), "linewidths": 0.8}
        look |= {"s": size, "zorder": 4, "rasterized": len(rows) > 5000}
        marks = ax.scatter(*points[rows].T, **look)
        drawn.append((marks, rows))
    return drawn


def legend_below(ax: Axes) -> None:
    """Put the legend below the picture, or inside it if the figure would not make room."""
    if not ax.get_legend_handles_labels()[0]:
        return
    figure = ax.get_figure(root=True)
    if figure is not None and figure.get_layout_engine() is not None:
        gap = 4.2 if ax.get_xlabel() else 0.5
        legend = ax.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=gap,
            ncols=3,
            fontsize="small",
            frameon=False,
        )
    else:
        legend = ax.legend(loc="upper right", fontsize="small")
    for handle in legend.legend_handles:
        if isinstance(handle, PathCollection):
            handle.set_sizes([24])
