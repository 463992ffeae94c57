"""Users' node ids, and their positions in a graph's order."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from s2learn._cached import cached_property
from s2learn._labels import Column, label_column
from s2learn._types import Array, Ints


class NodeIndex:
    """Looks up nodes by id."""

    def __init__(self, nodes: Array) -> None:
        self.nodes = nodes.view()
        self.nodes.flags.writeable = False
        self.is_range = nodes.dtype.kind == "i" and np.array_equal(nodes, np.arange(len(nodes)))

    @cached_property
    def _by_id(self) -> dict[Hashable, int]:
        return {node: position for position, node in enumerate(self.nodes.tolist())}

    def position(self, node: Any) -> int:
        if self.is_range and type(node) is int and 0 <= node < len(self.nodes):
            return node
        node = node.item() if isinstance(node, np.generic) else node
        if isinstance(node, bool) or not isinstance(node, Hashable) or node not in self._by_id:
            examples = ", ".join(map(repr, self.nodes[:3].tolist()))
            raise ValueError(f"unknown node {node!r:.80}; the graph's first nodes are {examples}")
        return self._by_id[node]

    def positions(self, nodes: Any) -> Ints:
        """The positions of one node or of a column of them."""
        if isinstance(nodes, np.ndarray | pd.Series | pd.Index | pd.DataFrame | range):
            array = np.asarray(nodes)
            if array.ndim > 1 and array.shape[1:] != (1,):
                raise ValueError(f"nodes must be one column, not an array of shape {array.shape}")
            array = array.ravel()
            if array.dtype.kind == self.nodes.dtype.kind == "i":
                found = array if self.is_range else np.searchsorted(self.nodes, array)
                if (self.nodes.take(found, mode="clip") == array).all():
                    return found.astype(np.int32)
            nodes = array.tolist()
        elif self._is_one(nodes):
            nodes = [nodes]
        return np.array([self.position(node) for node in nodes], dtype=np.int32)

    def _is_one(self, nodes: Any) -> bool:
        if isinstance(nodes, tuple | frozenset) and self.nodes.dtype == object:
            return nodes in self._by_id
        return isinstance(nodes, str | bytes) or not isinstance(nodes, Iterable)

    def labels_by_id(self, labels: Any, positions: Ints) -> list[Any]:
        """Look up the labels of some nodes in a Series or dict."""
        if isinstance(labels, pd.Series):
            if labels.index.has_duplicates:
                twice = labels.index[labels.index.duplicated()].tolist()[0]
                raise ValueError(f"the labels list node {twice!r} more than once")
            labels = dict(zip(labels.index.tolist(), labels.tolist(), strict=True))
        nodes = self.nodes[positions].tolist()
        for node in nodes:
            if node not in labels:
                raise ValueError(
                    f"the labels have no entry for node {node!r}; to give only some, list them as X"
                )
        return [labels[node] for node in nodes]

    def all_labels(self, labels: Any) -> Column:
        """Every node's label, in the graph's order."""
        if isinstance(labels, pd.Series) and np.array_equal(labels.index, self.nodes):
            return label_column(labels)
        if isinstance(labels, Mapping | pd.Series):
            return self.labels_by_id(labels, np.arange(len(self.nodes)))
        if not self.is_range:
            raise ValueError(
                "this graph's nodes are not 0…n−1, so a bare array of labels is ambiguous; "
                "pass a dict or a Series indexed by node"
            )
        values = label_column(labels)
        if len(values) != len(self.nodes):
            raise ValueError(f"lengths differ: {len(self.nodes)} nodes and {len(values)} labels")
        return values
