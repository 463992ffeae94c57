"""The recommended stream sampler."""

import math
from typing import Any

import numpy as np

from s2learn import _core
from s2learn._checks import draw_seed, number_in
from s2learn._labels import Classes
from s2learn._types import Array, Seed
from s2learn.graphs.embedding import embed, embed_basis
from s2learn.graphs.regions import regions
from s2learn.graphs.graph import Graph
from s2learn.learners.stream.sampler import StreamSampler, checked_basis, is_basis

LABELS_A_REGION = 8
MOST_REGIONS = 64


class SelectiveSampler(StreamSampler):
    """Labels a stream of nodes in any number of classes, within an allowance of true labels.

    It finds the classes as they come, and predicts `None` until it has a label.

    Parameters
    ----------
    graph_or_basis
        A graph, or its `spectral_basis(graph, 200, normalized=True)` to share between samplers.
    query_rate
        The share of the graph's nodes whose labels you can afford in one pass. It is a cap, and
        is spent mostly early. The allowance renews once every node has been observed.
    random_state
        The same seed and the same calls give the same results.

    Examples
    --------
    >>> sampler = SelectiveSampler(np.eye(500, k=1), query_rate=0.1, random_state=0)
    >>> stream = np.random.default_rng(0).permutation(500)
    >>> int(sampler.run(stream, lambda node: node // 100)["queried"].sum())
    50
    >>> sampler.predict([50, 250]).tolist()
    [0, 2]
    """

    _core: _core.SelectiveSampler

    def __init__(
        self, graph_or_basis: Any, *, query_rate: float = 0.1, random_state: Seed = None
    ) -> None:
        rate, seed = number_in(query_rate, "query_rate", "(0, 1]"), draw_seed(random_state)
        if is_basis(graph_or_basis):
            basis = checked_basis(graph_or_basis)
            nodes, embedding = basis.nodes, embed_basis(basis.values, basis.vectors)
        else:
            graph = Graph(graph_or_basis)
            nodes, embedding = graph.nodes, embed(graph.adjacency)
        self._embedding = embedding
        self._allowance = math.floor(rate * len(nodes) + 1e-9)
        parts = regions(embedding, min(self._allowance / LABELS_A_REGION, MOST_REGIONS))
        core = _core.SelectiveSampler(embedding.widths, embedding.components, parts, self._allowance, seed)
        super().__init__(nodes, embedding.features, core, Classes())

    def _release(self, position: int) -> None:
        with self.lock:
            self._core.release(position)

    @property
    def allowance_(self) -> int:
        """The most labels that it asks for in one pass."""
        return self._allowance

    @property
    def classes_(self) -> Array:
        """The classes told so far, ascending."""
        with self.lock:
            return np.sort(self._classes.decode(self._core.classes()))
