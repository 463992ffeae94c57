"""Divides a graph into regions of similar nodes."""

import numpy as np
from scipy import sparse

from s2learn._types import Floats, Ints
from s2learn.graphs.embedding import Embedding

SAMPLE_SIZE = 10_000  # of nodes, from which the centres are found
ROUNDS = 10


def regions(embedding: Embedding, count: float) -> Ints:
    """A number for each node. Components share out `count` by size, and each has at least one."""
    components, sizes = embedding.components, embedding.sizes
    counts = np.clip(np.round(count * sizes / len(components)), 1, sizes).astype(int)
    numbers = (np.cumsum(counts) - counts)[components]
    order, ends = np.argsort(components, kind="stable"), np.cumsum(sizes)
    for component in np.flatnonzero(counts > 1):
        nodes = order[ends[component] - sizes[component] : ends[component]]
        rows = embedding.features[nodes, : embedding.widths[component]]
        numbers[nodes] += _clusters(rows, counts[component])
    return np.asarray(np.unique(numbers, return_inverse=True)[1], dtype=np.int32)


def _clusters(rows: Floats, count: int) -> Ints:
    """Spherical k-means, since the rows all have one length."""
    sample = rows[np.random.default_rng(0).permutation(len(rows))[:SAMPLE_SIZE]]
    centres = sample[:count]
    for _ in range(ROUNDS):
        nearest = (sample @ centres.T).argmax(axis=1)
        centres = (
            sparse.csr_array((np.ones(len(sample)), (nearest, np.arange(len(sample))))) @ sample
        )
        centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-300)
    blocks = np.array_split(rows, len(rows) // SAMPLE_SIZE + 1)
    return np.concatenate([(block @ centres.T).argmax(axis=1) for block in blocks])
