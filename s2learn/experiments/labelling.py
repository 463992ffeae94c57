"""Compares the methods on a graph whose labels are all known."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from s2learn import Graph, GraphActiveClassifier
from s2learn._checks import listed, number_in, whole_number
from s2learn.experiments.risk import noisy


def compare_on_graph(
    graph: Any,
    labels: Any,
    budgets: Iterable[int] = (25, 50, 100, 200, 400),
    *,
    methods: Iterable[str] = ("auto", "random", "s2"),
    seeds: int = 5,
    batch_size: int | None = None,
    wrong: float = 0.0,
) -> pd.DataFrame:
    """Run each method from a cold start, and score it on all nodes at each budget.

    Parameters
    ----------
    labels
        Every node's true label: a Series or dict by node or, if the nodes are 0…n−1, an array. A
        node without one gives no answer, and is not scored.
    wrong
        The share of nodes whose answer is another class. The learners are not told of it.

    Returns
    -------
    DataFrame
        `method`, `answers`, `seed`, `accuracy` and `error`.
    """
    graph = Graph(graph)
    truth = pd.factorize(pd.Series(graph.index.all_labels(labels)), sort=True)[0]
    budgets = sorted(whole_number(budget, "a budget", 1) for budget in listed(budgets))
    wrong, known = number_in(wrong, "wrong", "[0, 1)"), truth >= 0
    rows = []
    for method, seed in product(listed(methods), range(whole_number(seeds, "seeds", 1))):
        answers = np.full(len(truth), np.nan)
        answers[known] = noisy(np.asarray, wrong, np.unique(truth[known]), seed)(truth[known])
        learner = GraphActiveClassifier(graph.adjacency, method=method, random_state=seed)
        for budget in budgets:
            learner.run(
                answers.take, budget, batch_size=batch_size, vectorized=True, progress=False
            )
            accuracy = np.mean(learner.predict()[known] == truth[known])
            rows.append((method, min(budget, len(graph)), seed, accuracy, 1 - accuracy))
    return pd.DataFrame(rows, columns=["method", "answers", "seed", "accuracy", "error"])
