"""The default model of nodes or rows with features: several models, weighed by the answers."""

from functools import cached_property

import numpy as np
from scipy.special import softmax

from s2learn import _core
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.parts import Model
from s2learn.campaign.state import State
from s2learn.graphs.balance import balanced
from s2learn.graphs.calibration import BLEND, Calibration, Opinions, among_seen, sample_of
from s2learn.graphs.stacking import stack
from s2learn.learners.graph.attributed import Attributed, Sample
from s2learn.learners.graph.beliefs import Beliefs, Votes
from s2learn.learners.graph.features import places_in

CHUNK = 20_000  # rows that are scored at a time
NEGLIGIBLE = 0.02  # a model with less than this share is left out
MOST_IN_BOX, MOST_BOX_CLASSES = 1000, 30  # answers and classes, beyond which the box is too slow
BOX_PRIOR = 0.5


class Blend(Model):
    def __init__(self, subject: Attributed, noise: float | None, state: State) -> None:
        self.subject = subject
        self.balanced: bool = state.settings["goal"] == "balanced"
        self._noise = noise
        self._state = state
        self._beliefs: BlendBeliefs | None = None
        self._box: _core.BoxModel | None = None
        self._in_box = 0

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_beliefs": None}

    def tell(self, items: Array, codes: Ints) -> None:
        self._beliefs = None

    @property
    def beliefs(self) -> "BlendBeliefs":
        if self._beliefs is None:
            self._beliefs = self.fitted(haste=False)
        return self._beliefs

    def fitted(self, haste: bool) -> "BlendBeliefs":
        box = self._updated_box()
        return BlendBeliefs(self.subject, self._noise, self._state, box, haste)

    def _updated_box(self) -> _core.BoxModel | None:
        """Unlike the other models, it learns one answer at a time."""
        steps, (items, codes) = self.subject.steps, self._state.labelled()
        if steps is None or len(items) > MOST_IN_BOX or len(self._state.classes) > MOST_BOX_CLASSES:
            return None
        if self._box is None:
            self._box = _core.BoxModel(steps, self._noise or -1, steps > 0, steps < 0, None, np.nan)
        if len(new := items[self._in_box :]):
            points = self.subject.sample(new).settings
            assert points is not None
            self._box.tell(points, codes[self._in_box :], np.empty((len(new), 0)))
            self._in_box = len(items)
        return self._box

    def predict_proba(self, items: Array) -> Floats:
        return self.beliefs.shown(self.beliefs.opinions_of(items), items)

    def cut_edges(self) -> Array:
        members, votes = self.subject.members, Votes(self._state)
        nodes = places_in(members, votes.nodes)
        return members[
            self.subject.plain.cut_among(nodes[nodes >= 0], votes.majorities[nodes >= 0])
        ]


class BlendBeliefs(Beliefs):
    def __init__(
        self,
        subject: Attributed,
        noise: float | None,
        state: State,
        box: _core.BoxModel | None,
        haste: bool,
    ) -> None:
        # Imported here because scikit-learn is slow to load.
        from s2learn.learners.graph.experts import BoxExpert, Lesson, experts_for

        super().__init__(subject.rows.size, noise, state)
        self._subject = subject
        self._state = state
        self._balanced = state.settings["goal"] == "balanced"
        told, codes = subject.sample(self.nodes), self.majorities
        lesson = Lesson(told, codes, len(state.classes), self._balanced, haste)
        experts, priors = experts_for(subject, lesson), subject.priors
        if box is not None:
            agreeing = np.flatnonzero(self._answers == codes[self._rows])
            answers = agreeing[np.unique(self._rows[agreeing], return_index=True)[1]]
            experts["box"] = BoxExpert(lesson, box, answers)
            priors = priors | {"box": BOX_PRIOR}
        held_out = np.array([expert.held_out for expert in experts.values()])
        rows, usual = sample_of(np.arange(len(codes))), np.array([priors[name] for name in experts])
        weights = stack(held_out[:, rows], codes[rows], usual, self._balanced)[0]
        self.shares = dict(zip(experts, (weights / weights.sum()).tolist(), strict=True))
        counted = weights >= NEGLIGIBLE * weights.sum()
        self._experts = [e for e, counts in zip(experts.values(), counted, strict=True) if counts]
        self._weights = weights[counted]
        self._held_out = self._blended(held_out[counted])

    def _blended(self, scores: Floats) -> Opinions:
        blend = np.tensordot(self._weights / self._weights.sum(), scores, 1)
        return Opinions(blend, np.zeros(len(blend)))

    def opinions(self, sample: Sample) -> Opinions:
        return self._blended(np.array([expert.scores(sample) for expert in self._experts], "f4"))

    @cached_property
    def of_pool(self) -> Opinions:
        return self.opinions(self._subject.pool)

    def opinions_of(self, items: Ints) -> Opinions:
        places = places_in(self._subject.pool_items, items)
        opinions, outside = self.of_pool[places], np.flatnonzero(places < 0)
        for start in range(0, len(outside), CHUNK):
            rows = outside[start : start + CHUNK]
            opinions[rows] = self.opinions(self._subject.sample(items[rows]))
        return opinions

    def leanings(self, opinions: Opinions) -> Floats:
        """The chances by which the models were weighed. For a balanced goal, they lean too."""
        chances = softmax(self._weights.sum() * opinions.scores, axis=1)
        return balanced(chances, self._class_sizes, power=1) if self._balanced else chances

    @cached_property
    def _class_sizes(self) -> Floats:
        return np.asarray(softmax(self._weights.sum() * self.of_pool.scores, axis=1).sum(axis=0))

    def shown(self, opinions: Opinions, items: Ints | None = None) -> Floats:
        """As `predict_proba` gives them, for these items or else for new rows."""
        chances = self.leanings(opinions) if self._balanced else self._calibration.chances(opinions)
        return among_seen(chances if items is None else self._with_told(chances, items))

    def _with_told(self, chances: Floats, items: Ints) -> Floats:
        places, chances = places_in(self.nodes, items), chances.astype(float)
        chances[places >= 0] = self._told_chances[places[places >= 0]]
        return chances

    def second_opinions(self) -> tuple[Ints, Floats]:
        if "box" not in self.shares or self._noise:
            return super().second_opinions()
        # An exact fit bends round every answer, and so suspects none.
        return BlendBeliefs(self._subject, None, self._state, None, haste=False).second_opinions()

    def overview(self) -> tuple[Ints, Floats]:
        items = self._subject.pool_items
        return items, self._with_told(self._calibration.chances(self.of_pool), items)

    @cached_property
    def _untold(self) -> tuple[Opinions, int]:
        rows = np.flatnonzero(places_in(self.nodes, self._subject.pool_items) < 0)
        return self.of_pool[sample_of(rows)], self._size - len(self.nodes)

    def _held_out_chances(self, scatter: float) -> Floats:
        return self._calibration.held_out_chances(self._held_out, scatter)

    @cached_property
    def _calibration(self) -> Calibration:
        counts = np.bincount(self.majorities)
        return Calibration(
            self._held_out, self._first_answers, self._untold[0], counts, self._noise, BLEND
        )
