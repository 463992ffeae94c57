"""Table 1 of Dasarathy, Nowak and Zhu: queries until every node on the cut has been asked."""

import numpy as np
from common import load, parser, show

import s2learn

PAPER = {"grid15": 88.8, "digits_1v2": 96.4, "digits_4v9": 290.6, "votes": 235.8}


def queries_to_find_cut(graph, labels, seed):
    learner = s2learn.GraphActiveClassifier(graph, method="s2", random_state=seed)
    history = learner.run(labels.to_dict().get, len(graph)).history_
    return np.flatnonzero(history["node"].isin(learner.cut_edges_.ravel())).max() + 1


def main():
    options = parser(__doc__, data=True, seeds=100).parse_args()
    rows = []
    for name, paper in PAPER.items():
        graph, labels = load(options.data / name)
        cut = s2learn.cut_complexity(graph, labels)
        ours = np.mean([queries_to_find_cut(graph, labels, s) for s in range(options.seeds)])
        rows.append(
            {"graph": name, "|∂C|": cut.boundary_size, "κ": cut.kappa, "bound": cut.query_bound()}
            | {"paper": paper, "ours": ours, "ratio": ours / paper}
        )
    show(rows)


if __name__ == "__main__":
    main()
