"""Yes-or-no answers whose chance varies: the Brier score of the belief in each side of a level."""

import time

import numpy as np
import pandas as pd
from common import parser, show
from scipy.special import expit, ndtr
from scipy.stats import qmc
from value_problems import bumps

from s2learn import LatticeActiveClassifier

FIRST_SEED = 1000  # those below were used in tuning


def discrimination(points):
    frequency, amplitude = 2 * points.T - 1
    return ndtr((amplitude + 1) / (0.05 + 0.4 * (frequency * (0.2 * frequency - 1)) ** 2))


def binary_hartmann(points):
    widths = [
        [8, 3, 10, 3.5, 1.7, 6],
        [0.5, 8, 10, 1, 6, 9],
        [3, 3.5, 1.7, 8, 10, 6],
        [10, 6, 0.5, 8, 1, 9],
    ]
    return ndtr(1 - 30 * bumps(points, [0.2, 0.22, 0.28, 0.3], np.array(widths)))


def contrast(points):
    """A two-choice task with a Weibull curve, 2% of lapses, and a threshold that bends."""
    frequency, log_contrast = points.T
    return 0.98 - 0.48 * np.exp(-(10 ** (6 * (log_contrast - 0.25 - 1.6 * (frequency - 0.4) ** 2))))


def dose(points):
    """Toxicity of two drugs, which is to stay under 30%."""
    a, b = points.T
    return expit(-3.5 + 3 * a + 2 * b + 3 * a * b)


def two_choice8(points):
    """Eight settings of a display, of which the first is the strength and two do nothing."""
    x = points.T
    threshold = (
        0.3 + 0.9 * (x[1] - 0.4) ** 2 + 0.2 * x[2] * x[3] + 0.08 * np.sin(4 * x[4]) + 0.1 * x[5]
    )
    return 0.5 + 0.5 * ndtr((x[0] - threshold) / (0.08 + 0.08 * x[2]))


def sure_hit(points):
    return ndtr(3.5 - 12 * np.sum((points - 0.45) ** 2, axis=1))


# Each has its dimension, level and trials. The first four played a part in tuning.
PROBLEMS = {
    "discrimination": (discrimination, 2, 0.75, 490),
    "binary Hartmann": (binary_hartmann, 6, 0.5, 740),
    "two-choice, 8 axes": (two_choice8, 8, 0.75, 1000),
    "contrast": (contrast, 2, 0.75, 300),
    "dose": (dose, 2, 0.3, 100),
    "sure hit": (sure_hit, 3, 0.9, 400),
}


def measure(name, method, seed):
    chance, dimension, level, trials = PROBLEMS[name]
    points, random = qmc.Sobol(dimension, rng=0).random(2**14), np.random.default_rng(seed + 1000)
    learner = LatticeActiveClassifier(dimension, level=level, method=method, random_state=seed)
    times = [time.perf_counter()]

    def trial(x):
        times.append(time.perf_counter())
        return random.random() < chance(x[None])[0]

    beliefs, truth = learner.run(trial, trials).predict_proba(points)[:, 1], chance(points) > level
    return {
        "Brier": 2 * np.mean((beliefs - truth) ** 2),
        "% wrong": 100 * np.mean((beliefs > 0.5) != truth),
        "% estimated": 100 * learner.estimate_error(),
        "mean ms": 1000 * np.diff(times).mean(),
        "99th percentile ms": 1000 * np.quantile(np.diff(times), 0.99),
    }


def main():
    count, rows = parser(__doc__, seeds=10).parse_args().seeds, []
    for name, (_, dimension, _, _) in PROBLEMS.items():
        seeds = range(FIRST_SEED, FIRST_SEED + count * (10 if dimension < 4 else 1))
        ours = pd.DataFrame(measure(name, "auto", s) for s in seeds)
        passive = pd.DataFrame(measure(name, "random", s) for s in seeds[: len(seeds) // 4 + 1])
        scatter = {"± Brier": ours["Brier"].sem(), "Brier of random": passive["Brier"].mean()}
        rows.append({"problem": name, **ours.mean(), **scatter})
    show(rows)


if __name__ == "__main__":
    main()
