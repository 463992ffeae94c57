"""What a model of nodes and its answers imply. Each part is computed when first needed."""

from abc import ABC, abstractmethod

import numpy as np

from s2learn._cached import cached_property
from s2learn._types import Floats, Ints
from s2learn.campaign.state import State
from s2learn.graphs.calibration import Calibration, Opinions

# With no stated noise, the graph cannot tell a wrong answer from a node that is unlike its
# neighbours. The oracle is blamed for this share of the scatter, up to this rate of error. Beyond
# that, a graph that is noisy itself is the likelier cause.
ORACLES_SHARE, MOST_UNSTATED_NOISE = 0.75, 0.08


class Votes:
    """The told nodes, ascending, and how often each was given each class."""

    def __init__(self, state: State) -> None:
        self._answered, self._answers = state.labelled()
        self.nodes, firsts, self._rows = np.unique(
            self._answered, return_index=True, return_inverse=True
        )
        self._first_answers = self._answers[firsts]
        self._votes = np.zeros((len(self.nodes), len(state.classes)))
        np.add.at(self._votes, (self._rows, self._answers), 1)
        self.majorities = self._votes.argmax(axis=1) if len(self.nodes) else self._answers


class Beliefs(Votes, ABC):
    """It holds until the next answer. In its chances, a row lacks that of an unseen class."""

    def __init__(self, size: int, noise: float | None, state: State) -> None:
        super().__init__(state)
        self._size = size
        self._noise = noise or 0.0

    @abstractmethod
    def overview(self) -> tuple[Ints, Floats]:
        """All the nodes, or a uniform sample of them, and their chances."""

    @cached_property
    @abstractmethod
    def _untold(self) -> tuple[Opinions, int]:
        """A sample of the nodes that the model decides, and how many of those there are."""

    @cached_property
    @abstractmethod
    def _calibration(self) -> Calibration: ...

    @abstractmethod
    def _held_out_chances(self, scatter: float) -> Floats:
        """Those of each told node, without its own answers."""

    def error_margin(self, confidence: float) -> float:
        """How far the share of all nodes that is wrong may be above what the chances imply."""
        untold, count = self._untold
        wrong = (
            count * self._calibration.error_margin(untold, confidence) if len(untold.trust) else 0
        )
        if not self._noise:  # the chances take told labels as final, but some may be slips
            wrong += self.second_opinions()[1].sum()
        return wrong / self._size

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

    @cached_property
    def _told_chances(self) -> Floats:
        if not self._noise:
            return np.asarray(self._votes / self._votes.sum(axis=1, keepdims=True))
        return _weighed(self._held_out_chances(self._calibration.scatter), self._votes, self._noise)


def _weighed(prior: Floats, votes: Floats, noise: float) -> Floats:
    """Bayes' rule, for votes that are each wrong with chance `noise`, and then any other class."""
    odds = (1 - noise) / noise * max(prior.shape[1] - 1, 1)
    belief = prior * odds ** (votes - votes.max(axis=1, keepdims=True))
    return np.asarray(belief / belief.sum(axis=1, keepdims=True))
