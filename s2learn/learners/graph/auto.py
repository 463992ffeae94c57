"""The default chooser on a graph: cover it, attack the boundary, and finish small cuts with S²."""

import numpy as np

from s2learn import _core
from s2learn._types import Array, Ints
from s2learn.campaign.parts import Chooser
from s2learn.campaign.state import State
from s2learn.learners.graph.coverage import Coverage
from s2learn.learners.graph.field import Field
from s2learn.learners.graph.s2 import s2_core

MOST_PENDING = 256  # that a choice takes into account
SMALL_CUT = 0.08  # of the nodes, at most, lie on a cut that S² should finish
LEAST_SCORE = 0.2  # in all, at a node that labels have reached; one label gives its own node 0.67
# Only a node that looks certain can show whether certainty is deserved. So once the graph is
# covered, and until the endgame, some asks are uniformly random. Their number grows as CHECKS times
# the root of all asks: one in five at the hundredth, and one in ten at the four hundredth.
FIRST_CHECK, CHECKS = 36, 4
MOST_UNREACHED = 0.1  # of the nodes, in a graph that is covered
SAMPLE_SIZE = 2000  # of nodes, to estimate the cut


class CoverThenCut(Chooser):
    def __init__(self, model: Field, state: State, random: np.random.Generator) -> None:
        self._model = model
        self._state = state
        self._random = random
        self._s2 = s2_core(model.graph.adjacency, state, random)
        self._s2.hold(state.pending_items)
        self._cover = _Cover(model, state, random)
        self._endgame = self._checking = False
        self._next_review = 20
        self._turn = self._checked_until = 0
        self._planned: Ints = np.empty(0, dtype=np.int32)  # to ask before anything else

    def explore(self, coverage: Coverage) -> None:
        """Spend the next asks where the labels are sparsest."""
        count = 5 + len(self._state) // 20  # until a run next reviews its tolerance
        self._planned = coverage.gaps(self._tried(), count, self._random)

    def _spot_checks(self, count: int) -> Ints:
        """The random nodes that fall due among the next `count` asks."""
        done = len(self._state) + len(self._state.pending)
        start = max(done, self._checked_until, FIRST_CHECK)
        self._checked_until = max(done + count, start)
        due = int(CHECKS * self._checked_until**0.5) - int(CHECKS * start**0.5)
        size = self._model.graph.size
        return self._random.choice(size, min(due, size), replace=False).astype(np.int32)

    def _tried(self) -> Ints:
        return np.concatenate([self._state.items, self._state.pending_items])

    def ask(self, limit: int, one_decision: bool) -> Array:
        if len(self._state) >= self._next_review:
            self._next_review = len(self._state) * 11 // 10
            self._review()
        count = 1 if one_decision else limit
        if self._checking and not len(self._planned):
            self._planned = self._spot_checks(count)
        if len(self._planned):
            self._planned = self._planned[~np.isin(self._planned, self._tried())]
        if len(self._planned):
            planned, self._planned = self._planned[:count], self._planned[count:]
            self._s2.hold(planned)
            self._cover.set_pending(planned, True)
            return planned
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

    def _review(self) -> None:
        """The endgame needs a small predicted cut, that costs little more than has been spent."""
        if not len(self._state.classes):
            return
        adjacency = self._model.graph.adjacency
        size = adjacency.shape[0]
        sample = self._random.choice(size, min(SAMPLE_SIZE, size), replace=False)
        rows, neighbours = adjacency[sample].nonzero()
        nodes, places = np.unique(np.concatenate([sample[rows], neighbours]), return_inverse=True)
        scores = self._model.scores(nodes)
        ends = scores.argmax(axis=1)[places].reshape(2, -1)
        # Where no label has reached, the cut could be anywhere.
        unreached = np.maximum(scores, 0).sum(axis=1)[places[: len(rows)]] < LEAST_SCORE
        cut = len(np.unique(rows[(ends[0] != ends[1]) | unreached])) / len(sample)
        affordable = cut <= SMALL_CUT and cut * size <= 2 * len(self._state)
        self._endgame = affordable and len(self._state.classes) > 1
        covered = len(np.unique(rows[unreached])) <= MOST_UNREACHED * len(sample)
        self._checking = covered and not self._endgame


class _Cover:
    """The field's own choice, within the pool."""

    def __init__(self, model: Field, state: State, random: np.random.Generator) -> None:
        self._model = model
        self._state = state
        self._pool = pool = model.graph.pool
        own = pool.components
        masses = model.graph.embedding.sizes[own] / np.bincount(own)[own]
        seed = int(random.integers(2**63))
        self._core = _core.FieldChooser(pool.degrees, own, masses, seed)
        self.tell(state.items, state.codes)
        self.set_pending(state.pending_items, True)

    def ask(self, count: int) -> Array:
        model, pool = self._model, self._pool
        pending = model.graph.embedding.rows(self._state.pending_items[-MOST_PENDING:])
        return pool.nodes[
            self._core.ask(
                model.core, pool.features, pool.diffusion, *pending, count, model.balanced
            )
        ]

    def tell(self, nodes: Array, codes: Ints) -> None:
        self._core.tell(self._pool.places(nodes), codes)

    def set_pending(self, nodes: Array, pending: bool) -> None:
        self._core.set_pending(self._pool.places(nodes), pending)
