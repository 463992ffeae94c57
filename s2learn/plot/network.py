"""Pictures of a graph learner."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy import sparse

from s2learn import Graph, GraphActiveClassifier
from s2learn._types import Floats
from s2learn.plot import style
from s2learn.plot.layout import layout

MAX_DRAWN_EDGES = 200_000


def graph(
    learner: GraphActiveClassifier,
    ax: Axes | None = None,
    *,
    positions: Any = None,
    legend: bool = True,
) -> Axes:
    """Draw each node in its predicted class's tint, with the asked nodes and cut edges in full.

    `positions` is a dict from node to (x, y), or an array in the graph's order. Without it, nodes
    that are pairs of numbers stand there, and others are placed by their distances in the graph.
    """
    if not isinstance(learner, GraphActiveClassifier):
        raise TypeError("plot.graph draws a GraphActiveClassifier; for a box, use plot.lattice")
    places = places_of(learner.graph_, positions)
    predicted = learner.predict_proba().argmax(axis=1)
    ax = style.axes_or_new(ax)
    tints = style.tints(len(learner.classes_), 0.4)
    draw_graph(ax, learner.graph_, places, tints[predicted])
    history = learner.history_
    asked = learner.graph_.index.positions(history["node"])
    style.draw_answers(ax, places[asked], history["label"], learner.classes_)
    draw_cut(ax, learner, places)
    if legend:
        style.legend_below(ax)
    return ax


def places_of(graph: Graph, positions: Any) -> Floats:
    nodes = graph.nodes.tolist()
    if positions is None:
        if not all(_is_point(node) for node in nodes):
            return layout(graph.adjacency)
        positions = nodes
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


def draw_graph(ax: Axes, graph: Graph, places: Floats, colours: Any) -> None:
    edges = np.column_stack(sparse.triu(graph.adjacency).coords)
    edges = edges[:: len(edges) // MAX_DRAWN_EDGES + 1]
    lines = LineCollection(list(places[edges]), colors="0.87", linewidths=0.4, zorder=1)
    lines.set_rasterized(len(edges) > 5000)
    ax.add_collection(lines)
    size = float(np.clip(12_000 / len(graph), 1, 14))
    x, y = places.T
    ax.scatter(x, y, s=size, c=colours, linewidths=0, zorder=2, rasterized=len(graph) > 5000)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()


def draw_cut(ax: Axes, learner: GraphActiveClassifier, places: Floats) -> LineCollection:
    ends = learner.graph_.index.positions(learner.cut_edges_.ravel()).reshape(-1, 2)
    lines = LineCollection(list(places[ends]), colors=style.INK, linewidths=1, zorder=3)
    lines.set_label("cut edges" if len(ends) else "")
    ax.add_collection(lines)
    return lines
