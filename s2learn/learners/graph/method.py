"""Which model and chooser each method has on a graph."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from s2learn._labels import Label
from s2learn._types import Array, Ints
from s2learn.campaign.parts import Chooser, Method, Model
from s2learn.campaign.state import State
from s2learn.graphs.embedding import Embedding
from s2learn.learners.graph.attributed import Attributed
from s2learn.learners.graph.auto import CoverThenCut
from s2learn.learners.graph.blend import Blend
from s2learn.learners.graph.doubt import InDoubt
from s2learn.learners.graph.features import GraphFeatures
from s2learn.learners.graph.field import Field
from s2learn.learners.graph.s2 import MidpointChooser, NodeVotes, RandomChooser


@dataclass
class GraphMethod(Method):
    """`subject` is a bare graph, or one whose nodes have features."""

    nodes: Array
    subject: GraphFeatures | Attributed
    name: str
    noise: float | None

    @property
    def graph(self) -> GraphFeatures:
        return self.subject if isinstance(self.subject, GraphFeatures) else self.subject.plain

    def model(self, state: State, random: np.random.Generator) -> Model:
        if self.name == "s2":
            return NodeVotes(self.graph.adjacency, self.noise, state, random)
        return self.default_model(state)

    def default_model(self, state: State) -> Field | Blend:
        if isinstance(self.subject, GraphFeatures):
            return Field(self.subject, self.noise, state)
        return Blend(self.subject, self.noise, state)

    def chooser(
        self, state: State, random: np.random.Generator, model: Callable[[], Any]
    ) -> Chooser:
        if self.name == "s2":
            return MidpointChooser(model(), state)
        if self.name == "random":
            return RandomChooser(len(self.nodes), state, random)
        chooser = CoverThenCut if isinstance(self.subject, GraphFeatures) else InDoubt
        return chooser(model(), state, random)

    def embedding(self) -> tuple[Embedding, Ints]:
        """The default model's, and the item of each of its rows."""
        if isinstance(subject := self.subject, GraphFeatures):
            return subject.embedding, np.arange(subject.size, dtype=np.int32)
        return subject.joint.embedding, subject.members

    def check(
        self, items: Array, labels: Sequence[Label | None], state: State, replaced: Collection[int]
    ) -> None:
        """Unless answers can be wrong, a node has one label."""
        if self.noise:
            return
        same = np.flatnonzero(np.isin(state.told_items, items)) + 1
        earlier = sorted(set(same.tolist()) - state.withdrawn - set(replaced))
        nodes = [*state.told_items[[answer - 1 for answer in earlier]].tolist(), *items.tolist()]
        told: dict[int, Label] = {}
        for node, label in zip(nodes, [*state.labels_of(earlier), *labels], strict=True):
            if label is not None and told.setdefault(node, label) != label:
                raise ValueError(
                    f"node {self.nodes[[node]].tolist()[0]!r} is labelled both {told[node]!r} and "
                    f"{label!r}; call forget on it to correct a slip, or set noise if answers can "
                    "be wrong"
                )
