"""Percent of all nodes right: the default method against random labels, S² and GraphLearning."""

import time
from itertools import product

import graphlearning as gl
import numpy as np
from common import parser, show
from graph_problems import problem
from scipy import sparse

from s2learn.experiments import compare_on_graph

BUDGETS = [25, 50, 100, 200, 400]
PUBLISHED = ["cora", "citeseer", "pubmed", "amazon_photo", "coauthor_cs", "polblogs", "digits_4v9"]
RULES = ["unc_sampling", "var_opt", "sigma_opt", "model_change"]
MADE = ["digits", "tumours", "communities", "grid"]


def peer_accuracies(graph, labels, model, rule, seed, budgets=BUDGETS):
    """GraphLearning cannot start cold, so it gets a label of each class, within the budget."""
    weights = sparse.csr_matrix(graph)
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
            graph, labels, BUDGETS, methods=method, seeds=options.seeds, **conditions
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
        show(rows_for(name, *problem(name, options.data), options))


if __name__ == "__main__":
    main()
