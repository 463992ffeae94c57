"""A box: its axes and its limit, which give the unit cube and the region where asks may go."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import reduce
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from s2learn._checks import whole_number
from s2learn._core import MAX_DIMENSION
from s2learn._types import Array, Floats
from s2learn.learners.box.axes import Axis
from s2learn.learners.box.choice import Choice, UnknownOptionError
from s2learn.learners.box.cube import FAR, Cube
from s2learn.learners.box.limit import FUNCTION, FunctionLimit, TextLimit, absent_function
from s2learn.learners.box.points import Points
from s2learn.learners.box.random_input import RandomInput
from s2learn.learners.box.region import Permits, Places, Region
from s2learn.learners.box.window import tightened


class Box(Points):
    """The space of a box.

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
        self.axes = _checked_axes(bounds)
        self.allowed, self.earlier = allowed, list(earlier)
        widest = {
            name: reduce(lambda old, new: old.widened(new), [*(e[name] for e in earlier), axis])
            for name, axis in self.axes.items()
        }
        super().__init__(widest, isinstance(bounds, Mapping))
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
            return allowed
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
        for place in cube.shares[cube.mixture.stuck()] if cube.mixture else ():
            raise ValueError(
                f"the share {self.names[place]} could never change, since the others' steps cannot "
                "make up for it; leave one share without a step, as the balance"
            )
        if self.allowed is absent_function:
            ends = zip(axes.items(), window or map(tuple, axes.values()), strict=True)
            return Cube({name: Axis.of(axis.within(*pair)) for (name, axis), pair in ends})
        if not self._limit:
            return cube
        if (narrowed := tightened(axes, self._passes)) is None:
            raise ValueError(f"no point is allowed, or hardly any: {self._emptiness()}")
        return tight if (tight := Cube(narrowed)).dimension else cube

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
                raise ValueError(f"{name} must stay the same kind of axis: {axis.describe()}")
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
        """The region with some axes held. Its cube gives held shares their own coordinates."""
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

    def draw(self, count: int, taken: Floats, random: np.random.Generator) -> Floats:
        return self.region.sample_others(count, taken, random)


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
