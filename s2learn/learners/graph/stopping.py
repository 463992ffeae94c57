"""How wrong a campaign on a graph probably is, and whether it may stop."""

import numpy as np

from s2learn._cached import cached_property
from s2learn.campaign.campaign import Campaign
from s2learn.learners.graph.beliefs import Beliefs
from s2learn.learners.graph.blend import Blend
from s2learn.learners.graph.coverage import Coverage
from s2learn.learners.graph.exploring import Exploring
from s2learn.learners.graph.field import Field
from s2learn.learners.graph.method import GraphMethod

CONFIDENCE = 0.98  # that the error is within the tolerance, if nothing is hidden
MOST_RISK = 0.05  # that a patch which alone would break the tolerance has no label


def beliefs_of(campaign: Campaign, method: GraphMethod) -> Beliefs:
    """The default method's reading of the answers, by which any method can be judged."""
    model, state = campaign.model, campaign.state
    if not isinstance(model, Field | Blend):
        model = method.default_model(state)
    return model.beliefs


def expected_error(campaign: Campaign, beliefs: Beliefs) -> float:
    """The mean chance that a node's class is not the one that the campaign predicts."""
    nodes, chances = beliefs.overview()
    predicted = campaign.model.predict(nodes, np.arange(chances.shape[1]))
    return float(1 - chances[np.arange(len(nodes)), predicted].mean())


class StoppingRule:
    """True once the error is very likely within `tolerance`, and no patch that large could hide.

    When the error seems small enough and only the proof is lacking, it sends the default chooser
    away from the boundary, to where the labels are sparsest.
    """

    def __init__(self, campaign: Campaign, method: GraphMethod, tolerance: float) -> None:
        self._campaign = campaign
        self._method = method
        self._tolerance = tolerance

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(*self._method.embedding(), self._tolerance)

    def __call__(self) -> bool:
        campaign = self._campaign
        with campaign.lock:
            if not len(campaign.state.classes):
                return False
            beliefs = beliefs_of(campaign, self._method)
            error = expected_error(campaign, beliefs)
            if error > self._tolerance:
                return False
            covered = self._coverage.chance_of_a_miss(beliefs.nodes) <= MOST_RISK
            if covered and error + beliefs.error_margin(CONFIDENCE) <= self._tolerance:
                return True
            lacks_proof = not covered or error <= self._tolerance / 2
            if lacks_proof and isinstance(campaign.chooser, Exploring):
                campaign.chooser.explore(self._coverage)
            return False
