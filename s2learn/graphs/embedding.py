"""Features for each node whose dot products fall with distance in the graph."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from s2learn._blas import one_blas_thread
from s2learn._cached import cached_property
from s2learn._types import Floats, Ints
from s2learn.graphs.blocks import ritz_pairs, rotate
from s2learn.graphs.chebyshev import ChebyshevFilter, Operator
from s2learn.graphs.spectrum import spectral_basis

RANK = 200
LEAST_RANK = 48
MOST_FLOATS = 5e7  # in the features, before the rank falls
SMALL_RANK = 32  # of a component, however small its share of the graph
STACKED_SIZE = 128  # components up to this size are solved many at a time
STACK_FLOATS = 4_000_000
CLIQUE_FLOOR = 0.2  # of the median eigenvalue, to which a clique's zero is raised
SIGNAL = 2.0  # the prior variance of a node's scores, against 1 for the noise in a label
LEADING_SHARE = 0.63  # of the prior variance, which the smoothest tenth of the vectors get
EXACT_SIZE = 1000
ROUNDS = 4
ROUND_WORK = 4e9  # edges × vectors × products with the matrix


@dataclass(frozen=True)
class Embedding:
    """A row of `features` and a number in `components` for each node.

    Rows are comparable only within a component, which uses the first `widths[component]` columns.
    They are in single precision, which the core would otherwise convert them to at every call.
    """

    features: Floats
    components: Ints
    widths: Ints

    @cached_property
    def sizes(self) -> Ints:
        """Of the components."""
        return np.bincount(self.components)

    def rows(self, nodes: Ints | slice) -> tuple[Floats, Ints]:
        return self.features[nodes], self.components[nodes]

    def means(self, links: Any) -> Floats:
        """For each sparse row of weights over the nodes, the mean of their features."""
        return np.asarray(links.astype(np.float32) @ self.features)


@one_blas_thread()
def embed(adjacency: Any) -> Embedding:
    size = adjacency.shape[0]
    components = connected_components(adjacency, directed=False)[1]
    sizes = np.bincount(components)
    rank = np.clip(MOST_FLOATS / max(size, adjacency.nnz / 12), LEAST_RANK, RANK)
    # A smaller component gets fewer labels, and so has a use for fewer vectors.
    ranks = np.maximum(np.round(rank * np.sqrt(sizes / size)), SMALL_RANK)
    ranks = np.minimum(ranks, sizes).astype(np.int32)
    widths = padded(ranks)
    features = np.zeros((size, widths.max()), dtype=np.float32)
    order = np.lexsort([components, sizes[components]])
    places = np.empty(size, dtype=np.int32)
    for start, stop, each in _stacks(sizes):
        nodes = order[start:stop]
        # No edge leaves a component, so its columns need only be numbered afresh.
        places[nodes], rows = np.arange(len(nodes)), adjacency[nodes]
        part = sparse.csr_array((rows.data, places[rows.indices], rows.indptr), (len(nodes),) * 2)
        count = ranks[components[nodes[0]]]
        pairs = _stacked(part, each, count) if each <= STACKED_SIZE else _smoothest(part, count)
        features[nodes, :count] = _weighted(*pairs).reshape(-1, count)
    return Embedding(features, components, widths)


def embed_basis(values: Floats, vectors: Floats) -> Embedding:
    """A basis is taken as one component, and each node that it leaves out as another."""
    left_out = ~vectors.any(axis=1)
    components = (np.cumsum(left_out) * left_out).astype(np.int32)
    widths = padded(np.array([len(values)] + [1] * int(left_out.sum())))
    features = np.zeros((len(vectors), widths[0]), dtype=np.float32)
    features[:, : len(values)] = _weighted(values, vectors)
    return Embedding(features, components, widths)


def padded(ranks: Ints) -> Ints:
    """The core's kernels take columns eight at a time."""
    return np.asarray((ranks + 7) // 8 * 8, dtype=np.int32)


def _stacks(sizes: Ints) -> Iterator[tuple[int, int, int]]:
    """With components in order of size: the span of nodes to solve together, and that size."""
    start = 0
    for size, count in np.column_stack(np.unique(sizes, return_counts=True)).tolist():
        end = start + size * count
        step = size * (STACK_FLOATS // size**2 if size <= STACKED_SIZE else 1)
        yield from ((first, min(first + step, end), size) for first in range(start, end, step))
        start = end


def _weighted(values: Floats, vectors: Floats) -> Floats:
    """Smoother vectors weigh more, and rows have one length so that hubs do not dominate.

    Weights fall as a power of the eigenvalue. A dense graph's eigenvalues are bunched, and need a
    steeper power than a sparse one's for its few informative vectors to stand out. The arguments
    may be stacks, with a further axis in front.
    """
    positive = np.where(values > 1e-5 * values.max(-1, keepdims=True), values, np.nan)
    positive[~(positive > 0).any(-1)] = 1
    median = np.nanmedian(positive, -1, keepdims=True)
    # The constant vector weighs as much as the next smoothest. If that one is lost among the rest,
    # as in a clique or a star, the constant vector stands out alone.
    least = np.nanmin(positive, -1, keepdims=True)
    floor = np.minimum(least, np.maximum(median - least, CLIQUE_FLOOR * median))
    values = np.maximum(values, floor) + 0.06 * median
    values /= values.min(-1, keepdims=True)
    powers, leading = np.linspace(0.7, 2, 27), max(values.shape[-1] // 10, 1)
    variances = values[..., None] ** (-2 * powers)
    shares = variances[..., :leading, :].sum(-2) / variances.sum(-2)
    weights = values ** -powers[np.abs(shares - LEADING_SHARE).argmin(-1, keepdims=True)]
    features = vectors * weights[..., None, :].astype(vectors.dtype)
    lengths = np.sqrt(np.einsum("...j,...j", features, features) / SIGNAL)
    features /= np.where(lengths > 0, lengths, 1)[..., None]
    return np.asarray(features)


def _stacked(adjacency: Any, size: int, rank: int) -> tuple[Floats, Floats]:
    """The normalised Laplacian's lowest eigenpairs in each of a run of components of one size."""
    if size == 1:
        return np.zeros((adjacency.shape[0], 1)), np.ones((adjacency.shape[0], 1, 1))
    edges, weights = adjacency.tocoo(), np.zeros((adjacency.shape[0] // size, size, size))
    weights[edges.row // size, edges.row % size, edges.col % size] = edges.data
    weights /= weights.max(axis=(1, 2), keepdims=True)
    roots = np.sqrt(np.maximum(weights.sum(axis=2, keepdims=True), np.finfo(float).tiny))
    values, vectors = np.linalg.eigh(np.eye(size) - weights / roots / roots.transpose(0, 2, 1))
    return values[:, :rank], vectors[:, :, :rank]


def _smoothest(adjacency: Any, rank: int) -> tuple[Floats, Floats]:
    """The normalised Laplacian's lowest eigenpairs, roughly.

    Features need only span about the right space. A few rounds of a polynomial filter on a block of
    vectors give that in bounded time, where converging would take minutes.
    """
    size = adjacency.shape[0]
    if size <= EXACT_SIZE:
        basis = spectral_basis(adjacency, rank, normalized=True)
        return basis.values, basis.vectors
    pattern = adjacency.indices, adjacency.indptr
    weights = sparse.csr_array((adjacency.data / adjacency.data.max(), *pattern), adjacency.shape)
    scales = np.maximum(weights.sum(axis=1), np.finfo(float).tiny) ** -0.5
    shares = weights.data * np.repeat(scales, np.diff(weights.indptr)) * scales[weights.indices]
    walk = Operator(sparse.csr_array((shares.astype("f4"), *pattern), weights.shape))
    random = np.random.default_rng(0)
    vectors: Floats = random.standard_normal((size, rank + 8), dtype="f4")
    most_degree = max(int(ROUND_WORK / (weights.nnz * vectors.shape[1])), 8)
    edge = 0.5  # the walk's eigenvalues below this are damped
    for _ in range(ROUNDS):
        chebyshev = ChebyshevFilter(near=edge, far=-1)
        degree = chebyshev.degree_for(3e3, peak=1)  # as sharp as single precision can hold
        if degree > 3 * most_degree and size > 20 * EXACT_SIZE:
            return _from_coarse_graph(weights, rank, random)
        vectors = chebyshev.of(walk, int(np.clip(degree, 1, most_degree)))(vectors)
        values, rotation = ritz_pairs(vectors, walk @ vectors)
        rotate(vectors, rotation[:, ::-1])
        edge = float(np.clip(values[0], -0.5, 1 - 1e-6))
    return 1 - values[::-1][:rank], vectors[:, :rank]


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
    smooth = Operator((sparse.eye_array(size, dtype="f4") + 2 * walk) / 3)
    for _ in range(12):
        vectors = smooth @ vectors
    return values, vectors
