"""The model that the default and random methods share on a graph."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from s2learn import _core
from s2learn._labels import NO_ANSWER
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.parts import Model
from s2learn.campaign.state import State
from s2learn.graphs.harmonic import harmonic
from s2learn.learners.graph.features import GraphFeatures

SMOOTHING_STEPS = 6
BOLDNESS = 1.15  # told nodes are harder than most, and their trial scores lack the diffusion


class Field(Model):
    """A Gaussian field on the graph's smoothest eigenvectors, refined by local diffusion."""

    def __init__(self, graph: GraphFeatures, noise: float | None, state: State) -> None:
        self.graph = graph
        self._noise = noise
        self._state = state
        self._features = graph.embedding.features
        self.core = _core.Field(self._features.shape[1])
        self._chances: Floats | None = None
        self.tell(state.items, state.codes)

    def tell(self, items: Array, codes: Ints) -> None:
        self._chances = None
        self.core.tell(self._features[items], codes)

    def scores(self, nodes: Ints | slice) -> Floats:
        """The field alone, with a column a class."""
        return np.asarray(self._features[nodes] @ self.core.weights())

    def predict_proba(self, items: Array) -> Floats:
        if self._chances is None:
            self._chances = self._all_chances()
        return np.asarray(self._chances[items])

    def cut_edges(self) -> Array:
        nodes, votes = self._votes()
        codes = votes.argmax(axis=1) if len(nodes) else nodes
        ends = np.column_stack(sparse.triu(self.graph.adjacency[nodes][:, nodes]).coords)
        return np.unique(nodes[ends[codes[ends[:, 0]] != codes[ends[:, 1]]]], axis=0)

    def _votes(self) -> tuple[Ints, Floats]:
        """The told nodes, and how often each was given each class."""
        told, codes = self._state.labelled()
        nodes, rows = np.unique(told, return_inverse=True)
        votes = np.zeros((len(nodes), len(self._state.classes)))
        np.add.at(votes, (rows, codes), 1)
        return nodes, votes

    def _all_chances(self) -> Floats:
        nodes, votes = self._votes()
        adjacency, class_count = self.graph.adjacency, votes.shape[1]
        told = np.full(len(self._features), NO_ANSWER, dtype=np.int32)
        told[nodes] = codes = votes.argmax(axis=1)

        scores = self.graph.diffusion.smooth(self.scores(slice(None)), told, SMOOTHING_STEPS)
        shares = np.bincount(codes, minlength=class_count) / len(codes)
        power = BOLDNESS * self._best_power(nodes, votes, shares)
        chances = _sharpened(scores, shares, power)
        self._fill_islands(chances, told, shares)
        if self._noise:
            # A told label is evidence, to be weighed against what the neighbours say.
            around = adjacency[nodes] @ chances + 1e-300
            around = around / around.sum(axis=1, keepdims=True) + 0.02
            odds = (1 - self._noise) / self._noise * max(class_count - 1, 1)
            belief = around**2 * odds ** (votes - votes.max(axis=1, keepdims=True))
            chances[nodes] = belief / belief.sum(axis=1, keepdims=True)
        else:
            _fill_enclosures(adjacency, chances, told)
            chances[nodes] = codes[:, None] == np.arange(class_count)
        return chances

    def _best_power(self, nodes: Ints, votes: Floats, shares: Floats) -> float:
        """The power that best predicts each told label from the others, or 1.6 if they are few."""
        codes = votes.argmax(axis=1)
        # The first label of a class cannot be predicted from the others.
        rows = np.flatnonzero(np.bincount(codes)[codes] > 1)[:5000]
        nodes, votes, codes = nodes[rows], votes[rows], codes[rows]
        own = self.core.leverages(self._features[nodes])[:, None] * votes
        left_out = (self.scores(nodes) - own) / (1 - own.sum(axis=1, keepdims=True))
        powers = np.geomspace(0.6, 6, 25)
        merits = [
            np.log(_sharpened(left_out, shares, power)[np.arange(len(rows)), codes]).sum()
            for power in powers
        ]
        return float(powers[np.argmax(merits - 10 * np.log(powers / 1.6) ** 2)])

    def _fill_islands(self, chances: Floats, told: Ints, shares: Floats) -> None:
        islands, adjacency = self.graph.embedding.islands, self.graph.adjacency
        nodes = np.flatnonzero(islands >= 0)
        known = np.flatnonzero(told[nodes] >= 0)
        reached = np.isin(islands[nodes], islands[nodes[known]])
        if len(known):
            local = harmonic(adjacency[nodes][:, nodes], known, told[nodes[known]], len(shares))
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


def _fill_enclosures(adjacency: Any, chances: Floats, told: Ints) -> None:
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
