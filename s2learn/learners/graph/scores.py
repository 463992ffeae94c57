"""A field's scores, refined by the graph's local detail, and how far to trust them."""

import numpy as np
from scipy import sparse

from s2learn import _core
from s2learn._labels import NO_ANSWER
from s2learn._types import Floats, Ints
from s2learn.graphs.calibration import Opinions, trust_by_variance
from s2learn.learners.graph.features import Subgraph

SMOOTHING_STEPS = 6
TIE_BREAK = 1e-4  # of score, for the classes' shares of the labels
ENCLOSED_LEAD = 0.01  # of score, over the class that an enclosure overrules
# Terms of a node's log sharpness, fitted with the calibration's constants. They are for the share
# of its neighbours that are predicted to differ, the share of two-step walks that end at a told
# node (labels crowd where the classes are hard to tell apart), and the log of its degree.
TRUST_BY_DISSENT, TRUST_BY_CROWDING, TRUST_BY_DEGREE = -1.42, -0.66, 0.13


class LocalScores:
    """The scores in a subgraph, where `told` has a class code or `NO_ANSWER` for each node."""

    def __init__(self, ridge: _core.ComponentRidge, part: Subgraph, told: Ints) -> None:
        self._ridge = ridge
        self._part = part
        self._told = told
        field = ridge.scores(part.features, part.components)
        self.scores: Floats = np.maximum(part.diffusion.smooth(field, told, SMOOTHING_STEPS), 0)
        counts = np.bincount(told[told != NO_ANSWER], minlength=field.shape[1])
        self.scores += TIE_BREAK * counts / max(counts.sum(), 1)
        self.enclosed = np.zeros(len(told), dtype=bool)  # until `fill_enclosures`

    def opinions(self, rows: Ints | slice) -> Opinions:
        part, codes = self._part, self.scores.argmax(axis=1)
        edges = part.shares[rows]
        crowding = edges @ (part.shares @ (self._told != NO_ANSWER))
        own = np.repeat(codes[rows], np.diff(edges.indptr))
        differing = edges.data * (codes[edges.indices] != own)
        dissent = sparse.csr_array((differing, edges.indices, edges.indptr), edges.shape).sum(
            axis=1
        )
        trust = (
            trust_by_variance(self._ridge.variances(part.features[rows], part.components[rows]))
            + TRUST_BY_DISSENT * dissent
            + TRUST_BY_CROWDING * crowding
            + TRUST_BY_DEGREE * np.log(np.maximum(part.degrees[rows], 1))
        )
        return Opinions(self.scores[rows], trust)

    def fill_enclosures(self) -> None:
        """A stretch of the graph walled in by one class is that class, whatever the field says.

        A wall has the class that the diffusion holds it at, which its leaves may have outvoted.
        """
        codes = self.scores.argmax(axis=1)
        walls = np.where(self._told == NO_ANSWER, NO_ANSWER, codes)
        enclosing = self._part.diffusion.enclosures(walls)
        self.enclosed = enclosing != NO_ANSWER
        nodes = np.flatnonzero(self.enclosed & (enclosing != codes))
        self.scores[nodes, enclosing[nodes]] = self.scores[nodes].max(axis=1) + ENCLOSED_LEAD
