"""A graph from a table of features."""

from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from s2learn._checks import check_memory, one_of, whole_number
from s2learn._types import Floats, Ints
from s2learn.graphs.graph import Graph

EXACT_WORK = 2e12  # rows² × columns: about a minute of exact search
TREE_DIMENSION = 10  # up to this many columns, exact search by a tree is quick at any size


def knn_graph(X: Any, k: int = 10, metric: str = "euclidean") -> Graph:
    """Join each row of a table to its `k` nearest.

    An edge's weight is exp(−d² / (σᵢσⱼ)), where σᵢ is the distance from row i to its k-th
    neighbour, so dense and sparse regions are joined alike. Copies of a row are joined to one
    another, and do not count among the k.

    Parameters
    ----------
    X
        An array, a sparse matrix or a DataFrame of numbers, a row a node. A DataFrame's index gives
        the nodes' ids. Columns are not rescaled.
    metric
        "euclidean" or "cosine".

    Notes
    -----
    The search is exact unless that would be slow and the extra `s2learn[approximate]` is installed.

    Examples
    --------
    >>> knn_graph([[0], [1], [10], [11]], k=1)
    <Graph with 4 nodes and 2 edges>
    """
    k, metric = whole_number(k, "k", 1), one_of(metric, "metric", ("euclidean", "cosine"))
    rows, ids = _checked_rows(X)
    check_memory(20 * len(ids) * min(k, len(ids)), f"a graph of {len(ids):,} nodes with k = {k:,}")
    if metric == "cosine":
        from sklearn.preprocessing import normalize

        # On the unit sphere, Euclidean distance ranks pairs as cosine distance does.
        rows = normalize(rows)
    originals = _first_copies(rows)
    distinct = np.flatnonzero(originals == np.arange(len(originals)))
    sources, targets, weights = _weighted_edges(rows[distinct], min(k, len(distinct) - 1))

    copies, twins = _among_copies(originals, k)
    edges = (np.append(distinct[sources], copies), np.append(distinct[targets], twins))
    weights = np.append(weights, np.ones(len(copies)))
    matrix = sparse.coo_array((weights, edges), shape=(len(ids), len(ids)))
    return Graph(matrix, nodes=ids)


def _checked_rows(X: Any) -> tuple[Any, Any]:
    columns = ids = None
    if isinstance(X, pd.DataFrame):
        for name, dtype in X.dtypes.items():
            if not pd.api.types.is_numeric_dtype(dtype):
                raise ValueError(f"the column {name!r} is not numeric; drop it or encode it")
        columns, ids, X = X.columns.tolist(), X.index, X.to_numpy(dtype=float, na_value=np.nan)
    rows: Any = sparse.csr_array(X, dtype=float, copy=True) if sparse.issparse(X) else np.asarray(X)
    if rows.ndim != 2 or 0 in rows.shape or rows.dtype.kind not in "biuf":
        raise ValueError(f"X must be rows of numbers, not {rows.dtype} of shape {rows.shape}")
    ids = pd.RangeIndex(rows.shape[0]) if ids is None else ids
    if sparse.issparse(rows):
        entries = rows.tocoo()
        bad = np.column_stack(entries.coords)[~np.isfinite(entries.data)]
    else:
        rows = rows if rows.dtype == np.float32 else rows.astype(float, copy=False)
        bad = np.argwhere(~np.isfinite(rows))
    if len(bad):
        row, column = bad[0].tolist()
        fault = "NaN" if np.isnan(rows[row, column]) else "infinite"
        name = columns[column] if columns else column
        raise ValueError(f"row {ids[[row]].tolist()[0]!r} is {fault} in column {name!r}")
    return rows, ids


def _first_copies(rows: Any) -> Ints:
    """For each row, the first that equals it."""
    if sparse.issparse(rows):
        rows.sum_duplicates()
        rows.eliminate_zeros()
        parts = (np.split(part, rows.indptr[1:-1]) for part in (rows.indices, rows.data))
        keys = [
            (columns.tobytes(), values.tobytes()) for columns, values in zip(*parts, strict=True)
        ]
    else:
        keys = [(b"", (row + 0.0).tobytes()) for row in rows]
    first: dict[tuple[bytes, bytes], int] = {}
    return np.array([first.setdefault(key, row) for row, key in enumerate(keys)])


def _among_copies(originals: Ints, k: int) -> tuple[Ints, Ints]:
    """Edges from each copy to its original and to random others, so that no one of them rules."""
    order, sizes = np.argsort(originals, kind="stable"), np.bincount(originals)
    copies = np.flatnonzero(originals != np.arange(len(originals)))
    groups = originals[copies, None]
    picks = np.random.default_rng(0).integers(
        sizes[groups], size=(len(copies), min(k, sizes.max()))
    )
    picks[:, 0] = 0
    return np.repeat(copies, picks.shape[1]), order[
        (np.cumsum(sizes) - sizes)[groups] + picks
    ].ravel()


def _weighted_edges(rows: Any, k: int) -> tuple[Ints, Ints, Floats]:
    if k == 0:
        return np.empty(0, dtype=int), np.empty(0, dtype=int), np.empty(0)
    distances, neighbours = _search(rows, k)
    scales = np.sqrt(np.maximum(distances[:, -1], np.finfo(float).tiny))
    ratios = distances / scales[:, None] / scales[neighbours]
    # The floor keeps an outlier attached.
    weights = np.exp(-np.square(np.minimum(ratios, 3)))
    return np.repeat(np.arange(len(scales)), k), neighbours.ravel(), weights.ravel()


def _search(rows: Any, k: int) -> tuple[Floats, Ints]:
    """The distances to each row's k nearest others, ascending, and their numbers."""
    count, width = rows.shape
    if not sparse.issparse(rows):
        # Distances are found from dot products, which a large offset would drown.
        rows = rows - rows.mean(axis=0)
        if width > TREE_DIMENSION and count**2 * width > EXACT_WORK and find_spec("pynndescent"):
            from pynndescent import NNDescent

            index = NNDescent(rows, n_neighbors=max(2 * k, 20), random_state=0, n_jobs=1)
            neighbours, distances = index.neighbor_graph
            return distances[:, 1 : k + 1].astype(float), neighbours[:, 1 : k + 1]
    from sklearn.neighbors import NearestNeighbors

    distances, neighbours = NearestNeighbors(n_neighbors=k, n_jobs=-1).fit(rows).kneighbors()
    return distances.astype(float), neighbours
