"""Excess risk against the number of answers."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from s2learn import LatticeActiveClassifier
from s2learn._checks import listed, number_in, one_of, whole_number
from s2learn._core import thread_count
from s2learn._types import Array, Floats, Seed
from s2learn.experiments.volume import VolumeSample

Labelling: TypeAlias = Callable[[Floats], Any]
Noise: TypeAlias = float | Callable[[Floats], Floats]

NEIGHBOUR_COUNTS = (1, 3, 5, 7, 11, 15, 21, 31, 45, 63, 91, 127)


def noisy(
    labelling: Labelling, noise: Noise, classes: Any = (False, True), random_state: Seed = None
) -> Labelling:
    """A vectorised oracle that gives another of `classes` with chance `noise`.

    `noise` is a rate, or a function from points to their rates.
    """
    random = np.random.default_rng(random_state)
    ordered = np.sort(classes)

    def oracle(points: Floats) -> Array:
        labels = np.asarray(labelling(points))
        wrong = random.random(labels.shape) < (noise(points) if callable(noise) else noise)
        shifts = random.integers(1, max(len(ordered), 2), labels.shape)
        others = ordered[(ordered.searchsorted(labels) + shifts) % len(ordered)]
        return np.where(wrong, others, labels)

    return oracle


def excess_risk(
    labelling: Labelling,
    budgets: Iterable[int],
    *,
    dimension: int | None = None,
    noise: Noise = 0.0,
    methods: Iterable[str] = ("s2", "auto", "passive"),
    seeds: int = 10,
) -> pd.DataFrame:
    """Run each method afresh at each budget and seed, on the unit cube.

    Parameters
    ----------
    labelling
        Gives the true labels of an array of points, shape (n, dimension).
    dimension
        Defaults to that of a `Boundary`, or to 2.
    noise
        The chance that an answer is another class: a rate, or a function from points to rates.
        S² is told its mean, and "auto" nothing.
    methods
        The learner's methods, and "passive": k nearest neighbours on uniform points, with the k
        that does best on the test points.

    Returns
    -------
    DataFrame
        `method`, `answers`, `seed`, `error` (the share of the volume that is wrong) and
        `excess_risk` (the risk above that of the true labelling).
    """
    if not callable(labelling):
        raise TypeError(
            f"labelling must be a function, such as BOUNDARIES['disc'], not {labelling!r}"
        )
    if dimension is None:
        dimension = getattr(labelling, "dimension", 2)
    dimension = whole_number(dimension, "dimension", 1, 20)
    budgets = [whole_number(budget, "a budget", 1) for budget in listed(budgets)]
    methods = [one_of(m, "a method", ("auto", "s2", "random", "passive")) for m in listed(methods)]
    sample = VolumeSample(labelling, dimension)
    classes = np.unique(sample.labels)
    rates = noise(sample.points) if callable(noise) else number_in(noise, "noise", "[0, 0.5)")
    mean_rate = float(np.sum(sample.weights * rates))
    # How much likelier the true class is than any other: |2η − 1| for two classes.
    stakes = sample.weights * (1 - rates - rates / max(len(classes) - 1, 1))

    rows = []
    for method, budget, seed in product(methods, budgets, range(whole_number(seeds, "seeds", 1))):
        oracle = noisy(labelling, noise, classes, np.random.default_rng([seed, budget]))
        if method == "passive":
            points = np.random.default_rng(seed).random((budget, dimension))
            wrong = _best_neighbour_vote(points, oracle(points), sample, stakes)
        else:
            learner = LatticeActiveClassifier(
                dimension,
                method=method,
                noise=None if method == "auto" else mean_rate,
                random_state=seed,
            )
            batch_size = min(budget, 10**6) if method == "random" else None
            learner.run(oracle, budget, vectorized=True, batch_size=batch_size, progress=False)
            wrong = learner.predict(sample.points) != sample.labels
        rows.append((method, budget, seed, sample.weights @ wrong, stakes @ wrong))
    return pd.DataFrame(rows, columns=["method", "answers", "seed", "error", "excess_risk"])


def theorem_rate(answers: Any, dimension: int) -> Floats:
    """(log n / n)^(1/(d−1)): the theorem's bound on the excess risk of S², up to a constant."""
    dimension = whole_number(dimension, "dimension", 2)
    answers = np.asarray(answers, dtype=float)
    return np.asarray((np.log(answers) / answers) ** (1 / (dimension - 1)))


def _best_neighbour_vote(
    points: Floats, labels: Array, sample: VolumeSample, stakes: Floats
) -> Array:
    """Which test points are wrong, for the number of neighbours that risks least."""
    classes, codes = np.unique(labels, return_inverse=True)
    counts = np.array([k for k in NEIGHBOUR_COUNTS if k <= len(points)])
    tree = KDTree(points, balanced_tree=False)
    predicted = []
    for chunk in np.array_split(sample.points, 16):
        near = codes[tree.query(chunk, k=range(1, counts[-1] + 1), workers=thread_count())[1]]
        votes = [(near == code).cumsum(axis=1)[:, counts - 1] for code in range(len(classes))]
        predicted.append(np.argmax(votes, axis=0))
    wrong = classes[np.concatenate(predicted)] != sample.labels[:, None]
    return np.asarray(wrong[:, np.argmin(stakes @ wrong)])
