"""A table's rows as the places where a learner can ask."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from s2learn._labels import Column, label_column
from s2learn._types import Array
from s2learn.features.rows import are_same, checked_rows, take
from s2learn.graphs.nodes import NodeIndex
from s2learn.learners.graph.space import NodeSpace
from s2learn.learners.table.contents import Contents

TELLING_WIDTH = 5  # with fewer columns, some ids may equal a row by chance


class RowSpace(NodeSpace):
    """An item is a row's position in the table."""

    def __init__(self, contents: Contents) -> None:
        self.adopt(contents)

    def adopt(self, contents: Contents) -> None:
        self._contents, self._index = contents, NodeIndex(contents.ids)

    def holds_rows(self, X: Any) -> bool:
        """Whether X is rows, and not their ids."""
        if isinstance(X, pd.DataFrame):
            own = self._contents.table
            return "node" not in X or ("node" in own and "node_" not in X and "label" not in X)
        if isinstance(X, list) and X and isinstance(X[0], list | np.ndarray | dict):
            return True
        if sparse.issparse(X) or not isinstance(X, np.ndarray):
            return bool(sparse.issparse(X))
        # scikit-learn's helpers hand ids over as one column.
        ids = X.shape[1:] == (1,) and self._contents.learnt.shape[1] > 1
        return X.ndim == 2 and not ids

    def items(self, X: Any) -> Array:
        if self.holds_rows(X):
            return self._places_of(X)
        if self._is_one_row(X):
            raise ValueError(
                "that looks like one row of features, where ids are expected; "
                "pass its id or, to predict a new row, a table of one row"
            )
        return super().items(X)

    def labelled_items(self, X: Any, y: Any) -> tuple[Array, Column]:
        if X is None and isinstance(y, list | np.ndarray):  # a table has an order of its own
            return self.items(None), label_column(y)
        return super().labelled_items(X, y)

    def _places_of(self, X: Any) -> Array:
        """Those of the table's own rows: a part of a DataFrame, or the whole of an array."""
        rows, contents = checked_rows(X, "X"), self._contents
        if isinstance(X, pd.DataFrame):
            places = self._index.positions(X.index.to_flat_index())
            shared = [name for name in contents.table if name in rows]
            if are_same(contents.table[shared].iloc[places], rows[shared]):
                return places
        elif are_same(contents.learnt, rows):
            return super().items(None)
        raise ValueError(
            "answers are told by the ids of the table's rows, and these are other rows; "
            "pass ids or, for new rows, `add` them first"
        )

    def _is_one_row(self, X: Any) -> bool:
        rows = self._contents.learnt
        if isinstance(X, Mapping) and X:
            return all(name in self._contents.table for name in X)
        if isinstance(X, pd.Series) and isinstance(rows, pd.DataFrame) and len(X) > 1:
            named = X.index.equals(rows.columns) or X.index.equals(self._contents.table.columns)
            if named and X.index.dtype.kind != "i":
                return True
        if not isinstance(X, list | np.ndarray | pd.Series) or len(X) != rows.shape[1]:
            return False
        values = np.asarray(X, dtype=object if self._index.nodes.dtype == object else None)
        if values.dtype.kind == "f" or (len(X) > 1 and not self._are_ids(X)):
            return len(X) > 1
        if len(X) < TELLING_WIDTH or values.dtype.kind not in "iu":
            return False
        if sparse.issparse(rows) or len(np.unique(values)) < len(values):
            return len(np.unique(values)) < len(values)
        first = np.asarray(rows.iloc[:, 0] if isinstance(rows, pd.DataFrame) else rows[:, 0])
        alike = take(rows, np.flatnonzero(first == values[0]))
        return bool((np.asarray(alike) == values).all(axis=1).any())

    def _are_ids(self, X: Any) -> bool:
        """At least half of them, so that one mistyped id gets its own message."""
        return bool(pd.Index(list(X), tupleize_cols=False).isin(self._index.nodes).mean() >= 0.5)
