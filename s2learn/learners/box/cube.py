"""The map between a box's items and the unit cube, where models and choosers work."""

import math

import numpy as np

from s2learn import _core
from s2learn._types import Array, Floats
from s2learn.learners.box.axes import Axis
from s2learn.learners.box.mixture import Mixture, Share
from s2learn.learners.box.random_input import BoundedInput, RandomInput

FAR = 10  # told points may lie outside the cube, and this far out is as good as any farther
MAX_GRID = 2**20  # points that are worth going through one by one


class Cube:
    """It has an axis for each of the box's that varies, and then the mixture's coordinates.

    The shares named in `last` get the last coordinates to themselves.
    """

    def __init__(self, axes: dict[str, Axis], last: tuple[str, ...] = ()) -> None:
        self.axes = axes
        listed = list(axes.values())
        shares = {name: axis for name, axis in axes.items() if isinstance(axis, Share)}
        self.mixture = Mixture(shares, last) if shares else None
        self.shares = np.flatnonzero([isinstance(axis, Share) for axis in listed])
        self._free = np.setdiff1d(np.flatnonzero([axis.varies for axis in listed]), self.shares)
        self._low, self._high = _as_rows([tuple(axis) for axis in listed])
        free = [listed[place] for place in self._free]
        mixed = self.mixture.steps if self.mixture else np.zeros(0, dtype=np.int64)

        self.places = np.append(
            self._free, self.shares[self.mixture.free[1:]] if self.mixture else []
        ).astype(np.intp)
        """The place in an item of the axis, or the share, that each coordinate follows."""
        self.dimension = len(self.places)
        self.steps = np.array([*(axis.levels for axis in free), *mixed], dtype=np.int64)
        """How many values each coordinate has, or 0 if it is continuous."""
        self.options = np.array([not axis.ordered for axis in free] + [False] * len(mixed))
        self.skew = np.arange(self.dimension) >= len(free)
        self.random = {i: axis for i, axis in enumerate(free) if isinstance(axis, RandomInput)}

        # The axes that scale evenly are converted together, which matters for single points.
        self._start, end = _as_rows([axis.extent for axis in free])
        self._limits = _as_rows([(-FAR, FAR)] * self.dimension)
        self._span = end - self._start
        self._uneven = [(i, a) for i, a in enumerate(free) if type(a).to_unit is not Axis.to_unit]
        self._discrete = [(place, listed[place]) for place in self._free if listed[place].levels]
        self._all_free = len(free) == len(listed)

    def to_unit(self, items: Floats) -> Floats:
        values = items if self._all_free else items[:, self._free]
        unit = (values - self._start) / self._span
        for place, axis in self._uneven:
            unit[:, place] = axis.to_unit(values[:, place])
        if self.mixture:
            unit = np.hstack([unit, self.mixture.to_unit(items[:, self.shares])])
        return np.asarray(np.minimum(np.maximum(unit, self._limits[0]), self._limits[1]))

    def euclidean(self, unit: Floats) -> Floats:
        """Unit points with a column for each option, so that a k-d tree sees no order."""
        columns = [unit[:, ~self.options]]
        for place in np.flatnonzero(self.options):
            codes = np.floor(unit[:, place, None] * self.steps[place])
            columns.append((codes == np.arange(self.steps[place])) * _core.OPTION_GAP / np.sqrt(2))
        return np.hstack(columns) if self.options.any() else unit

    def positions(self, unit: Floats) -> Floats:
        """In the user's units, but not on any steps. The shares may be out of bounds."""
        own = unit[:, : len(self._free)] if self.mixture else unit
        values = self._start + own * self._span
        for place, axis in self._uneven:
            values[:, place] = axis.from_unit(np.clip(own[:, place], 0, 1))
        if not self._all_free:
            values, free = np.tile(self._low, (len(unit), 1)), values
            values[:, self._free] = free
        values = np.minimum(np.maximum(values, self._low), self._high)
        if self.mixture:
            values[:, self.shares] = self.mixture.from_unit(unit[:, len(self._free) :])
        return np.asarray(values + 0.0)  # turns −0.0 into 0.0, so equal points have equal bytes

    def snap(self, positions: Floats) -> Floats:
        """Moves positions to the nearest items, in place. `holds` then checks the shares."""
        for place, axis in self._discrete:
            positions[:, place] = np.clip(axis.snap(positions[:, place]), axis.low, axis.high) + 0.0
        if self.mixture:
            positions[:, self.shares] = self.mixture.snap(positions[:, self.shares])
        return positions

    def from_unit(self, unit: Floats) -> Floats:
        return self.snap(self.positions(unit))

    def grid_points_of(self, items: Floats) -> Floats:
        """The point of the grid that each told item stands for, or itself if it is near none."""
        snapped = self.snap(items.copy())
        gaps = np.linalg.norm((self.to_unit(snapped) - self.to_unit(items)) * self.steps, axis=1)
        return np.where(gaps[:, None] < 0.5, snapped, items)

    def holds(self, items: Floats) -> Array:
        if self.mixture:
            return self.mixture.holds(items[:, self.shares])
        return np.ones(len(items), dtype=bool)

    def walls(self) -> tuple[Floats, Floats]:
        """The unit normal and the offset of each plane where an axis is at one of its bounds."""
        endless = [i for i, axis in self.random.items() if not isinstance(axis, BoundedInput)]
        flat = np.setdiff1d(np.flatnonzero(~self.options & ~self.skew), endless)
        inset = np.where(self.steps > 0, 0.5 / np.maximum(self.steps, 1), 0)[flat]
        normals, offsets = (
            np.tile(np.eye(self.dimension)[flat], (2, 1)),
            np.append(inset, 1 - inset),
        )
        if not (self.mixture and self.mixture.dimension):
            return normals, offsets
        slanted, levels = self.mixture.walls()
        slanted = np.pad(slanted, [(0, 0), (len(self._free), 0)])
        return np.concatenate([normals, slanted]), np.append(offsets, levels)

    @property
    def uniforms(self) -> int:
        """How many uniform numbers one draw takes."""
        return self.dimension + bool(self.mixture)

    def from_uniform(self, uniform: Floats, widening: float = 1) -> Floats:
        """Random items, though fewer than the rows where a mixture rejects some.

        The scores of random inputs have `widening` times their own deviation.
        """
        unit = uniform[:, : self.dimension].copy()
        for place, axis in self.random.items():
            unit[:, place] = axis.units(unit[:, place], widening)
        if not self.mixture:
            return self.from_unit(unit)
        amounts, accepted = self.mixture.from_uniform(uniform[:, len(self._free) :])
        items = self.from_unit(unit[accepted])
        items[:, self.shares] = amounts[accepted]
        return items

    def grid(self) -> Floats | None:
        """Every item, unless there are too many."""
        counts = self.steps[: len(self._free)].tolist()
        size = math.prod(counts)
        if not 0 < size <= MAX_GRID:
            return None
        amounts = self.mixture.grid(MAX_GRID // size) if self.mixture else np.zeros((1, 0))
        if amounts is None or size * len(amounts) > MAX_GRID:
            return None
        unit = np.full((size, self.dimension), 0.5)
        unit[:, : len(counts)] = (np.indices(counts).reshape(-1, size).T + 0.5) / counts
        items = np.repeat(self.from_unit(unit), len(amounts), axis=0)
        items[:, self.shares] = np.tile(amounts, (size, 1))
        return items


def _as_rows(pairs: list[tuple[float, ...]]) -> tuple[Floats, Floats]:
    """Each side as a row. NumPy is three times as fast on one point if it need not broadcast."""
    first, second = np.array(pairs, dtype=float).reshape(1, -1, 2).transpose(2, 0, 1).copy()
    return first, second
