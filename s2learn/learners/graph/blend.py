"""The default model of nodes or rows with features: several models, weighed by the answers."""

from typing import TYPE_CHECKING

import numpy as np

from s2learn import _core
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.parts import Model
from s2learn.campaign.state import State
from s2learn.learners.graph.attributed import Attributed
from s2learn.learners.graph.beliefs import Votes
from s2learn.learners.graph.features import places_in

if TYPE_CHECKING:
    from s2learn.learners.graph.blend_beliefs import BlendBeliefs
    from s2learn.learners.graph.forecasts import Forecasts

CHUNK = 20_000  # rows that are scored at a time
MOST_IN_BOX, MOST_BOX_CLASSES = 1000, 30  # answers and classes, beyond which the box is too slow


class Blend(Model):
    def __init__(self, subject: Attributed, noise: float | None, state: State) -> None:
        self.subject = subject
        self.balanced: bool = state.settings["goal"] == "balanced"
        self._noise = noise
        self._state = state
        self._beliefs: BlendBeliefs | None = None
        self._box: _core.BoxModel | None = None
        self._in_box = 0
        self._forecasts: Forecasts | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_beliefs": None, "_forecasts": None}

    def tell(self, items: Array, codes: Ints) -> None:
        self._beliefs = None

    @property
    def beliefs(self) -> "BlendBeliefs":
        if self._beliefs is None:
            self._beliefs = self.fitted(haste=False)
        return self._beliefs

    def fitted(self, haste: bool) -> "BlendBeliefs":
        # Imported here because scikit-learn is slow to load.
        from s2learn.learners.graph.blend_beliefs import BlendBeliefs
        from s2learn.learners.graph.forecasts import Forecasts

        self._forecasts = self._forecasts or Forecasts(self.subject, self._state)
        box = self._updated_box()
        return BlendBeliefs(self.subject, self._noise, self._state, box, self._forecasts, haste)

    def _updated_box(self) -> _core.BoxModel | None:
        """Unlike the other models, it learns one answer at a time."""
        steps, (items, codes) = self.subject.steps, self._state.labelled()
        if steps is None or len(items) > MOST_IN_BOX or len(self._state.classes) > MOST_BOX_CLASSES:
            return None
        box, self._box = self._box, None  # since an interrupted one is of no use
        if box is None:
            box = _core.BoxModel(steps, self._noise or -1, steps > 0, steps < 0, None, np.nan)
            self._in_box = 0
        if len(new := items[self._in_box :]):
            points = self.subject.sample(new).settings
            assert points is not None
            box.tell(points, codes[self._in_box :], np.empty((len(new), 0)))
        self._in_box, self._box = len(items), box
        return box

    def predict_proba(self, items: Array) -> Floats:
        return self.beliefs.shown(self.beliefs.scores_of(items), items)

    def predict(self, items: Array, order: Ints) -> Ints:
        ranking = self.beliefs.with_told(
            self.beliefs.leanings(self.beliefs.scores_of(items)), items
        )
        return np.asarray(ranking[:, order].argmax(axis=1))

    def cut_edges(self) -> Array:
        members, votes = self.subject.members, Votes(self._state)
        nodes = places_in(members, votes.nodes)
        return members[
            self.subject.plain.cut_among(nodes[nodes >= 0], votes.majorities[nodes >= 0])
        ]
