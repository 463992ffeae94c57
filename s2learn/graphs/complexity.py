"""How hard a labelling is for S², in the terms of its theorem."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from s2learn import _core
from s2learn._checks import number_in
from s2learn._labels import NO_ANSWER, Classes
from s2learn.graphs.graph import Graph


@dataclass(frozen=True)
class CutComplexity:
    """The measures of a labelled graph that bound the cost of S².

    Attributes
    ----------
    size
        n, the number of nodes.
    cut_size
        |C|, the number of edges whose ends have different labels.
    boundary_size
        |∂C|, the number of nodes at those edges.
    components
        m, the number of pairs of regions that a cut edge joins.
    balance
        β, the smallest region's share of the nodes.
    kappa
        κ, the longest step needed to walk along a cut component from edge to edge.
    """

    size: int
    cut_size: int
    boundary_size: int
    components: int
    balance: float
    kappa: int

    def query_bound(self, epsilon: float = 0.05) -> float:
        """The number of queries within which S² finds the cut, with probability 1 − `epsilon`."""
        epsilon = number_in(epsilon, "epsilon", "(0, 1)")
        finding = 0.0
        if self.balance < 1:
            finding = math.log(self.balance * epsilon) / math.log1p(-self.balance)
        log_size, log_kappa = (math.ceil(math.log2(x)) for x in (self.size, self.kappa))
        reaching = self.components * (log_size - log_kappa)
        return finding + reaching + self.boundary_size * (log_kappa + 1)


def cut_complexity(graph: Any, labels: Any) -> CutComplexity:
    """Measure the cut that `labels` make in `graph`.

    `labels` is a Series or dict by node or, if the nodes are 0…n−1, an array.

    Examples
    --------
    >>> path = np.eye(8, k=1)
    >>> cut_complexity(path, [0, 0, 1, 1, 1, 1, 1, 1])
    CutComplexity(size=8, cut_size=1, boundary_size=2, components=1, balance=0.25, kappa=1)
    """
    graph = Graph(graph)
    codes, _ = Classes().encode(graph.index.all_labels(labels))
    if (codes == NO_ANSWER).any():
        raise ValueError(f"node {graph.nodes[codes == NO_ANSWER].tolist()[0]!r} has no label")

    rows, columns = graph.adjacency.tocoo().coords
    inside = codes[rows] == codes[columns]
    uncut = sparse.csr_array(
        (inside[inside], (rows[inside], columns[inside])), shape=graph.adjacency.shape
    )
    region_count, regions = connected_components(uncut, directed=False)

    # Each cut edge once, pointing from the lower region to the higher.
    cut = regions[rows] < regions[columns]
    xs, ys = rows[cut], columns[cut]
    pairs, components = np.unique(
        regions[xs].astype(np.int64) * region_count + regions[ys], return_inverse=True
    )
    order = np.argsort(components)
    return CutComplexity(
        size=len(graph),
        cut_size=len(xs),
        boundary_size=len(np.union1d(xs, ys)),
        components=len(pairs),
        balance=int(np.bincount(regions).min()) / len(graph),
        kappa=_core.clusteredness(
            _core.Adjacency(uncut.indptr, uncut.indices), xs[order], ys[order], components[order]
        ),
    )
