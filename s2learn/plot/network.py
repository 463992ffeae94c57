"""Pictures of a graph learner."""

from collections.abc import Mapping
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
    are placed so that distances in the picture follow distances in the graph.
    """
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
    if positions is None:
        return layout(graph.adjacency)
    if isinstance(positions, Mapping):
        positions = graph.index.labels_by_id(positions, np.arange(len(graph)))
    places = np.asarray(positions, dtype=float)
    if places.shape != (len(graph), 2):
        raise ValueError(f"positions must have shape ({len(graph)}, 2), not {places.shape}")
    return places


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
