"""Each row's nearest others, whatever the columns' offsets and scales."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from s2learn import _core
from s2learn._checks import check_memory
from s2learn._types import Floats, Ints

EXACT_WORK = 2e12  # rows² × columns: about a minute of exact search
TREE_DIMENSION = 10  # up to this many columns, exact search by a tree is quick at any size
# The fast searches work with dot products or single precision, and so lose distances below this
# share of a row's length.
RESOLUTION = 1e-4
# With fewer, scikit-learn shares the work out so that ties depend on the number of threads.
ROWS_A_THREAD = 1025


def nearest(rows: Any, k: int) -> tuple[Floats, Ints]:
    """The distances to each row's k nearest others, ascending, and their numbers."""
    count, width = rows.shape
    rows = _centred(rows)
    if width <= TREE_DIMENSION:
        return _by_tree(rows, np.arange(count), k)
    if not sparse.issparse(rows) and count**2 * width > EXACT_WORK and find_spec("pynndescent"):
        from pynndescent import NNDescent

        index = NNDescent(rows, n_neighbors=max(2 * k, 20), random_state=0, n_jobs=1)
        neighbours, distances = index.neighbor_graph
        distances, neighbours = _others(distances, neighbours, np.arange(count), k)
    else:
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=k, algorithm="brute", n_jobs=_core.thread_count())
        with threadpool_limits(min(count // ROWS_A_THREAD or 1, _core.thread_count()), "openmp"):
            distances, neighbours = search.fit(rows).kneighbors()
    distances, neighbours = distances.astype(float), neighbours.astype(np.intp)

    lengths = np.sqrt((rows * rows).sum(axis=1))
    # PyNNDescent gives −1 where it found too few.
    unsure = (neighbours < 0).any(axis=1) | (distances[:, -1] < RESOLUTION * lengths)
    if unsure.any():
        distances[unsure], neighbours[unsure] = _by_tree(rows, np.flatnonzero(unsure), k)
    return distances, neighbours


def _centred(rows: Any) -> Any:
    """Less each column's median, which is 0 in a column that is mostly empty."""
    if not sparse.issparse(rows):
        return rows - np.median(rows[:: len(rows) // 10_000 + 1], axis=0)
    full = np.flatnonzero(np.bincount(rows.indices, minlength=rows.shape[1]) > rows.shape[0] / 2)
    medians = np.zeros((1, rows.shape[1]))
    medians[0, full] = np.median(rows[:, full].toarray(), axis=0)
    return rows - sparse.csr_array(np.ones((rows.shape[0], 1))) @ sparse.csr_array(medians)


def _by_tree(rows: Any, chosen: Ints, k: int) -> tuple[Floats, Ints]:
    """It subtracts before it squares, and so is exact at any scale."""
    from scipy.spatial import KDTree

    if sparse.issparse(rows):
        rows = rows[:, np.unique(rows.indices)] if rows.nnz else rows
        check_memory(2 * rows.shape[0] * rows.shape[1], "a search among rows that are so alike")
        rows = rows.toarray()
    distances, found = KDTree(rows).query(rows[chosen], k + 1, workers=_core.thread_count())
    return _others(distances, found, chosen, k)


def _others(distances: Floats, found: Ints, own: Ints, k: int) -> tuple[Floats, Ints]:
    """The first k that are not the row itself, which need not come first."""
    order = np.argsort(found == own[:, None], axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, order, 1), np.take_along_axis(found, order, 1)
