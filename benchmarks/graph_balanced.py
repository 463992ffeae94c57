"""Balanced accuracy, macro-F1 and answers to meet every class, for both goals and for peers."""

from functools import cache
from itertools import product

import numpy as np
from common import parser, show
from graph_problems import blocks, plain, problem, with_hidden_part
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import f1_score, recall_score

from s2learn import GraphActiveClassifier
from s2learn.learners.graph.features import GraphFeatures

BUDGETS = [25, 50, 100, 200, 400]
DEVELOPMENT = ["coauthor_cs", "cu_mg", "hypothyroid", "cora", "digits"]
HELD_OUT = [
    *["pb_sn", "al_zn", "adult", "letter:thinned", "banking77:thinned", "small_blocks"],
    *["hidden_component", "citeseer", "pubmed", "letter"],
]
PLANTED = {
    "small_blocks": lambda: blocks([2000, 800, 200, 60, 30, 20, 10], 7, 2, seed=100),
    "hidden_component": lambda: with_hidden_part("component", 0.005, seed=100),
}
OURS = {
    "balanced": {"goal": "balanced"},
    "default": {},
    "random, balanced": {"method": "random", "goal": "balanced"},
    "random": {"method": "random"},
}


def thinned(graph, labels):
    """The largest component, once the classes keep from all to a twentieth of their nodes."""
    random = np.random.default_rng(100)
    shares = random.permutation(np.geomspace(1, 0.05, labels.max() + 1))
    kept = np.flatnonzero(random.random(len(labels)) < shares[labels])
    components = connected_components(graph[kept][:, kept])[1]
    kept = kept[components == np.bincount(components).argmax()]
    return plain(graph[kept][:, kept], labels[kept])


def named(name, data):
    if name in PLANTED:
        return plain(*PLANTED[name]())
    whole = problem(name.removesuffix(":thinned"), data)
    return thinned(*whole) if name.endswith(":thinned") else whole


def our_run(features, labels, params, seed):
    """The predictions at each budget, and the answers in order."""
    learner = GraphActiveClassifier(features.adjacency, random_state=seed, **params)
    learner._method.features = features  # so that each run need not compute them
    predictions = [learner.run(labels.item, budget).predict() for budget in BUDGETS]
    return predictions, learner.history_["label"].to_numpy()


def spreader(graph, pull):
    """What a label at a node gives every node, by Zhou et al.'s label spreading."""
    roots = sparse.diags_array(np.maximum(graph.sum(axis=1), 1e-30) ** -0.5)
    step = (pull * roots @ graph @ roots).astype("f4")

    @cache
    def spread(node):
        scores = np.zeros(graph.shape[0], dtype="f4")
        for _ in range(30):
            scores = step @ scores
            scores[node] += 1
        return scores

    return spread


def peer_run(spread, labels, power, rule, seed):
    """Each class's scores are divided by a `power` of their mass. The first ten asks are random."""
    order = np.random.default_rng(seed).permutation(len(labels))
    sums, told, predictions = np.zeros((labels.max() + 1, len(labels)), dtype="f4"), [], []

    def normalised():
        return sums / (sums.sum(axis=1, keepdims=True) + 1e-20) ** power

    while len(told) < BUDGETS[-1]:
        node = order[len(told)]
        if rule != "random" and len(told) >= 10:
            first, second = np.zeros((2, len(labels)), dtype="f4")
            for row in normalised():
                first, second = np.maximum(first, row), np.maximum(second, np.minimum(first, row))
            margins = (first - second) / (first + 1e-30 if rule == "ratio" else 1)
            margins[told] = np.inf
            node = order[margins[order].argmin()]
        told.append(node)
        sums[labels[node]] += spread(node)
        if len(told) in BUDGETS:
            predictions.append(normalised().argmax(axis=0))
            predictions[-1][told] = labels[told]
    return predictions, labels[told]


def figures(runs, labels):
    """Mean percents at each budget, and the median answers until every class is met."""
    recalls, f1s = (
        100 * np.mean([[score(labels, p, average="macro") for p in run] for run, _ in runs], axis=0)
        for score in (recall_score, f1_score)
    )
    firsts = [np.unique(answers, return_index=True)[1] for _, answers in runs]
    met = [first.max() + 1 if len(first) > labels.max() else np.inf for first in firsts]
    return dict(zip(BUDGETS, recalls.round(1), strict=True)) | {
        "mean": recalls.mean().round(1),
        "macro-F1": f1s.mean().round(1),
        "all met": np.median(met),
    }


def rows_for(name, graph, labels, options):
    features = GraphFeatures(graph)
    for method, params in OURS.items():
        runs = [our_run(features, labels, params, seed) for seed in range(options.seeds)]
        yield {"graph": name, "method": method} | figures(runs, labels)
    peers = []
    for pull in (0.8, 0.99) if options.peer_seeds else ():
        spread = spreader(graph, pull)
        for power, rule in product((0, 1), ("random", "margin", "ratio")):
            runs = [peer_run(spread, labels, power, rule, s) for s in range(options.peer_seeds)]
            method = f"spreading {pull}, mass^{power}, {rule}"
            peers.append({"graph": name, "method": method} | figures(runs, labels))
    yield from sorted(peers, key=lambda row: row["mean"])[-1:]


def main():
    options = parser(__doc__, data=True, seeds=8)
    options.add_argument("--graphs", nargs="+", default=[*HELD_OUT, *DEVELOPMENT])
    options.add_argument("--peer-seeds", type=int, default=2)
    options = options.parse_args()
    for name in options.graphs:
        show(rows_for(name, *named(name, options.data), options))


if __name__ == "__main__":
    main()
