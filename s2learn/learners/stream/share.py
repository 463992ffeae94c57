"""How much the nodes' own features count beside the graph, as a stream's labels come."""

import numpy as np

from s2learn._labels import NO_ANSWER
from s2learn._types import Ints
from s2learn.features.described import Described
from s2learn.graphs.calibration import thinned
from s2learn.graphs.embedding import embed
from s2learn.graphs.graph import Graph
from s2learn.graphs.joint import USUAL_SHARE, Joint, spread
from s2learn.graphs.stacking import kernel_ridge, stack

SHARES = (0, 0.3, 0.6, 0.85, 0.97)
RELUCTANCE = 8  # nats, × the square of a share's distance from the one that was expected
FIRST_REVIEW, REVIEW_GROWTH, MOST_REVIEWED = 12, 1.5, 1000  # in labels
NOISE = 2  # as in the sampler's own ridge


class FeatureShare:
    """`embedding` holds until `review` returns True. One is due after `labels_left` more labels."""

    def __init__(self, graph: Graph, rows: Described) -> None:
        context, promise = spread(graph.adjacency, rows.encoded(np.arange(len(graph))))
        self._joint = Joint(embed(graph.adjacency), context)
        self.share = self._expected = USUAL_SHARE * promise
        self.embedding = self._joint.embedding(self.share)
        self.labels_left = self._reviewed_at = FIRST_REVIEW

    def review(self, told: Ints) -> bool:
        """Take the share that best predicts each label from the others. Say whether it is new."""
        self.labels_left = int((REVIEW_GROWTH - 1) * self._reviewed_at)
        self._reviewed_at += self.labels_left
        if not len(nodes := np.flatnonzero(told != NO_ANSWER)):
            return False
        nodes = nodes[thinned(told[nodes], MOST_REVIEWED)]
        targets = np.eye(told.max() + 1)[told[nodes]]

        def loss(share: float) -> float:
            rows = self._joint.rows(nodes, share).astype(float)
            held_out = kernel_ridge(rows @ rows.T, targets, NOISE)[1]
            misfit = stack(held_out[None], told[nodes], np.ones(1))[1]
            return misfit + RELUCTANCE * (share - self._expected) ** 2

        before, self.share = self.share, min([self.share, *SHARES], key=loss)
        if self.share != before:
            self.embedding = self._joint.embedding(self.share)
        return self.share != before
