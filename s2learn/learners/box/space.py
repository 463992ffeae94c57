"""A box in the user's units: its axes, its limit, and the user's points as items."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import reduce
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from s2learn._checks import whole_number
from s2learn._core import MAX_DIMENSION
from s2learn._labels import Column, label_column
from s2learn._types import Array, Floats
from s2learn.learners.box.axes import ROUNDING, Axis
from s2learn.learners.box.choice import Choice, UnknownOptionError
from s2learn.learners.box.cube import FAR, Cube
from s2learn.learners.box.limit import FUNCTION, FunctionLimit, TextLimit, absent_function
from s2learn.learners.box.random_input import RandomInput
from s2learn.learners.box.region import Permits, Places, Region
from s2learn.learners.box.window import tightened

LOOKALIKES = 8  # the most stored points that one rounded point is compared with
SUM_SLACK = 0.0201  # of the total: told shares are measured or rounded, and may be this far from it


class Box:
    """An item is a row of coordinates in the user's units, with an option as its place in a list.

    `axes` are the bounds as they stand, and `widest` also cover the `earlier` ones, within which
    answers may lie. The `cube` is drawn round what is `allowed`, or else is the given `window`.
    """

    def __init__(
        self,
        bounds: Any,
        allowed: Any = None,
        earlier: Sequence[dict[str, Axis]] = (),
        window: Sequence[Sequence[float]] | None = None,
    ) -> None:
        self.named = isinstance(bounds, Mapping)
        self.axes = _checked_axes(bounds)
        self.names = list(self.axes)
        self.allowed, self.earlier = allowed, list(earlier)
        self.widest = {
            name: reduce(lambda old, new: old.widened(new), [*(e[name] for e in earlier), axis])
            for name, axis in self.axes.items()
        }
        self._low, self._high = np.array([a.support for a in self.widest.values()], dtype=float).T
        self._has_options = not all(axis.ordered for axis in self.axes.values())
        self._limit = self._checked_limit(allowed)
        # An option that was dropped stays in the cube, since its answers still teach the others.
        self._options_left = {
            place: wide.coded(axis.options, name)
            for place, (name, axis) in enumerate(self.axes.items())
            if isinstance(axis, Choice) and (wide := self.widest[name]).levels > axis.levels
        }
        self._permits = self._passes if self._limit or self._options_left else None
        self.cube = self._checked_cube(window)
        self.dimension, self.steps = self.cube.dimension, self.cube.steps
        self.region = Region(self.cube, self._permits)
        if allowed is not absent_function and self.region.is_empty:
            raise ValueError(f"no point is allowed, or hardly any: {self._emptiness()}")

    def _checked_limit(self, allowed: Any) -> Permits | None:
        if allowed is None or allowed is absent_function:
            return allowed  # type: ignore[no-any-return]
        if isinstance(allowed, str):
            return TextLimit(allowed, self.widest)
        if not callable(allowed):
            raise TypeError(f"allowed must be a text or a function, not {allowed!r:.80}")
        return FunctionLimit(allowed, self.present)

    def _passes(self, items: Floats) -> Array:
        passes = self._limit(items) if self._limit else np.ones(len(items), dtype=bool)
        for place, codes in self._options_left.items():
            passes &= np.isin(items[:, place], codes)
        return passes

    def _checked_cube(self, window: Sequence[Sequence[float]] | None) -> Cube:
        axes = {name: a if a.ordered else self.widest[name] for name, a in self.axes.items()}
        if not (cube := Cube(axes)).dimension:
            raise ValueError(
                "every axis has low == high, or one value left, so there is nothing to search"
            )
        if self.allowed is absent_function:
            ends = zip(axes.items(), window or map(tuple, axes.values()), strict=True)
            return Cube({name: Axis.of(axis.within(*pair)) for (name, axis), pair in ends})
        if not self._limit:
            return cube
        if (narrowed := tightened(axes, self._passes)) is None:
            raise ValueError(f"no point is allowed, or hardly any: {self._emptiness()}")
        return Cube(narrowed)

    def _emptiness(self) -> str:
        if not self._limit:
            return "the shares cannot reach their total on their steps"
        return (
            "allowed forbids all of the box, or all but a millionth; correct it or narrow the "
            "bounds, and use Share for amounts that add up to a total"
        )

    # Bounds that change

    def settings(self) -> dict[str, Any]:
        """As a journal stores it."""
        function = callable(self.allowed)
        return {
            "bounds": _to_json(self.axes),
            "earlier_bounds": list(map(_to_json, self.earlier)),
            "named": self.named,
            "allowed": FUNCTION if function else self.allowed,
            "window": [list(map(float, a)) for a in self.cube.axes.values()] if function else None,
        }

    def check_storable(self) -> None:
        for name, axis in self.axes.items():
            if isinstance(axis, RandomInput):
                axis.check_storable(name)

    def with_bounds(self, bounds: Any) -> "Box":
        axes = _checked_axes(bounds)
        if not isinstance(bounds, Mapping) and len(axes) == len(self.names):
            axes = dict(zip(self.names, axes.values(), strict=True))
        if set(axes) != set(self.names):
            raise ValueError(
                f"the new bounds must have the same axes, {self.names}, not {list(axes)}"
            )
        for name, axis in self.axes.items():
            if not axis.may_become(axes[name]):
                raise ValueError(f"{name} must stay the same kind of axis as {axis!r}")
        earlier = self.earlier if self.axes in self.earlier else [*self.earlier, self.axes]
        return Box(
            self._as_bounds({name: axes[name] for name in self.names}),
            self.allowed,
            earlier,
            self.settings()["window"],
        )

    def follow(self, settings: dict[str, Any]) -> None:
        """Become the box of a campaign whose bounds have been changed."""
        own = self.settings()
        changing = ["bounds", "earlier_bounds"] + ["window"] * (self.allowed is absent_function)
        if any(own[name] != settings[name] for name in changing):
            axes, *earlier = map(axes_from_json, [settings["bounds"], *settings["earlier_bounds"]])
            box = Box(self._as_bounds(axes), self.allowed, earlier, settings["window"])
            vars(self).update(vars(box))

    def _as_bounds(self, axes: dict[str, Axis]) -> Any:
        return axes if self.named else list(axes.values())

    def slice(self, at: Any) -> Region:
        """The region with some axes held, whose cube gives any held shares coordinates of their own."""
        values = self.values(at)
        for name, value in values.items():
            axis = self.cube.axes[name] if not self.axes[name].ordered else self.axes[name]
            if axis.levels and not np.isclose(
                snapped := axis.snap(np.array(value)), value, 1e-9, 0
            ):
                raise ValueError(f"{name} is {axis.describe()}, so it cannot be held at {value:g}")
            values[name] = float(snapped) if axis.levels else value
        shares = tuple(name for name in values if self.names.index(name) in self.cube.shares)
        region = Region(
            Cube(self.cube.axes, shares) if shares else self.cube, self._permits, values
        )
        if not region.dimension:
            raise ValueError(f"at={at!r} leaves no axis free to choose")
        if region.is_empty:
            raise ValueError(f"no point is allowed with at={at!r}")
        return region

    def turned(self, cube: Cube) -> "Box":
        """The same box, in other coordinates."""
        box = copy(self)
        box.cube, box.region = cube, Region(cube, self._permits)
        return box

    def values(self, at: Any) -> dict[str, float]:
        """A value for each of some axes, which are given by name or by number."""
        if not isinstance(at, Mapping | pd.Series):
            raise TypeError(f"at must be a dict from axes to values, not {at!r}")
        values = {}
        for key, given in at.items():
            name = self.name_of(key)
            try:
                value = self.widest[name].coded([given], name).reshape(1)
            except UnknownOptionError:
                raise
            except (TypeError, ValueError):
                raise ValueError(f"{name} must be held at one number, not {given!r}") from None
            axis = self.axes[name]
            if axis.rejects(axis.coded([given], name))[0]:
                raise ValueError(f"{name} = {given} is not {axis.requirement()}")
            values[name] = float(value.clip(*self.widest[name].support)[0]) + 0.0
        return values

    def name_of(self, axis: Any) -> str:
        if isinstance(axis, int | np.integer) and 0 <= axis < len(self.names):
            return self.names[axis]
        if axis not in self.names:
            raise ValueError(f"unknown axis {axis!r}; the axes are {self.names}")
        return str(axis)

    # The unit cube

    @property
    def probes(self) -> Places | None:
        """Predictions need no limit, so without its function the whole window will do."""
        absent = self.allowed is absent_function
        return (Region(self.cube, None) if absent else self.region).probes

    def to_unit(self, items: Floats) -> Floats:
        unit = self.cube.to_unit(items)
        for place, axis in enumerate(self.axes.values()) if self.earlier else ():
            if axis.ordered and not axis.varies:  # answers from when it varied are out of reach
                unit[axis.rejects(items[:, place]), 0] = FAR
        return unit

    def from_unit(self, unit: Floats) -> Floats:
        return self.cube.from_unit(unit)

    def nearest_told(self, positions: Floats) -> Floats:
        """The nearest coordinates that could be told, which need not be on any steps."""
        columns = zip(self.widest.values(), positions.T, strict=True)
        return np.column_stack([axis.snap(x) if axis.strict else x for axis, x in columns])

    def allows(self, points: Floats) -> Array:
        """Which points are within the present bounds, add up, and pass the limit."""
        allowed = self._adds_up(points)
        for name, values in zip(self.names, points.T, strict=True):
            allowed &= ~(self.axes if self.axes[name].ordered else self.widest)[name].rejects(
                values
            )
        if self._permits and allowed.any():
            allowed[allowed] = self._permits(self._clipped(points[allowed]))
        return allowed

    # The user's points

    def _clipped(self, points: Floats) -> Floats:
        # Adding zero turns −0.0 into 0.0, so that equal points have equal bytes.
        return np.asarray(np.minimum(np.maximum(points, self._low), self._high) + 0.0)

    def _adds_up(self, points: Floats) -> Array:
        if not (mixture := self.cube.mixture):
            return np.ones(len(points), dtype=bool)
        sums = points[:, self.cube.shares].sum(axis=1)
        return np.asarray(abs(sums - mixture.total) <= SUM_SLACK * mixture.total)

    def check_sums(self, points: Floats, rows: Any, word: str) -> None:
        if (mixture := self.cube.mixture) and not (right := self._adds_up(points)).all():
            row, shares = right.argmin(), self.cube.shares
            raise ValueError(
                f"{word} {rows[row]}: the shares {', '.join(self.names[i] for i in shares)} add up "
                f"to {points[row, shares].sum():g}, not {mixture.total:g}"
            )

    def no_items(self) -> Floats:
        return np.empty((0, len(self.names)))

    def items(self, X: Any) -> Floats:
        points = self.coordinates(X)
        inside = self._within_bounds(points)
        for (name, axis), values in zip(self.widest.items(), points.T, strict=True):
            if (axis.strict or not inside) and (wrong := axis.rejects(values)).any():
                row = wrong.argmax()
                raise ValueError(
                    f"point {row} is outside the bounds: {name} = {values[row]} is not "
                    f"{axis.requirement()}"
                )
        self.check_sums(points, range(len(points)), "point")
        return self._clipped(points)

    def _within_bounds(self, items: Floats) -> bool:
        return bool(((items >= self._low) & (items <= self._high)).all())

    def holds(self, items: Floats) -> bool:
        return self._within_bounds(items)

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
                return self._in_rows(Axis.coded(self.axes[self.names[0]], X, "points"))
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

    def draw(self, count: int, taken: Floats, random: np.random.Generator) -> Floats:
        return self.region.sample_others(count, taken, random)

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


def axes_from_json(stored: list[dict[str, Any]]) -> dict[str, Axis]:
    return {axis["name"]: Axis.of(Axis.from_json(axis), axis["name"]) for axis in stored}


def _to_json(axes: dict[str, Axis]) -> list[dict[str, Any]]:
    return [{"name": name} | axis.to_json() for name, axis in axes.items()]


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
