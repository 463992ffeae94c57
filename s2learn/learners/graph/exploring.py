"""The asks that a chooser of nodes makes away from the boundary."""

import numpy as np

from s2learn._types import Ints
from s2learn.campaign.parts import Chooser
from s2learn.campaign.state import State
from s2learn.learners.graph.coverage import Coverage

MOST_PENDING = 256  # that a choice takes into account
FIRST_CHECK = 36


class Exploring(Chooser):
    """It makes spot checks, and a run can send it to where the labels are sparsest.

    Only a node that looks certain can show whether certainty is deserved. So while `_checks` is
    not 0, some asks are uniformly random. Their number grows as that times the root of all asks:
    with 4, it is one in five at the hundredth, and one in ten at the four hundredth.
    """

    def __init__(self, size: int, state: State, random: np.random.Generator) -> None:
        self._size = size
        self._state = state
        self._random = random
        self._checks = 0.0
        self._checked_until = 0
        self._planned: Ints = np.empty(0, dtype=np.int32)  # to ask before anything else

    def explore(self, coverage: Coverage) -> None:
        count = 5 + len(self._state) // 20  # until a run next reviews its tolerance
        self._planned = coverage.gaps(self._tried(), count, self._random)

    def _tried(self) -> Ints:
        return np.concatenate([self._state.items, self._state.pending_items])

    def _take_planned(self, count: int) -> Ints:
        if self._checks and not len(self._planned):
            self._planned = self._spot_checks(count)
        if len(self._planned):
            self._planned = self._planned[~np.isin(self._planned, self._tried())]
        taken, self._planned = self._planned[:count], self._planned[count:]
        return taken

    def _spot_checks(self, count: int) -> Ints:
        """The random nodes that fall due among the next `count` asks."""
        done = len(self._state) + len(self._state.pending)
        start = max(done, self._checked_until, FIRST_CHECK)
        self._checked_until = max(done + count, start)
        due = int(self._checks * self._checked_until**0.5) - int(self._checks * start**0.5)
        return self._random.choice(self._size, min(due, self._size), replace=False).astype(np.int32)
