"""What the earlier answers made of each later one.

Leave-one-out flatters a model that chose its asks: a surprising answer draws more asks round it,
until some agree with it. A forecast cannot be flattered so, but it is made from fewer answers.
"""

from itertools import pairwise

import numpy as np

from s2learn._labels import NO_ANSWER
from s2learn._types import Floats, Ints
from s2learn.campaign.events import UNASKED
from s2learn.campaign.state import State
from s2learn.learners.graph.attributed import Attributed
from s2learn.learners.graph.committee import Committee
from s2learn.learners.graph.experts import Lesson
from s2learn.learners.graph.features import places_in

STARTS = np.ceil(10 * 1.14 ** np.arange(42)).astype(int).tolist()  # answers before each forecast
EARLIEST = 0.28  # of the answers; a model of fewer is too unlike the present one


class Forecasts:
    """It keeps the committees that it has fitted, so the answers may only grow."""

    def __init__(self, subject: Attributed, state: State) -> None:
        self._subject = subject
        self._state = state
        self._committees: dict[int, Committee] = {}

    def scores(self) -> tuple[Floats, Ints]:
        """For the later answers that were asked for, with their codes. Others may come sorted."""
        state, subject = self._state, self._subject
        (items, codes), classes = state.labelled(), len(state.classes)
        asked = np.array(state.told_asks)[state.ids[state.codes != NO_ANSWER] - 1] != UNASKED
        asked &= places_in(subject.pool_items, items) >= 0
        scores, made = np.zeros((len(items), classes)), np.zeros(len(items), dtype=bool)
        earlier, self._committees = self._committees, {}
        for start, end in pairwise(STARTS):
            rows = start + np.flatnonzero(asked[start:end])
            if start >= EARLIEST * len(items) and len(rows):
                committee = earlier.get(start) or self._fitted(items[:start], codes[:start])
                forecast = committee.scores(subject.sample(items[rows]))
                scores[rows, : forecast.shape[1]], made[rows] = forecast, True
                self._committees[start] = committee
        return scores[made], codes[made]

    def _fitted(self, items: Ints, codes: Ints) -> Committee:
        nodes, firsts = np.unique(items, return_index=True)
        told = self._subject.sample(nodes)
        return Committee(self._subject, Lesson(told, codes[firsts], codes.max() + 1, haste=True))
