"""What a field and its answers imply about every node."""

import numpy as np

from s2learn import _core
from s2learn._cached import cached_property
from s2learn._labels import NO_ANSWER
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.state import State
from s2learn.graphs.balance import balanced
from s2learn.graphs.calibration import Calibration, Opinions, among_seen, folds, sample_of
from s2learn.graphs.guesses import Guesses
from s2learn.learners.graph.beliefs import Beliefs
from s2learn.learners.graph.features import GraphFeatures, Subgraph
from s2learn.learners.graph.scores import LocalScores


class FieldBeliefs(Beliefs):
    def __init__(
        self, graph: GraphFeatures, ridge: _core.ComponentRidge, noise: float | None, state: State
    ) -> None:
        super().__init__(graph.size, noise, state)
        self._graph = graph
        self._ridge = ridge

    @cached_property
    def ranking(self) -> Floats:
        """Each node's classes in the order of `chances`. With no noise it needs no calibration."""
        return self._completed(self._local.scores.astype(float))

    @cached_property
    def chances(self) -> Floats:
        return self._completed(self._calibration.chances(self._local.opinions(slice(None))))

    @cached_property
    def balanced_chances(self) -> Floats:
        """Leaning to the small classes, except at told and enclosed nodes. Rows add up to 1."""
        chances = among_seen(self.chances)
        undecided = ~self._local.enclosed
        undecided[self.nodes] = False
        chances[undecided] = balanced(chances[undecided], chances.sum(axis=0))
        return chances

    def overview(self) -> tuple[Ints, Floats]:
        return np.arange(self._size), self.chances

    def _completed(self, rows: Floats) -> Floats:
        """With the rows that the field does not decide: unreached components, and told nodes."""
        components = self._graph.embedding.components
        unreached = ~self._guesses.reached[components]
        rows[unreached] = self._guesses.chances(components[unreached])
        rows[self.nodes] = self._told_chances
        return rows

    @cached_property
    def _local(self) -> LocalScores:
        local = self._without(self.nodes[:0], self._graph.whole)
        if not self._noise:
            local.fill_enclosures()
        return local

    @cached_property
    def _guesses(self) -> Guesses:
        return self._guesses_from(slice(None))

    def _guesses_from(self, rows: Array | slice) -> Guesses:
        embedding, codes = self._graph.embedding, self.majorities[rows]
        components = embedding.components[self.nodes[rows]]
        return Guesses(embedding.sizes, components, codes, self._votes.shape[1])

    def _without(self, rows: Ints, part: Subgraph) -> LocalScores:
        """The scores as if these of the told nodes had no answers."""
        answers = np.isin(self._rows, rows)
        features, components = self._graph.embedding.rows(self._answered[answers])
        told = np.full(len(part.nodes), NO_ANSWER, dtype=np.int32)
        told[part.places(np.delete(self.nodes, rows))] = np.delete(self.majorities, rows)
        ridge = self._ridge.without(features, components, self._answers[answers])
        return LocalScores(ridge, part, told)

    @cached_property
    def _held_out(self) -> tuple[Opinions, Array, Floats]:
        """Each told node without its fold: the opinion, whether a label reached it, the guess."""
        part, count = self._graph.around(self.nodes), len(self.nodes)
        places = part.places(self.nodes)
        held_out = Opinions(np.empty_like(self._votes), np.empty(count))
        reached, guessed = np.empty(count, dtype=bool), np.empty_like(self._votes)
        for rows in folds(self.majorities):
            held_out[rows] = self._without(rows, part).opinions(places[rows])
            guesses = self._guesses_from(np.delete(np.arange(count), rows))
            components = part.components[places[rows]]
            reached[rows], guessed[rows] = guesses.reached[components], guesses.chances(components)
        return held_out, reached, guessed

    def _held_out_chances(self, scatter: float) -> Floats:
        held_out, reached, guessed = self._held_out
        chances = self._calibration.held_out_chances(held_out, scatter)
        return np.where(reached[:, None], chances, guessed)

    @cached_property
    def _calibration(self) -> Calibration:
        held_out, reached, _ = self._held_out
        codes, counts = self._first_answers[reached], np.bincount(self.majorities)
        return Calibration(held_out[reached], codes, self._untold[0], counts, self._noise)

    @cached_property
    def _untold(self) -> tuple[Opinions, int]:
        decided = self._guesses.reached[self._graph.embedding.components]
        decided[self.nodes] = False
        return self._local.opinions(sample_of(np.flatnonzero(decided))), int(decided.sum())
