"""What a field and its answers imply about every node. Each part is computed when first needed."""

from functools import cached_property

import numpy as np

from s2learn import _core
from s2learn._labels import NO_ANSWER
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.state import State
from s2learn.graphs.balance import balanced
from s2learn.graphs.calibration import Calibration, Opinions, among_seen, folds, sample_of
from s2learn.graphs.guesses import Guesses
from s2learn.learners.graph.features import GraphFeatures, Subgraph
from s2learn.learners.graph.scores import LocalScores

# With no stated noise, the graph cannot tell a wrong answer from a node that is unlike its
# neighbours. The oracle is blamed for this share of the scatter, up to this rate of error. Beyond
# that, a graph that is noisy itself is the likelier cause.
ORACLES_SHARE, MOST_UNSTATED_NOISE = 0.75, 0.08


class Beliefs:
    """It holds until the next answer. In its chances, a row lacks that of an unseen class."""

    def __init__(
        self, graph: GraphFeatures, ridge: _core.ComponentRidge, noise: float | None, state: State
    ) -> None:
        self._graph = graph
        self._ridge = ridge
        self._noise = noise or 0.0
        self._answered, self._answers = state.labelled()
        # The told nodes, and how often each was given each class.
        self.nodes, first, self._rows = np.unique(
            self._answered, return_index=True, return_inverse=True
        )
        self._first_answers = self._answers[first]
        self._votes = np.zeros((len(self.nodes), len(state.classes)))
        np.add.at(self._votes, (self._rows, self._answers), 1)
        self.majorities = self._votes.argmax(axis=1) if len(self.nodes) else self._answers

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

    def error_margin(self, confidence: float) -> float:
        """How far the share of all nodes that is wrong may be above what `chances` implies."""
        untold, wrong = self._untold(), 0.0
        if len(untold):
            opinions = self._local.opinions(sample_of(untold))
            wrong += len(untold) * self._calibration.error_margin(opinions, confidence)
        if not self._noise:  # `chances` takes told labels as final, but some may be slips
            wrong += self.second_opinions()[1].sum()
        return wrong / self._graph.size

    def second_opinions(self) -> tuple[Ints, Floats]:
        """For each answer, the class that the others predict, and the chance that it is wrong."""
        noise, scatter = self._noise, self._calibration.scatter
        if not noise:
            # A scattered node may have its expected class by luck, but a wrong answer never has.
            visible = 1 - 1 / (self._votes.shape[1] + 1)
            noise = min(ORACLES_SHARE * scatter * visible, MOST_UNSTATED_NOISE)
            scatter -= noise / visible
        prior, votes = self._held_out_chances(scatter)[self._rows], self._votes[self._rows]
        own = self._answers[:, None] == np.arange(votes.shape[1])
        predictions = _weighed(prior, votes - own, noise).argmax(axis=1)
        return predictions, np.asarray((_weighed(prior, votes, noise) * ~own).sum(axis=1))

    def _completed(self, rows: Floats) -> Floats:
        """With the rows that the field does not decide: unreached components, and told nodes."""
        components = self._graph.embedding.components
        unreached = ~self._guesses.reached[components]
        rows[unreached] = self._guesses.chances(components[unreached])
        rows[self.nodes] = self._told_chances
        return rows

    @cached_property
    def _told_chances(self) -> Floats:
        if not self._noise:
            return np.asarray(self._votes / self._votes.sum(axis=1, keepdims=True))
        return _weighed(self._held_out_chances(self._calibration.scatter), self._votes, self._noise)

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
        untold = self._local.opinions(sample_of(self._untold()))
        codes, counts = self._first_answers[reached], np.bincount(self.majorities)
        return Calibration(held_out[reached], codes, untold, counts, self._noise)

    def _untold(self) -> Ints:
        """The nodes that the field decides."""
        decided = self._guesses.reached[self._graph.embedding.components]
        decided[self.nodes] = False
        return np.flatnonzero(decided)


def _weighed(prior: Floats, votes: Floats, noise: float) -> Floats:
    """Bayes' rule, for votes that are each wrong with chance `noise`, and then any other class."""
    odds = (1 - noise) / noise * max(prior.shape[1] - 1, 1)
    belief = prior * odds ** (votes - votes.max(axis=1, keepdims=True))
    return np.asarray(belief / belief.sum(axis=1, keepdims=True))
