"""S² on finer and finer lattices. The coarse ones measure the boundary, to size the last."""

import math
from bisect import bisect_right
from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from s2learn._types import Array, Floats, Ints
from s2learn.campaign.state import State
from s2learn.learners.box.grid import MAX_CELLS, Completion, Grid, Level
from s2learn.learners.box.s2 import CellChooser, CellVotes
from s2learn.learners.box.space import Box

FIRST_CELLS = 16
MAX_CHOSEN_RESOLUTION = 2**22  # binds only in one dimension, where finer cells are nearly free
EXPLORING = 0.2  # random cells asked once a level is traced, for each cell on its boundary
COARSE_SHARE = 0.15  # of the budget left: the most that a level may cost unless it is the last
CRUDE = 32  # a coarser level measures the boundary poorly, so the next may cost twice that share
MARGIN = 1.16  # cells asked for each cell that turns out to be on the boundary


class RefiningVotes(CellVotes):
    """Until its lattice is traced, it also predicts from the one before."""

    def __init__(
        self, box: Box, noise: float | None, state: State, random: np.random.Generator
    ) -> None:
        self.box = box
        self.noise = noise
        widest = MAX_CHOSEN_RESOLUTION
        if box.steps.all():
            widest = min(widest, int(box.steps.max()))
        self.finest = bisect_right(range(1, widest + 1), MAX_CELLS, key=self._cell_count)
        checkpoint = state.settings.get("checkpoint", {})
        self.traced = checkpoint.get("traced", 0)  # the finest resolution whose cut was all found
        self.traced_by = checkpoint.get("traced_by", 0)  # the number of answers that it had
        if checkpoint:
            grid = self.grid_at(min(checkpoint["resolution"], self.finest))
        else:
            first = 1 + bisect_right(range(1, self.finest), FIRST_CELLS - 1, key=self._cell_count)
            grid = self._fitting(self.grid_at(first), state.items)
        super().__init__(grid, state, random)

    def grid_at(self, resolution: int) -> Grid:
        return Grid(self.box, resolution, self.noise)

    def _cell_count(self, resolution: int) -> int:
        return self.grid_at(resolution).size

    def _fitting(self, grid: Grid, items: Floats) -> Grid:
        """`grid`, or one as fine as a table of earlier answers is dense."""
        if len(items) <= FIRST_CELLS * grid.votes:
            return grid
        points = self.box.to_unit(items)
        trial = points[:: len(points) // 2000 + 1]
        spacing = np.median(KDTree(points).query(trial, k=[grid.votes + 1], p=np.inf)[0])
        # Under noise, a cell must be wide enough to hold a whole vote.
        resolution = round((1 if grid.votes == 1 else 0.4) / max(spacing, 1 / len(items)))
        return self.grid_at(min(max(resolution, grid.resolution), self.finest))

    def tell(self, items: Array, codes: Ints) -> None:
        grid = self.grid
        if len(items) > FIRST_CELLS and len(self._state) > 2 * grid.size * grid.votes:
            grid = self._fitting(grid, self._state.items)
        if grid.resolution == self.grid.resolution:
            super().tell(items, codes)
        else:
            self.traced = 0
            self.move_to(grid)

    def mark_traced(self) -> None:
        self.traced, self.traced_by = self.grid.resolution, len(self._state)
        self._completion = None

    def _complete(self) -> Callable[[Floats], Ints]:
        cells, codes = self.level.decided()
        centres = self.grid.unit_centres(cells)
        if self.traced != self.grid.resolution:
            if self.grid.votes == 1:
                items, codes = self._state.labelled()
                centres = self.box.to_unit(items)
            elif self.traced:
                # Later answers crowd the boundary, and would skew the votes in the coarse cells.
                coarse = Level(self.grid_at(self.traced), 0, bisect=False)
                early = slice(self.traced_by)
                coarse.tell(self._state.items[early], self._state.codes[early])
                coarse_cells, coarse_codes = coarse.decided()
                centres = np.concatenate([centres, coarse.grid.unit_centres(coarse_cells)])
                codes = np.concatenate([codes, coarse_codes])
            else:
                return super()._complete()
        return Completion(self.grid, centres, codes) if len(codes) else super()._complete()


class RefiningChooser(CellChooser):
    """Moves the model to a finer lattice once one is traced, and has been explored a little."""

    _model: RefiningVotes

    def __init__(self, model: RefiningVotes, state: State, random: np.random.Generator) -> None:
        super().__init__(model, state, random)
        self._explored_before: int = state.settings.get("checkpoint", {}).get("explored", 0)
        self.set_budget(None)

    def _take_up(self, level: Level) -> None:
        self._quota = 0.0  # of random cells, before the next level is considered
        self._explored_before = 0
        super()._take_up(level)

    @property
    def _explored(self) -> int:
        return self._explored_before + self._level.core.explored

    def set_budget(self, budget: int | None) -> None:
        self._budget, self._quota = budget, 0
        self._sized = False  # whether this budget has chosen its last lattice

    def checkpoint(self) -> dict[str, int]:
        return {
            "resolution": self._level.grid.resolution,
            "traced": self._model.traced,
            "traced_by": self._model.traced_by,
            "explored": self._explored,
        }

    def ask(self, limit: int, one_decision: bool) -> Array:
        if self._level is not self._model.level:  # a large table of answers has moved it on
            self._take_up(self._model.level)
        if self._explored and self._level.core.traced():
            self._model.mark_traced()
            if self._explored > self._quota:
                self._quota = 4 + EXPLORING * len(self._level.boundary_cells())
            if self._explored > self._quota:
                self._quota = np.inf
                self._refine(self._next_resolution())
        while not len(items := super().ask(limit, one_decision)):
            if not self._state.pending:
                self._model.mark_traced()
            if not self._refine(self._next_resolution() or self._step()):
                break
        return items

    def _refine(self, resolution: int | None) -> bool:
        coarse = self._level.grid
        if resolution is None or resolution == coarse.resolution:
            return False
        cells, codes = self._level.decided()
        self._model.move_to(fine := self._model.grid_at(resolution))
        self._take_up(self._model.level)
        self._level.core.hint(fine.cells(coarse.centres(cells)), codes)
        return True

    def _step(self) -> int:
        """The next resolution up, at two to four times the cost. On a line, cost barely grows."""
        dimension = self._model.box.dimension
        growth = 16 if dimension == 1 else min(2, 4 ** (1 / (dimension - 1)))
        resolution = self._level.grid.resolution
        return min(max(round(resolution * growth), resolution + 1), self._model.finest)

    def _next_resolution(self) -> int | None:
        """The resolution to move to, or None to spend the rest of the budget exploring this one."""
        boundary, grid = len(self._level.boundary_cells()), self._level.grid
        if self._budget is None or not boundary:
            return self._step()
        left = self._budget - len(self._state)
        share = COARSE_SHARE * (2 if grid.resolution < CRUDE and grid.box.dimension < 3 else 1)
        if self._cost(self._step(), boundary) < share * left:
            return self._step()
        resolutions = range(1, self._model.finest + 1)
        affordable = bisect_right(resolutions, float(left), key=lambda w: self._cost(w, boundary))
        if affordable > 1.15 * grid.resolution:
            self._sized = True
            return affordable
        return None if self._sized else self._step()

    def _cost(self, resolution: int, boundary: int) -> float:
        """The answers needed to trace, at `resolution`, what now takes `boundary` cells."""
        grid = self._model.grid_at(resolution)
        growths = np.divide(grid.shape, self._level.grid.shape)
        tracing = MARGIN * boundary * growths.prod() / growths.min()
        reaching = (boundary / 2 if grid.box.dimension == 1 else 2) * math.log2(1 + growths.max())
        # A vote ends when the right label has half of the votes.
        answers_a_cell = (grid.votes + 1) / 2 / (1 - (self._model.noise or 0))
        return float(min(tracing + reaching, grid.size) * answers_a_cell)
