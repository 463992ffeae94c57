"""What the default method computes from the graph alone. No answer changes it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from s2learn import _core
from s2learn._types import Floats, Ints
from s2learn.graphs.embedding import Embedding, embed

POOL_SIZE = 25_000


@dataclass(frozen=True)
class Pool:
    """The nodes among which the field chooses. `places` has each node's row here, or −1."""

    nodes: Ints
    places: Ints
    features: Floats
    diffusion: _core.Diffusion


class GraphFeatures:
    """Each part is computed when first needed, and then kept."""

    def __init__(self, adjacency: Any) -> None:
        self.adjacency = adjacency

    @cached_property
    def embedding(self) -> Embedding:
        return embed(self.adjacency)

    @cached_property
    def diffusion(self) -> _core.Diffusion:
        return _diffusion(self._shares())

    @cached_property
    def pool(self) -> Pool:
        features, mainland = self.embedding.features, np.flatnonzero(self.embedding.islands < 0)
        nodes = np.sort(np.random.default_rng(0).permutation(mainland)[:POOL_SIZE]).astype(np.int32)
        places = np.full(len(features), -1, dtype=np.int32)
        places[nodes] = np.arange(len(nodes))
        if len(nodes) == len(features):
            return Pool(nodes, places, features, self.diffusion)
        return Pool(nodes, places, features[nodes], _diffusion(self._shares()[nodes][:, nodes]))

    def _shares(self) -> Any:
        """Each edge's share of its row's weight."""
        shares = self.adjacency.copy()
        shares.data /= shares.data.max(initial=0) or 1
        shares.data /= np.repeat(np.maximum(shares.sum(axis=1), 1e-300), np.diff(shares.indptr))
        return shares


def _diffusion(shares: Any) -> _core.Diffusion:
    return _core.Diffusion(_core.Adjacency(shares.indptr, shares.indices), shares.data)
