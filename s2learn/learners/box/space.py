"""A box in the user's units, and its map to the unit cube where models and choosers work."""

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
from s2learn._types import Array, Floats
from s2learn.campaign.matching import keys_of
from s2learn.learners.box.axes import ROUNDING, Axis

LOOKALIKES = 8  # the most stored points that one rounded point is compared with


class Box:
    """An item is a row of coordinates in the user's units.

    The unit cube has one axis for each that is not fixed.
    """

    def __init__(self, bounds: Any) -> None:
        self.named = isinstance(bounds, Mapping)
        self.axes = _checked_axes(bounds)
        self.names = list(self.axes)
        self.low, self.high = np.array([tuple(axis) for axis in self.axes.values()], dtype=float).T
        self._free = np.flatnonzero(self.low < self.high)
        if not len(self._free):
            raise ValueError("every axis has low == high, so there is nothing to search")
        self.dimension = len(self._free)
        free = [axis for axis in self.axes.values() if axis.varies]
        self.steps = np.array([axis.levels for axis in free], dtype=np.int64)
        """How many values each axis of the unit cube has, or 0 if it is continuous."""
        # The axes that scale evenly are converted together, which matters for single points.
        self._start, end = np.array([axis.extent for axis in free], dtype=float).T
        self._span = end - self._start
        self._uneven = [(i, a) for i, a in enumerate(free) if type(a).to_unit is not Axis.to_unit]
        self._discrete = [(i, axis) for i, axis in enumerate(free) if axis.levels]

    def to_unit(self, items: Floats) -> Floats:
        values = items if self.dimension == len(self.names) else items[:, self._free]
        unit = (values - self._start) / self._span
        for place, axis in self._uneven:
            unit[:, place] = axis.to_unit(values[:, place])
        return np.asarray(np.minimum(np.maximum(unit, 0.0), 1.0))

    def from_unit(self, unit: Floats, *, rounded: bool = True) -> Floats:
        values = self._start + unit * self._span
        for place, axis in self._uneven:
            values[:, place] = axis.from_unit(unit[:, place])
        for place, axis in self._discrete if rounded else ():
            values[:, place] = axis.snap(values[:, place])
        if self.dimension < len(self.names):
            values, free = np.tile(self.low, (len(unit), 1)), values
            values[:, self._free] = free
        return self._clipped(values)

    def _clipped(self, points: Floats) -> Floats:
        # Adding zero turns −0.0 into 0.0, so that equal points have equal bytes.
        return np.asarray(np.minimum(np.maximum(points, self.low), self.high) + 0.0)

    def no_items(self) -> Floats:
        return np.empty((0, len(self.names)))

    def items(self, X: Any) -> Floats:
        points = self._coordinates(X)
        inside = self.holds(points)
        for (name, axis), values in zip(self.axes.items(), points.T, strict=True):
            if (axis.levels or not inside) and (wrong := axis.rejects(values)).any():
                row = wrong.argmax()
                raise ValueError(
                    f"point {row} is outside the bounds: {name} = {values[row]} is not "
                    f"{axis.requirement()}"
                )
        return self._clipped(points)

    def holds(self, items: Floats) -> bool:
        return bool(((items >= self.low) & (items <= self.high)).all())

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

    def labelled_items(self, X: Any, y: Any) -> tuple[Array, Column]:
        return self.items(X), label_column(y)

    def draw(self, count: int, taken: Floats, random: np.random.Generator) -> Floats:
        def uniform(size: int) -> Floats:
            return self.from_unit(random.random((size, self.dimension)))

        if not self.steps.all():
            return uniform(count)
        used, total = set(keys_of(taken)), math.prod(self.steps.tolist())
        found = self.no_items()
        while len(found) < count and len(used) < total:
            items = uniform(min(2 * count * total // (total - len(used)), 2**22))
            rows = {key: row for row, key in enumerate(keys_of(items)) if key not in used}
            found = np.concatenate([found, items[list(rows.values())]])
            used.update(rows)
        return found[:count]

    def present(self, items: Floats) -> Any:
        return pd.DataFrame(self.columns(items)) if self.named else items.copy()

    def present_each(self, items: Floats) -> list[Any]:
        if not self.named:
            return list(items.copy())
        columns = [column.tolist() for column in self.columns(items).values()]
        return [dict(zip(self.names, row, strict=True)) for row in zip(*columns, strict=True)]

    def columns(self, items: Floats) -> dict[str, Array]:
        axes = self.axes.items()
        return {
            name: axis.typed(column) for (name, axis), column in zip(axes, items.T, strict=True)
        }

    def rounded_copies(
        self, items: Floats, originals: Floats, precision: Floats | None
    ) -> list[tuple[int, int]]:
        # Each axis is scaled so that no copy is farther than 1 from its original.
        if precision is None:
            # Neighbouring integers are never copies of each other, however wide their axis.
            scale = np.maximum(self.steps, 1) / ROUNDING
            points, stored = self.to_unit(items) * scale, self.to_unit(originals) * scale
        else:
            precision = 1.001 * precision + 1e-15 * abs(items)
            scale = 1 / np.maximum(precision.max(axis=0), 1e-100)
            points, stored = items * scale, originals * scale
        gaps, nearest = KDTree(stored).query(points, LOOKALIKES, p=np.inf, distance_upper_bound=1)
        rows, ranks = np.nonzero(np.isfinite(gaps))
        pairs = np.column_stack([rows, nearest[rows, ranks]])
        pairs = pairs[np.argsort(gaps[rows, ranks], kind="stable")]
        if precision is not None:
            rows, found = pairs.T
            pairs = pairs[(abs(items[rows] - originals[found]) <= precision[rows]).all(axis=1)]
        return [(row, original) for row, original in pairs.tolist()]


def _checked_axes(bounds: Any) -> dict[str, Axis]:
    if isinstance(bounds, Real):
        bounds = [(0, 1)] * whole_number(bounds, "the dimension", 1, MAX_DIMENSION)
    if isinstance(bounds, str) or not isinstance(bounds, Iterable):
        raise TypeError(f"bounds are a dimension, a list of (low, high) or a dict, not {bounds!r}")
    if not isinstance(bounds, Mapping):
        bounds = {f"x{i}": axis for i, axis in enumerate(bounds)}
    whole_number(len(bounds), "the dimension", 1, MAX_DIMENSION)
    for name in bounds:
        if not isinstance(name, str) or name.strip().lower() in ("", "id", "label"):
            raise ValueError(
                f"an axis's name must be a string other than 'id' or 'label', not {name!r}"
            )
    return {name: Axis.of(axis, name) for name, axis in bounds.items()}
