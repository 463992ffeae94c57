"""The paper's S² on [0,1]^d, on one lattice."""

from collections.abc import Callable

import numpy as np

from s2learn._types import Array, Floats, Ints
from s2learn.campaign.parts import Chooser, Model
from s2learn.campaign.state import State
from s2learn.learners.box.grid import Completion, Grid, Level
from s2learn.learners.box.passive import NeighbourVote


class CellVotes(Model):
    """Each cell has the majority of its answers, or else the label of the nearest that has one."""

    def __init__(
        self, grid: Grid, state: State, random: np.random.Generator, *, bisect: bool = True
    ) -> None:
        self._state = state
        self._random = random
        self._bisect = bisect
        self.move_to(grid)

    def move_to(self, grid: Grid) -> None:
        self._completion: Callable[[Floats], Ints] | None = None
        self.level = Level(grid, int(self._random.integers(2**63)), bisect=self._bisect)
        self.level.tell(self._state.items, self._state.codes)

    @property
    def grid(self) -> Grid:
        return self.level.grid

    def tell(self, items: Array, codes: Ints) -> None:
        self._completion = None
        self.level.tell(items, codes)

    def _complete(self) -> Callable[[Floats], Ints]:
        cells, codes = self.level.decided()
        if 2 * len(cells) < len(self.level.core.standings()):
            # Mostly unfinished votes, as in a table of earlier answers: the cells say too little.
            return NeighbourVote(self.grid.box, *self._state.labelled(), exact=False).winners
        return Completion(self.grid, self.grid.unit_centres(cells), codes)

    def predict_proba(self, items: Array) -> Floats:
        if self._completion is None:
            self._completion = self._complete()
        codes = self._completion(items)
        return np.asarray(codes[:, None] == np.arange(len(self._state.classes)), dtype=float)

    def cut_edges(self) -> Array:
        centres = self.grid.centres(self.level.core.cut_edges().ravel())
        return centres.reshape(-1, 2, centres.shape[1])


class CellChooser(Chooser):
    """Asks in the cells that S² picks on the model's lattice, or in random ones."""

    def __init__(self, model: CellVotes, state: State, random: np.random.Generator) -> None:
        self._model = model
        self._state = state
        self._random = random
        self._take_up(model.level)

    def _take_up(self, level: Level) -> None:
        self._level = level
        level.core.hold(level.grid.cells(self._state.pending_items))

    def ask(self, limit: int, one_decision: bool) -> Array:
        grid, cells = self._level.grid, self._level.core.ask(limit, one_decision)
        return grid.centres(cells) if grid.votes == 1 else grid.scatter(cells, self._random)

    def release(self, items: Array) -> None:
        self._level.release(items)
