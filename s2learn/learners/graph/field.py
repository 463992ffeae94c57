"""The model that the default and random methods share on a graph."""

import numpy as np

from s2learn import _core
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.parts import Model
from s2learn.campaign.state import State
from s2learn.graphs.calibration import among_seen
from s2learn.learners.graph.features import GraphFeatures
from s2learn.learners.graph.field_beliefs import FieldBeliefs


class Field(Model):
    """A Gaussian field on each component's smoothest eigenvectors, refined by local diffusion."""

    def __init__(self, graph: GraphFeatures, noise: float | None, state: State) -> None:
        self.graph = graph
        self.balanced: bool = state.settings["goal"] == "balanced"
        self._noise = noise
        self._state = state
        self.core = _core.Field(graph.embedding.widths)
        self._beliefs: FieldBeliefs | None = None
        self.tell(state.items, state.codes)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_beliefs": None}

    def tell(self, items: Array, codes: Ints) -> None:
        self._beliefs = None
        self.core.tell(*self.graph.embedding.rows(items), codes)

    def scores(self, nodes: Ints) -> Floats:
        """The field alone, with a column a class."""
        ridge, embedding = self.core.ridge(), self.graph.embedding
        if len(nodes) > self.graph.size / 8:  # to gather their features would take longer
            return ridge.scores(*embedding.rows(slice(None)))[nodes]
        return ridge.scores(*embedding.rows(nodes))

    @property
    def beliefs(self) -> FieldBeliefs:
        if self._beliefs is None:
            self._beliefs = FieldBeliefs(self.graph, self.core.ridge(), self._noise, self._state)
        return self._beliefs

    def predict_proba(self, items: Array) -> Floats:
        if self.balanced:
            return np.asarray(self.beliefs.balanced_chances[items])
        return among_seen(self.beliefs.chances[items])

    def predict(self, items: Array, order: Ints) -> Ints:
        if self.balanced:
            return super().predict(items, order)
        return np.asarray(self.beliefs.ranking[items][:, order].argmax(axis=1))

    def cut_edges(self) -> Array:
        return self.graph.cut_among(self.beliefs.nodes, self.beliefs.majorities)
