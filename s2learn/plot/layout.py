"""Places a graph's nodes in the plane."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from s2learn._types import Floats

PIVOTS = 32
FEW_NODES = 300  # can be told apart by their distances, however they are joined
MESH_HOPS = 3  # × log₂ of the nodes: a network has no path as long, and a mesh does
MOST_EMBEDDED = 5000  # nodes, which take some seconds


def is_a_hairball(adjacency: Any) -> bool:
    """Whether all is so close to all else that distances in the graph cannot place it."""
    components = connected_components(adjacency, directed=False)[1]
    nodes = np.flatnonzero(components == np.bincount(components).argmax())
    if len(nodes) <= FEW_NODES:
        return len(components) > 10 * FEW_NODES
    hops = dijkstra(adjacency, indices=nodes[0], unweighted=True)[nodes]
    return bool(hops.max() < MESH_HOPS * np.log2(len(nodes)))


def unfolded(rows: Floats) -> Floats:
    """t-SNE, which keeps neighbours together. Beyond a sample, each goes beside its nearest."""
    from sklearn.manifold import TSNE
    from sklearn.neighbors import KNeighborsRegressor

    from s2learn.graphs.joint import main_directions

    random = np.random.default_rng(0)
    rows = main_directions(rows, 64)
    rows = (rows + 1e-4 * random.standard_normal(rows.shape)).astype(np.float32)  # parts copies
    sample = random.permutation(len(rows))[:MOST_EMBEDDED]
    embedder = TSNE(perplexity=min(30, len(sample) / 4), max_iter=450, angle=0.8, random_state=0)
    places = embedder.fit_transform(rows[sample])
    if len(sample) == len(rows):
        return np.asarray(places[np.argsort(sample)])
    nearest = KNeighborsRegressor(1).fit(rows[sample], places).predict(rows)
    return np.asarray(nearest + 0.006 * np.ptp(places) * random.standard_normal(nearest.shape))


def layout(adjacency: Any) -> Floats:
    """Lay out each component in a square of its own, and shelve the squares from the largest."""
    components = connected_components(adjacency, directed=False)[1]
    sizes = np.bincount(components)
    members = np.split(np.argsort(components, kind="stable"), np.cumsum(sizes)[:-1])
    places = np.empty((len(components), 2))
    width = 1.15 * np.sqrt(len(components))
    x = y = shelf = 0.0
    for nodes in sorted(members, key=len, reverse=True):
        side = np.sqrt(len(nodes))
        if x + side > width:
            x, y, shelf = 0, y - shelf, 0
        shape = _pivot_scaling(adjacency[nodes][:, nodes]) if len(nodes) > 1 else np.zeros((1, 2))
        places[nodes] = 0.85 * side * shape + (x + side / 2, y - side / 2)
        x, shelf = x + side, max(shelf, side)
    return places


def _pivot_scaling(adjacency: Any) -> Floats:
    """Classical scaling of the hops to a few far-apart nodes (Brandes and Pich, 2006)."""
    size = adjacency.shape[0]
    hops, nearest = [], np.full(size, np.inf)
    for _ in range(min(PIVOTS, size)):
        hops.append(dijkstra(adjacency, indices=nearest.argmax(), unweighted=True))
        nearest = np.minimum(nearest, hops[-1])
    squares = np.square(hops).T
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    vectors, values, _ = np.linalg.svd(centred, full_matrices=False)
    places = vectors[:, :2] * np.sqrt(values[:2])
    # Real networks have a dense core and long tendrils. Open the core out, as a mesh's already is.
    radii = np.linalg.norm(places, axis=1, keepdims=True) + 1e-9
    crowding = np.median(radii) / radii.max()
    if crowding < 0.5:
        places *= radii ** (np.log(0.5) / np.log(crowding) - 1)
    places -= (places.max(axis=0) + places.min(axis=0)) / 2
    return np.asarray(places / np.ptp(places, axis=0).max())
