"""The plane through a box that a picture shows."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from s2learn import Axis, Choice, LatticeActiveClassifier, Share
from s2learn._readings import Threshold
from s2learn._types import Array, Floats
from s2learn.plot.style import class_indices, plain

SLAB = 0.05  # answers this near a slice, as a share of each hidden axis, lie in it
SLICES = 4
MAX_PANELS = 24
COMPANY = 4  # a failure with no other among this many nearest answers is a stray
FORBIDDEN, UNANSWERED = -1, -2  # in place of a class's index
CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])


class View:
    """One or two axes of a box, or a triangle of three shares, with the other axes held still.

    Any shares that are neither shown nor held make up the total, in equal parts.
    """

    def __init__(
        self,
        learner: LatticeActiveClassifier,
        axes: Sequence[str | int] | None = None,
        at: Mapping[Any, Any] | None = None,
        most: int = 2,
    ) -> None:
        if not isinstance(learner, LatticeActiveClassifier):
            raise TypeError("this draws a LatticeActiveClassifier; for a graph, use plot.graph")
        self.learner = learner
        self.bounds = {name: Axis.of(axis) for name, axis in learner.axes_.items()}
        self.free = [name for name, axis in self.bounds.items() if axis.varies]
        self.shares = [name for name, axis in self.bounds.items() if isinstance(axis, Share)]
        self.given = {self.name(axis): value for axis, value in (at or {}).items()}
        unheld = [name for name in self.free if name not in self.given]
        self.shown = self._default(unheld, most) if axes is None else list(map(self.name, axes))
        mixed = [name for name in self.shown if name in self.shares]
        self.is_triangle = most == 2 and len(mixed) == len(self.shown) == 3
        loose = [name for name in unheld if name in self.shares and name not in mixed]
        if not (0 < len(self.shown) <= most or self.is_triangle) or len(
            set(self.shown) & set(unheld)
        ) < len(self.shown):
            raise ValueError(
                "a picture needs one or two different axes that vary and are not held, "
                "or three shares"
            )
        if mixed and not loose and not self.is_triangle:
            raise ValueError(f"the shares add up, so leave one of {mixed} out to make up the total")
        self.spare = [] if self.is_triangle else loose
        self.hidden = [name for name in unheld if name not in self.shown + self.spare[-1:]]
        """The axes along which there is more to see."""
        held = [name for name in self.bounds if name not in self.shown + self.spare]
        self.held = {name: self._held_value(name) for name in held}

    def _default(self, unheld: list[str], most: int) -> list[str]:
        mixed = [name for name in unheld if name in self.shares]
        widths = {name: self.bounds[name].high - self.bounds[name].low for name in mixed}
        if len(mixed) > 2 and most == 2:
            return sorted(sorted(mixed, key=lambda name: -widths[name])[:3], key=mixed.index)
        mixed.sort(key=widths.__getitem__)  # the widest makes up the total
        ordered = [name for name in unheld if self.bounds[name].ordered and name not in mixed[-1:]]
        return (ordered or [name for name in unheld if name not in mixed])[:most]

    def _held_value(self, name: str) -> float:
        axis = self.bounds[name]
        if name in self.given:
            [value] = axis.coded([self.given[name]], name)
            if axis.rejects(value):
                raise ValueError(f"{name} = {value:g} is not {axis.requirement()}")
            return float(value)
        middle = 0.5
        if isinstance(axis, Share) and axis.varies:  # no more than an equal part
            middle = min(middle, axis.total / len(self.shares) / (axis.high - axis.low))
        return float(self.value(name, middle if axis.ordered else 0))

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
        """Likewise, but a value that could be asked."""
        axis = self.bounds[name]
        return np.asarray(np.clip(axis.snap(self.position(name, share)), axis.low, axis.high))

    @property
    def title(self) -> str:
        values = {name: self.bounds[name].typed(np.array([x]))[0] for name, x in self.held.items()}
        held = [
            f"{name} = {value:.4g}" if self.bounds[name].ordered else f"{name} = {value}"
            for name, value in values.items()
            if name in self.free
        ]
        return plain(", ".join(held))

    # Panels

    def slice_values(self, name: str, count: int = SLICES) -> list[Any]:
        axis = self.bounds[name]
        if isinstance(axis, Choice):
            return list(axis.options)
        shares = (np.arange(count) + 0.5) / count
        if isinstance(axis, Share) and axis.high == axis.total:  # most mixtures have little of it
            shares = 1 - (1 - shares) ** (1 / (len(self.shares) - 1))
        return list(axis.typed(np.unique(self.value(name, shares))).tolist())

    def panels(self) -> list[dict[str, Any]]:
        """What each panel holds: every option, or else some slices along the first hidden axis."""
        values: dict[str, list[Any]] = {}
        for name in self.hidden:
            room = MAX_PANELS / np.prod(list(map(len, values.values())))
            if not self.bounds[name].ordered and self.bounds[name].levels <= room:
                values[name] = self.slice_values(name)
        if not values and (ordered := [n for n in self.hidden if self.bounds[n].ordered]):
            values[ordered[0]] = self.slice_values(ordered[0])
        held = [dict(zip(values, each, strict=True)) for each in product(*values.values())]
        return [each for each in held if self.shows_anything(each)] or held

    def shows_anything(self, at: dict[str, Any]) -> bool:
        view = View(self.learner, self.shown, self.given | at)
        return bool(self.learner.allows(view.as_asked(view.pixels(48)[2])).any())

    # The answers

    def told(self) -> Floats:
        return self.coded(self.learner.history_)

    def coded(self, table: pd.DataFrame) -> Floats:
        """The user's points as numbers. An option that the box no longer has is NaN."""
        columns = []
        for name, axis in self.bounds.items():
            if isinstance(axis, Choice):
                codes = class_indices(table[name], np.array(axis.options, dtype=object))
                columns.append(np.where(codes < 0, np.nan, codes))
            else:
                columns.append(table[name].to_numpy(dtype=float))
        return np.column_stack(columns)

    def distances(self, points: Floats, names: Any = None) -> Floats:
        """How far each point is from the plane, as the largest share of any held axis."""
        gaps = [np.where(np.isnan(points).any(axis=1), np.inf, 0)]
        for (name, axis), values in zip(self.bounds.items(), points.T, strict=True):
            if name in self.free and name in (self.held if names is None else names):
                gap = np.nan_to_num(abs(axis.to_unit(values) - axis.to_unit(self.held[name])))
                gaps.append(gap if axis.ordered else np.ceil(gap))
        return np.asarray(np.max(gaps, axis=0))

    def project(self, points: Floats, names: Any = None) -> tuple[Floats, Array]:
        """Where points fall in the picture, and which lie in its plane along the axes `names`."""
        resolution = self.learner.resolution_
        near = self.distances(points, names) <= (0.5001 / resolution if resolution else SLAB)
        shown = points[:, [list(self.bounds).index(name) for name in self.shown]]
        if self.is_triangle:
            extra = shown - self.corner_shares()[0] + 1e-12
            return extra / extra.sum(axis=1, keepdims=True) @ CORNERS, near
        return np.column_stack([shown, np.full(len(points), 0.5)])[
            :, : max(len(self.shown), 2)
        ], near

    # The mesh

    def corner_shares(self) -> tuple[Floats, float]:
        """The least of each share in a triangle, and how much more it has at its own corner."""
        least = np.array([self.bounds[name].low for name in self.shown])
        return least, self._unheld_total() - least.sum()

    def _unheld_total(self) -> float:
        share: Any = self.bounds[self.shares[0]]
        return float(share.total - sum(self.held.get(name, 0) for name in self.shares))

    def pixels(self, count: int) -> tuple[Floats, Floats, pd.DataFrame]:
        """The x and y of a mesh over the picture, and the coordinates of its points."""
        shares = np.linspace(0, 1, count if len(self.shown) > 1 else 8 * count)
        if self.is_triangle:
            x, y = np.meshgrid(shares, shares)
            # A pixel outside the triangle takes a point on its edge, so that the edge is clean.
            parts = np.stack([1 - x - y / 2, x - y / 2, y], axis=-1).reshape(-1, 3).clip(0)
            least, more = self.corner_shares()
            amounts = least + more * parts / parts.sum(axis=1, keepdims=True)
            return shares, shares * CORNERS[2, 1], self._completed(amounts)
        ticks = [self.position(name, shares) for name in self.shown] + [np.array([0.0, 1.0])]
        mesh = np.stack(np.meshgrid(shares, shares if len(self.shown) > 1 else [0, 1]), axis=-1)
        return ticks[0], ticks[1], self.points_at(mesh.reshape(-1, 2)[:, : len(self.shown)])

    def points_at(self, shares: Floats) -> pd.DataFrame:
        """The points that lie these shares of the way along the shown axes."""
        columns = []
        for name, along in zip(self.shown, shares.T, strict=True):
            axis = self.bounds[name]
            values = self.value(name, along) if axis.strict else self.position(name, along)
            columns.append(values.clip(axis.low, axis.high))
        return self._completed(np.column_stack(columns))

    def _completed(self, shown: Floats) -> pd.DataFrame:
        table = pd.DataFrame(dict(zip(self.shown, shown.T, strict=True)) | self.held)
        if self.spare:
            rest = self._unheld_total() - table[[n for n in self.shown if n in self.shares]].sum(
                axis=1
            )
            table = table.assign(**dict.fromkeys(self.spare, rest / len(self.spare)))
        return table[list(self.bounds)]

    def as_asked(self, table: pd.DataFrame) -> Any:
        """Coordinates in the form that `ask` returns."""
        typed = pd.DataFrame(
            {name: axis.typed(table[name].to_numpy()) for name, axis in self.bounds.items()}
        )
        if isinstance(self.learner.bounds_, dict):
            return typed
        ordered = all(axis.ordered for axis in self.bounds.values())
        return typed.to_numpy(dtype=float if ordered else object)

    def masks(self, table: pd.DataFrame) -> Array:
        """For each point FORBIDDEN, UNANSWERED or 0."""
        masks = np.where(self.learner.allows(self.as_asked(table)), 0, FORBIDDEN)
        history = self.learner.history_
        points = self.coded(history)
        told, failed = self._scaled(points), history["label"].isna().to_numpy()
        known = ~np.isnan(told).any(axis=1)
        told, failed = told[known], failed[known]
        options = [name for name in self.held if not self.bounds[name].ordered]
        if any(not (self.distances(points[known], [name]) == 0).any() for name in options):
            masks[masks == 0] = UNANSWERED
        elif failed.sum() > 1:
            tree = KDTree(told)
            company = failed[tree.query(told, min(COMPANY + 1, len(told)))[1]].sum(axis=1) > 1
            nearest = tree.query(self._scaled(table[masks == 0].to_numpy()))[1]
            masks[masks == 0] = np.where((failed & company)[nearest], UNANSWERED, 0)
        return masks

    def classes(self, table: pd.DataFrame) -> Array:
        """Each point's place in `classes_`, or its mask."""
        codes = self.masks(table)
        predicted = self.learner.predict(self.as_asked(table[codes == 0]))
        codes[codes == 0] = class_indices(predicted, self.learner.classes_)
        return codes

    @property
    def outputs(self) -> list[str]:
        """The names of what `predict_value` gives."""
        threshold, level = map(self.learner.get_params().get, ("threshold", "level"))
        if level is not None:
            return ["chance of yes"]
        return [] if threshold is None else list(Threshold(threshold).columns)

    def values(self, count: int, output: str) -> tuple[Floats, Floats, Array]:
        """A mesh over the picture, and an output on it, which is masked where the classes are."""
        x, y, points = self.pixels(count)
        shown, wanted = np.full(len(points), np.nan), self.masks(points) == 0
        found = self.learner.predict_value(self.as_asked(points[wanted]))
        shown[wanted] = found[output] if isinstance(found, pd.DataFrame) else found
        return x, y, np.ma.masked_invalid(shown.reshape(len(y), len(x)))

    def _scaled(self, points: Floats) -> Floats:
        columns = zip(self.bounds.values(), points.T, strict=True)
        return np.column_stack([a.to_unit(x) if a.ordered else x for a, x in columns if a.varies])


def call_on(function: Callable[[Any], Any], points: Any, vectorized: bool) -> Any:
    """Call a function of points as `run` would."""
    if vectorized:
        return function(points)
    named = isinstance(points, pd.DataFrame)
    return [function(point) for point in (points.to_dict("records") if named else points)]
