"""Pictures of the learners for graphs and tables."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import PercentFormatter
from scipy import sparse

from s2learn import Graph, GraphActiveClassifier, TableActiveClassifier
from s2learn._types import Floats
from s2learn.plot import style
from s2learn.plot.layout import is_a_hairball, layout, unfolded
from s2learn.plot.names import name_clusters

OnNodes: TypeAlias = GraphActiveClassifier | TableActiveClassifier

MAX_DRAWN_EDGES = 2500  # more would hide the nodes
MAX_LEGEND_TEXT = 200  # characters; more would squeeze the picture out
DOUBT = LinearSegmentedColormap.from_list("doubt", ["0.86", "#E69F00", "#D55E00", "#400000"])

_layouts: WeakKeyDictionary[OnNodes, tuple[int, Floats]] = WeakKeyDictionary()


def graph(
    learner: OnNodes,
    ax: Axes | None = None,
    *,
    positions: Any = None,
    legend: bool = True,
) -> Axes:
    """Draw each node or row in its predicted class's tint, with those that were asked in full.

    `positions` gives each node its x and y: a dict or a DataFrame by node, or an array in the order
    of `graph_.nodes`. Without it, nodes that are pairs of numbers stand there. A small graph or a
    mesh is placed by its distances, and any other by t-SNE, which keeps neighbours together. Many
    edges are left out, and the classes are then named in place.
    """
    network, places = _placed(learner, positions, "graph")
    classes, predicted = learner.classes_, learner.predict_proba(network.nodes).argmax(axis=1)
    ax = style.axes_or_new(ax)
    draw_nodes(ax, network, places, c=style.tints(len(classes), 0.5)[predicted])
    history = learner.history_
    history = history[history["node"].isin(network.nodes)]
    asked = network.index.positions(history["node"])
    style.draw_answers(ax, places[asked], history["label"], classes)
    if _shows_edges(network) or learner.method == "s2":
        draw_cut(ax, learner, places)
    names = list(map(str, classes))
    crowded = len(names) > style.MAX_LISTED_CLUSTERS or len("".join(names)) > MAX_LEGEND_TEXT
    if crowded or not _shows_edges(network):
        name_clusters(ax, places, predicted, names)
    if legend and not crowded:
        style.legend_below(ax)
    return ax


def doubt(learner: OnNodes, ax: Axes | None = None, *, positions: Any = None) -> Axes:
    """Draw each node or row where `graph` does, by the chance that its prediction is wrong."""
    network, places = _placed(learner, positions, "doubt")
    chances = learner.predict_proba(network.nodes)
    wrong, ax = 1 - chances.max(axis=1), style.axes_or_new(ax)
    order = np.argsort(wrong)  # so that the doubtful lie on top
    marks = draw_nodes(ax, network, places, order, c=wrong[order], cmap=DOUBT)
    marks.set_clim(0, max(0.5, wrong.max()))
    bar = ax.inset_axes((0.25, -0.03, 0.5, 0.02))
    look: dict[str, Any] = {"orientation": "horizontal", "format": PercentFormatter(1, 0)}
    ax.figure.colorbar(marks, bar, label="chance of being wrong", **look)
    name_clusters(ax, places, chances.argmax(axis=1), list(map(str, learner.classes_)))
    return ax


def _placed(learner: OnNodes, positions: Any, name: str) -> tuple[Graph, Floats]:
    if not isinstance(learner, GraphActiveClassifier | TableActiveClassifier):
        raise TypeError(
            f"plot.{name} draws a GraphActiveClassifier or a TableActiveClassifier; for a box, "
            "use plot.lattice or plot.probability"
        )
    return learner.graph_, places_of(learner, positions)


def _laid_out(learner: OnNodes, graph: Graph) -> Floats:
    """It is kept until rows are added, since no answer changes it."""
    size = len(learner.table_ if isinstance(learner, TableActiveClassifier) else graph)
    if learner not in _layouts or _layouts[learner][0] != size:
        tangled = is_a_hairball(graph.adjacency)
        tangled = tangled or (isinstance(learner, TableActiveClassifier) and len(graph) > 30)
        _layouts[learner] = (
            size,
            unfolded(learner.embedding_) if tangled else layout(graph.adjacency),
        )
    return _layouts[learner][1]


def places_of(learner: OnNodes, positions: Any) -> Floats:
    graph = learner.graph_
    nodes = graph.nodes.tolist()
    if positions is None:
        if not all(_is_point(node) for node in nodes):
            return _laid_out(learner, graph)
        positions = nodes
    if isinstance(positions, pd.DataFrame):
        positions = dict(zip(positions.index, positions.to_numpy(), strict=True))
    if isinstance(positions, Mapping):
        if missing := [node for node in nodes if node not in positions]:
            raise ValueError(f"positions has no entry for node {missing[0]!r}")
        positions = [positions[node] for node in nodes]
    places = np.asarray(positions, dtype=float)
    if places.shape != (len(graph), 2):
        raise ValueError(f"positions must have shape ({len(graph)}, 2), not {places.shape}")
    return places


def _is_point(node: object) -> bool:
    return isinstance(node, tuple) and [isinstance(x, Real) for x in node] == [True, True]


def _shows_edges(graph: Graph) -> bool:
    return bool(graph.adjacency.nnz <= 2 * MAX_DRAWN_EDGES)


def draw_nodes(
    ax: Axes, graph: Graph, places: Floats, order: Any = slice(None), **colours: Any
) -> PathCollection:
    if _shows_edges(graph):
        edges = np.column_stack(sparse.triu(graph.adjacency).coords)
        ax.add_collection(
            LineCollection(list(places[edges]), colors="0.87", linewidths=0.4, zorder=1)
        )
    size = float(np.clip(30_000 / len(graph), 1, 16))
    x, y = places[order].T
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()
    return ax.scatter(x, y, s=size, linewidths=0, zorder=2, rasterized=len(graph) > 5000, **colours)


def draw_cut(ax: Axes, learner: OnNodes, places: Floats) -> LineCollection:
    ends = learner.graph_.index.positions(learner.cut_edges_.ravel()).reshape(-1, 2)
    lines = LineCollection(list(places[ends]), colors=style.INK, linewidths=1, zorder=3)
    lines.set_label("cut edges" if len(ends) else "")
    ax.add_collection(lines)
    return lines
