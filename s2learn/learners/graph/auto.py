"""The default chooser on a graph: cover it, attack the boundary, and finish small cuts with S²."""

import numpy as np

from s2learn import _core
from s2learn._types import Array, Ints
from s2learn.campaign.parts import Chooser
from s2learn.campaign.state import State
from s2learn.learners.graph.field import Field
from s2learn.learners.graph.islands import Islands
from s2learn.learners.graph.s2 import s2_core

MOST_PENDING = 256  # that a choice takes into account
SMALL_CUT = 0.08  # of the nodes, at most, lie on a cut that S² should finish
SAMPLE_SIZE = 2000  # of nodes, to estimate the cut


class CoverThenCut(Chooser):
    def __init__(self, model: Field, state: State, random: np.random.Generator) -> None:
        self._model = model
        self._state = state
        self._random = random
        self._s2 = s2_core(model.graph.adjacency, state, random)
        self._s2.hold(state.pending_items)
        self._cover = _Cover(model, state, random)
        self._endgame = False
        self._next_review = 20
        self._turn = 0

    def ask(self, limit: int, one_decision: bool) -> Array:
        if len(self._state) >= self._next_review:
            self._next_review = len(self._state) * 11 // 10
            self._endgame = self._cut_is_affordable()
        count = 1 if one_decision else limit
        # Even in the endgame the field keeps every fourth turn, in case the cut is not so small.
        self._turn += 1
        cutting = self._endgame and not self._s2.traced()
        nodes: Array = np.empty(0, dtype=np.int32)
        if not cutting or self._turn % 4 == 0:
            nodes = self._cover.ask(-(-count // 4) if cutting else count)
            self._s2.hold(nodes)
        if not len(nodes):
            nodes = self._s2.ask(count, one_decision)
            self._cover.set_pending(nodes, True)
        return nodes

    def tell(self, items: Array, codes: Ints) -> None:
        self._s2.tell(items, codes)
        self._cover.tell(items, codes)

    def release(self, items: Array) -> None:
        self._s2.release(items)
        self._cover.set_pending(items, False)

    def _cut_is_affordable(self) -> bool:
        """Whether the predicted cut is small, and costs not much more than has been spent."""
        if len(self._state.classes) < 2:
            return False
        adjacency = self._model.graph.adjacency
        size = adjacency.shape[0]
        sample = self._random.choice(size, min(SAMPLE_SIZE, size), replace=False)
        rows, neighbours = adjacency[sample].nonzero()
        nodes, places = np.unique(np.concatenate([sample[rows], neighbours]), return_inverse=True)
        ends = self._model.scores(nodes).argmax(axis=1)[places].reshape(2, -1)
        share = len(np.unique(rows[ends[0] != ends[1]])) / len(sample)
        return share <= SMALL_CUT and share * size <= 2 * len(self._state)


class _Cover:
    """Shares the asks between the field on the large components and the islands."""

    def __init__(self, model: Field, state: State, random: np.random.Generator) -> None:
        self._model = model
        self._state = state
        self._pool, islands = model.graph.pool, model.graph.embedding.islands
        self._mainland_size = int(np.sum(islands < 0))
        degrees = np.diff(model.graph.adjacency.indptr)
        self._core = _core.FieldChooser(degrees[self._pool.nodes], int(random.integers(2**63)))
        self._islands = Islands(islands, degrees, random)
        self.tell(state.items, state.codes)
        self.set_pending(state.pending_items, True)

    def ask(self, count: int) -> Array:
        pending, pool = self._state.pending_items, self._pool
        # The t-th label on the mainland puts right about this many nodes.
        worth = 0.07 * self._mainland_size / (len(self._state) + len(pending) + count / 2 + 1)
        nodes = self._islands.ask(count, worth + 0.3)
        if len(nodes) < count:
            waiting = self._model.graph.embedding.features[pending[-MOST_PENDING:]]
            chosen = self._core.ask(
                self._model.core, pool.features, pool.diffusion, waiting, count - len(nodes)
            )
            nodes = np.concatenate([nodes, pool.nodes[chosen]])
        return nodes if len(nodes) else self._islands.ask(count, 0)

    def tell(self, nodes: Array, codes: Ints) -> None:
        self._core.tell(self._pool.places[nodes], codes)
        self._islands.answer(nodes)

    def set_pending(self, nodes: Array, pending: bool) -> None:
        self._core.set_pending(self._pool.places[nodes], pending)
        self._islands.set_pending(nodes, pending)
