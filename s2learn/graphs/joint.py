"""One embedding for a graph and its nodes' own features, in which all components are comparable."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import ortho_group
from sklearn.preprocessing import normalize

from s2learn._blas import one_blas_thread
from s2learn._types import Floats, Ints
from s2learn.features.encoding import Reduction
from s2learn.graphs.calibration import sample_of
from s2learn.graphs.embedding import SIGNAL, Embedding, padded

WIDTH = 128  # of the features' main directions
FEW_COLUMNS = 8  # among fewer, a row's length matters as much as its direction
LEAST_GRAPH_WIDTH = 128  # in which several components can keep out of each other's way
RESTART, STEPS = 0.2, 10  # of personalised PageRank
# Features whose neighbours are alike by this cosine, or more, are usually worth this share.
CLEAR_LIKENESS, USUAL_SHARE = 0.1, 0.85


def main_directions(columns: Floats, width: int) -> Floats:
    if columns.shape[1] <= width:
        return columns
    return Reduction(columns[sample_of(np.arange(len(columns)))], width)(columns)


def spread(adjacency: Any, columns: Floats) -> tuple[Floats, float]:
    """Features blended with their neighbours', and how far to expect them to tell the classes.

    That is from 0, where neighbours are no more alike than strangers, to 1.
    """
    own = main_directions(columns, WIDTH)
    if by_direction := own.shape[1] >= FEW_COLUMNS:
        own = normalize(own)
    own = own - own.mean(axis=0)
    weights = adjacency / (adjacency.data.max(initial=0) or 1)
    degrees = weights.sum(axis=1)
    roots = sparse.diags_array(np.maximum(degrees, 1e-30) ** -0.5)
    walk = (roots @ weights @ roots + sparse.diags_array(1.0 * (degrees == 0))).astype(np.float32)
    blended = own
    for _ in range(STEPS):
        blended = (1 - RESTART) * (walk @ blended) + RESTART * own
    # A node with no edges counts as its own neighbour, since it has only its features to go by.
    likeness = np.sum(own * (walk @ own)) / max(np.sum(own * own), 1e-30)
    if by_direction:
        blended = normalize(blended)
    size = np.sqrt(np.mean(np.sum(blended**2, axis=1))) or 1
    return blended / size, float(np.clip(likeness / CLEAR_LIKENESS, 0, 1))


class Joint:
    """A graph's embedding beside some `columns`, whose mean square length is 1."""

    def __init__(self, graph: Embedding, columns: Floats) -> None:
        self._places, self._columns = comparable(graph), columns
        self._isolated = graph.sizes[graph.components] == 1

    def rows(self, nodes: Ints | slice, share: float) -> Floats:
        """In which the columns have this share of the variance or, at an isolated node, all."""
        places, columns = self._places[nodes], self._columns[nodes]
        shares = np.where(self._isolated[nodes], 1, share)[:, None]
        width = padded(np.array(places.shape[1] + columns.shape[1]))
        rows = np.zeros((len(places), width), dtype=np.float32)
        rows[:, : places.shape[1]] = np.sqrt(1 - shares) * places
        rows[:, -columns.shape[1] :] = np.sqrt(SIGNAL * shares) * columns
        return rows

    def embedding(self, share: float) -> Embedding:
        rows = self.rows(slice(None), share)
        return Embedding(rows, np.zeros(len(rows), np.int32), np.array(rows.shape[1:], np.int32))


@one_blas_thread()
def comparable(graph: Embedding) -> Floats:
    """Each component is turned its own way, which leaves it all but square to the others."""
    if len(graph.sizes) == 1:
        return graph.features
    random, width = np.random.default_rng(0), max(graph.features.shape[1], LEAST_GRAPH_WIDTH)
    turned = graph.features @ ortho_group.rvs(width, random_state=random)[: graph.features.shape[1]]
    signs = random.choice(np.array([-1, 1], dtype=np.int8), (len(graph.sizes), width))
    return np.asarray(turned * signs[graph.components])
