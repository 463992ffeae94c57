"""A graph's nodes as the places where a learner can ask."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from s2learn._labels import Column, label_column
from s2learn._types import Array, Floats
from s2learn.graphs.nodes import NodeIndex


class NodeSpace:
    """An item is a node's position in the graph's order."""

    def __init__(self, index: NodeIndex) -> None:
        self._index = index

    def no_items(self) -> Array:
        return np.empty(0, dtype=np.int32)

    def items(self, X: Any) -> Array:
        if X is None:
            return np.arange(len(self._index.nodes), dtype=np.int32)
        in_table = isinstance(X, pd.DataFrame) and "node" in X
        return self._index.positions(X["node"] if in_table else X)

    def holds(self, items: Array) -> bool:
        return bool(((items >= 0) & (items < len(self._index.nodes))).all())

    def labelled_items(self, X: Any, y: Any) -> tuple[Array, Column]:
        items = self.items(X)
        if X is None:
            return items, self._index.all_labels(y)
        if isinstance(y, Mapping) or self._is_indexed_by_node(y, X, items):
            return items, self._index.labels_by_id(y, items)
        return items, label_column(y)

    def _is_indexed_by_node(self, y: Any, X: Any, items: Array) -> bool:
        if not isinstance(y, pd.Series) or y.index.has_duplicates:
            return False
        if isinstance(X, pd.Series | pd.DataFrame) and X.index.equals(y.index):
            return False  # two columns of one table
        nodes, index = self.present_each(items), y.index.tolist()
        if nodes == index or not set(nodes) <= set(index):
            return False
        if len(index) == len(nodes) and y.index.name is None and index == list(range(len(y))):
            raise ValueError(
                "y is a Series indexed 0…n−1, which could mean rows or nodes; "
                "pass y.to_numpy() to match by position, or y.to_dict() to match by node"
            )
        return True

    def draw(self, count: int, taken: Array, random: np.random.Generator) -> Array:
        free = np.delete(self.items(None), taken)
        return random.choice(free, min(count, len(free)), replace=False)

    def present(self, items: Array) -> Array:
        return np.asarray(self._index.nodes[items])

    def present_each(self, items: Array) -> list[Any]:
        return self._index.nodes[items].tolist()  # type: ignore[no-any-return]

    def columns(self, items: Array) -> dict[str, Array]:
        return {"node": self.present(items)}

    def rounded_copies(
        self, items: Array, originals: Array, precision: Floats | None
    ) -> list[tuple[int, int]]:
        return []
