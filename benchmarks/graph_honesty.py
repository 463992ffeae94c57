"""Whether confidence, estimates, stops and suspects on graphs and streams can be believed."""

from copy import deepcopy
from functools import cache
from itertools import product

import graph_problems as problems
import networkx as nx
import numpy as np
import pandas as pd
from common import parser, show
from sklearn.base import clone

from s2learn import GraphActiveClassifier, SelectiveSampler, spectral_basis

# The calibration's constants were fitted on these.
DEVELOPMENT = [
    "cora",
    "cora_whole",
    "citeseer",
    "pubmed",
    "amazon_photo",
    "coauthor_cs",
    "polblogs",
]
DEVELOPMENT += ["digits_4v9", "grid15", "digits", "tumours", "letter", "banking77", "hypothyroid"]
DEVELOPMENT += ["communities", "grid", "moons", "blobs", "faint_blocks", "clear_blocks", "adult"]
HELD_OUT = ["votes", "digits_1v2", "mnist5k", "cu_mg", "al_zn", "few_blobs", "many_blocks"]
BUDGETS = [100, 200, 400]
LEAST_ERROR = 0.005  # a smaller error or estimate counts as this: it is a handful of nodes

problem = cache(problems.problem)


def flipped(labels, share, seed):
    """Each label is another class with chance `share`, and the same one whenever it is asked."""
    random, count = np.random.default_rng(seed), labels.max() + 1
    wrong = random.random(len(labels)) < share
    return np.where(wrong, (labels + random.integers(1, count, len(labels))) % count, labels)


def shapes(options):
    cases = {
        "a star": (problems.stars(1, 1000), 20),
        "8 stars": (problems.stars(8, 150), 120),
        "90 components": (problems.split_components(90, 15), 180),
        "110 components": (problems.split_components(110, 15), 220),
        "500 components": (problems.split_components(500, 8), 1000),
        "two cliques": (problems.cliques(600), 2),
    }
    for name, (case, budget) in cases.items():
        graph, labels = problems.plain(*case)
        scores = [
            GraphActiveClassifier(graph, random_state=seed).run(labels.take, budget).score(y=labels)
            for seed in range(options.seeds)
        ]
        yield {"graph": name, "labels": budget, "% right, worst seed": 100 * min(scores)}


def calibration(options):
    """Confidence less accuracy in points, and the share of estimates within a factor of 1.5."""
    for name in options.graphs:
        graph, labels = problem(name, options.data)
        first, runs = GraphActiveClassifier(graph, method=options.method), []
        for seed in range(options.seeds):
            learner = clone(first).set_params(random_state=seed)
            for budget in (budget for budget in BUDGETS if budget < len(labels)):
                error = 1 - learner.run(labels.take, budget).score(y=labels)
                confidence = learner.predict_proba().max(axis=1).mean()
                runs.append((budget, error, learner.estimate_error(), confidence - 1 + error))
        runs = pd.DataFrame(runs, columns=["budget", "error", "estimate", "gap"])
        ratios = runs["estimate"].clip(LEAST_ERROR) / runs["error"].clip(LEAST_ERROR)
        means = (100 * runs.groupby("budget").mean()).round(1)
        yield (
            {"graph": name}
            | {column: " / ".join(map(str, means[column])) for column in means}
            | {"worst gap": 100 * runs["gap"].abs().max()}
            | {"within 1.5": ratios.between(1 / 1.5, 1.5).mean()}
        )


