"""The predictor that the default and random methods share on a graph."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from s2learn import _core
from s2learn._labels import NO_ANSWER
from s2learn._types import Floats, Ints
from s2learn.graphs.embedding import embed
from s2learn.graphs.harmonic import harmonic

SMOOTHING_STEPS = 6
BOLDNESS = 1.15  # told nodes are harder than most, and their trial scores lack the diffusion


class Field:
    """A Gaussian field on the graph's smoothest eigenvectors, refined by local diffusion."""

    def __init__(self, adjacency: Any) -> None:
        self.adjacency = adjacency
        embedding = embed(adjacency)
        self.features, self.islands = embedding.features, embedding.islands
        self._diffusion = self.diffusion()

    def diffusion(self, nodes: Ints | None = None) -> _core.Diffusion:
        """Diffusion among some of the nodes, or all."""
        shares = self.adjacency.copy()
        shares.data /= shares.data.max(initial=0) or 1
        shares.data /= np.repeat(np.maximum(shares.sum(axis=1), 1e-300), np.diff(shares.indptr))
        shares = shares if nodes is None else shares[nodes][:, nodes]
        return _core.Diffusion(_core.Adjacency(shares.indptr, shares.indices), shares.data)

    def regress(self, nodes: Ints, codes: Ints, class_count: int) -> tuple[Floats, Floats]:
        """Ridge weights from features to classes, and each told node's scores without its label."""
        told, targets = self.features[nodes], codes[:, None] == np.arange(class_count)
        images = np.linalg.solve(np.eye(told.shape[1]) + told.T @ told, told.T)
        weights = images @ targets
        leverages = np.einsum("ij,ji->i", told, images)[:, None]
        return weights, (told @ weights - leverages * targets) / (1 - leverages)

    def chances(self, nodes: Ints, codes: Ints, class_count: int, noise: float | None) -> Floats:
        size = len(self.features)
        votes = sparse.csr_array((np.ones(len(codes)), (nodes, codes)), shape=(size, class_count))
        nodes = np.unique(nodes)
        votes = votes[nodes].toarray()
        told = np.full(size, NO_ANSWER, dtype=np.int32)
        told[nodes] = codes = votes.argmax(axis=1)

        weights, left_out = self.regress(nodes, codes, class_count)
        scores = self._diffusion.smooth(self.features @ weights, told, SMOOTHING_STEPS)
        shares = np.bincount(codes, minlength=class_count) / len(codes)
        chances = _sharpened(scores, shares, BOLDNESS * _best_power(left_out, codes, shares))
        self._fill_islands(chances, told, shares)
        if noise:
            # A told label is evidence, to be weighed against what the neighbours say.
            around = self.adjacency[nodes] @ chances + 1e-300
            around = around / around.sum(axis=1, keepdims=True) + 0.02
            odds = (1 - noise) / noise * max(class_count - 1, 1)
            belief = around**2 * odds ** (votes - votes.max(axis=1, keepdims=True))
            chances[nodes] = belief / belief.sum(axis=1, keepdims=True)
        else:
            _obey_enclosures(self.adjacency, chances, told)
            chances[nodes] = codes[:, None] == np.arange(class_count)
        return chances

    def _fill_islands(self, chances: Floats, told: Ints, shares: Floats) -> None:
        nodes = np.flatnonzero(self.islands >= 0)
        known = np.flatnonzero(told[nodes] >= 0)
        reached = np.isin(self.islands[nodes], self.islands[nodes[known]])
        if len(known):
            local = harmonic(
                self.adjacency[nodes][:, nodes], known, told[nodes[known]], len(shares)
            )
            chances[nodes] = 0.9 * local + 0.1 * shares
        # Other islands are the best guide to one that has no label.
        guess = np.bincount(told[nodes[known]], minlength=len(shares)) + shares
        chances[nodes[~reached]] = guess / guess.sum()


def _sharpened(scores: Floats, shares: Floats, power: float) -> Floats:
    """Scores to probabilities. Where all are zero, the classes' shares of the labels decide."""
    chances = np.maximum(scores, 0).astype(float)
    chances += 0.15 / len(shares) + 1e-4 * shares
    chances **= power
    chances /= chances.sum(axis=1, keepdims=True)
    return np.asarray(chances)


def _best_power(left_out: Floats, codes: Ints, shares: Floats) -> float:
    """The power that best predicts each told label from the others, or 1.6 if they are few."""
    powers = np.geomspace(0.6, 6, 25)
    # The first label of a class cannot be predicted from the others.
    rows = np.flatnonzero(np.bincount(codes)[codes] > 1)[:5000]
    merits = [
        np.log(_sharpened(left_out[rows], shares, power)[np.arange(len(rows)), codes[rows]]).sum()
        for power in powers
    ]
    return float(powers[np.argmax(merits - 10 * np.log(powers / 1.6) ** 2)])


def _obey_enclosures(adjacency: Any, chances: Floats, told: Ints) -> None:
    """A stretch of the graph walled in by one class is that class, whatever the field says."""
    free = np.flatnonzero(told < 0)
    edges = adjacency[free]
    count, pieces = connected_components(edges[:, free], directed=False)
    rows, columns = edges.nonzero()
    walls = told[columns] >= 0
    pairs = np.unique(np.column_stack([pieces[rows[walls]], told[columns[walls]]]), axis=0)
    lone = pairs[np.bincount(pairs[:, 0], minlength=count)[pairs[:, 0]] == 1]
    classes = np.full(count, NO_ANSWER)
    classes[lone[:, 0]] = lone[:, 1]
    enclosing = classes[pieces]
    enclosed = enclosing >= 0
    nodes, wanted = free[enclosed], enclosing[enclosed]
    overruled = chances[nodes].argmax(axis=1) != wanted
    chances[nodes[overruled]] *= 0.4
    chances[nodes[overruled], wanted[overruled]] += 0.6
