"""The low end of a graph's spectrum."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from s2learn._blas import one_blas_thread
from s2learn._checks import check_memory, whole_number
from s2learn._types import Array, Floats, Ints
from s2learn.graphs.eigen import Laplacian, null_vector
from s2learn.graphs.graph import Graph

WORKSPACE = 8  # the peak memory of the solvers, in bases


@dataclass(frozen=True, eq=False)
class SpectralBasis:
    """Eigenpairs of a graph's Laplacian.

    Attributes
    ----------
    values
        The eigenvalues, ascending, with an exact zero for each component.
    vectors
        Orthonormal eigenvectors, shape (nodes, rank).
    nodes
        The id of each row.
    """

    values: Floats
    vectors: Floats
    nodes: Array

    def truncated(self, rank: int) -> "SpectralBasis":
        """The basis of the `rank` lowest eigenpairs."""
        rank = whole_number(rank, "rank", 1)
        return SpectralBasis(self.values[:rank], self.vectors[:, :rank].copy(), self.nodes)


@one_blas_thread()
def spectral_basis(graph: Any, rank: int = 100, normalized: bool = False) -> SpectralBasis:
    """The `rank` lowest eigenpairs of L = D − S, or of D^−½ L D^−½ if `normalized`.

    A graph smaller than `rank` gives all of its eigenpairs. With more components than `rank`, the
    largest ones are kept. The result is deterministic, and a `RuntimeError` is raised if its
    residuals are not small.

    Examples
    --------
    >>> spectral_basis(np.ones((3, 3)), rank=2).values.round(6).tolist()
    [0.0, 3.0]
    """
    graph = Graph(graph)
    rank = min(whole_number(rank, "rank", 1), len(graph))
    check_memory(WORKSPACE * len(graph) * rank, f"a basis of rank {rank:,} on {len(graph):,} nodes")
    components = _largest_components(graph.adjacency, rank)
    wanted = rank - len(components)

    pairs: list[tuple[float, Ints, Floats]] = []
    for nodes in components:
        adjacency = graph.adjacency[nodes][:, nodes]
        pairs.append((0.0, nodes, null_vector(adjacency, normalized)))
        if count := min(wanted, len(nodes) - 1):
            values, vectors = Laplacian(adjacency, normalized).lowest(count)
            pairs += [(value, nodes, v) for value, v in zip(values, vectors.T, strict=True)]
    pairs = sorted(pairs, key=lambda pair: pair[0])[:rank]

    vectors = np.zeros((len(graph), rank))
    for column, (_, nodes, vector) in enumerate(pairs):
        vectors[nodes, column] = vector * np.sign(vector[abs(vector).argmax()])
    return SpectralBasis(np.array([pair[0] for pair in pairs]), vectors, graph.nodes)


def _largest_components(adjacency: Any, most: int) -> list[Ints]:
    labels = connected_components(adjacency, directed=False)[1]
    largest = np.argsort(-np.bincount(labels), kind="stable")[:most]
    return [np.flatnonzero(labels == label) for label in largest]
