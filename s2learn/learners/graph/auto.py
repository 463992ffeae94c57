"""The default chooser on a graph: cover it, attack the boundary, and finish small cuts with S²."""

import numpy as np
import pandas as pd

from s2learn import _core
from s2learn._types import Array, Ints
from s2learn.campaign.state import State
from s2learn.learners.graph.exploring import MOST_PENDING, Exploring
from s2learn.learners.graph.field import Field
from s2learn.learners.graph.s2 import s2_core

SMALL_CUT = 0.08  # of the nodes, at most, lie on a cut that S² should finish
LEAST_SCORE = 0.2  # in all, at a node that labels have reached; one label gives its own node 0.67
CHECKS = 4  # as for `Exploring`, once the graph is covered and until the endgame
MOST_UNREACHED = 0.1  # of the nodes, in a graph that is covered
SAMPLE_SIZE = 2000  # of nodes, to estimate the cut


class CoverThenCut(Exploring):
    def __init__(self, model: Field, state: State, random: np.random.Generator) -> None:
        super().__init__(model.graph.size, state, random)
        self._model = model
        self._s2 = s2_core(model.graph.adjacency, state, random)
        self._s2.hold(state.pending_items)
        self._cover = _Cover(model, state, random)
        self._endgame = False
        self._next_review = 20
        self._turn = 0

    def ask(self, limit: int, one_decision: bool) -> Array:
        if len(self._state) >= self._next_review:
            self._next_review = len(self._state) * 11 // 10
            self._review()
        count = 1 if one_decision else limit
        if len(planned := self._take_planned(count)):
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
        places, nodes = pd.factorize(np.concatenate([sample[rows], neighbours]))
        scores = self._model.scores(nodes)
        ends = scores.argmax(axis=1)[places].reshape(2, -1)
        # Where no label has reached, the cut could be anywhere.
        unreached = np.maximum(scores, 0).sum(axis=1)[places[: len(rows)]] < LEAST_SCORE
        cut = len(pd.unique(rows[(ends[0] != ends[1]) | unreached])) / len(sample)
        affordable = cut <= SMALL_CUT and cut * size <= 2 * len(self._state)
        self._endgame = affordable and len(self._state.classes) > 1
        covered = len(pd.unique(rows[unreached])) <= MOST_UNREACHED * len(sample)
        self._checks = CHECKS * (covered and not self._endgame)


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
        places = self._core.ask(
            model.core, pool.features, pool.diffusion, *pending, count, model.balanced
        )
        return pool.nodes[places]

    def tell(self, nodes: Array, codes: Ints) -> None:
        self._core.tell(self._pool.places(nodes), codes)

    def set_pending(self, nodes: Array, pending: bool) -> None:
        self._core.set_pending(self._pool.places(nodes), pending)
