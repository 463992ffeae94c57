"""The default chooser of nodes or rows with features."""

import numpy as np

from s2learn import _core
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.state import State
from s2learn.learners.graph.blend import Blend
from s2learn.learners.graph.exploring import MOST_PENDING, Exploring
from s2learn.learners.graph.features import places_in

REFIT_GROWTH = 1.04  # of the answers; between refits, the field's variance keeps asks apart
CHECKS, COVERED = 3, 8  # as for `Exploring`, once there are so many answers for each class
LEANING = 0.75  # less than a balanced prediction's, so that asks meet a rare class more often


class InDoubt(Exploring):
    """Asks what would most reduce the joint field's variance where the blend is in doubt.

    Before any answer all is in doubt, so it begins by covering the graph.
    """

    def __init__(self, model: Blend, state: State, random: np.random.Generator) -> None:
        super().__init__(model.subject.rows.size, state, random)
        self._model = model
        self._subject = subject = model.subject
        pool, seed = subject.joint.pool, int(random.integers(2**63))
        self._field = _core.Field(subject.joint.embedding.widths)
        self._core = _core.FieldChooser(
            subject.appeal, pool.components, np.ones(len(pool.nodes)), seed
        )
        self._scores: Floats = np.zeros((len(pool.nodes), 0), dtype=np.float32)
        self._fitted_at = 0
        self.tell(state.items, state.codes)
        self._set_pending(state.pending_items, True)

    def ask(self, limit: int, one_decision: bool) -> Array:
        count, subject = 1 if one_decision else limit, self._subject
        self._refit_if_due()
        if len(planned := self._take_planned(count)):
            self._set_pending(planned, True)
            return planned
        pending = subject.features_of(self._state.pending_items[-MOST_PENDING:])
        pool = subject.joint.pool.features
        places = self._core.ask(self._field, pool, self._scores, *pending, count, False)
        if len(places):
            return subject.pool_items[places]
        rest = np.delete(np.arange(subject.rows.size, dtype=np.int32), self._tried())
        return self._random.choice(rest, min(count, len(rest)), replace=False)

    def _refit_if_due(self) -> None:
        count, classes = len(self._state.labelled()[0]), len(self._state.classes)
        had_no_boundary = self._scores.shape[1] < 2
        if classes > 1 and (had_no_boundary or count >= REFIT_GROWTH * self._fitted_at):
            beliefs = self._model.fitted(haste=True)
            scores = beliefs.of_pool
            if self._model.balanced:
                scores = beliefs.leanings(scores, LEANING)
            self._scores = self._subject.greed * scores
            self._fitted_at = count
            self._checks = CHECKS * (count > COVERED * classes)

    def tell(self, items: Array, codes: Ints) -> None:
        self._field.tell(*self._subject.features_of(items), np.minimum(codes, 0))
        self._core.tell(places_in(self._subject.pool_items, items), codes)

    def release(self, items: Array) -> None:
        self._set_pending(items, False)

    def _set_pending(self, items: Ints, pending: bool) -> None:
        self._core.set_pending(places_in(self._subject.pool_items, items), pending)
