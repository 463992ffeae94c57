"""A box cut into cells, and the state of S² on them."""

import math

import numpy as np
from scipy.spatial import KDTree

from s2learn import _core
from s2learn._cached import cached_property
from s2learn._types import Floats, Ints
from s2learn.learners.box.space import Box
from s2learn.learners.votes import votes_for

MAX_CELLS = _core.MAX_NODES


class Grid:
    """A box cut into `resolution` slices an axis, or one a value if an integer axis has fewer."""

    def __init__(self, box: Box, resolution: int, noise: float | None) -> None:
        self.box = box
        self.resolution = resolution
        self.shape = tuple(min(int(steps) or resolution, resolution) for steps in box.steps)
        self.size = math.prod(self.shape)
        self.votes = votes_for(noise, self.size * max(self.shape))  # ln w^(d+1) on a cube

    @cached_property
    def _widths(self) -> Ints:
        return np.array(self.shape)

    @cached_property
    def _strides(self) -> Ints:
        return np.asarray(self.size // np.cumprod(self._widths))

    @cached_property
    def _nudges(self) -> Floats:
        """An integer that lies on a wall belongs to the cell above, whatever the rounding."""
        return np.asarray((self.box.steps > 0) / (4 * np.maximum(self.box.steps, 1)))

    def cells(self, items: Floats) -> Ints:
        corners = (self.box.to_unit(items) * self._widths + self._nudges).astype(np.int64)
        return np.asarray(np.minimum(corners, self._widths - 1) @ self._strides)

    def corners(self, cells: Ints) -> Ints:
        """Each cell's position along each axis."""
        return np.asarray(cells[:, None] // self._strides % self._widths)

    def unit_centres(self, cells: Ints) -> Floats:
        return (self.corners(cells) + 0.5) / self._widths

    def centres(self, cells: Ints) -> Floats:
        return self.box.from_unit(self.unit_centres(cells))

    def scatter(self, cells: Ints, random: np.random.Generator) -> Floats:
        """A uniformly random point in each cell."""
        corners = self.corners(cells)
        draws = random.random(corners.shape)
        unit = (corners + draws) / self._widths
        for axis in np.flatnonzero(self.box.steps):
            # Choose among the integers that lie in the cell: rounding could leave it.
            steps = self.box.steps[axis]
            walls = corners[:, axis] + [[0], [1]] - self._nudges[axis]
            first, end = np.ceil(walls * steps / self.shape[axis] - 0.5)
            unit[:, axis] = (np.floor(first + draws[:, axis] * (end - first)) + 0.5) / steps
        return self.box.from_unit(unit)


class Level:
    """The state of S² on a grid. Every answer is a vote in the cell that holds it."""

    def __init__(self, grid: Grid, seed: int, *, bisect: bool) -> None:
        self.grid = grid
        self._last_told: tuple[bytes, Ints] = b"", np.empty(0, dtype=int)
        self.core = _core.LatticeS2(
            _core.Lattice(grid.shape),
            votes=grid.votes,
            blanks=(grid.votes + 1) // 2,
            in_flight=grid.votes,
            bisect=bisect,
            seed=seed,
        )

    def tell(self, items: Floats, codes: Ints) -> None:
        chunk = 2**20  # bounds the temporary arrays
        if len(items) > chunk:
            parts = [self.grid.cells(items[i : i + chunk]) for i in range(0, len(items), chunk)]
            self.core.tell(np.concatenate(parts), codes)
        else:
            self._last_told = items.tobytes(), self.grid.cells(items)
            self.core.tell(self._last_told[1], codes)

    def release(self, items: Floats) -> None:
        # They are nearly always the points that were just told.
        told, cells = self._last_told
        self.core.release(cells if items.tobytes() == told else self.grid.cells(items))

    def decided(self) -> tuple[Ints, Ints]:
        """The cells whose votes are over, and their labels."""
        cells, codes, decided = self.core.standings().T
        return cells[decided == 1], codes[decided == 1]

    def boundary_cells(self) -> Ints:
        return np.unique(self.core.cut_edges())


class Completion:
    """Labels each point by the labelled cell nearest to its own."""

    def __init__(self, grid: Grid, centres: Floats, codes: Ints) -> None:
        self._grid = grid
        self._codes = codes
        self._tree = KDTree(centres)

    def __call__(self, items: Floats) -> Ints:
        cells, places = np.unique(self._grid.cells(items), return_inverse=True)
        return np.asarray(self._codes[self._tree.query(self._grid.unit_centres(cells))[1]][places])
