"""What the default method computes from the graph alone. No answer changes it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from s2learn import _core
from s2learn._cached import cached_property
from s2learn._types import Floats, Ints
from s2learn.graphs.embedding import Embedding, embed

POOL_SIZE = 25_000


@dataclass(frozen=True)
class Subgraph:
    """Some nodes, ascending, with their rows of the embedding and the edges among them.

    `shares` has each edge's share of its row's weight in the whole graph.
    """

    nodes: Ints
    features: Floats
    components: Ints
    degrees: Ints
    shares: Any
    diffusion: _core.Diffusion

    def places(self, nodes: Ints) -> Ints:
        """Each node's row here, or −1."""
        return places_in(self.nodes, nodes)


def places_in(ascending: Ints, nodes: Ints) -> Ints:
    """Each node's place in `ascending`, or −1."""
    rows = np.minimum(np.searchsorted(ascending, nodes), len(ascending) - 1)
    return np.where(ascending[rows] == nodes, rows, -1)


class GraphFeatures:
    """Each part is computed when first needed, and then kept."""

    def __init__(self, adjacency: Any, embedding: Embedding | None = None) -> None:
        self.adjacency = adjacency
        self._given = embedding
        self.size: int = adjacency.shape[0]

    @cached_property
    def embedding(self) -> Embedding:
        return self._given or embed(self.adjacency)

    @cached_property
    def whole(self) -> Subgraph:
        return self._subgraph(np.arange(self.size))

    @cached_property
    def pool(self) -> Subgraph:
        """A uniform sample, among which the field chooses."""
        if self.size <= POOL_SIZE:
            return self.whole
        return self._subgraph(np.sort(np.random.default_rng(0).permutation(self.size)[:POOL_SIZE]))

    def around(self, nodes: Ints) -> Subgraph:
        """These nodes and their neighbours, then further rings until it is as large as the pool."""
        if self.size <= POOL_SIZE:
            return self.whole
        inside, ring = np.zeros(self.size, dtype=bool), nodes
        inside[ring] = True
        for step in range(6):  # as far as the diffusion reaches
            ring = np.unique(self.adjacency[ring].indices)
            ring = ring[~inside[ring]]
            if step and inside.sum() + len(ring) > POOL_SIZE:
                break
            inside[ring] = True
        return self._subgraph(np.flatnonzero(inside))

    def cut_among(self, nodes: Ints, codes: Ints) -> Ints:
        """The edges between those of these nodes, ascending, that have different codes."""
        ends = np.column_stack(sparse.triu(self.adjacency[nodes][:, nodes]).coords)
        return np.unique(nodes[ends[codes[ends[:, 0]] != codes[ends[:, 1]]]], axis=0)

    def _subgraph(self, nodes: Ints) -> Subgraph:
        every = len(nodes) == self.size
        shares = self.adjacency[nodes]
        degrees = np.diff(shares.indptr)
        shares.data /= shares.data.max(initial=0) or 1
        shares.data /= np.repeat(np.maximum(shares.sum(axis=1), 1e-300), degrees)
        shares = (shares if every else shares[:, nodes]).astype(np.float32)
        diffusion = _core.Diffusion(_core.Adjacency(shares.indptr, shares.indices), shares.data)
        embedding = self.embedding
        rows = (embedding.features, embedding.components) if every else embedding.rows(nodes)
        return Subgraph(nodes.astype(np.int32), *rows, degrees, shares, diffusion)
