"""The paper's S² on a graph, and the passive baseline."""

from typing import Any

import numpy as np
from scipy import sparse

from s2learn import _core
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.parts import Chooser, Model
from s2learn.campaign.state import State
from s2learn.graphs.harmonic import harmonic
from s2learn.learners.votes import votes_for

FAILURE_CHANCE = 0.05  # ε: that any node's majority is wrong


def s2_core(
    adjacency: Any,
    state: State,
    random: np.random.Generator,
    *,
    votes: int = 1,
    bisect: bool = True,
) -> _core.GraphS2:
    """S² with the state's answers. Unless it may `bisect`, it asks random nodes."""
    core = _core.GraphS2(
        _core.Adjacency(adjacency.indptr, adjacency.indices),
        votes=votes,
        blanks=1,
        in_flight=1,
        bisect=bisect,
        seed=int(random.integers(2**63)),
    )
    core.tell(state.items, state.codes)
    return core


class NodeVotes(Model):
    """Each told node has the majority of its answers, and the others the harmonic function."""

    def __init__(
        self, adjacency: Any, noise: float | None, state: State, random: np.random.Generator
    ) -> None:
        self._adjacency = adjacency
        self._state = state
        votes = votes_for(noise, adjacency.shape[0] / FAILURE_CHANCE)
        self.core = s2_core(adjacency, state, random, votes=votes)
        self._chances: Floats | None = None

    def tell(self, items: Array, codes: Ints) -> None:
        self._chances = None
        self.core.tell(items, codes)

    def predict_proba(self, items: Array) -> Floats:
        if self._chances is None:
            nodes, codes, _ = self.core.standings().T
            self._chances = harmonic(self._adjacency, nodes, codes, len(self._state.classes))
        return np.asarray(self._chances[items])

    def cut_edges(self) -> Array:
        return self.core.cut_edges()


class MidpointChooser(Chooser):
    """Asks the midpoint of the shortest path between the model's different labels."""

    def __init__(self, model: NodeVotes, state: State) -> None:
        self._core = model.core
        self._core.hold(state.pending_items)

    def ask(self, limit: int, one_decision: bool) -> Array:
        return self._core.ask(limit, one_decision)

    def release(self, items: Array) -> None:
        self._core.release(items)


class RandomChooser(Chooser):
    """Asks uniformly among the nodes that are neither answered nor pending."""

    def __init__(self, size: int, state: State, random: np.random.Generator) -> None:
        self._core = s2_core(sparse.csr_array((size, size)), state, random, bisect=False)
        self._core.hold(state.pending_items)

    def ask(self, limit: int, one_decision: bool) -> Array:
        return self._core.ask(limit, one_decision)

    def tell(self, items: Array, codes: Ints) -> None:
        self._core.tell(items, codes)

    def release(self, items: Array) -> None:
        self._core.release(items)
