"""Phase diagrams, asked on their own grids: the default and goal="balanced" against PDC."""

from pathlib import Path

import numpy as np
import pandas as pd
from common import parser, show
from sklearn.metrics import f1_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

from s2learn import LatticeActiveClassifier, Share, Step

BUDGETS = [30, 60, 120, 240]
FLOOR = 0.5  # percent: smaller errors count as this, or a perfect map would decide the means
FIRST_RANDOM = 10  # PDC's answers before its first model
GAMMAS = (5, 20, 80, 320)  # of its kernel, on standardised axes; PDC's own is 20


def read(path):
    """The grid's points, their phases, and the bounds that have just those points."""
    table = pd.read_csv(path)
    phases = table.pop(next(name for name in table if name.startswith("phase"))).to_numpy(str)
    if table.shape[1] == 3:
        total, step = table.iloc[0].sum(), np.diff(np.unique(table)).min()
        return table, phases, {name: Share(step=step, total=total) for name in table}
    # The files round their coordinates, so each axis is counted in steps.
    table = table.rank(method="dense") - 1
    return table, phases, {name: Step(0, table[name].max(), 1) for name in table}


def ours(table, phases, bounds, seeds, goal):
    lookup = dict(zip(map(tuple, table.to_numpy(float)), phases, strict=True))
    for seed in range(seeds):
        learner = LatticeActiveClassifier(bounds, goal=goal, random_state=seed)
        for budget in BUDGETS:
            learner.run(lambda point: lookup[tuple(point.values())], budget)
            yield budget, learner.predict(table)


def pdc(table, phases, seeds, gamma):
    """Terayama et al. (2019): label propagation, asking the point with the least confident label.

    Propagation converges to the harmonic solution, which one inverse gives for any labelled set.
    """
    weights = rbf_kernel(StandardScaler().fit_transform(table), gamma=gamma)
    green = np.linalg.inv(np.diag(weights.sum(axis=1) + 1e-9) - weights)
    names, codes = np.unique(phases, return_inverse=True)
    for seed in range(seeds):
        asked = np.random.default_rng(seed).choice(len(table), FIRST_RANDOM, replace=False).tolist()
        while len(asked) <= BUDGETS[-1]:
            told = np.eye(len(names))[codes[asked]]
            scores = green[asked].T @ np.linalg.solve(green[np.ix_(asked, asked)], told)
            if len(asked) in BUDGETS:
                yield len(asked), names[scores.argmax(axis=1)]
            confidence = scores.max(axis=1) / scores.sum(axis=1)
            confidence[asked] = np.inf
            asked.append(int(confidence.argmin()))


def measure(path, seeds):
    table, phases, bounds = read(path)
    runs = {
        (goal, 0): ours(table, phases, bounds, seeds, goal) for goal in ("accuracy", "balanced")
    }
    runs |= {("PDC", gamma): pdc(table, phases, seeds, gamma) for gamma in GAMMAS}
    return pd.DataFrame(
        {"diagram": path.stem, "method": method, "setting": setting, "answers": answers}
        | {"% wrong": 100 * np.mean(predicted != phases)}
        | {"F1 gap": 100 - 100 * f1_score(phases, predicted, average="macro")}
        for (method, setting), run in runs.items()
        for answers, predicted in run
    )


def main():
    options = parser(__doc__, seeds=6)
    options.add_argument("--data", type=Path, required=True, help="a folder of diagrams, as CSV")
    options = options.parse_args()
    results = pd.concat(measure(path, options.seeds) for path in sorted(options.data.glob("*.csv")))
    means = results.groupby(["diagram", "answers", "method", "setting"]).mean()
    for score in ("% wrong", "F1 gap"):
        table = means[score].groupby(["diagram", "answers", "method"]).min().unstack()
        table["PDC as published"] = means[score].xs(("PDC", 20), level=["method", "setting"])
        print(score)
        show(table.reset_index())
        table = table.clip(FLOOR)
        for peer in ("PDC", "PDC as published"):
            ratios = np.exp(np.log(table[["accuracy", "balanced"]].div(table[peer], axis=0)).mean())
            print(f"÷ {peer}, geometric mean:", ratios.round(3).to_dict())


if __name__ == "__main__":
    main()
