"""Percent of all nodes right: the default method against random labels, S² and GraphLearning."""

import time
from itertools import product

import graphlearning as gl
import networkx as nx
import numpy as np
import pandas as pd
from common import grid_with_disc, load, parser, show
from scipy import sparse
from sklearn import datasets
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale

from s2learn import Graph, knn_graph
from s2learn.experiments import compare_on_graph

BUDGETS = [25, 50, 100, 200, 400]
PUBLISHED = ["cora", "citeseer", "pubmed", "amazon_photo", "coauthor_cs", "polblogs", "digits_4v9"]
RULES = ["unc_sampling", "var_opt", "sigma_opt", "model_change"]


def digits():
    images, labels = datasets.load_digits(return_X_y=True)
    return Graph(kneighbors_graph(images, 10)), labels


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
    labels = pd.factorize(np.array([min(graph.nodes[node]["community"]) for node in graph]))[0]
    return Graph(graph), labels


def grid():
    adjacency, inside = grid_with_disc(100)
    return Graph(adjacency), inside.astype(int)


MADE = {"digits": digits, "tumours": tumours, "communities": communities, "grid": grid}


def peer_accuracies(graph, labels, model, rule, seed, budgets=BUDGETS):
    """GraphLearning cannot start cold, so it gets a label of each class, within the budget."""
    weights = sparse.csr_matrix(graph.adjacency)
    options = {}
    if rule != "unc_sampling":
        values, vectors = gl.graph(weights).eigen_decomp(normalization="normalized", k=50)
        options = {"C": np.diag(1 / (values + 1e-11)), "V": vectors}
    first = gl.trainsets.generate(labels, rate=1, seed=seed)
    learner = gl.active_learning.active_learner(
        getattr(gl.ssl, model)(weights),
        getattr(gl.active_learning, rule),
        first,
        labels[first],
        **options,
    )
    start, accuracies = time.perf_counter(), []
    for budget in budgets:
        while len(learner.labeled_ind) < budget:
            nodes = learner.select_queries()
            learner.update(nodes, labels[nodes])
        predicted = learner.model.predict()
        predicted[learner.labeled_ind] = labels[learner.labeled_ind]
        accuracies.append(np.mean(predicted == labels))
    return accuracies, (time.perf_counter() - start) / (budgets[-1] - len(first))


def rows_for(name, graph, labels, options):
    def ours(method, **conditions):
        results = compare_on_graph(
            graph.adjacency, labels, BUDGETS, methods=method, seeds=options.seeds, **conditions
        )
        return results.groupby("answers")["accuracy"].mean().to_numpy()

    table = {"default": ours("auto"), "random": ours("random"), "S²": ours("s2")}
    table["default, batches of 10"] = ours("auto", batch_size=10)
    table["default, 10% wrong"] = ours("auto", wrong=0.1)
    table["random, 10% wrong"] = ours("random", wrong=0.1)
    if options.peer_seeds:
        runs = [
            [
                peer_accuracies(graph, labels, model, rule, seed)[0]
                for seed in range(options.peer_seeds)
            ]
            for model, rule in product(options.models, options.rules)
        ]
        table["GraphLearning, best"] = np.mean(runs, axis=1).max(axis=0)
    for method, accuracies in table.items():
        percents = np.round(100 * accuracies, 1)
        yield {"graph": name, "method": method} | dict(zip(BUDGETS, percents, strict=True))


def main():
    options = parser(__doc__, data=True, seeds=5)
    options.add_argument("--graphs", nargs="+", default=[*PUBLISHED, *MADE])
    options.add_argument("--peer-seeds", type=int, default=1)
    options.add_argument("--models", nargs="+", default=["laplace", "poisson"])
    options.add_argument("--rules", nargs="+", choices=RULES, default=RULES)
    options = options.parse_args()
    for name in options.graphs:
        graph, labels = MADE[name]() if name in MADE else load(options.data / name)
        show(rows_for(name, graph, pd.factorize(labels)[0], options))


if __name__ == "__main__":
    main()
