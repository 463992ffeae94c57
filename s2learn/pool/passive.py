"""Random nodes, with the default method's predictor so that the comparison is fair."""

from functools import cached_property

import numpy as np

from s2learn._types import Floats
from s2learn.campaign.ledger import Ledger
from s2learn.graphs.graph import Graph
from s2learn.pool.field import Field
from s2learn.pool.s2 import GraphS2


class RandomNodes(GraphS2):
    def __init__(
        self,
        graph: Graph,
        ledger: Ledger,
        random: np.random.Generator,
        *,
        noise: float | None,
        bisect: bool = False,
    ) -> None:
        self._noise = noise
        super().__init__(graph, ledger, random, noise=None, bisect=bisect)

    @cached_property
    def _field(self) -> Field:
        return Field(self._adjacency)

    def _complete(self) -> Floats:
        return self._field.chances(*self._ledger.labelled(), len(self._ledger.classes), self._noise)
