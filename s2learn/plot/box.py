"""Pictures of a plane through a box."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy.ndimage import gaussian_filter

from s2learn import LatticeActiveClassifier
from s2learn._labels import label_column
from s2learn._readings import Threshold
from s2learn._types import Array, Floats, Ints
from s2learn.plot import style
from s2learn.plot.frame import draw_frame
from s2learn.plot.legend import add_legend
from s2learn.plot.names import name_regions
from s2learn.plot.view import FORBIDDEN, SLICES, UNANSWERED, View, call_on

PIXELS = 400
PANEL_PIXELS = 240
MAX_DRAWN_RESOLUTION = 128  # finer cells are smaller than the marks on them
MASKS = {FORBIDDEN: ("not allowed", "////"), UNANSWERED: ("never answered", "....")}


def lattice(
    learner: LatticeActiveClassifier,
    ax: Axes | Figure | None = None,
    *,
    truth: Callable[[Any], Any] | None = None,
    vectorized: bool = False,
    axes: Sequence[str | int] | None = None,
    at: Mapping[Any, Any] | None = None,
    legend: bool = True,
) -> Axes:
    """Draw the predicted regions with their names, the answers, and what is forbidden.

    Three shares draw as a triangle. If there are more axes, a new or given Figure gets a panel for
    each option, or else for each of four slices, and the first is returned. Every answer is shown,
    and those that lie off a panel's plane are hollow.

    Parameters
    ----------
    truth
        A cheap function like the oracle, whose boundary is drawn dashed. It is called on up to
        40,000 points a panel, in one call if `vectorized`.
    axes
        The two axes or three shares to show, by name or number. They default to the first.
    at
        Values at which to hold other axes. Answers far from those values are left out.
    """
    view = View(learner, axes, at)
    held = [{}] if isinstance(ax, Axes) else view.panels()
    views = [View(learner, view.shown, view.given | values) for values in held]
    panels = [ax] if isinstance(ax, Axes) else _new_panels(ax, view, len(views))
    _draw_panels(panels, views, view, truth, vectorized, legend, not isinstance(ax, Axes))
    return panels[0]


def slices(
    learner: LatticeActiveClassifier,
    panels: Sequence[Axes] | None = None,
    *,
    along: str | int | None = None,
    values: Sequence[Any] | None = None,
    truth: Callable[[Any], Any] | None = None,
    vectorized: bool = False,
    axes: Sequence[str | int] | None = None,
    at: Mapping[Any, Any] | None = None,
    legend: bool = True,
) -> list[Axes]:
    """Draw `lattice` at several `values` of the axis `along`, by default the first not shown.

    `panels` holds an Axes for each value. Without `values`, every answer is in some panel.
    """
    view = View(learner, axes, at)
    if along is None and not view.hidden:
        raise ValueError("slices need three or more axes that vary; use plot.lattice")
    name = view.hidden[0] if along is None else view.name(along)
    whole = view if values is None else None
    if values is None:
        values = view.slice_values(name, SLICES if panels is None else len(panels))
        if panels is None and name not in view.shown:
            values = [value for value in values if view.shows_anything({name: value})] or values
    views = [View(learner, axes, view.given | {name: value}) for value in values]
    drawn = _new_panels(None, views[0], len(views)) if panels is None else list(panels)
    if len(drawn) != len(values):
        raise ValueError(f"lengths differ: {len(drawn)} panels and {len(values)} values")
    _draw_panels(drawn, views, whole, truth, vectorized, legend, panels is None)
    return drawn


def probability(
    learner: LatticeActiveClassifier,
    ax: Axes | None = None,
    *,
    label: Any = None,
    axes: Sequence[str | int] | None = None,
    at: Mapping[Any, Any] | None = None,
) -> Axes:
    """Shade the chance of the class `label` or, without one, that the prediction is wrong.

    The boundary is dotted, answers are dots and failures are crosses. It shows one plane, with the
    other axes held `at` given values or at their middles.
    """
    view = View(learner, axes, at)
    x, y, points = view.pixels(PIXELS)
    codes, classes = view.masks(points), learner.classes_.tolist()
    chances = learner.predict_proba(view.as_asked(points[codes == 0]))
    if label is None:
        shown, title, top = 1 - chances.max(axis=1), "chance of being wrong", 0.5
    elif label in classes:
        shown, title, top = chances[:, classes.index(label)], f"chance of {style.plain(label)}", 1
    else:
        raise ValueError(f"{label!r} is not one of the classes {classes}")
    shades = np.full(len(codes), np.nan)
    shades[codes == 0], codes[codes == 0] = shown, chances.argmax(axis=1)
    ax = style.axes_or_new(ax, (7.2, 5.6) if len(view.shown) > 1 else (7, 2.4))
    outline = draw_frame(ax, view)
    mesh = ax.pcolormesh(x, y, shades.reshape(len(y), len(x)), cmap="Oranges", vmin=0, vmax=top)
    mesh.set(rasterized=True, clip_path=outline)
    places, near = view.project(view.told())
    failed = learner.history_["label"].isna().to_numpy()
    ax.plot(*places[near & ~failed].T, ".", color="0.45", markersize=2)
    ax.plot(*places[near & failed].T, "x", color=style.INK, markersize=4)
    codes = codes.reshape(len(y), len(x))
    _hatch(ax, x, y, codes, outline)
    _outline(ax, x, y, codes, outline, "estimated boundary", "dotted")
    ax.figure.colorbar(mesh, ax=ax, label=title, shrink=0.8)
    return ax


def values(
    learner: LatticeActiveClassifier,
    ax: Axes | None = None,
    *,
    output: str | None = None,
    axes: Sequence[str | int] | None = None,
    at: Mapping[Any, Any] | None = None,
) -> Axes:
    """Shade the modelled value of an `output`, by default the first, or the chance of a yes.

    The boundary is drawn over it, and answers are dots. `axes` and `at` are as in `probability`.
    """
    view = View(learner, axes, at)
    if not view.outputs:
        raise TypeError("plot.values needs a learner with a threshold or a level")
    if (output := output or view.outputs[0]) not in view.outputs:
        raise ValueError(f"{output!r} is not one of the outputs {view.outputs}")
    x, y, points = view.pixels(PIXELS)
    codes, shown = view.classes(points).reshape(len(y), len(x)), view.values(PIXELS // 2, output)
    ax = style.axes_or_new(ax, (7.2, 5.6) if len(view.shown) > 1 else (7, 2.4))
    outline = draw_frame(ax, view)
    if len(levels := _levels(shown[2], 12)) > 1:
        norm = BoundaryNorm(levels, 256, extend="both")
        pale = ListedColormap(colormaps["YlGnBu"](np.linspace(0, 0.7, 256)))  # the boundary shows
        bands = ax.contourf(*shown, levels, cmap=pale, norm=norm, extend="both")
        bands.set(clip_path=outline)
        ax.figure.colorbar(bands, ax=ax, label=style.plain(output), shrink=0.8, format="%g")
    places, near = view.project(view.told())
    ax.plot(
        *places[near].T,
        "o",
        color="white",
        markeredgecolor=style.INK,
        markersize=3,
        markeredgewidth=0.5,
    )
    _hatch(ax, x, y, codes, outline)
    _outline(ax, x, y, codes, outline, "estimated boundary", "solid")
    style.legend_below(ax)
    return ax


def draw_contours(ax: Axes, view: View, outline: Patch, output: str) -> None:
    x, y, shown = view.values(PIXELS // 3, output)
    if len(view.shown) == 1 and view.learner.get_params()["level"]:
        ax.plot(x, shown[0], color="0.4", linewidth=1, label=output)
        ax.set_yticks([0, 0.5, 1])
    elif len(view.shown) > 1 and len(levels := _levels(shown, 7)):
        lines = ax.contour(x, y, shown, levels, colors="0.5", linewidths=0.5, linestyles="solid")
        lines.set(clip_path=outline)
        if not view.is_triangle:  # where a label could fall outside
            ax.clabel(lines, fmt="%g", fontsize="x-small")
        ax.plot([], [], color="0.5", linewidth=0.5, label=style.plain(output))


def _levels(shown: Array, count: int) -> Floats:
    """Round values that part the picture about evenly, which suits any range of magnitudes."""
    finite = np.ma.masked_invalid(shown).compressed()
    if not len(finite):
        return np.zeros(0)
    cuts = np.unique(np.quantile(finite, np.arange(1, count + 1) / (count + 1)))
    steps = np.diff(cuts, prepend=-np.inf, append=np.inf)
    gaps = np.minimum(np.minimum(steps[:-1], steps[1:]), abs(cuts).max() + 1e-300)
    digits = -np.floor(np.log10(gaps)).astype(int)
    return np.unique(
        [round(cut, digit) + 0.0 for cut, digit in zip(cuts.tolist(), digits.tolist(), strict=True)]
    )


def _new_panels(figure: Figure | None, view: View, count: int) -> list[Axes]:
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure(layout="constrained")
    if len(view.shown) == 1:
        columns, size = 1, (7.0, 1.7)
    else:
        rows = 1 if count < 4 else 2 if count < 9 else 3 if count < 16 else 4
        columns, side = -(-count // rows), 6.6 if count == 1 else 4.2 if count < 7 else 3.4
        size = side, side * (0.92 if view.is_triangle else 1)
    rows = -(-count // columns)
    figure.set_size_inches(columns * size[0], rows * size[1])
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _draw_panels(
    panels: list[Axes],
    views: list[View],
    whole: View | None,
    truth: Callable[[Any], Any] | None,
    vectorized: bool,
    legend: bool,
    grow: bool,
) -> None:
    """Each answer of the `whole` view goes in its nearest panel. Without one, in any near it."""
    learner, told = views[0].learner, views[0].told()
    labels, classes = learner.history_["label"], learner.classes_
    if whole is None:
        shown = [view.project(told, view.given)[1] for view in views]
    else:
        parted = views[0].given.keys() - whole.given.keys()
        nearest = np.argmin([view.distances(told, parted) for view in views], axis=0)
        shown = [whole.project(told, whole.given)[1] & (nearest == i) for i in range(len(views))]
    numbered: set[int] = set()
    for ax, view, own in zip(panels, views, shown, strict=True):
        x, y, points = view.pixels(PIXELS if len(panels) == 1 else PANEL_PIXELS)
        codes = view.classes(points).reshape(len(y), len(x))
        outline = draw_frame(ax, view)
        _shade(ax, x, y, codes, style.tints(len(classes)), outline)
        _hatch(ax, x, y, codes, outline)
        places, near = view.project(told[own])
        if len(view.shown) == 2 and 0 < (learner.resolution_ or 0) <= MAX_DRAWN_RESOLUTION:
            _draw_cells(ax, view, places[near])
        if learner.get_params()["level"]:
            places = _spread_trials(view, places, labels[own])
        style.draw_answers(ax, places, labels[own], classes, near)
        if not near.all():
            ax.plot(
                [], [], "o", color="0.4", fillstyle="none", markersize=4, label="off this plane"
            )
        _outline(ax, x, y, codes, outline, "estimated boundary", "solid")
        if len(view.outputs) == 1:
            draw_contours(ax, view, outline, view.outputs[0])
        if truth is not None:
            draw_truth(ax, view, outline, truth, vectorized)
        if learner.resolution_ is not None:
            draw_cut(ax, view)
        inside = (
            outline.get_path()
            .contains_points(np.stack(np.meshgrid(x, y), -1).reshape(-1, 2))
            .reshape(codes.shape)
            if view.is_triangle
            else True
        )
        numbered |= name_regions(
            ax, x, y, np.where(inside, codes, FORBIDDEN), list(map(str, classes)), places
        )
    if legend:
        add_legend(panels, classes, numbered, grow)


def _spread_trials(view: View, places: Floats, answers: pd.Series) -> Floats:
    """Trials repeat on steps, so they are shaken apart. On a line, yes is high and no is low."""
    shake = np.random.default_rng(0).uniform(-1, 1, places.shape)
    if len(view.shown) == 1:
        places[:, 1] = 0.12 + 0.76 * answers.eq(True) + 0.08 * shake[:, 1]
    for column, name in enumerate([] if view.is_triangle else view.shown):
        if levels := (axis := view.bounds[name]).levels:
            places[:, column] += 0.25 * shake[:, column] * np.ptp(axis.extent) / levels
    return places


def draw_truth(
    ax: Axes, view: View, outline: Patch, truth: Callable[[Any], Any], vectorized: bool
) -> None:
    x, y, points = view.pixels(PIXELS // 2)
    codes = np.where(view.learner.allows(view.as_asked(points)), 0, FORBIDDEN)
    labels = call_on(truth, view.as_asked(points[codes == 0]), vectorized)
    if view.learner.get_params()["threshold"] is not None:
        answers = Threshold(view.learner.get_params()["threshold"])
        labels = answers.encode(label_column(answers.rows(labels)))[0]
    codes[codes == 0] = pd.factorize(
        np.asarray(labels, dtype=object).ravel(), use_na_sentinel=False
    )[0]
    _outline(ax, x, y, codes.reshape(len(y), len(x)), outline, "true boundary", "dashed")


def draw_cut(ax: Axes, view: View) -> tuple[LineCollection, Floats]:
    """Draw the cut edges near the view's plane, and return them with their ends in the box."""
    edges = view.learner.cut_edges_
    ends = view.coded(pd.DataFrame(edges.reshape(-1, edges.shape[2]), columns=list(view.bounds)))
    places, near = view.project(ends)
    shown = near.reshape(-1, 2).all(axis=1)
    lines = LineCollection(
        list(places.reshape(-1, 2, 2)[shown]), colors=style.COLOURS[5], linewidths=1, zorder=4.5
    )
    lines.set_label("cut edges" if shown.any() else "")
    ax.add_collection(lines, autolim=False)
    return lines, ends.reshape(edges.shape)[shown]


