"""A graph from a table of features."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from s2learn._checks import check_memory, one_of, whole_number
from s2learn._types import Array, Floats, Ints
from s2learn.graphs.copies import first_copies, first_near_copies, rounding_of
from s2learn.graphs.graph import Graph
from s2learn.graphs.search import nearest


def knn_graph(X: Any, k: int = 10, metric: str = "euclidean") -> Graph:
    """Join each row of a table to its `k` nearest.

    An edge's weight is exp(−d² / (σᵢσⱼ)), where σᵢ is the distance from row i to its k-th
    neighbour, so dense and sparse regions are joined alike. Copies of a row, and rows that differ
    only by rounding, are joined to one another and do not count among the k.

    Parameters
    ----------
    X
        An array, a sparse matrix or a DataFrame of numbers, a row a node. A DataFrame's index gives
        the nodes' ids. Columns are not rescaled.
    metric
        "euclidean" or "cosine". Under "cosine", rows of zeros are joined only to one another.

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
    rows, searched = _rescaled(rows, metric == "cosine"), np.ones(len(ids), dtype=bool)
    if metric == "cosine":
        from sklearn.preprocessing import normalize

        # On the unit sphere, Euclidean distance ranks pairs as cosine distance does. A row of
        # zeros is not on it, and would be near to every other.
        rows = normalize(rows)
        searched = abs(rows).sum(axis=1) > 0
    originals, edges = _neighbour_edges(rows, searched, k)
    copies = _among_copies(originals, k)
    twins = sparse.coo_array((np.ones(len(copies[0]), dtype=bool), copies), shape=edges.shape)
    return Graph(edges + twins.tocsr(), nodes=ids)


def _neighbour_edges(rows: Any, searched: Array, k: int) -> tuple[Ints, Any]:
    """The row of which each is a copy, and the weighted edges among those that are their own."""
    count, originals, rounding = rows.shape[0], first_copies(rows), rounding_of(rows)
    while len(distinct := np.flatnonzero(searched & (originals == np.arange(count)))) > 1:
        chosen = rows if len(distinct) == count else rows[distinct]
        distances, neighbours = nearest(chosen, min(k, len(distinct) - 1))
        firsts = distinct[first_near_copies(chosen, rounding, distances, neighbours)]
        if (firsts == distinct).all():
            ends = np.repeat(distinct, neighbours.shape[1]), distinct[neighbours].ravel()
            weights = _weights(distances, neighbours).ravel()
            return originals, sparse.csr_array((weights, ends), shape=(count, count))
        originals[distinct] = firsts
        originals = originals[originals]
    return originals, sparse.csr_array((count, count))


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


def _rescaled(rows: Any, by_row: bool) -> Any:
    """Divided by a power of two, which loses nothing, so that no square overflows or vanishes."""
    if not by_row and rows.dtype == np.float32:  # whose squares are taken in double precision
        return rows
    if not by_row:
        exponents = np.frexp(abs(rows).max())[1]
    elif sparse.issparse(rows):
        exponents = np.repeat(np.frexp(abs(rows).max(axis=1).toarray())[1], np.diff(rows.indptr))
    else:
        exponents = np.frexp(abs(rows).max(axis=1, keepdims=True))[1]
    if not sparse.issparse(rows):
        return np.ldexp(rows, -exponents)
    rows.data = np.ldexp(rows.data, -exponents)
    return rows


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


def _weights(distances: Floats, neighbours: Ints) -> Floats:
    scales = np.sqrt(np.maximum(distances[:, -1], np.finfo(float).tiny))
    ratios = distances / scales[:, None] / scales[neighbours]
    # The floor keeps an outlier attached.
    return np.asarray(np.exp(-np.square(np.minimum(ratios, 3))))
