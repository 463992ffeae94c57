"""Whether a patch of another class could still lie between the labels."""

import math

import numpy as np

from s2learn._types import Floats, Ints
from s2learn.graphs.embedding import Embedding
from s2learn.graphs.regions import regions
from s2learn.learners.graph.features import places_in

MOST_REGIONS = 400


class Coverage:
    """Judges the labels against a hidden patch that holds just over `share` of the nodes.

    Labels crowd at boundaries, so their number alone proves nothing. They are taken to be uniform
    only within regions of about the patch's size. `members` has the item of each row of the
    embedding, and labels elsewhere do not count.
    """

    def __init__(self, embedding: Embedding, members: Ints, share: float) -> None:
        self._members = members
        count = min(1 / share, MOST_REGIONS)
        size = len(embedding.components)
        numbers = regions(embedding, count)
        # A patch would span many of the smaller components, so these count as one region.
        numbers[embedding.sizes[embedding.components] < size / count / 2] = -1
        _, self._regions, self._sizes = np.unique(numbers, return_inverse=True, return_counts=True)
        self._patch = math.floor(share * size) + 1

    def chance_of_a_miss(self, labelled: Ints) -> float:
        """That no label would be in such a patch, wherever it lay."""
        return float(self._misses(self._counts(labelled)) @ self._sizes / len(self._regions))

    def gaps(self, tried: Ints, count: int, random: np.random.Generator) -> Ints:
        """Up to `count` nodes not yet `tried`, each from the region that is then least covered."""
        counts, free = self._counts(tried), np.ones(len(self._regions), dtype=bool)
        free[self._rows(tried)] = False
        nodes = np.empty(min(count, int(free.sum())), dtype=np.int32)
        for row in range(len(nodes)):
            region = np.argmin(counts / self._sizes)
            nodes[row] = random.choice(np.flatnonzero(free & (self._regions == region)))
            free[nodes[row]] = False
            counts[region] += 1
        return self._members[nodes]

    def _rows(self, nodes: Ints) -> Ints:
        rows = places_in(self._members, np.unique(nodes))
        return rows[rows >= 0]

    def _counts(self, nodes: Ints) -> Ints:
        return np.bincount(self._regions[self._rows(nodes)], minlength=len(self._sizes))

    def _misses(self, counts: Ints) -> Floats:
        return np.asarray((1 - counts / self._sizes) ** self._patch)
