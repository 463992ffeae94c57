"""Turns each kind of graph that users bring into node ids and a symmetric CSR matrix."""

import os
import sys
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from s2learn import _core
from s2learn._checks import check_node_count
from s2learn._types import Array, Floats, Ints
from s2learn.io.edge_columns import FEWEST_ROWS, are_twins, end_columns, named_ends


def convert(graph: Any, weight: Hashable | None) -> tuple[Array, Any]:
    networkx = sys.modules.get("networkx")
    if networkx is not None and isinstance(graph, networkx.Graph):
        return _from_networkx(graph, weight)
    if isinstance(graph, pd.DataFrame):
        return _from_table(graph, weight)
    if isinstance(graph, str | os.PathLike):
        raise TypeError(f"expected a graph, not the path {str(graph)!r}; use read_graph")
    return _from_matrix(graph, weight)


def renamed(adjacency: Any, ids: Any) -> tuple[Array, Any]:
    """Give a matrix's rows these ids, and put them in the graph's order."""
    index = ids if isinstance(ids, pd.Index) else pd.Index(list(ids), tupleize_cols=False)
    if len(index) != adjacency.shape[0]:
        raise ValueError(f"lengths differ: {adjacency.shape[0]} nodes and {len(index)} ids")
    if index.has_duplicates:
        raise ValueError(f"the id {index[index.duplicated()].tolist()[0]!r} is on several rows")
    nodes, rank = _ordered(index.to_numpy())
    order = np.argsort(rank)
    return nodes, adjacency[order][:, order].sorted_indices()


def _from_matrix(matrix: Any, weight: Hashable | None) -> tuple[Array, Any]:
    if not sparse.issparse(matrix):
        kind = type(matrix).__name__
        matrix = np.asarray(matrix)
        if matrix.ndim == 0:
            raise TypeError(
                "a graph is an adjacency matrix, a NetworkX graph, a DataFrame of edges or a "
                f"Graph, not {kind}"
            )
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"an adjacency matrix must be square, not of shape {matrix.shape}; "
            "pass edges as a DataFrame, and features through knn_graph"
        )
    if matrix.dtype.kind not in "biuf":
        raise ValueError(f"weights must be real numbers, not {matrix.dtype}")
    check_node_count(matrix.shape[0])
    if matrix.dtype == np.float16:
        matrix = matrix.astype(float)
    entries = sparse.coo_array(matrix)
    if not getattr(matrix, "has_canonical_format", True):
        entries = entries.tocsr().tocoo()  # which adds up repeated entries, in a copy
    weights = entries.data != 0 if weight is None else entries.data
    nodes = np.arange(matrix.shape[0])
    return nodes, _adjacency(nodes, entries.row, entries.col, weights)


def _from_networkx(graph: Any, weight: Hashable | None) -> tuple[Array, Any]:
    check_node_count(len(graph))
    first_seen = {node: position for position, node in enumerate(graph)}
    nodes, rank = _ordered(np.fromiter(first_seen, dtype=object))
    edges = list(graph.edges(data=True))
    if weight not in (None, "weight") and not any(weight in data for _, _, data in edges):
        raise ValueError(f"no edge of the graph has the attribute {weight!r}")
    ends = rank[[first_seen[node] for edge in edges for node in edge[:2]]]
    weights = [1 if weight is None else data.get(weight, 1) for _, _, data in edges]
    return nodes, _adjacency(nodes, ends[::2], ends[1::2], weights)


