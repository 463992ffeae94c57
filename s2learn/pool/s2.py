"""The paper's S² on a graph."""

import numpy as np

from s2learn import _core
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.ledger import Ledger
from s2learn.campaign.strategy import Strategy
from s2learn.campaign.votes import votes_for
from s2learn.graphs.graph import Graph
from s2learn.graphs.harmonic import harmonic

FAILURE_CHANCE = 0.05  # ε: that any node's majority is wrong


class GraphS2(Strategy):
    def __init__(
        self,
        graph: Graph,
        ledger: Ledger,
        random: np.random.Generator,
        *,
        noise: float | None,
        bisect: bool = True,
    ) -> None:
        self._adjacency = graph.adjacency
        self._ledger = ledger
        self._core = _core.GraphS2(
            _core.Adjacency(graph.adjacency.indptr, graph.adjacency.indices),
            votes=votes_for(noise, len(graph) / FAILURE_CHANCE),
            blanks=1,
            in_flight=1,
            bisect=bisect,
            seed=int(random.integers(2**63)),
        )
        self._chances: Floats | None = None
        self.tell(ledger.sites, ledger.codes)
        self._core.hold(ledger.pending)

    def ask(self, limit: int, one_decision: bool) -> Array:
        return self._core.ask(limit, one_decision)

    def tell(self, sites: Array, codes: Ints) -> None:
        self._chances = None
        self._core.tell(sites, codes)

    def release(self, sites: Array) -> None:
        self._core.release(sites)

    def predict_proba(self, sites: Array) -> Floats:
        if self._chances is None:
            self._chances = self._complete()
        return np.asarray(self._chances[sites])

    def _complete(self) -> Floats:
        nodes, codes, _ = self._core.standings().T
        return harmonic(self._adjacency, nodes, codes, len(self._ledger.classes))

    def cut_edges(self) -> Array:
        return self._core.cut_edges()
