"""SelectiveSampler against the same model asking at random, and AGS, with as many labels."""

from copy import deepcopy

import numpy as np
import pandas as pd
from common import load, parser, show

from s2learn import AGS, SelectiveSampler, spectral_basis

RATES = {"cora": 0.2, "cora_whole": 0.2, "citeseer": 0.2, "polblogs": 0.2}
RATES |= {"pubmed": 0.04, "amazon_photo": 0.04, "coauthor_cs": 0.04}


def error_asking(sampler, stream, truth, wanted):
    """The error along a stream when `wanted(step, ask)` decides on each label."""
    mistakes = 0
    for step, node in enumerate(stream.tolist()):
        prediction, ask = sampler.observe(node)
        mistakes += prediction != truth[node]
        if wanted(step, ask):
            sampler.tell(node, truth[node])
    return mistakes / len(stream)


def errors(fresh, basis, labels, seed):
    random = np.random.default_rng(seed)
    stream, truth = random.permutation(basis.nodes), labels.to_dict()
    run = deepcopy(fresh).run(stream, labels)
    spent = run["queried"].sum()
    chosen = random.permutation(len(stream)) < spent
    tickets = iter(range(spent))
    return {
        "labels": spent,
        "of allowance": spent / fresh.allowance_,
        "ours": np.mean(run["prediction"].to_numpy() != labels[stream].to_numpy()),
        "at random": error_asking(deepcopy(fresh), stream, truth, lambda t, _: chosen[t]),
        # Default AGS wants more labels than this, so it is cut off when they are spent.
        "AGS": error_asking(
            AGS(basis, classes=labels.unique(), random_state=seed),
            stream,
            truth,
            lambda _, ask: ask and next(tickets, None) is not None,
        ),
    }


def main():
    options = parser(__doc__, data=True, seeds=5).parse_args()
    rows = []
    for name, rate in RATES.items():
        graph, labels = load(options.data / name)
        basis, fresh = (
            spectral_basis(graph),
            SelectiveSampler(graph, query_rate=rate, random_state=0),
        )
        runs = [errors(fresh, basis, labels, seed) for seed in range(options.seeds)]
        rows.append({"graph": name, "rate": rate} | pd.DataFrame(runs).mean().to_dict())
    show(rows)


if __name__ == "__main__":
    main()
