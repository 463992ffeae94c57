"""Each row's nearest others, whatever the columns' offsets and scales."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from s2learn import _core
from s2learn._checks import check_memory
from s2learn._types import Floats, Ints

EXACT_WORK = 6e12  # rows² × columns: about a minute of exact search
TREE_DIMENSION = 10  # up to this many columns, exact search by a tree is quick at any size
QUICK_TREE_DIMENSION = 6  # and up to this many, quicker than all pairs of some thousands
FARTHEST = 1e15
SPARE = 2  # further points that are measured exactly, since rounding may swap two
# With fewer, scikit-learn shares the work out so that ties depend on the number of threads.
ROWS_A_THREAD = 1025

# Takes the rows, the numbers of some, and how many to find for each, which may include itself.
Search: TypeAlias = Callable[[Any, Ints, int], tuple[Floats, Ints]]


class Nearest:
    """Finds the nearest of some dense points to any others."""

    def __init__(self, points: Floats) -> None:
        self._points, self._centre = points, np.median(points[:: len(points) // 1000 + 1], axis=0)
        reaches = np.abs(points - self._centre).max(axis=1, initial=0)
        self._scale = np.median(reaches[reaches > 0]) if reaches.any() else 1
        self._tree = KDTree(points) if points.shape[1] <= QUICK_TREE_DIMENSION else None

    def __call__(self, probes: Floats, count: int) -> tuple[Floats, Ints]:
        """The distances to the `count` nearest points, ascending, and their numbers."""
        if self._tree is not None:
            return _queried(self._tree, probes, count)
        points, drawn = self._points, min(count + SPARE, len(self._points))
        found = _core.nearest_points(self._in_range(points), self._in_range(probes), drawn)
        distances = np.column_stack([_lengths(points[i] - probes) for i in found.T])
        order = np.argsort(distances, axis=1, kind="stable")[:, :count]
        return np.take_along_axis(distances, order, 1), np.take_along_axis(found, order, 1)

    def _in_range(self, rows: Floats) -> Floats:
        """So that single precision holds the squares of usual rows and of outliers."""
        with np.errstate(over="ignore"):
            return np.asarray(((rows - self._centre) / self._scale).clip(-FARTHEST, FARTHEST))


def nearest(rows: Any, k: int) -> tuple[Floats, Ints]:
    """The distances to each row's k nearest others, ascending, and their numbers."""
    count, rows = rows.shape[0], _centred(rows)
    distances, neighbours = np.empty((count, k)), np.empty((count, k), dtype=np.intp)
    lengths, unsure = _lengths(rows), np.arange(count)
    for search, resolution in _searches(rows):
        distances[unsure], neighbours[unsure] = _others(*search(rows, unsure, k + 1), unsure, k)
        # PyNNDescent gives −1 where it found too few.
        lost = (neighbours < 0).any(axis=1) | (distances[:, -1] < resolution * lengths)
        if not len(unsure := unsure[lost[unsure]]):
            break
    return distances, neighbours


def _searches(rows: Any) -> Iterator[tuple[Search, float]]:
    """The quickest first, each with the share of a row's length below which it loses distances."""
    count, width = rows.shape
    if width > TREE_DIMENSION:
        dense = not sparse.issparse(rows)
        if dense and count**2 * width > EXACT_WORK and find_spec("pynndescent"):
            yield _by_descent, 1e-4
        else:
            if dense:
                yield _in_single_precision, 1e-2
            yield _in_double_precision, 1e-4
    yield _by_tree, 0


def _by_descent(rows: Floats, chosen: Ints, count: int) -> tuple[Floats, Ints]:
    from pynndescent import NNDescent

    index = NNDescent(rows, n_neighbors=max(2 * (count - 1), 20), random_state=0, n_jobs=1)
    neighbours, distances = index.neighbor_graph
    return distances[chosen], neighbours[chosen]


def _in_single_precision(rows: Floats, chosen: Ints, count: int) -> tuple[Floats, Ints]:
    return Nearest(rows)(rows[chosen], count)


def _in_double_precision(rows: Any, chosen: Ints, count: int) -> tuple[Floats, Ints]:
    """In parts, between which Ctrl-C is seen."""
    from sklearn.neighbors import NearestNeighbors

    threads = min(len(chosen) // ROWS_A_THREAD or 1, _core.thread_count())
    search = NearestNeighbors(n_neighbors=count, algorithm="brute", n_jobs=threads).fit(rows)
    parts = np.array_split(chosen, len(chosen) // (threads * ROWS_A_THREAD) or 1)
    with threadpool_limits(threads, "openmp"):
        found = [search.kneighbors(rows[part]) for part in parts]
    distances, neighbours = map(np.concatenate, zip(*found, strict=True))
    return distances, neighbours


def _lengths(rows: Any) -> Floats:
    if sparse.issparse(rows):
        return np.asarray(np.sqrt((rows * rows).sum(axis=1)))
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=float)))


def _centred(rows: Any) -> Any:
    """Less each column's median, which is 0 in a column that is mostly empty."""
    if not sparse.issparse(rows):
        return rows - np.median(rows[:: len(rows) // 10_000 + 1], axis=0)
    full = np.flatnonzero(np.bincount(rows.indices, minlength=rows.shape[1]) > rows.shape[0] / 2)
    medians = np.zeros((1, rows.shape[1]))
    medians[0, full] = np.median(rows[:, full].toarray(), axis=0)
    return rows - sparse.csr_array(np.ones((rows.shape[0], 1))) @ sparse.csr_array(medians)


def _by_tree(rows: Any, chosen: Ints, count: int) -> tuple[Floats, Ints]:
    """It subtracts before it squares, and so is exact at any scale."""
    if sparse.issparse(rows):
        rows = rows[:, np.unique(rows.indices)] if rows.nnz else rows
        check_memory(2 * rows.shape[0] * rows.shape[1], "a search among rows that are so alike")
        rows = rows.toarray()
    return _queried(KDTree(rows), rows[chosen], count)


def _queried(tree: KDTree, probes: Floats, count: int) -> tuple[Floats, Ints]:
    distances, found = tree.query(probes, range(1, count + 1), workers=_core.thread_count())
    return distances, found


def _others(distances: Floats, found: Ints, own: Ints, k: int) -> tuple[Floats, Ints]:
    """The first k that are not the row itself, which need not come first."""
    order = np.argsort(found == own[:, None], axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, order, 1), np.take_along_axis(found, order, 1)
