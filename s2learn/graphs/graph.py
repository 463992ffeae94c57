"""The one form that every graph is converted to."""

from collections.abc import Hashable
from typing import Any

from s2learn._types import Array
from s2learn.graphs.convert import convert, renamed
from s2learn.graphs.nodes import NodeIndex


class Graph:
    """An undirected graph whose nodes keep their ids.

    Weights are similarities, not lengths. Directed or repeated edges keep the largest weight, and
    loops and zero weights are dropped. Repeated entries of a SciPy matrix add up, as they do there.

    Parameters
    ----------
    graph
        A SciPy sparse or dense adjacency matrix, a NetworkX graph, a DataFrame of edges, or a
        `Graph`. It is never changed.
    weight
        The edge attribute or column that holds the weights. `None` ignores weights.
    nodes
        Ids for the rows of a matrix, in place of 0…n−1.

    Attributes
    ----------
    nodes
        The ids: ascending if they are integers, otherwise in the order first seen.
    adjacency
        The symmetric CSR matrix of weights, in the order of `nodes`.
    index
        Finds nodes by id: `graph.index.positions(ids)` gives their rows of `adjacency`.
    origin
        For a graph from `read_graph`, how its file was understood.

    Examples
    --------
    >>> import pandas as pd
    >>> graph = Graph(pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"]}))
    >>> graph.nodes.tolist(), graph.adjacency.nnz
    (['a', 'b', 'c'], 4)
    """

    origin = ""

    def __init__(
        self, graph: Any, *, weight: Hashable | None = "weight", nodes: Any = None
    ) -> None:
        if isinstance(graph, Graph):
            ids, adjacency = graph.nodes, graph.adjacency
            if weight is None:
                adjacency = adjacency.sign()
        else:
            ids, adjacency = convert(graph, weight)
        if nodes is not None:
            ids, adjacency = renamed(adjacency, nodes)
        self.index = NodeIndex(ids)
        self.adjacency: Any = adjacency

    @property
    def nodes(self) -> Array:
        return self.index.nodes

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return f"<Graph with {len(self):,} nodes and {self.adjacency.nnz // 2:,} edges>"
