"""Graphs whose labels are all known. `problem(name, data)` gives an adjacency and class numbers."""

import networkx as nx
import numpy as np
import pandas as pd
from common import grid_with_disc, load
from scipy import sparse
from sklearn import datasets
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale

from s2learn import Graph, knn_graph


def digits():
    images, labels = datasets.load_digits(return_X_y=True)
    return kneighbors_graph(images, 10), labels


def tumours():
    features, labels = datasets.load_breast_cancer(return_X_y=True)
    return knn_graph(scale(features)), labels


def communities():
    """Lancichinetti, Fortunato and Radicchi's benchmark: uneven communities, and hubs."""
    graph = nx.LFR_benchmark_graph(
        3000,
        2.5,
        1.5,
        0.25,
        average_degree=8,
        max_degree=100,
        min_community=80,
        max_community=700,
        seed=1,
    )
    return graph, [min(graph.nodes[node]["community"]) for node in graph]


def blocks(sizes, inside, outside, seed=0):
    """Communities in which a node has about `inside` neighbours, and `outside` others."""
    chances = np.full((len(sizes), len(sizes)), outside / sum(sizes))
    np.fill_diagonal(chances, np.minimum(inside / np.array(sizes), 1))
    graph = nx.stochastic_block_model(sizes, chances, seed=seed)
    return graph, np.repeat(np.arange(len(sizes)), sizes)


def blobs(count, spread, seed):
    points, labels = datasets.make_blobs(
        3000, 6, centers=count, cluster_std=spread, random_state=seed
    )
    return knn_graph(points), labels


def moons():
    points, labels = datasets.make_moons(3000, noise=0.2, random_state=0)
    return knn_graph(points), labels


def stars(count, leaves):
    """Hubs in a row. Each has a class of its own, and its leaves have the next."""
    graph = nx.disjoint_union_all([nx.star_graph(leaves)] * count)
    nx.add_path(graph, range(0, len(graph), leaves + 1))
    star, place = np.divmod(np.arange(len(graph)), leaves + 1)
    return graph, (star + (place > 0)) % 3


def split_components(count, half):
    """Each component is two communities of different classes, joined by two edges."""
    random, parts = np.random.default_rng(0), []
    for _ in range(count):
        halves = [
            nx.connected_watts_strogatz_graph(half, 6, 0.5, seed=int(random.integers(2**31)))
            for _ in range(2)
        ]
        parts.append(nx.disjoint_union(*halves))
        parts[-1].add_edges_from([(0, half), (1, half + 1)])
    classes = [random.permutation(3)[:2] for _ in range(count)]
    return nx.disjoint_union_all(parts), np.repeat(classes, half)


def cliques(size):
    return nx.barbell_graph(size, 0), np.arange(2 * size) // size


def with_hidden_part(kind, share, seed):
    """An easy graph of about 3,000 nodes, in which this share has a class of its own."""
    random, size = np.random.default_rng(seed), round(3000 * share)
    if kind == "patch":
        graph, inside = grid_with_disc(55)
        places = np.column_stack(np.divmod(np.arange(55**2), 55))
        nearest = np.argsort(np.linalg.norm(places - random.uniform(0, 55, 2), axis=1))
        labels = inside.astype(int)
        labels[nearest[:size]] = 2
        return graph, labels
    if kind == "community":
        return blocks([1000, 1000, 1000 - size, size], 12, 1, seed)
    graph, labels = blocks([1000, 1000, 1000 - size], 12, 1, seed)
    if kind == "component":
        return nx.disjoint_union(graph, nx.path_graph(size)), np.append(labels, [3] * size)
    labels[random.choice(len(labels), size, replace=False)] = 3  # scattered
    return graph, labels


def from_table(path):
    table = pd.read_csv(path)
    columns, labels = table.iloc[:, :-1], table.iloc[:, -1]
    if path.stem == "banking77":
        words = TfidfVectorizer(sublinear_tf=True).fit_transform(columns.iloc[:, 0])
        return knn_graph(words, metric="cosine"), labels
    if path.stem not in ("mnist5k", "letter"):  # their columns share a unit
        columns = scale(
            pd.get_dummies(columns.fillna(columns.median(numeric_only=True))).dropna(axis=1)
        )
    return knn_graph(columns), labels


MADE = {
    "digits": digits,
    "tumours": tumours,
    "communities": communities,
    "grid": lambda: grid_with_disc(100),
    "moons": moons,
    "blobs": lambda: blobs(30, 2, 0),
    "faint_blocks": lambda: blocks([600] * 4, 6, 3),
    "clear_blocks": lambda: blocks([1200, 600, 300, 150, 60, 30], 8, 1.5),
    "few_blobs": lambda: blobs(5, 4, 1),
    "many_blocks": lambda: blocks([100] * 40, 7, 2),
}


def problem(name, data):
    """One of `MADE`, or else a graph or a table in the folder `data`."""
    if name in MADE:
        graph, labels = MADE[name]()
    elif (data / name).is_dir():
        graph, labels = load(data / name)
    else:
        graph, labels = from_table(next(data.glob(f"*/{name}.csv")))
    return plain(graph, labels)


def plain(graph, labels):
    return sparse.csr_array(Graph(graph).adjacency), pd.factorize(np.asarray(labels))[0]
