"""The public learner for graphs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from s2learn._labels import NO_ANSWER, Column
from s2learn._types import Array, FilePath, Seed
from s2learn.campaign.learner import ActiveClassifier
from s2learn.campaign.ledger import Ledger
from s2learn.campaign.storage import StoredGraph
from s2learn.campaign.strategy import Strategy
from s2learn.graphs.graph import Graph
from s2learn.pool.auto import CoverThenCut
from s2learn.pool.passive import RandomNodes
from s2learn.pool.s2 import GraphS2
from s2learn.pool.space import NodeSpace

STRATEGIES: dict[str, Callable[..., Strategy]] = {
    "auto": CoverThenCut,
    "s2": GraphS2,
    "random": RandomNodes,
}


class GraphActiveClassifier(ActiveClassifier):
    """Labels every node of a graph by asking about a few of them.

    Parameters
    ----------
    graph
        An adjacency matrix, a NetworkX graph, a DataFrame of edges or a `Graph`.
    method
        "auto" covers the graph and then attacks the boundary, with no settings. "s2" is the paper's
        algorithm, and "random" the passive baseline, which predicts as "auto" does.
    noise
        The chance that an answer is wrong, in [0, 0.5). With "s2", a node is then labelled by the
        majority of repeated answers; otherwise its neighbours may overrule it. Without it,
        a told label is final.
    journal
        The path of a SQLite file that keeps every ask and answer. It is created, or resumed.
    random_state
        The same seed and the same calls give the same results.

    Examples
    --------
    >>> path = np.eye(1000, k=1)
    >>> learner = GraphActiveClassifier(path, method="s2", random_state=0)
    >>> learner.run(lambda node: node >= 618, budget=20).cut_edges_.tolist()
    [[617, 618]]
    """

    def __init__(
        self,
        graph: Any,
        *,
        method: str = "auto",
        noise: float | None = None,
        journal: FilePath | None = None,
        random_state: Seed = None,
    ) -> None:
        self._graph = Graph(graph)
        super().__init__(NodeSpace(self._graph.index), method, noise, random_state)
        if journal is not None:
            stored = StoredGraph(self._graph.nodes.tolist(), self._graph.adjacency)
            self._keep_journal(journal, {"kind": "graph"}, stored)
        else:
            self._campaign.prepare()

    @property
    def graph_(self) -> Graph:
        """The graph as understood."""
        return self._graph

    @property
    def cut_edges_(self) -> Array:
        """The edges whose ends have different known labels, as pairs of nodes, shape (k, 2)."""
        return np.asarray(self._graph.nodes[self._cut_sites()])

    def _make_strategy(
        self, ledger: Ledger, random: np.random.Generator, notes: dict[str, int]
    ) -> Strategy:
        return STRATEGIES[self.method](self._graph, ledger, random, noise=self.noise)

    def _check_consistent(self, sites: Array, labels: Column, ledger: Ledger) -> None:
        if self.noise:
            return
        codes, classes = ledger.classes.encode(labels)
        earlier = np.isin(ledger.sites, sites)
        told: dict[int, int] = {}
        for site, code in zip(
            [*ledger.sites[earlier].tolist(), *sites.tolist()],
            [*ledger.codes[earlier].tolist(), *codes.tolist()],
            strict=True,
        ):
            if code != NO_ANSWER and told.setdefault(site, code) != code:
                raise ValueError(
                    f"node {self._graph.nodes[[site]].tolist()[0]!r} is labelled both "
                    f"{classes.labels[told[site]]!r} and {classes.labels[code]!r}; call forget "
                    "on it to correct a slip, or set noise if answers can be wrong"
                )
