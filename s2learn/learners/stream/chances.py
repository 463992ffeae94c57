"""The chance of each class, by a stream sampler's model."""

import numpy as np

from s2learn import _core
from s2learn._labels import NO_ANSWER
from s2learn._types import Floats, Ints
from s2learn.graphs.calibration import (
    Calibration,
    Opinions,
    among_seen,
    folds,
    sample_of,
    trust_by_variance,
)
from s2learn.graphs.embedding import Embedding


class Chances:
    """It holds while the labels stay as `told`, which has a column or `NO_ANSWER` for each node."""

    def __init__(self, embedding: Embedding, ridge: _core.ComponentRidge, told: Ints) -> None:
        self.told = told
        self._embedding = embedding
        self._ridge = ridge
        nodes = np.flatnonzero(told != NO_ANSWER)
        codes, components = told[nodes], embedding.components
        labels_near = np.bincount(components[nodes], minlength=len(embedding.sizes))[components]
        self._reached = labels_near > 0
        untold = self._opinions(ridge, sample_of(np.flatnonzero(self._reached & (told < 0))))
        counts = np.bincount(codes, minlength=untold.scores.shape[1])
        self._shares = counts / (len(codes) + 1)

        nodes = nodes[labels_near[nodes] > 1]  # a component's only label cannot be predicted
        held_out = Opinions(np.empty((len(nodes), len(counts))), np.empty(len(nodes)))
        for rows in folds(told[nodes]):
            rest = ridge.without(*embedding.rows(nodes[rows]), told[nodes[rows]])
            held_out[rows] = self._opinions(rest, nodes[rows])
        self._calibration = Calibration(held_out, told[nodes], untold, counts, noise=0)

    def of(self, nodes: Ints) -> Floats:
        chances = self._calibration.chances(self._opinions(self._ridge, nodes))
        chances[~self._reached[nodes]] = self._shares
        told = self.told[nodes]
        chances[told != NO_ANSWER] = told[told != NO_ANSWER, None] == np.arange(chances.shape[1])
        return among_seen(chances)

    def _opinions(self, ridge: _core.ComponentRidge, nodes: Ints) -> Opinions:
        rows = self._embedding.rows(nodes)
        return Opinions(ridge.scores(*rows), trust_by_variance(ridge.variances(*rows)))
