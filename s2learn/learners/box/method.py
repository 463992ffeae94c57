"""Which model and chooser each method has in a box."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from s2learn._readings import TwoSides
from s2learn.campaign.journal.file import Journal
from s2learn.campaign.parts import Chooser, Method, Model
from s2learn.campaign.state import State
from s2learn.learners.box.auto import BoundaryChooser, LocalFits
from s2learn.learners.box.choice import Choice
from s2learn.learners.box.grid import Grid
from s2learn.learners.box.mixture import Share
from s2learn.learners.box.passive import NearestAnswers, UniformChooser
from s2learn.learners.box.random_input import RandomInput
from s2learn.learners.box.refining import RefiningChooser, RefiningVotes
from s2learn.learners.box.s2 import CellChooser, CellVotes
from s2learn.learners.box.space import Box


@dataclass(frozen=True)
class BoxMethod(Method):
    box: Box
    name: str
    resolution: int | None
    noise: float | None
    balanced: bool

    @property
    def has_lattice(self) -> bool:
        return self.name == "s2" or self.resolution is not None

    def check_space(self) -> None:
        """The paper's lattice fills a whole box, and needs an order along each axis."""
        if not self.has_lattice:
            return
        for name, axis in self.box.axes.items():
            if isinstance(axis, Choice | Share | RandomInput):
                self.refuse_on_lattice(f"{name}, which is {axis.describe()}")
        if self.box.allowed is not None:
            self.refuse_on_lattice("allowed")
        if self.balanced:
            self.refuse_on_lattice('goal="balanced"')

    def refuse_on_lattice(self, what: str) -> None:
        if self.has_lattice:
            cause = 'method="s2"' if self.name == "s2" else "resolution"
            raise ValueError(
                f"{cause} means the paper's S² on a fixed lattice over a whole box, which cannot "
                f"serve {what}; use the default method, with no resolution"
            )

    def follow(self, settings: dict[str, Any], journal: Journal | None) -> None:
        self.box.follow(settings)

    def model(self, state: State, random: np.random.Generator) -> Model:
        if self.resolution is not None:
            grid = Grid(self.box, self.resolution, self.noise)
            return CellVotes(grid, state, random, bisect=self.name != "random")
        if self.name == "s2":
            return RefiningVotes(self.box, self.noise, state, random)
        if self.name == "random" and not isinstance(state.classes, TwoSides):
            return NearestAnswers(self.box, self.noise, state, balanced=self.balanced)
        return LocalFits(self.box, self.noise, state, balanced=self.balanced)

    def chooser(
        self, state: State, random: np.random.Generator, model: Callable[[], Any]
    ) -> Chooser:
        if self.resolution is not None:
            return CellChooser(model(), state, random)
        if self.name == "s2":
            return RefiningChooser(model(), state, random)
        if self.name == "random":
            return UniformChooser(self.box.region, self.noise, state, random)
        return BoundaryChooser(model(), self.box.region, state, random)

    def chooser_at(
        self, at: Any, state: State, random: np.random.Generator, model: Callable[[], Any]
    ) -> Chooser:
        self.refuse_on_lattice("at=")
        region = self.box.slice(at)
        if self.name == "random":
            return UniformChooser(region, self.noise, state, random)
        if region.cube is self.box.cube:
            return BoundaryChooser(model(), region, state, random)
        fits = LocalFits(self.box.turned(region.cube), self.noise, state, balanced=self.balanced)
        return BoundaryChooser(fits, region, state, random)
