"""A graph whose nodes have features, as a blend of models sees it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from s2learn._cached import cached_property
from s2learn._types import Floats, Ints
from s2learn.features.described import Described
from s2learn.learners.graph.features import GraphFeatures

# Each model's usual share, for features that ignore the edges and for those that follow them.
PRIORS = {"joint": (0.05, 0.6), "graph": (1.5, 0.05), "kernel": (0.03, 0.23), "linear": (0.1, 0.15)}
FOREST_PRIOR = 0.2  # for features that are all categories or heavy-tailed
GREED = 1.6


@dataclass(frozen=True)
class Sample:
    """Some nodes or rows.

    Attributes
    ----------
    columns
        Their own features, encoded.
    context
        The same, blended with those of their neighbours if the graph is more than their likeness.
    links
        A sparse row for each, adding up to 1, over the graph's nodes that stand for it.
    nodes
        The node that each is, or −1.
    settings
        Their points in the unit cube, if they are a few settings.
    """

    columns: Floats
    context: Floats
    links: Any
    nodes: Ints
    settings: Floats | None = None

    def __getitem__(self, rows: Ints) -> "Sample":
        return Sample(*(None if part is None else part[rows] for part in vars(self).values()))  # type: ignore[arg-type]


class Attributed(ABC):
    """Each part is computed when first needed. No answer changes it."""

    def __init__(self, rows: Described) -> None:
        self.rows = rows

    @property
    @abstractmethod
    def members(self) -> Ints:
        """The item that each node of the graph is, ascending."""

    @property
    @abstractmethod
    def joint(self) -> GraphFeatures:
        """The graph, with an embedding of one component that takes in the features."""

    @property
    @abstractmethod
    def plain(self) -> GraphFeatures:
        """The graph, with its own embedding."""

    @property
    @abstractmethod
    def priors(self) -> dict[str, float]:
        """The models to blend, by their names in `experts`, each with its usual share."""

    @property
    def steps(self) -> Ints | None:
        """If the rows are a few settings: each one's number of options, or 0 for a number."""
        return None

    @property
    @abstractmethod
    def appeal(self) -> Floats:
        """How much each node of the pool is favoured as an ask."""

    @property
    def greed(self) -> float:
        """A factor on the scores when asking. A blend's close calls are closer than a field's."""
        return GREED

    @abstractmethod
    def sample(self, items: Ints) -> Sample: ...

    @cached_property
    def pool(self) -> Sample:
        """A uniform sample, among which asks are chosen and over which errors are estimated."""
        return self.sample(self.pool_items)

    @cached_property
    def pool_items(self) -> Ints:
        return self.members[self.joint.pool.nodes]

    def features_of(self, items: Ints) -> tuple[Floats, Ints]:
        """Their rows of the joint embedding, and their components."""
        features = self.joint.embedding.means(self.links_of(items))
        return features, np.zeros(len(items), dtype=np.int32)

    def links_of(self, items: Ints) -> Any:
        return links_to(items, len(self.members))


def between(ends: dict[str, tuple[float, float]], share: float) -> dict[str, float]:
    return {name: first + share * (last - first) for name, (first, last) in ends.items()}


def links_to(nodes: Ints, size: int) -> Any:
    rows = np.arange(len(nodes))
    return sparse.csr_array((np.ones(len(nodes)), (rows, nodes)), shape=(len(nodes), size))


class Network(Attributed):
    """A graph that was given, with a row of features for each node."""

    def __init__(self, graph: GraphFeatures, rows: Described) -> None:
        super().__init__(rows)
        self._graph = graph

    @cached_property
    def members(self) -> Ints:
        return np.arange(self._graph.size, dtype=np.int32)

    @property
    def plain(self) -> GraphFeatures:
        return self._graph

    @cached_property
    def _columns(self) -> Floats:
        return np.asarray(self.rows.encoded(self.members))

    @cached_property
    def _spread(self) -> tuple[Floats, float]:
        from s2learn.graphs.joint import spread

        return spread(self._graph.adjacency, self._columns)

    @cached_property
    def joint(self) -> GraphFeatures:
        from s2learn.graphs.joint import USUAL_SHARE, Joint

        context, promise = self._spread
        embedding = Joint(self._graph.embedding, context).embedding(USUAL_SHARE * promise)
        return GraphFeatures(self._graph.adjacency, embedding)

    @cached_property
    def priors(self) -> dict[str, float]:
        promise, irregular = self._spread[1], 1 - self.rows.encoding.regularity
        priors = between(PRIORS, promise)
        return priors | ({"forest": FOREST_PRIOR * irregular} if irregular > 0.01 else {})

    @property
    def appeal(self) -> Floats:
        return self.joint.pool.degrees.astype(float)

    def sample(self, items: Ints) -> Sample:
        return Sample(self._columns[items], self._spread[0][items], self.links_of(items), items)
