"""Attention for the components too small to have eigenvectors of their own."""

import numpy as np

from s2learn._types import Array, Ints

FREE, PENDING, ANSWERED = range(3)


class Islands:
    """Asks in an island when that should put more nodes right than a label elsewhere.

    The first label settles most of an island, and each further one much less.
    """

    def __init__(self, components: Ints, degrees: Ints, random: np.random.Generator) -> None:
        nodes = np.flatnonzero(components >= 0)
        shuffled = random.permutation(len(components))  # so that equal islands come in no order
        _, numbers, self._sizes = np.unique(
            shuffled[components[nodes]], return_inverse=True, return_counts=True
        )
        # Each island's nodes lie together, with the best connected likeliest to come first.
        order = np.lexsort([-degrees[nodes] * random.uniform(1, 2, len(nodes)), numbers])
        self._members = nodes[order].astype(np.int32)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._numbers = np.full(len(components), -1, dtype=np.int32)
        self._numbers[nodes] = numbers
        self._states = np.full(len(components), FREE, dtype=np.int8)
        self._taken = np.zeros_like(self._sizes)

    def ask(self, count: int, least_worth: float) -> Array:
        """The next node of each of up to `count` islands that are worth more than `least_worth`."""
        worths = 0.6 * self._sizes / (self._taken + 1) ** 3 * (self._taken < self._sizes)
        # The first few also tell what class to guess for all the islands that are never asked.
        untouched = np.flatnonzero(self._taken == 0)
        touched = len(self._sizes) - len(untouched)
        if len(untouched):
            leaders = untouched[np.argsort(-self._sizes[untouched], kind="stable")[:count]]
            worths[leaders] += (
                0.2 * self._sizes[untouched].sum() / (touched + 1 + np.arange(len(leaders))) ** 3
            )
        chosen = np.flatnonzero(worths > least_worth)
        chosen = chosen[np.argsort(-worths[chosen], kind="stable")[:count]]
        nodes = np.empty(len(chosen), dtype=np.int32)
        for row, island in enumerate(chosen):
            members = self._members[self._starts[island] :][: self._sizes[island]]
            nodes[row] = members[(self._states[members] == FREE).argmax()]
        self.set_pending(nodes, True)
        return nodes

    def set_pending(self, nodes: Array, pending: bool) -> None:
        if len(self._sizes):
            self._move(nodes[self._states[nodes] != ANSWERED], PENDING if pending else FREE)

    def answer(self, nodes: Array) -> None:
        if len(self._sizes):
            self._move(nodes, ANSWERED)

    def _move(self, nodes: Array, state: int) -> None:
        nodes = np.unique(nodes[self._numbers[nodes] >= 0])
        change = int(state != FREE) - (self._states[nodes] != FREE)
        np.add.at(self._taken, self._numbers[nodes], change)
        self._states[nodes] = state
