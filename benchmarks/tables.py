"""Tables: accuracy beside the peers, honesty, new rows, candidate experiments and speed."""

import resource
import time

import numpy as np
import pandas as pd
import table_peers as peers
from common import parser, seconds, show
from sklearn.datasets import make_classification
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from table_problems import EXPERIMENTS, HELD_OUT, MORE_TUNING, TUNING, problem

from s2learn import LatticeActiveClassifier, TableActiveClassifier
from s2learn.features.rows import take

BUDGETS = [25, 50, 100, 200, 400]
STRATEGIES = [("UncertaintySampling", "forest"), ("Falcun", "forest"), ("Badge", "logistic")]


def ours(given, labels, seed, runs):
    """Yields the predictions at each budget, and notes in `runs` how well it judged them."""
    learner = TableActiveClassifier(**given, random_state=seed)
    for budget in BUDGETS:
        predicted = learner.run(labels.__getitem__, budget).predict()
        error = np.mean(predicted != labels)
        runs.append({"labels": budget, "error": error, "estimate": learner.estimate_error()})
        yield predicted


def accuracy(names, options):
    """Means over the budgets. The best peer is picked in hindsight, for each budget."""
    rows, runs = [], []
    for name in names:
        given, labels = problem(name, options.data)
        metric = balanced_accuracy_score if given["goal"] == "balanced" else accuracy_score
        shared = peers.encoded(**given), labels, given["goal"], BUDGETS

        def scores(run, *first, seeds=options.seeds, last=(), labels=labels, metric=metric):
            each = [run(*first, seed, *last) for seed in range(seeds)]
            return 100 * np.mean([[metric(labels, found) for found in one] for one in each], axis=0)

        own, row = scores(ours, given, labels, last=[runs]), {"table": name}
        row |= dict(zip(BUDGETS, own, strict=True)) | {"ours": own.mean()}
        if options.peer_seeds:
            seeds = options.peer_seeds
            models = [scores(peers.margin_sampling, m, *shared, seeds=seeds) for m in peers.MODELS]
            graph = scores(peers.neighbour_graph, *shared, seeds=seeds)
            others = [scores(peers.scikit_activeml, *s, *shared, seeds=1) for s in STRATEGIES]
            row |= {"models": np.max(models, axis=0).mean(), "graph": graph.mean()}
            row |= {"scikit-activeml": np.max(others, axis=0).mean()}
            row |= {"lead": own.mean() - np.max([*models, graph], axis=0).mean()}
        rows.append(row)
    show(rows)
    # Errors below 0.5% count as that, since no few hundred labels can tell them apart.
    runs = pd.DataFrame(runs)
    ratio = runs["estimate"].clip(0.005) / runs["error"].clip(0.005)
    judged = {
        "% within a factor of 1.5": abs(np.log(ratio)) <= np.log(1.5),
        "% within 6 points": abs(runs["estimate"] - runs["error"]) <= 0.06,
    }
    show((100 * pd.DataFrame(judged).groupby(runs["labels"]).mean()).reset_index())


def new_rows(options):
    """A quarter of each table is kept from the learner, which has 200 labels."""
    rows = []
    for name in TUNING[:5]:
        given, labels = problem(name, options.data)
        kept = np.random.default_rng(0).random(len(labels)) < 0.25
        own, new = (take(given["table"], np.flatnonzero(part)) for part in (~kept, kept))
        truth = pd.Series(labels[~kept], getattr(own, "index", None))
        learner = TableActiveClassifier(**given | {"table": own}, random_state=0).run(
            truth.get, 200
        )
        unasked = truth.drop(learner.history_["node"])
        scores = learner.score(unasked.index, unasked), learner.score(new, labels[kept])
        rows.append({"table": name, "own rows": 100 * scores[0], "new rows": 100 * scores[1]})
    show(rows)


def experiments(options):
    """The percent of 10,000 candidates that is wrong, beside a box that may ask anywhere."""
    rows = []
    for name, (function, dimension) in EXPERIMENTS.items():
        given, labels = problem(name, options.data)
        points, errors = given["table"].to_numpy(), []
        for seed in range(options.seeds):
            table = TableActiveClassifier(**given, random_state=seed)
            box = LatticeActiveClassifier(dimension, random_state=seed)
            for budget in (30, 100, 300):
                table.run(labels.__getitem__, budget)
                box.run(lambda x, f=function: f(x) > 0, budget, vectorized=True)
                wrong = 100 - 100 * np.array([table.score(y=labels), box.score(points, labels)])
                errors.append(
                    {"problem": name, "answers": budget, "table": wrong[0], "box": wrong[1]}
                )
        rows.append(pd.DataFrame(errors).groupby(["problem", "answers"]).mean().reset_index())
    show(pd.concat(rows))


def speed(options):
    """Rows of 64 numbers in ten classes, beside a forest that is refitted for each ask."""
    rows = []
    for size in (10_000, 100_000, 1_000_000):
        table, labels = make_classification(
            size, 64, n_informative=16, n_classes=10, random_state=0
        )
        start = time.perf_counter()
        learner = TableActiveClassifier(table, random_state=0)
        learner.release(learner.ask())
        row = {"rows": size, "first ask, s": time.perf_counter() - start}
        row["ms an answer"] = 1000 * seconds(learner.run, labels.__getitem__, 400) / 400
        told = learner.history_["node"][:200]
        forest = peers.MODELS["forest"]()
        row["forest, ms"] = 1000 * seconds(forest.fit, table[told], labels[told])
        row["forest, ms"] += 1000 * seconds(forest.predict_proba, table)
        row["predict all, s"] = seconds(learner.predict)
        rows.append(row | {"peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20})
    show(rows)


def main():
    sets = {"tuning": TUNING, "more-tuning": MORE_TUNING, "held-out": HELD_OUT}
    others = {"new-rows": new_rows, "experiments": experiments, "speed": speed}
    options = parser(__doc__, data=True, seeds=3)
    options.add_argument("part", choices=[*sets, *others])
    options.add_argument("--peer-seeds", type=int, default=3)
    options = options.parse_args()
    accuracy(sets[options.part], options) if options.part in sets else others[options.part](options)


if __name__ == "__main__":
    main()
