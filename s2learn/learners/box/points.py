"""The user's points as items, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from s2learn._labels import Column, label_column
from s2learn._types import Array, Floats
from s2learn.learners.box.axes import ROUNDING, Axis
from s2learn.learners.box.choice import UnknownOptionError
from s2learn.learners.box.mixture import MISWEIGHING, Share

LOOKALIKES = 8  # the most stored points that one rounded point is compared with


class Points:
    """An item is a row of coordinates in the user's units, with an option as its place in a list.

    `widest` has every value that can be told, which may be more than can be asked.
    """

    def __init__(self, widest: dict[str, Axis], named: bool) -> None:
        self.widest, self.named, self.names = widest, named, list(widest)
        self._low, self._high = np.array([a.support for a in widest.values()], dtype=float).T
        self._has_options = not all(axis.ordered for axis in widest.values())
        shares = {i: axis for i, axis in enumerate(widest.values()) if isinstance(axis, Share)}
        self._shares = list(shares)
        self._total = next((share.total for share in shares.values()), 0)

    def _clipped(self, points: Floats) -> Floats:
        # Adding zero turns −0.0 into 0.0, so that equal points have equal bytes.
        return np.asarray(np.minimum(np.maximum(points, self._low), self._high) + 0.0)

    def _adds_up(self, points: Floats) -> Array:
        sums = points[:, self._shares].sum(axis=1)
        return np.asarray(abs(sums - self._total) <= MISWEIGHING * self._total)

    def check_sums(self, points: Floats, rows: Any, word: str) -> None:
        if self._shares and not (right := self._adds_up(points)).all():
            row, names = right.argmin(), ", ".join(self.names[place] for place in self._shares)
            raise ValueError(
                f"{word} {rows[row]}: the shares {names} add up to "
                f"{points[row, self._shares].sum():g}, not {self._total:g}"
            )

    def no_items(self) -> Floats:
        return np.empty((0, len(self.names)))

    def items(self, X: Any) -> Floats:
        points = self.coordinates(X)
        inside = self.holds(points)
        for (name, axis), values in zip(self.widest.items(), points.T, strict=True):
            if (axis.strict or not inside) and (wrong := axis.refuses(values)).any():
                row = wrong.argmax()
                raise ValueError(
                    f"point {row} is outside the bounds: {name} = {values[row]} is not "
                    f"{axis.requirement()}"
                )
        self.check_sums(points, range(len(points)), "point")
        return self._clipped(points)

    def holds(self, items: Floats) -> bool:
        return bool(((items >= self._low) & (items <= self._high)).all())

    def coordinates(self, X: Any) -> Floats:
        """The user's points as rows of numbers, which may be anywhere."""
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
            if not self._has_options:
                return self._in_rows(self.widest[self.names[0]].coded(X, "points"))
            cells = self._in_rows(np.asarray(X, dtype=object))
            columns = zip(self.widest.items(), cells.T, strict=True)
            return np.column_stack([axis.coded(column, name) for (name, axis), column in columns])
        except (UnknownOptionError, _ShapeError):
            raise
        except (TypeError, ValueError) as error:
            raise ValueError(f"points must be rows of real numbers: {error}") from None

    def _in_rows(self, points: Array) -> Array:
        width = len(self.names)
        if points.ndim < 2 and (width == 1 or points.size in (0, width)):
            return points.reshape(-1, width)
        if points.ndim != 2 or points.shape[1] != width:
            raise _ShapeError(
                f"points must have dimension {width}, in shape (n, {width}), not {points.shape}"
            )
        return points

    def labelled_items(self, X: Any, y: Any) -> tuple[Array, Column]:
        return self.items(X), label_column(y)

    def present(self, items: Floats) -> Any:
        return pd.DataFrame(self.columns(items)) if self.named else self.as_array(items)

    def as_array(self, items: Floats) -> Array:
        if not self._has_options:
            return items.copy()
        return np.column_stack([column.astype(object) for column in self.columns(items).values()])

    def present_each(self, items: Floats) -> list[Any]:
        if not self.named:
            return list(self.present(items))
        columns = [column.tolist() for column in self.columns(items).values()]
        return [dict(zip(self.names, row, strict=True)) for row in zip(*columns, strict=True)]

    def columns(self, items: Floats) -> dict[str, Array]:
        axes = self.widest.items()
        return {
            name: axis.typed(column) for (name, axis), column in zip(axes, items.T, strict=True)
        }

    def rounded_copies(
        self, items: Floats, originals: Floats, precision: Floats | None
    ) -> list[tuple[int, int]]:
        # Each axis is scaled so that no copy is farther than 1 from its original.
        if precision is None:
            points, stored = self._in_roundings(items), self._in_roundings(originals)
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

    def _in_roundings(self, items: Floats) -> Floats:
        # Neighbouring steps are never copies of each other, however wide their axis.
        columns = zip(self.widest.values(), items.T, strict=True)
        scaled = [axis.to_unit(x) * max(axis.levels, 1) for axis, x in columns if axis.varies]
        return np.column_stack(scaled) / ROUNDING


class _ShapeError(ValueError):
    pass
