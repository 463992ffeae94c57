"""The recommended stream sampler."""

import math
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from s2learn import _core
from s2learn._checks import draw_seed, number_in
from s2learn._labels import Classes
from s2learn._types import Array, Floats, Ints, Seed
from s2learn.graphs.graph import Graph
from s2learn.graphs.spectrum import SpectralBasis, spectral_basis
from s2learn.stream.sampler import StreamSampler, checked_basis, is_basis, positive_values

RANK = 200
SIGNAL = 2.0  # the prior variance of a node's scores, against 1 for the noise in a label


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
            nodes, features = basis.nodes, _features(basis)
            islands = np.where(features.any(axis=1), -1, np.arange(len(nodes)))
        else:
            graph = Graph(graph_or_basis)
            nodes, (features, islands) = graph.nodes, _mainland_features(graph)
        self._allowance = math.floor(rate * len(nodes) + 1e-9)
        core = _core.SelectiveSampler(features.shape[1], islands, self._allowance, seed)
        super().__init__(nodes, features, core, Classes())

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


def _features(basis: SpectralBasis) -> Floats:
    """Smoother vectors weigh more, and rows have one length so that hubs do not dominate."""
    values = np.maximum(basis.values, 0) + 0.03 * np.median(positive_values(basis))
    features = basis.vectors * (values / values.min()) ** -0.75
    lengths = np.sqrt(np.einsum("ij,ij->i", features, features) / SIGNAL)
    features /= np.where(lengths > 0, lengths, 1)[:, None]
    return np.asarray(features)


def _mainland_features(graph: Graph) -> tuple[Floats, Ints]:
    """Features for the large components, and an island's number for each node of the others.

    Every component takes up an eigenvector, so many small ones would leave none for the rest.
    """
    components = connected_components(graph.adjacency, directed=False)[1]
    large = np.bincount(components)[components] >= 2 * len(graph) / RANK
    islands = np.where(large, -1, components)
    if not large.any():
        return np.zeros((len(graph), 1)), islands
    mainland = _features(spectral_basis(graph.adjacency[large][:, large], RANK, normalized=True))
    features = np.zeros((len(graph), mainland.shape[1]))
    features[large] = mainland
    return features, islands
