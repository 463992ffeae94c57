"""The passive baseline: uniform points, and the vote of the nearest answers."""

import numpy as np
from scipy.spatial import KDTree

from s2learn._types import Array, Floats, Ints
from s2learn.campaign.parts import Chooser, Model
from s2learn.campaign.state import State
from s2learn.graphs.balance import balanced
from s2learn.learners.box.region import Region
from s2learn.learners.box.space import Box

NEIGHBOUR_COUNTS = (1, 3, 5, 9, 15, 25, 41, 65, 101, 161)
LEAP = 0x9E3779B97F4A7C15  # draws; odd, since strides of a power of two give related numbers


class UniformChooser(Chooser):
    def __init__(
        self, region: Region, noise: float | None, state: State, random: np.random.Generator
    ) -> None:
        self._region = region
        self._noise = noise
        self._state = state
        self._random = random

    def ask(self, limit: int, one_decision: bool) -> Array:
        state, count = self._state, 1 if one_decision else limit
        if not self._region.is_grid or state.settings.get("level"):
            return self._region.sample(count, self._random)
        taken = np.concatenate([state.pending_items, state.items[: 0 if self._noise else None]])
        return self._region.sample_others(count, taken, self._random)

    def tell(self, items: Array, codes: Ints) -> None:
        # They may be what an earlier campaign drew with this seed, so leap to a fresh stretch.
        self._random.bit_generator.advance(len(items) * LEAP)  # type: ignore[attr-defined]


class NearestAnswers(Model):
    def __init__(self, box: Box, noise: float | None, state: State, *, balanced: bool) -> None:
        self._balanced = balanced
        self._box = box
        self._noise = noise
        self._state = state
        self._vote: NeighbourVote | None = None

    def tell(self, items: Array, codes: Ints) -> None:
        self._vote = None

    def predict_proba(self, items: Array) -> Floats:
        if self._vote is None:
            self._vote = NeighbourVote(
                self._box, *self._state.labelled(), exact=self._noise == 0, balance=self._balanced
            )
        return self._vote.shares(items)

    def cut_edges(self) -> Array:
        return np.empty((0, 2, len(self._box.names)))


class NeighbourVote:
    """k nearest neighbours, with the k that best predicts each answer from the others."""

    def __init__(
        self, box: Box, items: Floats, codes: Ints, *, exact: bool, balance: bool = False
    ) -> None:
        self._box = box
        points = box.cube.euclidean(box.to_unit(items))
        self._tree = KDTree(points)
        self._codes = codes
        self._class_count = codes.max() + 1
        # The answers are uniform, so their counts measure the classes.
        self._sizes = np.bincount(codes) * 1.0 if balance else np.ones(self._class_count)
        self._count = 1
        counts = [k for k in NEIGHBOUR_COUNTS if k < len(points) / 4]
        if counts and not exact:
            trial = slice(0, 20_000)
            others = self._neighbours(points[trial], counts[-1] + 1)[:, 1:]
            worth = 1 / self._sizes[codes[trial]]
            right = [worth @ (self._tally(others[:, :k]).argmax(1) == codes[trial]) for k in counts]
            self._count = counts[int(np.argmax(right))]

    def winners(self, items: Floats) -> Ints:
        return np.asarray(self.shares(items).argmax(axis=1))

    def shares(self, items: Floats) -> Floats:
        points = self._box.cube.euclidean(self._box.to_unit(items))
        chunks = np.array_split(points, len(points) * self._count // 2**22 + 1)
        return np.concatenate([self._tally(self._neighbours(x, self._count)) for x in chunks])

    def _neighbours(self, points: Floats, count: int) -> Ints:
        return np.asarray(self._codes[self._tree.query(points, k=range(1, count + 1))[1]])

    def _tally(self, codes: Ints) -> Floats:
        votes = [(codes == code).mean(axis=1) for code in range(self._class_count)]
        return balanced(np.column_stack(votes), self._sizes)
