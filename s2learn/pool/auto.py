"""The default method on a graph: cover it, attack the boundary, and finish small cuts with S²."""

import numpy as np

from s2learn import _core
from s2learn._types import Array, Ints
from s2learn.campaign.ledger import Ledger
from s2learn.graphs.graph import Graph
from s2learn.pool.field import Field
from s2learn.pool.islands import Islands
from s2learn.pool.passive import RandomNodes

POOL_SIZE = 25_000
MOST_PENDING = 256  # that a choice takes into account
SMALL_CUT = 0.08  # of the nodes, at most, lie on a cut that S² should finish
SAMPLE_SIZE = 2000  # of nodes, to estimate the cut


class CoverThenCut(RandomNodes):
    def __init__(
        self, graph: Graph, ledger: Ledger, random: np.random.Generator, *, noise: float | None
    ) -> None:
        self._random = random
        self._chooser: _Chooser | None = None
        self._endgame = False
        self._next_review = 20
        self._turn = 0
        super().__init__(graph, ledger, random, noise=noise, bisect=True)

    def ask(self, limit: int, one_decision: bool) -> Array:
        if self._chooser is None:
            self._chooser = _Chooser(self._field, self._ledger, self._random)
        if len(self._ledger) >= self._next_review:
            self._next_review = len(self._ledger) * 11 // 10
            self._endgame = self._cut_is_affordable()
        count = 1 if one_decision else limit
        # Even in the endgame the field keeps every fourth turn, in case the cut is not so small.
        self._turn += 1
        cutting = self._endgame and not self._core.traced()
        nodes: Array = np.empty(0, dtype=np.int32)
        if not cutting or self._turn % 4 == 0:
            nodes = self._chooser.ask(-(-count // 4) if cutting else count)
            self._core.hold(nodes)
        if not len(nodes):
            nodes = self._core.ask(count, one_decision)
            self._chooser.set_pending(nodes, True)
        return nodes

    def tell(self, sites: Array, codes: Ints) -> None:
        super().tell(sites, codes)
        if self._chooser is not None:
            self._chooser.tell(sites, codes)

    def release(self, sites: Array) -> None:
        super().release(sites)
        if self._chooser is not None:
            self._chooser.set_pending(sites, False)

    def _cut_is_affordable(self) -> bool:
        """Whether the predicted cut is small, and costs not much more than has been spent."""
        field, size = self._field, self._adjacency.shape[0]
        if len(self._ledger.classes) < 2:
            return False
        weights, _ = field.regress(*self._ledger.labelled(), len(self._ledger.classes))
        sample = self._random.choice(size, min(SAMPLE_SIZE, size), replace=False)
        rows, neighbours = self._adjacency[sample].nonzero()
        nodes, places = np.unique(np.concatenate([sample[rows], neighbours]), return_inverse=True)
        ends = (field.features[nodes] @ weights).argmax(axis=1)[places].reshape(2, -1)
        share = len(np.unique(rows[ends[0] != ends[1]])) / len(sample)
        return share <= SMALL_CUT and share * size <= 2 * len(self._ledger)


class _Chooser:
    """Shares the asks between the field on the large components and the islands."""

    def __init__(self, field: Field, ledger: Ledger, random: np.random.Generator) -> None:
        self._features = field.features
        self._ledger = ledger
        mainland = np.flatnonzero(field.islands < 0)
        self._mainland_size = len(mainland)
        self._pool = np.sort(random.permutation(mainland)[:POOL_SIZE]).astype(np.int32)
        whole = len(self._pool) == len(field.features)
        self._pool_features = field.features if whole else field.features[self._pool]
        self._places = np.full(len(field.features), -1, dtype=np.int32)
        self._places[self._pool] = np.arange(len(self._pool))
        degrees = np.diff(field.adjacency.indptr)
        self._core = _core.FieldChooser(
            field.diffusion(self._pool),
            degrees[self._pool],
            field.features.shape[1],
            int(random.integers(2**63)),
        )
        self._islands = Islands(field.islands, degrees, random)
        self.tell(ledger.sites, ledger.codes)
        self.set_pending(ledger.pending, True)

    def ask(self, count: int) -> Array:
        pending = self._ledger.pending
        # The t-th label on the mainland puts right about this many nodes.
        worth = 0.07 * self._mainland_size / (len(self._ledger) + len(pending) + count / 2 + 1)
        nodes = self._islands.ask(count, worth + 0.3)
        if len(nodes) < count:
            waiting = self._features[pending[-MOST_PENDING:]]
            chosen = self._core.ask(self._pool_features, waiting, count - len(nodes))
            nodes = np.concatenate([nodes, self._pool[chosen]])
        return nodes if len(nodes) else self._islands.ask(count, 0)

    def tell(self, nodes: Array, codes: Ints) -> None:
        self._core.tell(self._features[nodes], self._places[nodes], codes)
        self._islands.answer(nodes)

    def set_pending(self, nodes: Array, pending: bool) -> None:
        self._core.set_pending(self._places[nodes], pending)
        self._islands.set_pending(nodes, pending)
