"""Rows of a table that are the same, exactly or but for rounding."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from s2learn._types import Floats, Ints

ROUNDING = 3e-5  # of a column's usual range: values closer than this are the same
WIDE_GAPS = 4  # that count for little in that range: they may part far groups, or outliers
USUAL = 0.9  # the quantile of a column's sizes that bounds that range, so that no outlier can
CHAIN = 10  # a group that spans this many times that is a dense stretch of data, and not copies


def first_copies(rows: Any) -> Ints:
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


def rounding_of(rows: Any) -> Floats:
    """How far the values in each column may differ by rounding alone."""
    if sparse.issparse(rows):
        sizes = _usual_sizes(rows)
        spans = np.minimum((rows.max(axis=0) - rows.min(axis=0)).toarray(), 2 * sizes)
    else:
        sample = rows[:: len(rows) // 10_000 + 1].astype(float)
        sizes = np.quantile(abs(sample), USUAL, axis=0, method="lower")
        gaps = np.sort(np.diff(np.sort(sample, axis=0), axis=0), axis=0)
        spans = gaps[:-WIDE_GAPS].sum(axis=0) + ROUNDING * np.minimum(gaps.sum(axis=0), 2 * sizes)
        # Outliers of many sizes leave many wide gaps.
        spans = np.minimum(spans, 2 * sizes)
    precision = 4 * float(np.finfo(rows.dtype).eps) * sizes
    return np.asarray(np.maximum(np.maximum(ROUNDING * spans, precision), 1e-150))


def _usual_sizes(rows: Any) -> Floats:
    """Among the stored values of each column."""
    entries = rows.tocoo()
    counts = np.bincount(entries.col, minlength=rows.shape[1])
    ascending = np.append(abs(entries.data)[np.lexsort([abs(entries.data), entries.col])], 0)
    places = np.cumsum(counts) - counts + (USUAL * (counts - 1)).astype(int)
    return np.where(counts > 0, ascending[places], 0)


def first_near_copies(rows: Any, rounding: Floats, distances: Floats, neighbours: Ints) -> Ints:
    """For each row, the first that differs from it only by rounding, given each row's nearest."""

    def steps(first: Ints, second: Ints) -> Floats:
        chunks = np.array_split(np.arange(len(first)), len(first) * rows.shape[1] // 2**24 + 1)
        gaps = (
            (abs(rows[first[c]] - rows[second[c]]) * (1 / rounding)).max(axis=1) for c in chunks
        )
        return np.concatenate([gap.toarray() if sparse.issparse(gap) else gap for gap in gaps])

    count = rows.shape[0]
    own, ranks = np.nonzero(distances <= np.linalg.norm(rounding))
    if not len(own):
        return np.arange(count)
    close = steps(own, other := neighbours[own, ranks]) <= 1
    links = sparse.coo_array((close[close], (own[close], other[close])), shape=(count, count))
    groups = connected_components(links, directed=False)[1]
    firsts = np.unique(groups, return_index=True)[1][groups]
    chains = groups[steps(np.arange(count), firsts) > CHAIN]
    return np.where(np.isin(groups, chains), np.arange(count), firsts)
