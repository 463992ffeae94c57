"""What a blend of models and its answers imply about any node or row."""

import numpy as np
from scipy.special import softmax

from s2learn import _core
from s2learn._cached import cached_property
from s2learn._types import Floats, Ints
from s2learn.campaign.state import State
from s2learn.graphs.balance import balanced
from s2learn.graphs.calibration import Calibration, Opinions, Temper, among_seen, sample_of
from s2learn.learners.graph.attributed import Attributed
from s2learn.learners.graph.beliefs import Beliefs
from s2learn.learners.graph.blend import CHUNK
from s2learn.learners.graph.committee import Committee
from s2learn.learners.graph.experts import BoxExpert, Lesson
from s2learn.learners.graph.features import places_in
from s2learn.learners.graph.forecasts import Forecasts

# Fitted to the tuning tables of benchmarks/tables.py.
HELD_OUT, FORECAST = Temper(0.2, 0.72, 0.1), Temper(0.2, 0.45, 0.1)
FEWEST_FORECASTS = 12


class BlendBeliefs(Beliefs):
    def __init__(
        self,
        subject: Attributed,
        noise: float | None,
        state: State,
        box: _core.BoxModel | None,
        forecasts: Forecasts,
        haste: bool,
    ) -> None:
        super().__init__(subject.rows.size, noise, state)
        self._subject = subject
        self._state = state
        self._forecasts = forecasts
        self._balanced = state.settings["goal"] == "balanced"
        told, codes = subject.sample(self.nodes), self.majorities
        lesson = Lesson(told, codes, len(state.classes), haste)
        agreeing = np.flatnonzero(self._answers == codes[self._rows])
        answers = agreeing[np.unique(self._rows[agreeing], return_index=True)[1]]
        self._has_box = box is not None
        self.committee = Committee(
            subject, lesson, BoxExpert(lesson, box, answers) if box else None
        )

    @cached_property
    def of_pool(self) -> Floats:
        return self.committee.scores(self._subject.pool)

    def scores_of(self, items: Ints) -> Floats:
        places = places_in(self._subject.pool_items, items)
        scores, outside = self.of_pool[places], np.flatnonzero(places < 0)
        for start in range(0, len(outside), CHUNK):
            rows = outside[start : start + CHUNK]
            scores[rows] = self.committee.scores(self._subject.sample(items[rows]))
        return scores

    def leanings(self, scores: Floats, power: float = 1) -> Floats:
        """The chances by which the models were weighed. For a balanced goal, they lean too."""
        chances = softmax(self.committee.sharpness * scores, axis=1)
        return balanced(chances, self._class_sizes, power) if self._balanced else chances

    @cached_property
    def _class_sizes(self) -> Floats:
        return np.asarray(softmax(self.committee.sharpness * self.of_pool, axis=1).sum(axis=0))

    def shown(self, scores: Floats, items: Ints | None = None) -> Floats:
        """As `predict_proba` gives them, for these items or else for new rows."""
        chances = self.leanings(scores) if self._balanced else self._chances(scores)
        return among_seen(chances if items is None else self.with_told(chances, items))

    def with_told(self, chances: Floats, items: Ints) -> Floats:
        places, chances = places_in(self.nodes, items), chances.astype(float)
        chances[places >= 0] = self._told_chances[places[places >= 0]]
        return chances

    def second_opinions(self) -> tuple[Ints, Floats]:
        if self._noise or not self._has_box:
            return super().second_opinions()
        # An exact fit bends round every answer, and so suspects none.
        others = BlendBeliefs(self._subject, None, self._state, None, self._forecasts, haste=False)
        return others.second_opinions()

    def overview(self) -> tuple[Ints, Floats]:
        items = self._subject.pool_items
        return items, self.with_told(self._chances(self.of_pool), items)

    def _chances(self, scores: Floats) -> Floats:
        """Held-out answers and forecasts err in different ways, so each counts for half."""
        own = self._calibration.chances(_opinions(scores))
        if self._by_forecasts is None:
            return own
        return (own + self._by_forecasts.chances(_opinions(scores))) / 2

    @cached_property
    def _untold(self) -> tuple[Opinions, int]:
        rows = np.flatnonzero(places_in(self.nodes, self._subject.pool_items) < 0)
        return _opinions(self.of_pool[sample_of(rows)]), self._size - len(self.nodes)

    def _held_out_chances(self, scatter: float) -> Floats:
        return self._calibration.held_out_chances(_opinions(self.committee.held_out), scatter)

    @cached_property
    def _calibration(self) -> Calibration:
        return self._calibrated(self.committee.held_out, self._first_answers, HELD_OUT)

    @cached_property
    def _by_forecasts(self) -> Calibration | None:
        if self._has_box:  # which cannot be wound back
            return None
        scores, codes = self._forecasts.scores()
        return self._calibrated(scores, codes, FORECAST) if len(codes) >= FEWEST_FORECASTS else None

    def _calibrated(self, scores: Floats, codes: Ints, temper: Temper) -> Calibration:
        counts = np.bincount(self.majorities)
        return Calibration(_opinions(scores), codes, self._untold[0], counts, self._noise, temper)


def _opinions(scores: Floats) -> Opinions:
    return Opinions(scores, np.zeros(len(scores)))
