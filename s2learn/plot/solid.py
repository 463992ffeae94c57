"""Three axes of a box, with the boundary as surfaces."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LightSource, to_rgba
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from s2learn import LatticeActiveClassifier
from s2learn._types import Floats, Ints
from s2learn.plot import style
from s2learn.plot.frame import ticks_of
from s2learn.plot.legend import add_legend
from s2learn.plot.view import View

CELLS = 32
BISECTIONS = 6
AROUND = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])  # the four cells that share an edge, in turn


def surfaces(
    learner: LatticeActiveClassifier,
    ax: Axes | Figure | None = None,
    *,
    axes: Sequence[str | int] | None = None,
    at: Mapping[Any, Any] | None = None,
    legend: bool = True,
) -> Axes:
    """Draw the boundary along three `axes` as surfaces, with the answers, on 3-D Axes.

    Each surface has the colour of the smaller of its two classes. Further axes are held `at` given
    values or at their middles.
    """
    view = View(learner, axes, at, most=3)
    if len(view.shown) == 2 and view.hidden:
        view = View(learner, [*view.shown, view.hidden[0]], at, most=3)
    if len(view.shown) != 3 or not all(view.bounds[name].ordered for name in view.shown):
        raise ValueError(
            "surfaces need three axes that vary and have an order; three shares count as two"
        )
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(7, 7), layout="constrained")
    solid: Any = ax.add_subplot(projection="3d") if isinstance(ax, Figure) else ax
    if solid.name != "3d":
        raise ValueError('surfaces need Axes made with projection="3d"')
    solid.computed_zorder = False  # the answers show through
    quads, codes = _quads(view)
    if len(quads):
        colours = [to_rgba(style.colour(code), 0.45) for code in codes]
        light = LightSource(285, 50)
        solid.add_collection3d(
            Poly3DCollection(
                quads,
                facecolors=colours,
                shade=True,
                lightsource=light,
                linewidth=0,
                antialiased=True,
                rasterized=True,
            )
        )

    told = view.told()
    places, near = view.project(told)
    wanted = view.project(told, view.given)[1]
    for place, (name, letter) in enumerate(zip(view.shown, "xyz", strict=True)):
        # Three-dimensional Axes have only linear scales, so the picture is of the unit cube.
        axis = view.bounds[name]
        places[:, place] = axis.to_unit(places[:, place])
        values, labels = ticks_of(axis)
        getattr(solid, f"{letter}axis").set_ticks(axis.to_unit(np.array(values)), labels)
        solid.set(**{f"{letter}label": style.plain(name), f"{letter}lim": (0, 1)})
    labels = learner.history_["label"][wanted]
    style.draw_answers(solid, places[wanted], labels, learner.classes_, near[wanted])
    if not near[wanted].all():
        solid.plot([], [], [], "o", color="0.4", fillstyle="none", label="off the held values")
    solid.set_title(view.title, fontsize="medium")
    solid.set_box_aspect((1, 1, 1), zoom=0.9)
    if legend:
        add_legend([solid], learner.classes_, (), grow=False)
    return solid  # type: ignore[no-any-return]


def _quads(view: View) -> tuple[Floats, Ints]:
    """Surface nets: a cell's vertex is the mean of the crossings on its edges.

    Each edge that crosses the boundary gives a face, which joins the four cells round it.
    """

    def classify(nodes: Floats) -> Ints:
        return view.classes(view.points_at(nodes / CELLS))

    size = CELLS + 1
    codes = classify(np.indices((size,) * 3).reshape(3, -1).T.astype(float)).reshape((size,) * 3)
    volumes = np.bincount(codes[codes >= 0], minlength=1)
    sums, counts = np.zeros(((size + 1) ** 3, 3)), np.zeros((size + 1) ** 3)
    faces, colours = [], []
    for axis, step in enumerate(np.eye(3, dtype=int)):
        starts = np.argwhere(np.diff(codes, axis=axis))
        sides = np.stack([codes[tuple(starts.T)], codes[tuple((starts + step).T)]])
        starts, sides = starts[sides.min(axis=0) >= 0], sides[:, sides.min(axis=0) >= 0]
        crossings = starts + step / 2
        for halving in range(2, BISECTIONS + 2 if len(starts) else 0):
            crossings += (
                np.where(classify(crossings) == sides[0], 1, -1)[:, None] * step / 2**halving
            )
        # Cells are numbered from one beyond the wall, so that a surface reaches it.
        cells = starts[:, None] + np.insert(AROUND, axis, 1, axis=1)
        faces.append(np.ravel_multi_index(tuple(cells.T), (size + 1,) * 3).T)
        np.add.at(sums, faces[-1], crossings[:, None])
        np.add.at(counts, faces[-1], 1)
        colours.append(np.where(volumes[sides[0]] < volumes[sides[1]], *sides))
    corners = np.concatenate(faces)
    return sums[corners] / counts[corners, None] / CELLS, np.concatenate(colours)
