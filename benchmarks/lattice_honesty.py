"""Whether a run in a box stops only when it should, and keeps its bearings in awkward cases."""

import hard_boxes
import numpy as np
import pandas as pd
from common import parser, show
from hard_boxes import with_repeating_errors
from scipy.stats import qmc

from s2learn import Integer, LatticeActiveClassifier
from s2learn.experiments import BOUNDARIES, Boundary, noisy

BUDGET = 1500
DISC = BOUNDARIES["disc"]
STRIPES = Boundary(2, lambda X: (X[:, 0] > 0.7) | (X[:, 0] < 0.35))


def probes(dimension):
    return qmc.Sobol(dimension, rng=1).random(2**15)


def error(learner, shape):
    points = probes(shape.dimension)
    return np.mean(learner.predict(points) != shape(points))


def ball(centre, radius):
    return Boundary(len(centre), lambda X: np.linalg.norm(X - centre, axis=1) < radius)


def run_to_tolerance(number):
    problem = hard_boxes.draw(number)
    oracle = noisy(problem.shape, problem.noise, [False, True], number)
    learner = LatticeActiveClassifier(problem.shape.dimension, random_state=number)
    if earlier := len(problem.earlier):
        learner.tell(problem.earlier, oracle(problem.earlier))
    learner.run(oracle, earlier + BUDGET, tolerance=problem.tolerance, vectorized=True)
    return {
        "problem": number,
        "kind": problem.kind,
        "dimension": problem.shape.dimension,
        "noise": problem.noise,
        "earlier": earlier,
        "tolerance": problem.tolerance,
        "answers": len(learner.history_) - earlier,
        "error": error(learner, problem.shape),
        "estimate": learner.estimate_error(),
    }


def summary(runs):
    stopped = runs[runs["answers"] < BUDGET]
    excess = stopped["error"] / stopped["tolerance"]
    return {
        "runs": len(runs),
        "stopped": len(stopped) / len(runs),
        "median answers": stopped["answers"].median(),
        "within": (excess <= 1).mean(),
        "within 3×": (excess <= 3).mean(),
    }


def stops(options):
    runs = pd.DataFrame(map(run_to_tolerance, range(options.first, options.first + options.runs)))
    show([summary(runs)])
    show([{"dimension": "2 and 3"} | summary(runs[runs["dimension"].isin([2, 3])])])
    for column in ("kind", "dimension", "noise", "earlier", "tolerance"):
        show({column: value} | summary(rows) for value, rows in runs.groupby(column))


def exact_disc_stops_at(seed):
    learner = LatticeActiveClassifier(2, random_state=seed)
    return len(learner.run(DISC, BUDGET, tolerance=0.005).history_)


def cold_start_at_100(seed):
    return error(LatticeActiveClassifier(2, random_state=seed).run(STRIPES, 100), STRIPES)


def clustered_start_at_150(seed):
    earlier = [0.6, 0.4] + 0.2 * np.random.default_rng(seed).random((2000, 2))
    learner = LatticeActiveClassifier(2, random_state=seed).tell(earlier, STRIPES(earlier))
    return error(learner.run(STRIPES, 2150), STRIPES)


def noisy_island_found(seed, main=lambda X: False):
    island = ball(np.random.default_rng(seed).uniform([0.1, 0.5], 0.9), np.sqrt(0.02 / np.pi))
    oracle = noisy(Boundary(2, lambda X: island(X) | main(X)), 0.1, [False, True], seed)
    learner = LatticeActiveClassifier(2, random_state=seed).run(oracle, 500, vectorized=True)
    return learner.predict(probes(2)[island(probes(2))]).mean() > 0.5


def noisy_island_found_by_a_boundary(seed):
    return noisy_island_found(seed, lambda X: X[:, 1] < 0.25 + 0.1 * np.sin(5 * X[:, 0]))


def rare_ball_recall(seed):
    random = np.random.default_rng(seed)
    axes, centre = random.permutation(10)[:3], random.uniform(0.3, 0.7, 10)
    inside = ball(centre[axes], (0.005 * 3 / 4 / np.pi) ** (1 / 3))
    learner = LatticeActiveClassifier(10, random_state=seed).tell([centre], [True])
    learner.run(lambda X: inside(X[:, axes]), 400, vectorized=True)
    points = qmc.Sobol(10, rng=1).random(2**17)
    return learner.predict(points[inside(points[:, axes])]).mean()


def repeating_errors_at_400(seed):
    oracle = with_repeating_errors(DISC, 0.1, 2 + seed % 3, seed)
    learner = LatticeActiveClassifier(2, random_state=seed)
    return error(learner.run(oracle, 400, vectorized=True), DISC)


def noisy_integers_at_300(seed):
    shape = Boundary(2, lambda X: DISC((X + 0.5) / 100))
    learner = LatticeActiveClassifier([Integer(0, 99)] * 2, random_state=seed)
    learner.run(noisy(shape, 0.1, random_state=seed), 300, vectorized=True)
    grid = np.indices((100, 100)).reshape(2, -1).T
    return np.mean(learner.predict(grid) != shape(grid))


def table_with_four_repeats(seed):
    points = np.random.default_rng(seed).random((1000, 2))
    rows = [0, 1, 2, 3, *range(1000)]
    labels = noisy(DISC, 0.1, random_state=seed + 1000)(points)
    return error(LatticeActiveClassifier(2).tell(points[rows], labels[rows]), DISC)


CASES = [
    exact_disc_stops_at,
    cold_start_at_100,
    clustered_start_at_150,
    noisy_island_found,
    noisy_island_found_by_a_boundary,
    rare_ball_recall,
    repeating_errors_at_400,
    noisy_integers_at_300,
    table_with_four_repeats,
]


def cases(options):
    seeds = range(options.first, options.first + options.seeds)
    results = pd.DataFrame({case.__name__: map(case, seeds) for case in CASES}, dtype=float)
    show(results.agg(["mean", "median", "min", "max"]).T.reset_index(names="case"))


def main():
    options = parser(__doc__, seeds=20)
    options.add_argument("part", choices=["stops", "cases"])
    options.add_argument("--runs", type=int, default=300)
    options.add_argument("--first", type=int, default=3000, help="lower ones were used in tuning")
    options = options.parse_args()
    {"stops": stops, "cases": cases}[options.part](options)


if __name__ == "__main__":
    main()
