"""A graph's nodes as the places where a learner can ask."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from s2learn._labels import Column, label_column
from s2learn._tables import Table, unescaped
from s2learn._types import Array, Ints
from s2learn.graphs.nodes import NodeIndex


class NodeSpace:
    """A site is a node's position in the graph's order."""

    def __init__(self, index: NodeIndex) -> None:
        self._index = index

    def no_sites(self) -> Array:
        return np.empty(0, dtype=np.int32)

    def sites(self, X: Any) -> Array:
        if X is None:
            return np.arange(len(self._index.nodes), dtype=np.int32)
        in_table = isinstance(X, pd.DataFrame) and "node" in X
        return self._index.positions(X["node"] if in_table else X)

    def labelled_sites(self, X: Any, y: Any) -> tuple[Array, Column]:
        sites = self.sites(X)
        if X is None:
            return sites, self._index.all_labels(y)
        if isinstance(y, Mapping) or self._is_indexed_by_node(y, X, sites):
            return sites, self._index.labels_by_id(y, sites)
        return sites, label_column(y)

    def _is_indexed_by_node(self, y: Any, X: Any, sites: Array) -> bool:
        if not isinstance(y, pd.Series) or y.index.has_duplicates:
            return False
        if isinstance(X, pd.Series | pd.DataFrame) and X.index.equals(y.index):
            return False  # two columns of one table
        nodes, index = self.present_each(sites), y.index.tolist()
        if nodes == index or not set(nodes) <= set(index):
            return False
        if len(index) == len(nodes) and y.index.name is None and index == list(range(len(y))):
            raise ValueError(
                "y is a Series indexed 0…n−1, which could mean rows or nodes; "
                "pass y.to_numpy() to match by position, or y.to_dict() to match by node"
            )
        return True

    def present(self, sites: Array) -> Array:
        return np.asarray(self._index.nodes[sites])

    def present_each(self, sites: Array) -> list[Any]:
        return self._index.nodes[sites].tolist()  # type: ignore[no-any-return]

    def columns(self, sites: Array) -> dict[str, Array]:
        return {"node": self.present(sites)}

    def stand_ins(self, sites: Array, among: Array) -> Ints:
        return np.full(len(sites), -1)

    @cached_property
    def _by_text(self) -> dict[str, int]:
        texts = (normalize("NFC", str(node)).strip() for node in self._index.nodes.tolist())
        return {text: position for position, text in enumerate(texts)}

    def _lookup(self, text: str) -> int | None:
        forms = (unescaped(text), text, text.removesuffix(".0"))
        return next((self._by_text[form] for form in forms if form in self._by_text), None)

    def read_rows(self, table: Table, asked: Array) -> Array:
        column = table.column("node")
        if column is None:
            raise ValueError(f"row {table.cells.index[0]} has neither an id nor a node")
        positions = [self._lookup(text) for text in column]
        if None in positions:
            row = positions.index(None)
            raise ValueError(f"row {column.index[row]}: unknown node {column.iloc[row]!r}")
        return np.array(positions, dtype=np.int32)

    def check_rows(self, table: Table, sites: Array) -> None:
        column = table.column("node")
        if column is None:
            if len(sites) and all(self._lookup(text) is not None for text in table.column("id")):
                raise ValueError(
                    "its ids could be asks or nodes; keep the sheet's node column or, if they are "
                    "nodes, name their column 'node'"
                )
            return
        for (row, text), site, node in zip(
            column.items(), sites, self.present_each(sites), strict=True
        ):
            if text and self._lookup(text) != site and not _same_number(text, str(node)):
                raise ValueError(
                    f"row {row}: its id is for node {node!r}, not {text!r}; clear the wrong one"
                )


def _same_number(shown: str, written: str) -> bool:
    """Spreadsheets turn 007 into 7, and 1000000000000 into 1E+12."""
    try:
        return math.isclose(
            float(shown.replace(",", ".")), float(written), rel_tol=0.01 * ("E" in shown.upper())
        )
    except ValueError:
        return False
