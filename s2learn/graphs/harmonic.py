"""Label completion by the harmonic function (Zhu, Ghahramani and Lafferty, 2003)."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from s2learn._types import Floats, Ints
from s2learn.graphs.linear import solve


def harmonic(adjacency: Any, labelled: Ints, codes: Ints, class_count: int) -> Floats:
    """For each node, the chance that a random walk from it first meets each class.

    A node that can reach no label gets the classes' shares among the labels.
    """
    size = adjacency.shape[0]
    known = sparse.csr_array((np.ones(len(codes)), (labelled, codes)), shape=(size, class_count))
    chances = known.toarray()
    free = np.flatnonzero(chances.sum(axis=1) == 0)
    if len(free):
        edges = adjacency[free]
        edges.data /= edges.data.max(initial=0) or 1
        chances[free] = _complete(edges[:, free], (edges @ known).toarray(), edges.sum(axis=1))
    unreached = ~(chances.sum(axis=1) > 0)
    chances[unreached] = np.bincount(codes, minlength=class_count)
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def _complete(inner: Any, pull: Floats, degrees: Floats) -> Floats:
    """Solve (D − W)f = pull on the unlabelled nodes, up to a factor for each node."""
    count, pieces = connected_components(inner, directed=False)
    touched = np.zeros((count, pull.shape[1]))
    nodes, classes = np.nonzero(pull)
    touched[pieces[nodes], classes] = 1
    chances: Floats = touched[pieces]

    # A piece that touches one class needs no solve.
    mixed = np.flatnonzero((touched.sum(axis=1) > 1)[pieces] & (degrees > 0))
    if len(mixed):
        scale = sparse.diags_array(degrees[mixed] ** -0.5)
        # The shift keeps the system definite where weights differ by more than rounding can hold.
        system = (1 + 1e-14) * sparse.eye_array(len(mixed)) - scale @ inner[mixed][:, mixed] @ scale
        solution = solve(system.tocsr(), scale @ pull[mixed])
        chances[mixed] *= np.maximum(solution, np.finfo(float).tiny)
    return chances
