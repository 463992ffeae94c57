"""S² and its measures as the paper states them, with no thought for speed."""

from itertools import combinations, product

import networkx as nx


def without_cut(graph, labels):
    uncut = graph.copy()
    uncut.remove_edges_from(
        (a, b) for a, b in graph.edges if a in labels and b in labels and labels[a] != labels[b]
    )
    return uncut


def midpoints(graph, labels):
    """The midpoints of every shortest shortest path between different labels."""
    uncut = without_cut(graph, labels)
    hops = {node: nx.single_source_shortest_path_length(uncut, node) for node in labels}
    pairs = [(a, b) for a, b in combinations(labels, 2) if labels[a] != labels[b] and b in hops[a]]
    shortest = min((hops[a][b] for a, b in pairs), default=None)
    return {
        node
        for a, b in pairs
        for node, from_a in hops[a].items()
        if from_a + hops[b][node] == shortest and abs(from_a - hops[b][node]) <= 1
    }


def complexity(graph, labels):
    """|C|, |∂C|, m, β and κ."""
    uncut = without_cut(graph, labels)
    regions = list(nx.connected_components(uncut))
    region = {node: i for i, members in enumerate(regions) for node in members}
    cut = [tuple(sorted(edge, key=region.get)) for edge in graph.edges if edge not in uncut.edges]
    components = {}
    for x, y in cut:
        components.setdefault((region[x], region[y]), []).append((x, y))
    hops = dict(nx.all_pairs_shortest_path_length(uncut))

    def connected(edges, reach):
        pairs = product(edges, edges)
        near = [(e, f) for e, f in pairs if hops[e[0]][f[0]] + hops[e[1]][f[1]] + 1 <= reach]
        return nx.is_connected(nx.Graph(near))

    kappa = 1
    while not all(connected(edges, kappa) for edges in components.values()):
        kappa += 1
    boundary = {node for edge in cut for node in edge}
    return len(cut), len(boundary), len(components), min(map(len, regions)) / len(graph), kappa
