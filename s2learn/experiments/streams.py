"""The experiments of Yang, Zhao, Zheng and Li (2015).

The paper's figures are means over the one-against-rest tasks, each with a sampler of its own. The
columns `task_error` and `task_queries` hold those. `error` and `queries` are what a user would see:
the share of nodes given the wrong class, and the labels paid for, by one many-class sampler.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from s2learn import AGS, CGS, COLA, GPA, OLLGC, SSLGC, SpectralBasis
from s2learn._checks import whole_number
from s2learn._types import Array
from s2learn.graphs.nodes import NodeIndex

Samplers: TypeAlias = Mapping[str, Callable[..., Any]]

MU_GRID = (0.001, 0.01, 0.1, 1.0, 10.0)
NEAR_EQUAL = 0.005  # errors this close are a tie, which the fewest queries win
HELD_OUT_SEEDS = range(10**6, 10**6 + 3)
MEASURES = ["task_error", "task_queries", "error", "queries"]


def tuned_samplers(basis: SpectralBasis, labels: Any, h: float) -> dict[str, "partial[Any]"]:
    """The paper's six algorithms, each with the μ of its grid that does best on other shuffles.

    SSLGC is OLLGC with a rule for asking, and takes its μ.
    """
    truth = _truth(basis, labels)

    def tuned(kind: Callable[..., Any], **options: float) -> "partial[Any]":
        trials = []
        for mu in MU_GRID:
            sampler = partial(kind, mu=mu, **options)
            runs = [_tasks(sampler, basis, truth, seed).sum(axis=1) for seed in HELD_OUT_SEEDS]
            mistakes, queries = np.mean(runs, axis=0)
            trials.append((queries, mistakes / len(truth), sampler))
        least = min(error for _, error, _ in trials)
        tied = [trial for trial in trials if trial[1] <= least + NEAR_EQUAL]
        return min(tied, key=lambda trial: trial[:2])[2]

    ridge = tuned(OLLGC)
    return {
        "GPA": partial(GPA),
        "OLLGC": ridge,
        "SSLGC": partial(SSLGC, **ridge.keywords),
        "COLA": tuned(COLA),
        "CGS": tuned(CGS, h=h),
        "AGS": tuned(AGS, h=h),
    }


def stream_curves(
    samplers: Samplers, basis: SpectralBasis, labels: Any, *, seeds: int = 20, points: int = 50
) -> pd.DataFrame:
    """Cumulative errors and queries after `points` evenly spaced numbers of nodes, the `step`.

    `samplers` maps names to sampler classes, or to partials of them such as `tuned_samplers`
    gives. Each seed is a shuffle of all nodes. `labels` is a Series, dict or array of all labels.
    """
    truth = _truth(basis, labels)
    _check_samplers(samplers)
    shares = np.arange(1, whole_number(points, "points", 1) + 1) / points
    steps = np.unique(np.ceil(shares * len(truth)).astype(int))
    tables = []
    for name, sampler in samplers.items():
        for seed in range(whole_number(seeds, "seeds", 1)):
            tasks, whole = _tasks(sampler, basis, truth, seed), _pass(sampler, basis, truth, seed)
            totals = np.vstack([tasks, whole]).cumsum(axis=1)[:, steps - 1]
            totals[::2] /= steps
            columns = dict(zip(MEASURES, totals, strict=True))
            tables.append(pd.DataFrame({"method": name, "seed": seed, "step": steps} | columns))
    return pd.concat(tables, ignore_index=True)


def stream_table(
    samplers: Samplers, basis: SpectralBasis, labels: Any, *, seeds: int = 20
) -> pd.DataFrame:
    """The paper's Table II: the end of each of `stream_curves`."""
    return stream_curves(samplers, basis, labels, seeds=seeds, points=1).drop(columns="step")


def rank_sweep(
    samplers: Samplers,
    basis: SpectralBasis,
    labels: Any,
    ranks: Iterable[int] = (10, 100, 250, 500, 750, 1000),
    *,
    seeds: int = 5,
) -> pd.DataFrame:
    """`stream_table` at each `rank`. The basis must reach the largest."""
    ranks = [whole_number(rank, "a rank", 1, len(basis.values)) for rank in ranks]
    tables = [
        stream_table(samplers, basis.truncated(rank), labels, seeds=seeds).assign(rank=rank)
        for rank in ranks
    ]
    return pd.concat(tables, ignore_index=True)


def parameter_sweep(
    samplers: Samplers,
    basis: SpectralBasis,
    labels: Any,
    name: str = "h",
    values: Iterable[float] = (1e-4, 1e-3, 1e-2, 1e-1, 1.0),
    *,
    seeds: int = 5,
) -> pd.DataFrame:
    """`stream_table` at each value of `name`, such as "h", for the samplers that have it."""
    _check_samplers(samplers)
    samplers = {key: make for key, make in samplers.items() if _takes(make, name)}
    if not samplers:
        raise ValueError(f"none of the samplers has a parameter {name!r}")
    tables = []
    for value in values:
        varied = {key: partial(sampler, **{name: value}) for key, sampler in samplers.items()}
        tables.append(stream_table(varied, basis, labels, seeds=seeds).assign(**{name: value}))
    return pd.concat(tables, ignore_index=True)


def _check_samplers(samplers: Any) -> None:
    if not isinstance(samplers, Mapping) or not all(map(callable, samplers.values())):
        raise TypeError('samplers maps names to classes or their partials, as in {"AGS": AGS}')


def _takes(sampler: Callable[..., Any], parameter: str) -> bool:
    return parameter in inspect.signature(sampler).parameters


def _truth(basis: SpectralBasis, labels: Any) -> Array:
    """Each node's class, as a number."""
    if not isinstance(basis, SpectralBasis):
        raise TypeError(f"expected spectral_basis(graph), not a {type(basis).__name__}")
    codes = pd.factorize(pd.Series(NodeIndex(basis.nodes).all_labels(labels)), sort=True)[0]
    if (codes < 0).any():
        raise ValueError(f"node {basis.nodes[codes < 0].tolist()[0]!r} has no label")
    return np.asarray(codes)


def _pass(sampler: Callable[..., Any], basis: SpectralBasis, truth: Array, seed: int) -> Array:
    """Two rows along one shuffle: whether each node was mistaken, and whether it was asked."""
    order = np.random.default_rng(seed).permutation(len(truth))
    unnamed = SpectralBasis(basis.values, basis.vectors, np.arange(len(truth)))
    options = {"classes": np.unique(truth)} if _takes(sampler, "classes") else {}
    run = sampler(unnamed, random_state=seed, **options).run(order, truth)
    return np.array([run["prediction"] != truth[order], run["queried"]], dtype=float)


def _tasks(sampler: Callable[..., Any], basis: SpectralBasis, truth: Array, seed: int) -> Array:
    passes = [_pass(sampler, basis, truth == code, seed) for code in np.unique(truth)]
    return np.asarray(np.mean(passes, axis=0))
