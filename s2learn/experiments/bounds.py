"""The mistake bounds of Theorems 1 and 2 of Yang, Zhao, Zheng and Li (2015)."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from s2learn import AGS, CGS, SpectralBasis
from s2learn._checks import whole_number
from s2learn._types import Floats, Ints
from s2learn.graphs.nodes import NodeIndex


def mistake_bounds(
    basis: SpectralBasis,
    labels: Any,
    *,
    mu: float = 0.1,
    gamma: float = 1.0,
    h: float = 0.01,
    seeds: int = 5,
) -> pd.DataFrame:
    """The `mistakes` of CGS and AGS on two classes, beside each run's value of its `bound`.

    The bound is `comparator` + `uncertainty` − `aggressive`:

    - `comparator` is (h/2)·uᵀAu + Σ hinge(y·uᵀx) over the updates. The theorems need a u that is
      fixed beforehand, so it is the one that makes this least on another shuffle;
    - `uncertainty` is Σ r / (1 + (1+γ)r) / (2h), over the updates made when Θ ≤ 0;
    - `aggressive` counts the updates made without a mistake.

    The theorems bound the expected mistakes, so compare means over seeds.
    """
    given = pd.Series(NodeIndex(basis.nodes).all_labels(labels))
    if given.isna().any() or given.nunique() != 2:
        raise ValueError("the bounds need every node to have one of two labels")
    signs = np.where(given == given.max(), 1, -1)
    basis = SpectralBasis(basis.values, basis.vectors, np.arange(len(signs)))
    seeds = whole_number(seeds, "seeds", 1)
    rows = []
    for kind in (CGS, AGS):
        *runs, held_out = (
            _Run(
                kind(basis, mu=mu, gamma=gamma, h=h, random_state=seed),
                basis,
                signs,
                1 + gamma,
                seed,
            )
            for seed in range(seeds + 1)
        )
        u = held_out.best_comparator(h)
        rows += [
            (
                kind.__name__,
                seed,
                run.mistakes,
                run.loss(u, h),
                run.variances / (2 * h),
                run.aggressive,
            )
            for seed, run in enumerate(runs)
        ]
    table = pd.DataFrame(
        rows, columns=["method", "seed", "mistakes", "comparator", "uncertainty", "aggressive"]
    )
    return table.assign(bound=table["comparator"] + table["uncertainty"] - table["aggressive"])


class _Run:
    """What the bounds need from one shuffle."""

    def __init__(
        self, sampler: AGS | CGS, basis: SpectralBasis, signs: Ints, gain: float, seed: int
    ) -> None:
        self.mistakes, self.aggressive, self.variances = 0, 0, 0.0
        eager, updates = isinstance(sampler, AGS), []
        for node in np.random.default_rng(seed).permutation(len(signs)).tolist():
            x, y = basis.vectors[node], signs[node]
            prediction, ask = sampler.observe(node)
            self.mistakes += prediction != y
            if not ask:
                continue
            score, variance = x @ sampler.coef_[0], x @ sampler.inverse_[0] @ x
            shrink = 1 + gain * variance
            unsure = abs(score) * (shrink if eager else 1) <= variance / 2
            sampler.tell(node, y)
            if y * score <= 0 or (unsure and eager):
                updates.append(node)
                self.aggressive += y * score > 0
                self.variances += unsure * variance / shrink
        self._signed = basis.vectors[updates] * signs[updates, None]
        self._inverse = sampler.inverse_[0]

    def loss(self, u: Floats, h: float) -> float:
        hinges = np.maximum(1 - self._signed @ u, 0)
        return float(h / 2 * u @ np.linalg.solve(self._inverse, u) + hinges.sum())

    def best_comparator(self, h: float) -> Floats:
        """The u with the least `loss`, from the dual of that support-vector problem."""
        images = self._signed @ self._inverse / h

        def dual(alphas: Floats) -> tuple[float, Floats]:
            margins = self._signed @ (alphas @ images)
            return float(alphas @ (margins / 2 - 1)), margins - 1

        count = len(images)
        return np.asarray(
            minimize(dual, np.zeros(count), jac=True, bounds=[(0, 1)] * count).x @ images
        )
