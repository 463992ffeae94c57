"""Oracles that return a number: accuracy, noise, failure probabilities and stopping."""

import numpy as np
import pandas as pd
from common import parser, show
from failure_problems import PROBLEMS, probability
from levels import PROBLEMS as LEVELS
from value_peers import ak_mcs, straddle
from value_problems import HELD_OUT, MORE_TUNING, TUNING

from s2learn import LatticeActiveClassifier
from s2learn.experiments import VolumeSample

BUDGETS = [30, 100, 300]
FLOOR = 0.001  # percent: smaller errors count as this


def ours(function, dimension, seed, signs=False):
    learner = LatticeActiveClassifier(dimension, threshold=None if signs else 0, random_state=seed)
    oracle = (lambda x: function(x) > 0) if signs else function
    return (learner.run(oracle, budget, vectorized=True) for budget in BUDGETS)


def errors(sample, runs):
    return np.mean([[100 * sample.error(model) for model in run] for run in runs], axis=0).clip(
        FLOOR
    )


def accuracy(problems, options):
    """Against the better of the signs alone and a Gaussian process, Matérn 5/2 or Gaussian."""
    tables = []
    for name, (function, size) in problems.items():
        sample, seeds = (
            VolumeSample(lambda x, f=function: f(x) > 0, size, 2**15),
            range(options.seeds),
        )
        peers = [
            errors(
                sample,
                [straddle(function, size, BUDGETS, s, nu) for s in range(options.peer_seeds)],
            )
            for nu in (2.5, np.inf)
        ]
        columns = {
            "values": errors(sample, [ours(function, size, s) for s in seeds]),
            "signs": errors(sample, [ours(function, size, s, signs=True) for s in seeds]),
            "GP": np.min(peers, axis=0),
        }
        tables.append(pd.DataFrame({"problem": name, "answers": BUDGETS} | columns))
    table = pd.concat(tables)
    table["ratio"] = table["values"] / table[["signs", "GP"]].min(axis=1)
    show(table)
    ratios = table["ratio"]
    print(f"geometric mean {np.exp(np.log(ratios).mean()):.2f}, worst {ratios.max():.2f}")


def noise(options):
    """Each value has noise with 5% of the deviation that the values have over the box."""
    rows = []
    for name, (function, size) in (TUNING | HELD_OUT).items():
        sample = VolumeSample(lambda x, f=function: f(x) > 0, size, 2**14)
        exact = function(np.random.default_rng(0).random((10_000, size)))
        spread = 0.05 * exact[np.isfinite(exact)].std()

        def noisy(seed, function=function, spread=spread):
            random = np.random.default_rng(seed + 1000)
            return lambda x: function(x) + spread * random.normal(size=len(x))

        values, signs = (
            errors(sample, [ours(noisy(s), size, s, each) for s in range(options.seeds)])
            for each in (False, True)
        )
        rows.append(
            {"problem": name}
            | {f"values ÷ signs, {b}": r for b, r in zip(BUDGETS, values / signs, strict=True)}
        )
    show(rows)
    print(f"geometric mean {np.exp(np.log(pd.DataFrame(rows).iloc[:, 1:]).mean(axis=None)):.2f}")


def failure(options):
    rows = []
    for name, (limit_state, inputs, budget) in PROBLEMS.items():
        truth = probability(limit_state, inputs)
        learners = [
            LatticeActiveClassifier(inputs, threshold=0, random_state=s)
            for s in range(options.seeds)
        ]
        found = [
            each.run(lambda x, g=limit_state: g(*x), budget).volumes().loc[False]
            for each in learners
        ]
        share, low, high = np.transpose(found) / truth
        population = min(int(400 / truth), 200_000)  # for 5% of scatter, if that is affordable
        peer = [
            ak_mcs(limit_state, inputs, budget, s, population) for s in range(options.peer_seeds)
        ]
        rows.append(
            {"problem": name, "probability": truth, "calls": budget}
            | {
                "% off": 100 * abs(share - 1).mean(),
                "% covered": 100 * np.mean((low <= 1) & (high >= 1)),
            }
            | {
                "% half-width": 50 * np.median(high - low),
                "AK-MCS % off": 100 * np.mean(abs(peer / truth - 1)),
            }
        )
    show(rows)


def stops(options):
    """How often a run that stops on its tolerance is within it."""
    cases = [(n, f, d, None, t) for n, (f, d) in HELD_OUT.items() for t in (0.05, 0.01)]
    cases += [
        (n, f, d, level, t) for n, (f, d, level, _) in LEVELS.items() if d < 4 for t in (0.1, 0.05)
    ]
    rows = []
    for name, function, size, level, tolerance in cases:
        sample = VolumeSample(lambda x, f=function, cut=level or 0: f(x) > cut, size, 2**14)
        runs = []
        for seed in range(options.seeds):
            random, mode = (
                np.random.default_rng(seed + 1000),
                {"level": level} if level else {"threshold": 0},
            )
            oracle = (
                (lambda x, f=function, r=random: r.random(len(x)) < f(x)) if level else function
            )
            learner = LatticeActiveClassifier(size, random_state=seed, **mode)
            learner.run(oracle, 3000 if level else 500, tolerance=tolerance, vectorized=True)
            runs.append((len(learner.history_), sample.error(learner), learner.estimate_error()))
        answers, error, estimate = np.transpose(runs)
        stopped = answers < (3000 if level else 500)
        rows.append(
            {
                "problem": name,
                "tolerance": tolerance,
                "answers": np.median(answers),
                "stopped": stopped.sum(),
            }
            | {
                "within": (stopped & (error <= tolerance)).sum(),
                "estimate ÷ error": np.median(estimate / error.clip(1e-5)),
            }
        )
    show(rows)


def main():
    parts = {
        "tuning": lambda options: accuracy(TUNING, options),
        "more-tuning": lambda options: accuracy(MORE_TUNING, options),
        "held-out": lambda options: accuracy(HELD_OUT, options),
    } | {part.__name__: part for part in (noise, failure, stops)}
    options = parser(__doc__, seeds=4)
    options.add_argument("part", choices=parts)
    options.add_argument("--peer-seeds", type=int, default=2)
    options = options.parse_args()
    parts[options.part](options)


if __name__ == "__main__":
    main()
