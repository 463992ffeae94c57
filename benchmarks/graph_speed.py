"""The default method's time on a graph: against GraphLearning, and with a million nodes."""

import resource

import numpy as np
from common import grid_with_disc, load, parser, planted_communities, seconds, show
from graph_accuracy import peer_accuracies

from s2learn import GraphActiveClassifier


def timed_run(graph, labels, budget):
    learner = GraphActiveClassifier(graph, random_state=0)
    first = seconds(learner.run, labels.take, 1)
    queries = [seconds(learner.run, labels.take, count) for count in range(2, budget + 1)]
    return learner, {
        "first ask s": first,
        "mean ms": 1e3 * np.mean(queries),
        "most ms": 1e3 * max(queries),
    }


def main():
    options = parser(__doc__, data=True).parse_args()
    for name in ("cora", "pubmed"):
        graph, labels = load(options.data / name)
        labels = labels.to_numpy()
        row = timed_run(graph, labels, 400)[1]
        peer = peer_accuracies(graph.adjacency, labels, "laplace", "model_change", 0, [100])[1]
        show([{"graph": name} | row | {"model_change ÷ ours": 1e3 * peer / row["mean ms"]}])
    for name, make in {
        "10⁵ nodes in communities": lambda: planted_communities(10**5),
        "10⁶ nodes in communities": lambda: planted_communities(10**6),
        "10⁶ nodes in a grid": lambda: grid_with_disc(1000),
    }.items():
        graph, labels = make()
        learner, row = timed_run(graph, labels, 400)
        row |= {"predict_proba s": seconds(learner.predict_proba), "right": learner.score(y=labels)}
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        show([{"graph": name} | row | {"peak GiB": peak}])
        del learner


if __name__ == "__main__":
    main()
