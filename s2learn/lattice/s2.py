"""The paper's S² on [0,1]^d, on one lattice or on finer and finer ones."""

import math
from bisect import bisect_right
from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from s2learn._types import Array, Floats, Ints
from s2learn.campaign.ledger import Ledger
from s2learn.campaign.strategy import Strategy
from s2learn.lattice.box import Box
from s2learn.lattice.level import MAX_CELLS, Completion, Grid, Level
from s2learn.lattice.passive import NeighbourVote

FIRST_CELLS = 16
MAX_CHOSEN_RESOLUTION = 2**22  # binds only in one dimension, where finer cells are nearly free
EXPLORING = 0.2  # random cells asked once a level is traced, for each cell on its boundary
COARSE_SHARE = 0.15  # of the budget left: the most that a level may cost unless it is the last
CRUDE = 32  # a coarser level measures the boundary poorly, so the next may cost twice that share
MARGIN = 1.16  # cells asked for each cell that turns out to be on the boundary


class FixedLattice(Strategy):
    """S², or random cells, on the lattice of a given resolution."""

    def __init__(
        self, grid: Grid, ledger: Ledger, random: np.random.Generator, *, bisect: bool = True
    ) -> None:
        self._ledger = ledger
        self._random = random
        self._bisect = bisect
        self._start(grid)

    def _start(self, grid: Grid) -> None:
        self._completion: Callable[[Floats], Ints] | None = None
        self._level = Level(grid, int(self._random.integers(2**63)), bisect=self._bisect)
        self._level.tell(self._ledger.sites, self._ledger.codes)
        self._level.core.hold(grid.cells(self._ledger.pending))

    @property
    def grid(self) -> Grid:
        return self._level.grid

    def ask(self, limit: int, one_decision: bool) -> Array:
        cells = self._level.core.ask(limit, one_decision)
        if self.grid.votes == 1:
            return self.grid.centres(cells)
        return self.grid.scatter(cells, self._random)

    def tell(self, sites: Array, codes: Ints) -> None:
        self._completion = None
        self._level.tell(sites, codes)

    def release(self, sites: Array) -> None:
        self._level.core.release(self.grid.cells(sites))

    def _complete(self) -> Callable[[Floats], Ints]:
        cells, codes = self._level.decided()
        if 2 * len(cells) < len(self._level.core.standings()):
            # Mostly unfinished votes, as in a table of earlier answers: the cells say too little.
            return NeighbourVote(self.grid.box, *self._ledger.labelled(), exact=False).winners
        return Completion(self.grid, self.grid.unit_centres(cells), codes)

    def predict_proba(self, sites: Array) -> Floats:
        if self._completion is None:
            self._completion = self._complete()
        codes = self._completion(sites)
        return np.asarray(codes[:, None] == np.arange(len(self._ledger.classes)), dtype=float)

    def cut_edges(self) -> Array:
        centres = self.grid.centres(self._level.core.cut_edges().ravel())
        return centres.reshape(-1, 2, centres.shape[1])


