"""Pictures of a lattice learner."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap

from s2learn import LatticeActiveClassifier
from s2learn._types import Floats, Ints
from s2learn.plot import style
from s2learn.plot.view import View, call_on

PIXELS = 400
MAX_DRAWN_RESOLUTION = 128  # finer cells are smaller than the marks on them


def lattice(
    learner: LatticeActiveClassifier,
    ax: Axes | None = None,
    *,
    truth: Callable[[Any], Any] | None = None,
    vectorized: bool = False,
    axes: Sequence[str | int] | None = None,
    at: Mapping[Any, float] | None = None,
    legend: bool = True,
) -> Axes:
    """Draw the predicted regions, the answers, the asked cells and their cut edges.

    Parameters
    ----------
    truth
        A cheap function like the oracle, whose boundary is drawn dashed. It is called on 40,000
        points, in one call if `vectorized`.
    axes, at
        In more than two dimensions: the two axes to show, and the values at which to hold the
        others, by name or number. They default to the first two and the middle of the rest.
    """
    view = View(learner, axes, at)
    x, y, points = view.pixels(PIXELS)
    predicted = style.class_indices(learner.predict(points), learner.classes_).reshape(
        len(y), len(x)
    )
    ax = style.axes_or_new(ax, (6, 6.4) if len(view.shown) == 2 else (7, 2.4))
    view.frame(ax)
    classes = learner.classes_
    _shade(ax, x, y, predicted, style.tints(len(classes)))

    history = learner.history_
    told = history[list(view.bounds)].to_numpy(dtype=float)
    places, near = view.project(told)
    if len(view.shown) == 2 and 0 < (learner.resolution_ or 0) <= MAX_DRAWN_RESOLUTION:
        _draw_cells(ax, view, places[near])
    style.draw_answers(ax, places[near], history["label"][near], classes)
    _outline(ax, x, y, predicted, "estimated boundary", "solid")
    if truth is not None:
        draw_truth(ax, view, truth, vectorized)
    if learner.resolution_ is not None:
        draw_cut(ax, view)
    if legend:
        style.legend_below(ax)
    return ax


def probability(
    learner: LatticeActiveClassifier,
    ax: Axes | None = None,
    *,
    label: Any = None,
    axes: Sequence[str | int] | None = None,
    at: Mapping[Any, float] | None = None,
) -> Axes:
    """Shade the chance of the class `label` or, without one, that the prediction is wrong.

    The boundary is dotted, answers are dots and failures are crosses. `axes` and `at` are as in
    `lattice`.
    """
    view = View(learner, axes, at)
    x, y, points = view.pixels(PIXELS)
    chances, classes = learner.predict_proba(points), learner.classes_.tolist()
    if label is None:
        shown, title, top = 1 - chances.max(axis=1), "chance of being wrong", 0.5
    elif label in classes:
        shown, title, top = chances[:, classes.index(label)], f"chance of {style.plain(label)}", 1
    else:
        raise ValueError(f"{label!r} is not one of the classes {classes}")
    ax = style.axes_or_new(ax, (6.6, 5.6) if len(view.shown) == 2 else (7, 2.4))
    view.frame(ax)
    mesh = ax.pcolormesh(x, y, shown.reshape(len(y), len(x)), cmap="Oranges", vmin=0, vmax=top)
    mesh.set_rasterized(True)
    history = learner.history_
    places, near = view.project(history[list(view.bounds)].to_numpy(dtype=float))
    failed = history["label"].isna().to_numpy()
    ax.plot(*places[near & ~failed].T, ".", color="0.45", markersize=2)
    ax.plot(*places[near & failed].T, "x", color=style.INK, markersize=4)
    predicted = chances.argmax(axis=1).reshape(len(y), len(x))
    _outline(ax, x, y, predicted, "estimated boundary", "dotted")
    ax.figure.colorbar(mesh, ax=ax, label=title, shrink=0.8)
    return ax


def slices(
    learner: LatticeActiveClassifier,
    panels: Sequence[Axes] | None = None,
    *,
    along: str | int | None = None,
    values: Sequence[float] | None = None,
    **options: Any,
) -> list[Axes]:
    """Draw `lattice` at several `values` of the axis `along`, by default the third that varies.

    `panels` holds an Axes for each value. Other options go to `lattice`.
    """
    view = View(learner, options.get("axes"), options.get("at"))
    hidden = [name for name in view.free if name not in view.shown]
    if along is None and not hidden:
        raise ValueError("slices need three or more axes that vary; use plot.lattice")
    name = hidden[0] if along is None else view.name(along)
    if values is None:
        count = 4 if panels is None else len(panels)
        values = view.value(name, (np.arange(count) + 0.5) / count).tolist()
    if panels is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(3.4 * len(values), 4.4), layout="constrained")
        panels = list(figure.subplots(1, len(values), sharey=True, squeeze=False)[0])
    if len(panels) != len(values):
        raise ValueError(f"lengths differ: {len(panels)} panels and {len(values)} values")
    at, legend = options.pop("at", None) or {}, options.pop("legend", True)
    for ax, value in zip(panels, values, strict=True):
        lattice(learner, ax, at={**at, name: value}, legend=False, **options)
    if legend:
        style.legend_below(max(panels, key=lambda ax: len(ax.get_legend_handles_labels()[1])))
    return list(panels)


def draw_truth(ax: Axes, view: View, truth: Callable[[Any], Any], vectorized: bool) -> None:
    x, y, points = view.pixels(PIXELS // 2)
    codes = pd.factorize(np.asarray(call_on(truth, points, vectorized), dtype=object).ravel())[0]
    _outline(ax, x, y, codes.reshape(len(y), len(x)), "true boundary", "dashed")


def draw_cut(ax: Axes, view: View) -> tuple[LineCollection, Floats]:
    """Draw the cut edges near the view's plane, and return them with their ends in the box."""
    edges = view.learner.cut_edges_
    places, near = view.project(edges.reshape(-1, edges.shape[2]))
    shown = near.reshape(-1, 2).all(axis=1)
    lines = LineCollection(
        list(places.reshape(-1, 2, 2)[shown]), colors=style.COLOURS[5], linewidths=1, zorder=4.5
    )
    lines.set_label("cut edges" if shown.any() else "")
    ax.add_collection(lines, autolim=False)
    return lines, edges[shown]


def _shade(ax: Axes, x: Floats, y: Floats, codes: Ints, colours: Floats) -> None:
    palette = ListedColormap(colours)
    ax.pcolormesh(x, y, codes, cmap=palette, vmin=-0.5, vmax=len(colours) - 0.5, rasterized=True)


def _outline(ax: Axes, x: Floats, y: Floats, codes: Ints, name: str, dashes: str) -> None:
    present = np.unique(codes)
    for code in present[:-1]:
        ax.contour(
            x,
            y,
            codes == code,
            [0.5],
            colors=style.INK,
            linewidths=0.9,
            linestyles=dashes,
            zorder=5,
        )
    if len(present) > 1:
        ax.plot([], [], color=style.INK, linewidth=0.9, linestyle=dashes, label=name)


def _draw_cells(ax: Axes, view: View, places: Floats) -> None:
    walls = []
    for name in view.shown:
        count = view.learner.resolution_ or 1
        count = min(count, view.bounds[name].levels or count)
        walls.append(view.position(name, np.linspace(0, 1, count + 1)))
    asked = np.histogram2d(places[:, 0], places[:, 1], bins=walls)[0].T
    cells = np.ma.masked_where(asked == 0, asked)
    ax.pcolormesh(*walls, cells, cmap=ListedColormap([style.INK]), alpha=0.1, linewidth=0)
