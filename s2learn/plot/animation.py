"""Replays a learner's answers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from scipy.spatial import KDTree

from s2learn import LatticeActiveClassifier
from s2learn._checks import whole_number
from s2learn._types import Array
from s2learn.plot import box, network, style
from s2learn.plot.frame import draw_frame
from s2learn.plot.view import View


def animate(
    learner: LatticeActiveClassifier | network.OnNodes,
    ax: Axes | None = None,
    *,
    frames: int = 50,
    truth: Callable[[Any], Any] | None = None,
    vectorized: bool = False,
    positions: Any = None,
) -> FuncAnimation:
    """Show the answers arriving and the cut being unzipped. Keep it with `.save("run.gif")`.

    `truth` and `vectorized` are as in `lattice`, and `positions` as in `graph`.
    """
    frames = whole_number(frames, "frames", 1)
    history = learner.history_
    if history.empty:
        raise ValueError("there are no answers to animate")
    ax = style.axes_or_new(ax, (5, 5.5))
    ends: Array
    told: Array
    if isinstance(learner, LatticeActiveClassifier):
        view = View(learner)
        outline = draw_frame(ax, view)
        if truth is not None:
            box.draw_truth(ax, view, outline, truth, vectorized)
        told = view.told()
        places = view.project(told)[0]
        cut, ends = box.draw_cut(ax, view)
    else:
        everywhere = network.places_of(learner, positions)
        network.draw_nodes(ax, learner.graph_, everywhere, c="0.8")
        history = history[history["node"].isin(learner.graph_.nodes)]
        told = learner.graph_.index.positions(history["node"])[:, None]
        places = everywhere[told[:, 0]]
        cut = network.draw_cut(ax, learner, everywhere)
        ends = learner.graph_.index.positions(learner.cut_edges_.ravel()).reshape(-1, 2, 1)

    segments = np.reshape(cut.get_segments(), (-1, 2, 2))
    found_at = KDTree(np.nan_to_num(told, nan=-1)).query(ends)[1].max(axis=1)
    answers = style.draw_answers(ax, places, history["label"], learner.classes_)
    style.legend_below(ax)

    def show(count: int) -> list[Artist]:
        for marks, rows in answers:
            marks.set_offsets(places[rows[rows < count]])
        cut.set_segments(list(segments[found_at < count]))
        ax.set_title(f"{count:,} answers")
        return []

    counts = np.unique(np.linspace(0, len(history), frames + 1)[1:].round().astype(int))
    figure = ax.get_figure(root=True)
    assert figure is not None
    return FuncAnimation(figure, show, counts.tolist(), interval=100)
