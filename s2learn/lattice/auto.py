"""The default method in a box: local Gaussian processes that trace the boundary."""

import numpy as np
from scipy.spatial import KDTree

from s2learn import _core
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.ledger import Ledger
from s2learn.campaign.strategy import Strategy
from s2learn.lattice.box import Box


class Tracing(Strategy):
    def __init__(
        self,
        box: Box,
        noise: float | None,
        ledger: Ledger,
        random: np.random.Generator,
        notes: dict[str, int],
    ) -> None:
        self._box = box
        self._ledger = ledger
        seed = int(random.integers(2**63))
        self._core = _core.Tracer(box.steps, -1 if noise is None else noise, seed)
        # Of earlier data, take half to have been spread about the box.
        self._core.explored = notes.get("explored", len(ledger) // 2)
        self.tell(ledger.sites, ledger.codes)
        self._core.hold(box.to_unit(ledger.pending))

    def ask(self, limit: int, one_decision: bool) -> Array:
        return self._box.from_unit(self._core.ask(1 if one_decision else limit))

    def tell(self, sites: Array, codes: Ints) -> None:
        self._core.tell(self._box.to_unit(sites), codes)

    def release(self, sites: Array) -> None:
        self._core.release(self._box.to_unit(sites))

    def predict(self, sites: Array, order: Ints) -> Ints:
        return np.asarray(np.argsort(order)[self._core.predict(self._box.to_unit(sites))])

    def predict_proba(self, sites: Array) -> Floats:
        return self._core.chances(self._box.to_unit(sites))

    def notes(self) -> dict[str, int]:
        return {"explored": self._core.explored}

    def expected_error(self) -> float:
        return self._core.expected_error()

    def noise_rate(self) -> float:
        return self._core.noise_rate()

    def cut_edges(self) -> Array:
        """Pairs of differing answers with no other answer in the ball that they span."""
        sites, codes = self._ledger.labelled()
        if len(sites) < 2:
            return np.empty((0, 2, sites.shape[1]))
        points = self._box.to_unit(sites)
        tree = KDTree(points)
        near = tree.query(points, k=min(len(points), 4 * self._box.dimension + 1))[1]
        rows, ranks = np.nonzero(codes[near] != codes[:, None])
        pairs = np.unique(np.sort(np.column_stack([rows, near[rows, ranks]])), axis=0)
        ends = points[pairs]
        radii = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) / 2
        return np.asarray(sites[pairs[tree.query(ends.mean(axis=1))[0] >= radii * (1 - 1e-9)]])