def _shade(ax: Axes, x: Floats, y: Floats, codes: Ints, colours: Floats, outline: Patch) -> None:
    shown, palette = np.ma.masked_less(codes, 0), ListedColormap(colours)
    mesh = ax.pcolormesh(x, y, shown, cmap=palette, vmin=-0.5, vmax=len(colours) - 0.5)
    mesh.set(rasterized=True, clip_path=outline)


def _hatch(ax: Axes, x: Floats, y: Floats, codes: Array, outline: Patch) -> None:
    for mask, (name, pattern) in MASKS.items():
        if (codes == mask).any():
            area = ax.contourf(x, y, codes == mask, [0.5, 1.5], colors="white", hatches=[pattern])
            area.set(edgecolor="0.75", linewidth=0.6, clip_path=outline)
            ax.fill([], [], facecolor="white", edgecolor="0.75", hatch=pattern, label=name)


def _outline(
    ax: Axes, x: Floats, y: Floats, codes: Ints, outline: Patch, name: str, dashes: str
) -> None:
    present = np.unique(codes[codes >= 0])
    unmasked = gaussian_filter(1.0 * (codes >= 0), 1.2) + 1e-12
    for code in present[:-1]:
        # A little blur takes the pixels' steps out of the line.
        own = np.ma.masked_array(gaussian_filter(1.0 * (codes == code), 1.2) / unmasked, codes < 0)
        lines = ax.contour(x, y, own, [0.5], colors=style.INK, linewidths=0.9, linestyles=dashes)
        lines.set(zorder=5, clip_path=outline)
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
