"""The samplers of Yang, Zhao, Zheng and Li (2015), and their baselines: presets of one loop."""

import warnings
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from s2learn import _core
from s2learn._checks import check_memory, draw_seed, number_in
from s2learn._core import Asking
from s2learn._labels import Classes, checked_classes
from s2learn._types import Array, Floats, Seed
from s2learn.graphs.graph import Graph
from s2learn.graphs.spectrum import SpectralBasis, spectral_basis
from s2learn.learners.stream.sampler import StreamSampler, checked_basis, is_basis

RANK = 100
MAX_CHOSEN_RANK = 500
POSITIVE = "(0, inf)"


class PaperSampler(StreamSampler):
    """A linear model on a graph's eigenvectors that learns from its mistakes.

    With more than two `classes` it runs one task for each against the rest, asks when any task
    asks, and shows the label to all of them.
    """

    _core: _core.PaperSampler

    def __init__(
        self,
        graph_or_basis: Any,
        classes: Any,
        random_state: Seed,
        *,
        asking: Asking,
        mu: float,
        gain: float,
        threshold: float = 1.0,
        baseline: bool = False,
    ) -> None:
        mu, seed = number_in(mu, "mu", POSITIVE), draw_seed(random_state)
        known = Classes.only(checked_classes(classes))
        basis = _basis_of(graph_or_basis)
        features, prior = basis.vectors, mu * _positive_values(basis)
        if baseline:
            features = np.column_stack([features / np.sqrt(prior / mu), np.ones(len(features))])
            prior = np.full(features.shape[1], mu)
        # Below this a prior is as good as flat, and the first update would cancel to noise.
        sizes = np.einsum("ij,ij->j", features, features) / len(features)
        prior = np.maximum(prior, 1e-10 * gain * sizes + np.finfo(float).tiny)
        check_memory(len(known) * len(prior) ** 2, f"{len(known):,} classes at rank {len(prior):,}")
        core = _core.PaperSampler(prior, gain, asking, threshold, len(known), seed)
        super().__init__(basis.nodes, features, core, known)

    @property
    def classes_(self) -> Array:
        """The classes, ascending."""
        return self._classes.decode(self._classes.order())

    @property
    def coef_(self) -> Floats:
        """w = A⁻¹b, a row a task. With two classes there is one task, positive for the second."""
        with self.lock:
            return np.array([weights for weights, _ in self._core.models()])

    @property
    def inverse_(self) -> Floats:
        """A⁻¹ for each task, shape (tasks, features, features)."""
        with self.lock:
            return np.array([inverse for _, inverse in self._core.models()])


def _basis_of(graph_or_basis: Any) -> SpectralBasis:
    if not is_basis(graph_or_basis):
        graph = Graph(graph_or_basis)
        # Each further component takes up an eigenvector that says nothing of the graph's shape.
        further = connected_components(graph.adjacency, directed=False)[0] - 1
        graph_or_basis = spectral_basis(graph, min(RANK + further, MAX_CHOSEN_RANK))
    basis = checked_basis(graph_or_basis)
    if 1 < len(basis.values) < len(basis.nodes) and not basis.values.any():
        warnings.warn(
            f"the graph has at least {len(basis.values)} components, so this basis only tells them "
            "apart; raise its rank, or use SelectiveSampler",
            stacklevel=4,
        )
    return basis


def _positive_values(basis: SpectralBasis) -> Floats:
    """The eigenvalues, with each zero replaced by the smallest positive one.

    A zero would make A singular, and dropping its constant vector doubles the error.
    """
    positive = basis.values > 1e-13 * basis.values.max()
    return np.where(positive, basis.values, basis.values[positive].min() if positive.any() else 1)


def _gain(gamma: float) -> float:
    return 1 + number_in(gamma, "gamma", "[0, inf)")


class _RandomisedSampler(PaperSampler):
    _asking: Asking

    def __init__(
        self,
        graph_or_basis: Any,
        *,
        classes: Any = (-1, 1),
        mu: float = 0.1,
        gamma: float = 1.0,
        h: float = 0.01,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            graph_or_basis,
            classes,
            random_state,
            asking=self._asking,
            mu=mu,
            gain=_gain(gamma),
            threshold=number_in(h, "h", POSITIVE),
        )


class AGS(_RandomisedSampler):
    """Aggressive selective sampling: it learns from asked mistakes, and whenever it is unsure.

    Parameters
    ----------
    graph_or_basis
        A graph, or its `spectral_basis` to choose the rank or share it between samplers.
    classes
        Every label that can be told.
    mu
        μ, the weight of smoothness over the graph.
    gamma
        γ, which shrinks the scores.
    h
        The larger, the more it asks.
    random_state
        The same seed and the same calls give the same results.
    """

    _asking = Asking.AGGRESSIVE


class CGS(_RandomisedSampler):
    """Conservative selective sampling: as `AGS`, but it learns from asked mistakes alone."""

    _asking = Asking.CONSERVATIVE


class COLA(PaperSampler):
    """The online learner behind `CGS`. It asks for every label."""

    def __init__(
        self,
        graph_or_basis: Any,
        *,
        classes: Any = (-1, 1),
        mu: float = 0.1,
        gamma: float = 1.0,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            graph_or_basis, classes, random_state, asking=Asking.ALWAYS, mu=mu, gain=_gain(gamma)
        )


class GPA(PaperSampler):
    """Baseline: the perceptron on the features vᵢ/√λᵢ and 1. It asks for every label."""

    def __init__(
        self, graph_or_basis: Any, *, classes: Any = (-1, 1), random_state: Seed = None
    ) -> None:
        super().__init__(
            graph_or_basis, classes, random_state, asking=Asking.ALWAYS, mu=1, gain=0, baseline=True
        )


class OLLGC(PaperSampler):
    """Baseline: mistake-driven ridge regression on `GPA`'s features. It asks for every label."""

    def __init__(
        self,
        graph_or_basis: Any,
        *,
        classes: Any = (-1, 1),
        mu: float = 1.0,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            graph_or_basis,
            classes,
            random_state,
            asking=Asking.ALWAYS,
            mu=mu,
            gain=1,
            baseline=True,
        )


class SSLGC(PaperSampler):
    """Baseline: `OLLGC`, asking only when xᵀA⁻¹x > t^−κ in round t."""

    def __init__(
        self,
        graph_or_basis: Any,
        *,
        classes: Any = (-1, 1),
        mu: float = 1.0,
        kappa: float = 0.4,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            graph_or_basis,
            classes,
            random_state,
            asking=Asking.VARIANCE,
            mu=mu,
            gain=1,
            threshold=number_in(kappa, "kappa", "[0, inf)"),
            baseline=True,
        )
