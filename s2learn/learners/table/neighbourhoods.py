"""A table's rows, joined to their nearest neighbours."""

from typing import Any

import numpy as np
from scipy import sparse

from s2learn._cached import cached_property
from s2learn._types import Floats, Ints
from s2learn.features.described import Described
from s2learn.features.rows import Rows, take
from s2learn.features.settings import Settings
from s2learn.graphs.neighbours import knn_graph
from s2learn.graphs.search import Nearest
from s2learn.learners.graph.attributed import Attributed, Sample, between, links_to
from s2learn.learners.graph.features import GraphFeatures, places_in

COLUMNS_SHARE, MANY_COLUMNS, COLUMNS_WIDTH = 0.15, 16, 48  # in the joint embedding
# Each model's usual share, for the least regular table and for the most.
PRIORS = {
    "graph": (0.1, 0.9),
    "linear": (0.6, 0.35),
    "loose linear": (0.1, 0.05),
    "kernel": (0.25, 0.3),
    "broad kernel": (0.15, 0.15),
    "forest": (0.6, 0.15),
}
NEARNESS = 4  # the power of the distance by which the weight of a link falls
GREED = 2.5
BLOCK_PRIOR = 0.2  # for a model of the text alone, or of the other columns alone


class Neighbourhoods(Attributed):
    """Unless it must be `whole`, the graph of a large table has only a sample of its rows.

    Any other row, like a new one, is linked to its nearest in the graph.
    """

    def __init__(self, rows: Described, k: int, whole: bool) -> None:
        super().__init__(rows)
        self._k = k
        self._members = (np.arange(rows.size) if whole else rows.sample).astype(np.int32)

    @property
    def members(self) -> Ints:
        return self._members

    @cached_property
    def _columns(self) -> Floats:
        if len(self.members) == len(self.rows.sample):
            return self.rows.encoding.encoded
        return np.asarray(self.rows.encoded(self.members))

    def _compared(self, columns: Floats) -> Floats:
        """Text alone, if there is any. One category beside it would cut the graph in pieces."""
        return columns[:, [*self.rows.encoding.blocks.values()][-1]]

    @cached_property
    def plain(self) -> GraphFeatures:
        return GraphFeatures(knn_graph(self._compared(self._columns), self._k).adjacency)

    @cached_property
    def joint(self) -> GraphFeatures:
        from s2learn.graphs.joint import Joint, main_directions

        columns = main_directions(self._columns, COLUMNS_WIDTH)
        # A few columns would only draw the asks to their extremes.
        share = COLUMNS_SHARE * min(columns.shape[1] / MANY_COLUMNS, 1)
        embedding = Joint(self.plain.embedding, columns).embedding(share)
        return GraphFeatures(self.plain.adjacency, embedding)

    @cached_property
    def priors(self) -> dict[str, float]:
        from s2learn.features.encoding import PLAIN

        encoding = self.rows.encoding
        priors = between(PRIORS, encoding.regularity)
        if len(encoding.blocks) > 1:
            priors |= {f"kernel on {name}": BLOCK_PRIOR for name in encoding.blocks}
            priors |= {f"forest on {PLAIN}": 2 * BLOCK_PRIOR} if PLAIN in encoding.blocks else {}
        return priors

    @cached_property
    def _settings(self) -> Settings | None:
        return Settings.of(self.rows)

    @property
    def steps(self) -> Ints | None:
        return None if self._settings is None else self._settings.steps

    @property
    def appeal(self) -> Floats:
        """Less than in a network, since a hub of such a graph may only be a row near the mean."""
        return np.sqrt(self.joint.pool.degrees)

    @property
    def greed(self) -> float:
        """Higher among many columns, where covering the graph says less about the classes."""
        return super().greed if self._settings else GREED

    def sample(self, items: Ints) -> Sample:
        nodes = places_in(self.members, items)
        columns, outside = self._columns[nodes], nodes < 0
        if outside.any():
            columns[outside] = self.rows.encoded(items[outside])
        settings = self._settings(take(self.rows.rows, items)) if self._settings else None
        return Sample(columns, columns, self._links(columns, nodes), nodes, settings)

    def new_sample(self, rows: Rows) -> Sample:
        columns, nodes = self.rows.encoding(rows), np.full(rows.shape[0], -1)
        settings = self._settings(rows) if self._settings else None
        return Sample(columns, columns, self._links(columns, nodes), nodes, settings)

    def links_of(self, items: Ints) -> Any:
        nodes = places_in(self.members, items)
        return self.sample(items).links if (nodes < 0).any() else links_to(nodes, len(self.members))

    def _links(self, columns: Floats, nodes: Ints) -> Any:
        inside, outside = np.flatnonzero(nodes >= 0), np.flatnonzero(nodes < 0)
        links = links_to(nodes[inside], len(self.members))
        if not len(outside):
            return links
        distances, nearest = self._search(
            self._compared(columns[outside]), min(self._k, len(self.members))
        )
        # The nearest count most, and a copy of a row counts alone.
        weights = (distances + 1e-9 * (1 + distances[:, -1:])).astype(float) ** -NEARNESS
        weights /= weights.sum(axis=1, keepdims=True)
        starts = np.arange(len(outside) + 1) * nearest.shape[1]
        others = sparse.csr_array(
            (weights.ravel(), nearest.ravel(), starts), (len(outside), links.shape[1])
        )
        return sparse.vstack([links, others], format="csr")[np.argsort([*inside, *outside])]

    @cached_property
    def _search(self) -> Nearest:
        return Nearest(self._compared(self._columns))
