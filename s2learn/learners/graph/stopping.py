"""How wrong a campaign on a graph probably is, and whether it may stop."""

from functools import cached_property

import numpy as np

from s2learn.campaign.campaign import Campaign
from s2learn.learners.graph.auto import CoverThenCut
from s2learn.learners.graph.beliefs import Beliefs
from s2learn.learners.graph.coverage import Coverage
from s2learn.learners.graph.features import GraphFeatures
from s2learn.learners.graph.field import Field

CONFIDENCE = 0.98  # that the error is within the tolerance, if nothing is hidden
MOST_RISK = 0.05  # that a patch which alone would break the tolerance has no label


def beliefs_of(campaign: Campaign, graph: GraphFeatures) -> Beliefs:
    """The default method's reading of the answers, by which any method can be judged."""
    model, state = campaign.model, campaign.state
    if not isinstance(model, Field):
        model = Field(graph, state.settings["noise"], state)
    return model.beliefs


def expected_error(campaign: Campaign, beliefs: Beliefs) -> float:
    """The mean chance that a node's class is not the one that the campaign predicts."""
    nodes, codes = map(np.arange, beliefs.chances.shape)
    return float(1 - beliefs.chances[nodes, campaign.model.predict(nodes, codes)].mean())


class StoppingRule:
    """True once the error is very likely within `tolerance`, and no patch that large could hide.

    When the error seems small enough and only the proof is lacking, it sends the default chooser
    away from the boundary, to where the labels are sparsest.
    """

    def __init__(self, campaign: Campaign, graph: GraphFeatures, tolerance: float) -> None:
        self._campaign = campaign
        self._graph = graph
        self._tolerance = tolerance

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(self._graph.embedding, self._tolerance)

    def __call__(self) -> bool:
        campaign = self._campaign
        with campaign.lock:
            if not len(campaign.state.classes):
                return False
            beliefs = beliefs_of(campaign, self._graph)
            error = expected_error(campaign, beliefs)
            if error > self._tolerance:
                return False
            covered = self._coverage.chance_of_a_miss(beliefs.nodes) <= MOST_RISK
            if covered and error + beliefs.error_margin(CONFIDENCE) <= self._tolerance:
                return True
            lacks_proof = not covered or error <= self._tolerance / 2
            if lacks_proof and isinstance(campaign.chooser, CoverThenCut):
                campaign.chooser.explore(self._coverage)
            return False
