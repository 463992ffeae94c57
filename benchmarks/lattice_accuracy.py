"""Percent of the volume wrong: the default method against S² and peers tuned in hindsight."""

from functools import partial

import lattice_peers as peers
import numpy as np
import pandas as pd
from common import parser, show
from matplotlib.figure import Figure
from models import HELD_OUT, TUNING

from s2learn import LatticeActiveClassifier, plot
from s2learn.experiments import BOUNDARIES, VolumeSample, noisy

FLOOR = 0.0005  # percent: smaller errors count as this
ESTIMATE_FLOOR = 0.002
PEERS = ["Sobol", "SVC", "trees", "adaptive"]
SETS = {
    "standard": [(name, shape, 0) for name, shape in BOUNDARIES.items()]
    + [
        (f"{name}, {p:.0%} flipped", BOUNDARIES[name], p)
        for name in ("disc", "wavy")
        for p in (0.1, 0.2)
    ],
    "tuning": [(name, shape, 0) for name, shape in TUNING.items()],
    "held-out": [(name, shape, 0) for name, shape in HELD_OUT.items()],
}


def default(oracle, dimension, budgets, seed, batch_size=None):
    learner = LatticeActiveClassifier(dimension, random_state=seed)
    for budget in budgets:
        yield learner.run(oracle, budget, vectorized=True, batch_size=batch_size)


def paper(oracle, dimension, budgets, seed, noise):
    for budget in budgets:
        learner = LatticeActiveClassifier(dimension, method="s2", noise=noise, random_state=seed)
        yield learner.run(oracle, budget, vectorized=True)


def in_batches(oracle, dimension, budgets, seed):
    return default(oracle, dimension, [budget * 3 // 2 for budget in budgets], seed, 16)


def contenders(dimension, noise, classes):
    """Each method's settings. The best of them at each budget stands for the method."""
    exact = [(1.5, 1e6, True), (10, 1e4, True), (60, 1e3, True), (250, 1e3, True), (850, 100, True)]
    flipped = [(15, 30, False), (15, 5, True), (40, 3, False), (140, 0.6, False), (140, 0.6, True)]
    found = {
        "default": [default],
        "batches of 16, 1.5 × the answers": [in_batches],
        "S²": [partial(paper, noise=noise)],
        "Sobol": [partial(peers.sobol, neighbours=k) for k in ((5, 15) if noise else (1,))],
        "SVC": [
            partial(peers.active_svc, gamma=gamma / dimension**1.5, C=C, spread=spread)
            for gamma, C, spread in (flipped if noise else exact)
        ],
    }
    if not noise:
        found["trees"] = [peers.active_trees]
    if (dimension, noise, classes) == (2, 0, 2):
        found["adaptive"] = [partial(peers.python_adaptive, unmixed=w) for w in (None, 0.004)]
    return found


def measure(name, shape, noise, options):
    sample, rows = VolumeSample(shape, shape.dimension, 2**15), []
    classes = np.unique(sample.labels)
    for method, settings in contenders(shape.dimension, noise, len(classes)).items():
        seeds = options.peer_seeds if method in ("SVC", "trees") else options.seeds
        seeds = 1 if method == "adaptive" else seeds  # it draws nothing at random
        for setting, run in enumerate(settings):
            for seed in range(seeds):
                oracle = noisy(shape, noise, classes, seed + 1000)
                models = run(oracle, shape.dimension, options.budgets, seed)
                for budget, model in zip(options.budgets, models, strict=True):
                    estimate = 100 * model.estimate_error() if method == "default" else np.nan
                    rows.append(
                        (name, method, setting, budget, 100 * sample.error(model), estimate)
                    )
    return pd.DataFrame(
        rows, columns=["boundary", "method", "setting", "answers", "error", "estimate"]
    )


def report(results):
    means = results.groupby(["boundary", "method", "setting", "answers"], sort=False)[
        "error"
    ].mean()
    best = (
        means.groupby(["boundary", "answers", "method"], sort=False)
        .min()
        .clip(FLOOR)
        .unstack(sort=False)
    )
    best["÷ best peer"] = best["default"] / best.filter(PEERS).min(axis=1)
    show(best.reset_index())
    flipped = best.index.get_level_values("boundary").str.contains("flipped")
    for kind, ratios in best["÷ best peer"].groupby(np.where(flipped, "noisy", "exact")):
        print(
            f"{kind}: geometric mean {np.exp(np.log(ratios).mean()):.3f}, worst {ratios.max():.2f}"
        )
    by_answers = np.exp(np.log(best["÷ best peer"]).groupby("answers").mean())
    show(by_answers.rename("geometric mean").reset_index())
    ours = results[results["method"] == "default"][["estimate", "error"]].clip(ESTIMATE_FLOOR)
    ratios = ours["estimate"] / ours["error"]
    low, high = np.mean(ratios < 1 / 3), np.mean(ratios > 3)
    print(f"estimate_error() is 3 times too low in {low:.0%} of runs, and too high in {high:.0%}")
    return best.drop(columns=["÷ best peer", "batches of 16, 1.5 × the answers"])


def draw(best, path):
    table = best.stack().dropna().rename("percent wrong").reset_index()
    table["method"] = pd.Categorical(table["method"], best.columns)
    groups = table.groupby("boundary", sort=False)
    figure = Figure(figsize=(15, 6.5), layout="constrained")
    for index, (name, rows) in enumerate(groups):
        ax = figure.add_subplot(2, (len(groups) + 1) // 2, index + 1, title=name)
        plot.curves(rows, ax, y="percent wrong").get_legend().remove()
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    figure.savefig(path, dpi=90)


def main():
    options = parser(__doc__, seeds=8)
    options.add_argument("set", choices=SETS)
    options.add_argument("--peer-seeds", type=int, default=2)
    options.add_argument("--budgets", type=int, nargs="+", default=[100, 300, 1000])
    options = options.parse_args()
    results = pd.concat(measure(*problem, options) for problem in SETS[options.set])
    draw(report(results), f"lattice_{options.set}.png")


if __name__ == "__main__":
    main()