def stopping_runs(options):
    for seed, tolerance in product(
        range(options.first_seed, options.first_seed + options.seeds), [0.05, 0.02, 0.005]
    ):
        random = np.random.default_rng([seed, round(1 / tolerance)])
        cases = {name: problem(name, options.data) for name in options.stop_graphs}
        for kind in ("patch", "community", "component", "scatter"):
            share = tolerance * random.uniform(1.1, 4)
            cases[kind] = problems.plain(*problems.with_hidden_part(kind, share, seed))
        for name, (graph, labels) in cases.items():
            wrong, noise = [(0, None), (0, None), (0.1, 0.1), (0.05, None)][random.integers(4)]
            answers = flipped(labels, wrong, seed)
            learner = GraphActiveClassifier(
                graph, method=options.method, noise=noise, random_state=seed
            )
            budget = min(1000, len(labels) * 3 // 4)
            spent = len(learner.run(answers.take, budget, tolerance=tolerance).history_)
            ratio = (1 - learner.score(y=labels)) / tolerance
            yield name, tolerance, wrong, spent if spent < budget else np.nan, ratio


def stopping(options):
    runs = pd.DataFrame(
        stopping_runs(options), columns=["graph", "tolerance", "wrong", "answers", "ratio"]
    )
    groups = [("all", runs)]
    for column in ("tolerance", "wrong", "graph"):
        groups += [(f"{column} {value}", group) for value, group in runs.groupby(column)]
    for name, group in groups:
        stopped = group.dropna()
        yield {
            "runs of": name,
            "runs": len(group),
            "stopped": len(stopped),
            "median answers": stopped["answers"].median(),
            "within tolerance": (stopped["ratio"] <= 1).mean(),
            "within 3 times": (stopped["ratio"] <= 3).mean(),
        }


def wrong_labels(options):
    """A tenth of 200 labels are wrong. `first` is how many of as many top suspects are those."""
    for name in options.graphs:
        graph, labels = problem(name, options.data)
        first, runs = GraphActiveClassifier(graph, method=options.method), []
        for seed, noise in product(range(options.seeds), [None, 0.1]):
            answers = flipped(labels, 0.1, seed)
            learner = clone(first).set_params(noise=noise, random_state=seed).run(answers.take, 200)
            nodes = learner.history_["node"].to_numpy()
            wrong, changed = (answers != labels)[nodes], learner.predict(nodes) != answers[nodes]
            suspects = np.argsort(-learner._second_opinions()[1])[: wrong.sum()]
            error = 1 - learner.score(y=labels)
            if noise:
                runs.append(
                    {
                        "% error, stated": error,
                        "estimate": learner.estimate_error(),
                        "% of wrong overruled": changed[wrong].mean(),
                        "% of right": changed[~wrong].mean(),
                        "% first, stated": wrong[suspects].mean(),
                    }
                )
            else:
                runs.append({"% error": error, "% first": wrong[suspects].mean()})
        yield {"graph": name} | (100 * pd.DataFrame(runs).mean()).round(1).to_dict()


def streams(options):
    """Percent wrong along the stream / at its end, and the end's confidence less accuracy."""
    for name, source in product(options.graphs, options.sources):
        graph, labels = problem(name, options.data)
        communities = np.empty(len(labels), dtype=int)
        for number, nodes in enumerate(nx.community.louvain_communities(nx.Graph(graph), seed=0)):
            communities[list(nodes)] = number
        rate = 0.04 if len(labels) > 4000 else 0.1
        basis = graph if source == "graph" else spectral_basis(graph, 200, normalized=True)
        fresh = SelectiveSampler(basis, query_rate=rate, random_state=0)
        row = {"graph": name, "from": source, "labels": fresh.allowance_}
        for order, keys in {
            "shuffled": 0 * labels,
            "class": labels,
            "community": communities,
        }.items():
            runs = []
            for seed in range(options.seeds):
                random, sampler = np.random.default_rng(seed), deepcopy(fresh)
                stream = np.lexsort(
                    [random.random(len(keys)), random.permutation(keys.max() + 1)[keys]]
                )
                along = np.mean(sampler.run(stream, labels)["prediction"] != labels[stream])
                end = np.mean(sampler.predict() != labels)
                runs.append((along, end, sampler.predict_proba().max(axis=1).mean() - 1 + end))
            along, end, gap = 100 * np.mean(runs, axis=0)
            row |= {order: f"{along:.1f} / {end:.1f}", f"{order} gap": round(gap, 1)}
        yield row


PARTS = {part.__name__: part for part in (shapes, calibration, stopping, wrong_labels, streams)}


def main():
    options = parser(__doc__, data=True, seeds=5)
    options.add_argument("parts", nargs="+", choices=PARTS)
    options.add_argument("--graphs", nargs="+", default=DEVELOPMENT)
    options.add_argument("--held-out", dest="graphs", action="store_const", const=HELD_OUT)
    options.add_argument(
        "--stop-graphs", nargs="*", default=["digits", "polblogs", "moons", "blobs", "cora"]
    )
    options.add_argument("--first-seed", type=int, default=0, help="of the stopping runs")
    options.add_argument("--method", choices=["auto", "random", "s2"], default="auto")
    options.add_argument("--sources", nargs="+", choices=["graph", "basis"], default=["graph"])
    options = options.parse_args()
    for part in options.parts:
        show(PARTS[part](options))


if __name__ == "__main__":
    main()
