"""The plane through a box that a picture shows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from s2learn import Axis, LatticeActiveClassifier
from s2learn._types import Array, Floats
from s2learn.plot.style import plain

SLAB = 0.05  # answers this near a slice, as a share of each hidden axis, are drawn on it


class View:
    """Two axes of a box, or its only one, with the others held still."""

    def __init__(
        self,
        learner: LatticeActiveClassifier,
        axes: Sequence[str | int] | None = None,
        at: Mapping[Any, float] | None = None,
    ) -> None:
        if not isinstance(learner, LatticeActiveClassifier):
            raise TypeError("this draws a LatticeActiveClassifier; for a graph, use plot.graph")
        self.learner = learner
        self.bounds = {name: Axis.of(axis) for name, axis in learner.axes_.items()}
        self.free = [name for name, axis in self.bounds.items() if axis.varies]
        given = {self.name(axis): value for axis, value in (at or {}).items()}
        unheld = [name for name in self.free if name not in given]
        self.shown = unheld[:2] if axes is None else [self.name(axis) for axis in axes]
        if len(self.shown) not in (1, 2) or len(set(self.shown) & set(unheld)) < len(self.shown):
            raise ValueError("a picture needs one or two different axes that vary and are not held")
        hidden = [name for name in self.bounds if name not in self.shown]
        self.held = {name: given.get(name, float(self.value(name, 0.5))) for name in hidden}

    def name(self, axis: str | int) -> str:
        names = list(self.bounds)
        if isinstance(axis, int) and 0 <= axis < len(names):
            return names[axis]
        if axis not in names:
            raise ValueError(f"unknown axis {axis!r}; the axes are {names}")
        return str(axis)

    def position(self, name: str, share: Any) -> Floats:
        """The place this share of the way along an axis."""
        return np.asarray(self.bounds[name].from_unit(share))

    def value(self, name: str, share: Any) -> Floats:
        """Likewise, but a value that the axis can take."""
        axis = self.bounds[name]
        return np.asarray(np.clip(axis.snap(self.position(name, share)), axis.low, axis.high))

    def project(self, points: Floats) -> tuple[Floats, Array]:
        """Where points fall in the picture, and which of them are near its plane."""
        column = dict(zip(self.bounds, points.T, strict=True))
        near = np.ones(len(points), dtype=bool)
        resolution = self.learner.resolution_
        slab = 0.5001 / resolution if resolution else SLAB
        for name in self.held.keys() & self.free:
            axis = self.bounds[name]
            near &= abs(axis.to_unit(column[name]) - axis.to_unit(self.held[name])) <= slab
        shown = [column[name] for name in self.shown] + [np.full(len(points), 0.5)]
        return np.column_stack(shown[:2]), near

    def pixels(self, count: int) -> tuple[Floats, Floats, Any]:
        """The x and y of a mesh over the picture, and its points as the learner takes them."""
        shares = np.linspace(0, 1, count if len(self.shown) == 2 else 8 * count)
        ticks = [self.position(name, shares) for name in self.shown] + [np.array([0.0, 1.0])]
        values = [self.value(name, shares) for name in self.shown] + [np.zeros(2)]
        mesh = dict(zip(self.shown, (x.ravel() for x in np.meshgrid(*values[:2])), strict=False))
        table = pd.DataFrame(mesh | self.held)[list(self.bounds)]
        if not isinstance(self.learner.bounds_, dict):
            return ticks[0], ticks[1], table.to_numpy()
        typed = {name: axis.typed(table[name].to_numpy()) for name, axis in self.bounds.items()}
        return ticks[0], ticks[1], pd.DataFrame(typed)

    def frame(self, ax: Axes) -> None:
        """Set the Axes' scales, limits and names."""
        for name, letter in zip(self.shown, "xy", strict=False):
            axis, drawn = self.bounds[name], getattr(ax, f"{letter}axis")
            ax.set(**{f"{letter}scale": axis.scale, f"{letter}label": plain(name)})
            ax.set(**{f"{letter}lim": axis.extent})
            if axis.levels:
                drawn.set_major_locator(MaxNLocator("auto", integer=True))
            elif axis.scale == "log" and axis.high / axis.low < 1000:
                # Matplotlib's own labels collide on a short log axis.
                drawn.set_major_locator(LogLocator(subs=(1, 2, 5)))
                drawn.set_major_formatter("{x:g}")
                drawn.set_minor_formatter(NullFormatter())
        if len(self.shown) == 1:
            ax.set(ylim=(0, 1), yticks=[])
        ax.set_box_aspect(1 if len(self.shown) == 2 else 0.15)
        held = [f"{plain(name)} = {self.held[name]:.4g}" for name in self.free if name in self.held]
        if held:
            ax.set_title(", ".join(held), fontsize="medium", wrap=True)


def call_on(function: Callable[[Any], Any], points: Any, vectorized: bool) -> Any:
    """Call a function of points as `run` would."""
    if vectorized:
        return function(points)
    named = isinstance(points, pd.DataFrame)
    return [function(point) for point in (points.to_dict("records") if named else points)]
