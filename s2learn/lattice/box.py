"""A box in the user's units, and its map to the unit cube where strategies work."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from s2learn._checks import whole_number
from s2learn._core import MAX_DIMENSION
from s2learn._labels import Column, label_column
from s2learn._tables import Table
from s2learn._types import Array, Floats, Ints
from s2learn.lattice import coordinates
from s2learn.lattice.axes import Axis, Integer, Log

MAX_INTEGER = 2**48
ROUNDING = 1e-5  # of an axis's range: a told point this near a pending one is its answer


class Box:
    """A site is a row of coordinates in the user's units.

    The unit cube has one axis for each that is not fixed. An integer axis is cut into equal
    slices, one for each value.
    """

    def __init__(self, bounds: Any) -> None:
        self.named = isinstance(bounds, Mapping)
        self.axes = _checked_axes(bounds)
        self.names = list(self.axes)
        axes = list(self.axes.values())
        self.low, self.high = np.array(axes, dtype=float).T
        self._free = np.flatnonzero(self.low < self.high)
        if not len(self._free):
            raise ValueError("every axis has low == high, so there is nothing to search")
        self.dimension = len(self._free)
        self._whole = np.flatnonzero([isinstance(axis, Integer) for axis in axes])
        self._logs = np.flatnonzero([isinstance(axes[i], Log) for i in self._free])

        start, end = self.low[self._free], self.high[self._free]
        start[self._logs], end[self._logs] = np.log(start[self._logs]), np.log(end[self._logs])
        padding = 0.5 * np.isin(self._free, self._whole)
        self._start, self._span = start - padding, end - start + 2 * padding
        self.steps = np.where(padding > 0, self._span, 0).astype(np.int64)
        """How many values each axis of the unit cube has, or 0 if it is continuous."""

    def to_unit(self, sites: Floats) -> Floats:
        values = sites.take(self._free, axis=1)
        if len(self._logs):
            values[:, self._logs] = np.log(values[:, self._logs])
        return np.asarray(((values - self._start) / self._span).clip(0, 1))

    def from_unit(self, unit: Floats, *, rounded: bool = True) -> Floats:
        values = self._start + unit * self._span
        if len(self._logs):
            values[:, self._logs] = np.exp(values[:, self._logs])
        if self.dimension < len(self.names):
            values, free = np.tile(self.low, (len(unit), 1)), values
            values[:, self._free] = free
        if rounded and len(self._whole):
            values[:, self._whole] = np.floor(values[:, self._whole] + 0.5)
        # Adding zero turns −0.0 into 0.0, so that equal points have equal bytes.
        return np.asarray(np.minimum(np.maximum(values, self.low), self.high) + 0.0)

    def no_sites(self) -> Floats:
        return np.empty((0, len(self.names)))

    def sites(self, X: Any) -> Floats:
        points = self._coordinates(X)
        # Single precision and printed digits put points a hair outside the bounds.
        slack = np.minimum(1e-7 * np.maximum(abs(self.low), abs(self.high)), self._slack_limit())
        inside = (points >= self.low - slack) & (points <= self.high + slack)
        if not inside.all():
            row, axis = np.argwhere(~inside)[0]
            raise ValueError(
                f"point {row} is outside the bounds: {self.names[axis]} = {points[row, axis]} "
                f"is not in [{self.low[axis]:g}, {self.high[axis]:g}]"
            )
        for axis in self._whole:
            fractions = points[points[:, axis] % 1 != 0, axis]
            if len(fractions):
                raise ValueError(f"{self.names[axis]} is an integer axis, but got {fractions[0]}")
        return np.asarray(points.clip(self.low, self.high) + 0.0)

    def _slack_limit(self) -> Floats:
        return np.where(self.low < self.high, ROUNDING * (self.high - self.low), np.inf)

    def _coordinates(self, X: Any) -> Floats:
        if X is None:
            raise TypeError("a lattice learner needs the points X")
        if isinstance(X, pd.Series) and set(self.names) <= set(X.index):
            X = X.to_dict()
        if isinstance(X, Mapping):
            X = pd.DataFrame(X) if any(np.ndim(x) for x in X.values()) else pd.DataFrame([X])
        elif isinstance(X, list | tuple) and X and isinstance(X[0], Mapping):
            X = pd.DataFrame(X)
        if isinstance(X, pd.DataFrame):
            missing = [name for name in self.names if name not in X.columns]
            if missing and self.named:
                raise ValueError(f"the points lack the axis {missing[0]!r}")
            X = X if missing else X[self.names]
        try:
            if np.iscomplexobj(X):
                raise TypeError("they are complex")
            points = np.asarray(X, dtype=float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"points must be rows of real numbers: {error}") from None
        width = len(self.names)
        if points.ndim < 2 and (width == 1 or points.size in (0, width)):
            return points.reshape(-1, width)
        if points.ndim != 2 or points.shape[1] != width:
            raise ValueError(
                f"points must have dimension {width}, in shape (n, {width}), not {points.shape}"
            )
        return points

    def labelled_sites(self, X: Any, y: Any) -> tuple[Array, Column]:
        return self.sites(X), label_column(y)

    def present(self, sites: Floats) -> Any:
        return pd.DataFrame(self.columns(sites)) if self.named else sites.copy()

    def present_each(self, sites: Floats) -> list[Any]:
        if not self.named:
            return list(sites.copy())
        columns = [column.tolist() for column in self.columns(sites).values()]
        return [dict(zip(self.names, row, strict=True)) for row in zip(*columns, strict=True)]

    def columns(self, sites: Floats) -> dict[str, Array]:
        return {
            name: column.astype(int if isinstance(axis, Integer) else float)
            for (name, axis), column in zip(self.axes.items(), sites.T, strict=True)
        }

    def stand_ins(self, sites: Floats, among: Floats) -> Ints:
        # Neighbouring integers are never each other's stand-ins, however wide their axis.
        scale = np.maximum(self.steps, 1)
        gaps, nearest = KDTree(self.to_unit(among) * scale).query(
            self.to_unit(sites) * scale, p=np.inf, distance_upper_bound=ROUNDING
        )
        return np.where(np.isfinite(gaps), nearest, -1)

    def read_rows(self, table: Table, asked: Floats) -> Floats:
        return coordinates.read_rows(table, self.axes, asked)

    def check_rows(self, table: Table, sites: Floats) -> None:
        coordinates.check_rows(table, self.axes, sites)


def _checked_axes(bounds: Any) -> dict[str, Axis]:
    if isinstance(bounds, Real):
        bounds = [(0, 1)] * whole_number(bounds, "the dimension", 1, MAX_DIMENSION)
    if isinstance(bounds, str) or not isinstance(bounds, Iterable):
        raise TypeError(f"bounds are a dimension, a list of (low, high) or a dict, not {bounds!r}")
    if not isinstance(bounds, Mapping):
        bounds = {f"x{i}": axis for i, axis in enumerate(bounds)}
    whole_number(len(bounds), "the dimension", 1, MAX_DIMENSION)
    return {name: _checked_axis(name, axis) for name, axis in bounds.items()}


def _checked_axis(name: object, axis: Any) -> Axis:
    if not isinstance(name, str) or name.strip().lower() in ("", "id", "label"):
        raise ValueError(
            f"an axis's name must be a string other than 'id' or 'label', not {name!r}"
        )
    ends = list(axis) if isinstance(axis, Iterable) else []
    if len(ends) != 2 or not all(isinstance(end, Real) for end in ends):
        raise ValueError(f"the bounds of {name} must be a pair (low, high), not {axis!r}")
    low, high = map(float, ends)
    if not math.isfinite(high - low):
        raise ValueError(f"the bounds of {name} must be finite, not ({low}, {high})")
    if low > high:
        raise ValueError(f"the bounds of {name} are reversed: low {low:g} is above high {high:g}")
    if isinstance(axis, Integer):
        return Integer(
            *(whole_number(end, f"a bound of {name}", -MAX_INTEGER, MAX_INTEGER) for end in ends)
        )
    if isinstance(axis, Log) and low <= 0:
        raise ValueError(f"{name} is a log axis, so its bounds must be positive, not {low:g}")
    return Log(low, high) if isinstance(axis, Log) else (low, high)