class RefiningLattice(FixedLattice):
    """S² on finer and finer lattices. Coarse ones measure the boundary, to size the last."""

    def __init__(
        self,
        box: Box,
        noise: float | None,
        ledger: Ledger,
        random: np.random.Generator,
        notes: dict[str, int],
    ) -> None:
        self._box = box
        self._noise = noise
        widest = MAX_CHOSEN_RESOLUTION
        if box.steps.all():
            widest = min(widest, int(box.steps.max()))
        self._finest = bisect_right(range(1, widest + 1), MAX_CELLS, key=lambda w: self._at(w).size)
        self._traced = notes.get("traced", 0)  # the finest resolution whose cut was all found
        self._traced_by = notes.get("traced_by", 0)  # the number of answers that it had
        self._budget: int | None = None
        self._sized = False  # whether this budget has chosen its last lattice
        first = self._at(notes.get("resolution") or self._holding(FIRST_CELLS))
        super().__init__(first if notes else self._fitting(first, ledger.sites), ledger, random)
        self._explored_before = notes.get("explored", 0)

    def _at(self, resolution: int) -> Grid:
        return Grid(self._box, resolution, self._noise)

    def _holding(self, cells: float) -> int:
        """The least resolution with this many cells."""
        return 1 + bisect_right(range(1, self._finest), cells - 1, key=lambda w: self._at(w).size)

    def _fitting(self, grid: Grid, sites: Floats) -> Grid:
        """`grid`, or one as fine as a table of earlier answers is dense."""
        if len(sites) <= FIRST_CELLS * grid.votes:
            return grid
        points = self._box.to_unit(sites)
        trial = points[:: len(points) // 2000 + 1]
        spacing = np.median(KDTree(points).query(trial, k=[grid.votes + 1], p=np.inf)[0])
        # Under noise, a cell must be wide enough to hold a whole vote.
        resolution = round((1 if grid.votes == 1 else 0.4) / max(spacing, 1 / len(sites)))
        return self._at(min(max(resolution, grid.resolution), self._finest))

    def _start(self, grid: Grid) -> None:
        self._quota = 0.0  # of random cells, before the next level is considered
        self._explored_before = 0
        super()._start(grid)

    @property
    def _explored(self) -> int:
        return self._explored_before + self._level.core.explored

    def plan(self, budget: int | None) -> None:
        self._budget, self._sized, self._quota = budget, False, 0

    def notes(self) -> dict[str, int]:
        return {
            "resolution": self.grid.resolution,
            "traced": self._traced,
            "traced_by": self._traced_by,
            "explored": self._explored,
        }

    def tell(self, sites: Array, codes: Ints) -> None:
        grid = self.grid
        if len(sites) > FIRST_CELLS and len(self._ledger) > 2 * grid.size * grid.votes:
            grid = self._fitting(grid, self._ledger.sites)
        if grid.resolution == self.grid.resolution:
            super().tell(sites, codes)
        else:
            self._traced = 0
            self._start(grid)

    def ask(self, limit: int, one_decision: bool) -> Array:
        if self._explored and self._level.core.traced():
            self._mark_traced()
            if self._explored > self._quota:
                self._quota = 4 + EXPLORING * len(self._level.boundary_cells())
            if self._explored > self._quota:
                self._quota = np.inf
                self._refine(self._next_resolution())
        while not len(sites := super().ask(limit, one_decision)):
            if not self._ledger.has_pending:
                self._mark_traced()
            if not self._refine(self._next_resolution() or self._step()):
                break
        return sites

    def _mark_traced(self) -> None:
        self._traced, self._traced_by = self.grid.resolution, len(self._ledger)
        self._completion = None

    def _refine(self, resolution: int | None) -> bool:
        if resolution is None or resolution == self.grid.resolution:
            return False
        cells, codes = self._level.decided()
        centres = self.grid.centres(cells)
        self._start(self._at(resolution))
        self._level.core.hint(self.grid.cells(centres), codes)
        return True

    def _step(self) -> int:
        """The next resolution up, at two to four times the cost. On a line, cost barely grows."""
        dimension = self._box.dimension
        growth = 16 if dimension == 1 else min(2, 4 ** (1 / (dimension - 1)))
        resolution = self.grid.resolution
        return min(max(round(resolution * growth), resolution + 1), self._finest)

    def _next_resolution(self) -> int | None:
        """The resolution to move to, or None to spend the rest of the budget exploring this one."""
        boundary = len(self._level.boundary_cells())
        if self._budget is None or not boundary:
            return self._step()
        left = self._budget - len(self._ledger)
        share = COARSE_SHARE * (
            2 if self.grid.resolution < CRUDE and self._box.dimension < 3 else 1
        )
        if self._cost(self._step(), boundary) < share * left:
            return self._step()
        resolutions = range(1, self._finest + 1)
        affordable = bisect_right(resolutions, float(left), key=lambda w: self._cost(w, boundary))
        if affordable > 1.15 * self.grid.resolution:
            self._sized = True
            return affordable
        return None if self._sized else self._step()

    def _cost(self, resolution: int, boundary: int) -> float:
        """The answers needed to trace, at `resolution`, what now takes `boundary` cells."""
        grid = self._at(resolution)
        growths = np.divide(grid.shape, self.grid.shape)
        tracing = MARGIN * boundary * growths.prod() / growths.min()
        reaching = (boundary / 2 if self._box.dimension == 1 else 2) * math.log2(1 + growths.max())
        # A vote ends when the right label has half of the votes.
        answers_a_cell = (grid.votes + 1) / 2 / (1 - (self._noise or 0))
        return float(min(tracing + reaching, grid.size) * answers_a_cell)

    def _complete(self) -> Callable[[Floats], Ints]:
        """From the level's cells and, until it is traced, those of the one before."""
        cells, codes = self._level.decided()
        centres = self.grid.unit_centres(cells)
        if self._traced != self.grid.resolution:
            if self.grid.votes == 1:
                sites, codes = self._ledger.labelled()
                centres = self._box.to_unit(sites)
            elif self._traced:
                # Later answers crowd the boundary, and would skew the votes in the coarse cells.
                coarse = Level(self._at(self._traced), 0, bisect=False)
                early = slice(self._traced_by)
                coarse.tell(self._ledger.sites[early], self._ledger.codes[early])
                coarse_cells, coarse_codes = coarse.decided()
                centres = np.concatenate([centres, coarse.grid.unit_centres(coarse_cells)])
                codes = np.concatenate([codes, coarse_codes])
            else:
                return super()._complete()
        return Completion(self.grid, centres, codes) if len(codes) else super()._complete()
