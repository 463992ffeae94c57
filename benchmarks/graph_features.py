"""Graphs whose nodes have features: with them, without them, and with them shuffled."""

import numpy as np
import pandas as pd
from common import parser, show
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from s2learn import Graph, GraphActiveClassifier, SelectiveSampler

NAMES = ["cora", "citeseer", "coauthor_cs", "amazon_photo"]
FOR_EACH_CLASS = [2, 4, 10, 20]


def problem(folder, whole=False):
    """The labelled nodes of the largest component, or of all."""
    adjacency = Graph(sparse.load_npz(folder / "adjacency.npz")).adjacency
    labels = pd.read_csv(folder / "labels.csv")["label"]
    components = connected_components(adjacency)[1]
    kept = np.flatnonzero(
        labels.notna() & (whole | (components == np.bincount(components).argmax()))
    )
    features = sparse.load_npz(folder / "features.npz").tocsr()[kept]
    shuffled = features[np.random.default_rng(0).permutation(len(kept))]
    variants = {"features": features, "none": None, "shuffled": shuffled}
    return adjacency[kept][:, kept], variants, pd.factorize(labels.iloc[kept])[0]


def pool(adjacency, features, labels, seeds):
    """The percent of the unasked nodes that is right at each budget."""

    def accuracies(learner):
        for each in FOR_EACH_CLASS:
            right = learner.run(labels.__getitem__, each * (labels.max() + 1)).predict() == labels
            yield 100 * np.delete(right, learner.history_["node"]).mean()

    learners = (GraphActiveClassifier(adjacency, features=features, random_state=s) for s in seeds)
    return np.mean([list(accuracies(learner)) for learner in learners], axis=0)


def stream(adjacency, features, labels, seeds):
    """The percent that is right on arrival, for a twentieth of the labels."""

    def accuracy(seed):
        sampler = SelectiveSampler(adjacency, features=features, query_rate=0.05, random_state=seed)
        nodes = np.random.default_rng(seed).permutation(len(labels))
        return 100 * np.mean(sampler.run(nodes, labels)["prediction"] == labels[nodes])

    return np.mean(list(map(accuracy, seeds[:3])))


def main():
    options = parser(__doc__, data=True, seeds=10)
    options.add_argument("--whole", action="store_true", help="keep the small components")
    options, rows = options.parse_args(), []
    for name in NAMES:
        adjacency, variants, labels = problem(options.data / "attributed" / name, options.whole)
        for variant, features in variants.items():
            given = adjacency, features, labels, range(options.seeds)
            found = pool(*given)
            row = {"graph": name, "features": variant} | dict(
                zip(FOR_EACH_CLASS, found, strict=True)
            )
            rows.append(row | {"mean": found.mean(), "stream": stream(*given)})
    show(rows)


if __name__ == "__main__":
    main()