def _from_table(table: Any, weight: Hashable | None) -> tuple[Array, Any]:
    headless = list(table.columns) == list(range(table.shape[1]))
    if table.index.equals(table.columns) and not (headless and len(table) <= 3):
        return renamed(_from_matrix(table.to_numpy(), weight)[1], table.index)

    names = [str(name).strip().lower() for name in table.columns]
    weight_column = None
    if weight is not None and str(weight).lower() in names:
        weight_column = names.index(str(weight).lower())
    elif weight not in (None, "weight"):
        raise ValueError(f"the table of edges has no column {weight!r}")
    elif weight is not None and headless and len(names) == 3:
        weight_column = 2

    advice = "name them source and target or, if it holds features, use knn_graph"
    ends = (
        [0, 1] if headless and len(names) in (2, 3) else end_columns(table, weight_column, advice)
    )
    source, target = (table.iloc[:, column] for column in ends)
    missing = (source.isna() | target.isna()).to_numpy()
    if missing.any():
        raise ValueError(f"the edge in row {table.index[missing.argmax()]} lacks a node")
    numeric = all(map(pd.api.types.is_numeric_dtype, (source, target)))
    unnamed = not headless and not named_ends(names) and not are_twins([names[i] for i in ends])
    if numeric and unnamed and len(table) > FEWEST_ROWS and not source.isin(target).any():
        raise ValueError(
            f"no number is in both {source.name!r} and {target.name!r}; if they are nodes, {advice}"
        )
    dtype = None if source.dtype == target.dtype else object
    nodes, rows, columns = _numbered(source.to_numpy(dtype=dtype), target.to_numpy(dtype=dtype))
    weights = np.ones(len(table)) if weight_column is None else table.iloc[:, weight_column]
    return nodes, _adjacency(nodes, rows, columns, weights)


def _numbered(sources: Array, targets: Array) -> tuple[Array, Ints, Ints]:
    """The nodes in the graph's order, and the positions of the edges' ends."""
    if sources.dtype.kind == "i" and len(sources) and min(sources.min(), targets.min()) >= 0:
        span = int(max(sources.max(), targets.max())) + 1
        if span <= 4 * len(sources):  # a table is then far quicker than hashing
            present = np.zeros(span, dtype=bool)
            present[sources] = present[targets] = True
            check_node_count(int(present.sum()))
            rank = np.cumsum(present, dtype=np.int32) - 1
            return np.flatnonzero(present), rank[sources], rank[targets]
    places, ids = pd.factorize(np.column_stack([sources, targets]).ravel())
    check_node_count(len(ids))
    if ids.dtype.kind == "f" and (ids % 1).any():
        raise ValueError("the table's nodes are fractions; if it holds features, use knn_graph")
    nodes, rank = _ordered(ids)
    return nodes, rank[places[::2]], rank[places[1::2]]


def _ordered(ids: Array) -> tuple[Array, Ints]:
    """Put ids in the graph's order, and give each one's new position."""
    kind = pd.api.types.infer_dtype(ids)
    if kind in ("floating", "mixed-integer-float") and all(x % 1 == 0 for x in ids.tolist()):
        ids, kind = np.array([int(x) for x in ids], dtype=object), "integer"
    if kind != "integer":
        return ids.astype(object), np.arange(len(ids))
    fits = int(ids.min()) >= -(2**63) and int(ids.max()) < 2**63
    return np.unique(ids.astype(np.int64 if fits else object), return_inverse=True)


def _adjacency(nodes: Array, rows: Ints, columns: Ints, given: Any) -> Any:
    weights = _checked_weights(nodes, rows, columns, given)
    values, indices, offsets = _core.symmetric_matrix(len(nodes), rows, columns, weights)
    offsets_type = np.int32 if len(values) < 2**31 else np.int64
    return sparse.csr_array((values, indices, offsets.astype(offsets_type)), (len(nodes),) * 2)


def _checked_weights(nodes: Array, rows: Ints, columns: Ints, given: Any) -> Floats:
    try:
        weights = np.asarray(given, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"weights must be numbers: {error}") from None
    bad = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(bad):
        value = weights[bad[0]]
        fault = "NaN" if np.isnan(value) else "negative" if value < 0 else "infinite"
        source, target = nodes[[rows[bad[0]], columns[bad[0]]]].tolist()
        raise ValueError(
            f"the weight of edge {source!r}–{target!r} is {fault}; "
            "weights are similarities, finite and at least 0"
        )
    return weights
