"""Features for each node whose dot products fall with distance in the graph."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from s2learn._types import Floats, Ints
from s2learn.graphs.chebyshev import ChebyshevFilter
from s2learn.graphs.spectrum import spectral_basis

RANK = 200
LEAST_RANK = 48
MOST_FLOATS = 5e7  # in the features, before the rank falls
ISLAND_SHARE = 0.01  # of the nodes: a smaller component would waste an eigenvector
SIGNAL = 2.0  # the prior variance of a node's scores, against 1 for the noise in a label
LEADING_SHARE = 0.63  # of the prior variance, which the smoothest tenth of the vectors get
EXACT_SIZE = 1000
ROUNDS = 4
ROUND_WORK = 4e9  # edges × vectors × products with the matrix


@dataclass(frozen=True)
class Embedding:
    """A row of `features` for each node, except those of small components, the islands.

    `islands` has their component's number, and −1 for the others. Their rows are zero.
    """

    features: Floats
    islands: Ints


def embed(adjacency: Any) -> Embedding:
    size = adjacency.shape[0]
    components = connected_components(adjacency, directed=False)[1]
    large = np.bincount(components)[components] >= max(ISLAND_SHARE * size, 2)
    rank = int(np.clip(MOST_FLOATS / max(size, adjacency.nnz / 12), LEAST_RANK, RANK))
    rank = min(rank, int(large.sum()))
    # The core's kernels take columns eight at a time.
    features = np.zeros((size, max(8 * math.ceil(rank / 8), 8)))
    if rank:
        mainland = adjacency if large.all() else adjacency[large][:, large]
        features[large, :rank] = weighted_features(*_smoothest(mainland, rank))
    return Embedding(features, np.where(large, -1, components))


def weighted_features(values: Floats, vectors: Floats) -> Floats:
    """Smoother vectors weigh more, and rows have one length so that hubs do not dominate.

    Weights fall as a power of the eigenvalue. A dense graph's eigenvalues are bunched, and need a
    steeper power than a sparse one's for its few informative vectors to stand out.
    """
    positive = values[values > 1e-5 * values.max()] if values.max() > 0 else np.ones(1)
    values = np.maximum(values, positive.min()) + 0.06 * np.median(positive)
    weights = (values / values.min()) ** -np.linspace(0.7, 2, 27)[:, None]
    shares = np.square(weights[:, : max(len(values) // 10, 1)]).sum(1) / np.square(weights).sum(1)
    features = vectors * weights[np.abs(shares - LEADING_SHARE).argmin()].astype(vectors.dtype)
    lengths = np.sqrt(np.einsum("ij,ij->i", features, features) / SIGNAL)
    features /= np.where(lengths > 0, lengths, 1)[:, None]
    return np.asarray(features)


def _smoothest(adjacency: Any, rank: int) -> tuple[Floats, Floats]:
    """The normalised Laplacian's lowest eigenpairs, roughly.

    Features need only span about the right space. A few rounds of a polynomial filter on a block of
    vectors give that in bounded time, where converging would take minutes.
    """
    size = adjacency.shape[0]
    if size <= EXACT_SIZE:
        basis = spectral_basis(adjacency, rank, normalized=True)
        return basis.values, basis.vectors
    weights = adjacency.copy()
    weights.data /= weights.data.max()
    roots = np.sqrt(np.maximum(weights.sum(axis=1), np.finfo(float).tiny))
    walk = (sparse.diags_array(1 / roots) @ weights @ sparse.diags_array(1 / roots)).astype("f4")
    random = np.random.default_rng(0)
    vectors = random.standard_normal((size, rank + 8), dtype="f4")
    most_degree = max(int(ROUND_WORK / (walk.nnz * vectors.shape[1])), 8)
    edge = 0.5  # the walk's eigenvalues below this are damped
    for _ in range(ROUNDS):
        chebyshev = ChebyshevFilter(near=edge, far=-1)
        degree = chebyshev.degree_for(3e3, peak=1)  # as sharp as single precision can hold
        if degree > 3 * most_degree and size > 20 * EXACT_SIZE:
            return _from_coarse_graph(weights, rank, random)
        vectors = chebyshev.of(walk, int(np.clip(degree, 1, most_degree)))(vectors)
        vectors = linalg.qr(vectors, mode="economic", overwrite_a=True, check_finite=False)[0]
        values, rotation = np.linalg.eigh(-vectors.T @ (walk @ vectors))
        vectors, edge = vectors @ rotation, float(np.clip(-values[-1], -0.5, 1 - 1e-6))
    return 1 + values[:rank].astype(float), vectors[:, :rank]


def _from_coarse_graph(
    weights: Any, rank: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """For a large mesh, whose slowest modes no affordable filter can reach: merge nodes first."""
    size = weights.shape[0]
    components = connected_components(weights, directed=False)[1]
    seeds = np.union1d(random.integers(size, size=size // 20), np.unique(components, True)[1])
    nearest = dijkstra(
        weights, indices=seeds, min_only=True, unweighted=True, return_predecessors=True
    )[2]
    clusters = np.searchsorted(seeds, nearest)
    members = sparse.csr_array((np.ones(size), (np.arange(size), clusters)))
    coarse = (members.T @ weights @ members).tocsr()
    values, vectors = _smoothest(coarse, min(rank, len(seeds)))
    vectors = (vectors / np.sqrt(coarse.sum(axis=1))[:, None]).astype("f4")[clusters]
    walk = (sparse.diags_array(1 / np.maximum(weights.sum(axis=1), 1e-300)) @ weights).astype("f4")
    for _ in range(12):
        vectors = (vectors + 2 * (walk @ vectors)) / 3
    return values, vectors
