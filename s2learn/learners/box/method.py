"""Which model and chooser each method has in a box."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from s2learn.campaign.parts import Chooser, Method, Model
from s2learn.campaign.state import State
from s2learn.learners.box.auto import BoundaryChooser, LocalFits
from s2learn.learners.box.grid import Grid
from s2learn.learners.box.passive import NearestAnswers, UniformChooser
from s2learn.learners.box.refining import RefiningChooser, RefiningVotes
from s2learn.learners.box.s2 import CellChooser, CellVotes
from s2learn.learners.box.space import Box


@dataclass(frozen=True)
class BoxMethod(Method):
    box: Box
    name: str
    resolution: int | None
    noise: float | None

    def model(self, state: State, random: np.random.Generator) -> Model:
        if self.resolution is not None:
            grid = Grid(self.box, self.resolution, self.noise)
            return CellVotes(grid, state, random, bisect=self.name != "random")
        if self.name == "s2":
            return RefiningVotes(self.box, self.noise, state, random)
        if self.name == "random":
            return NearestAnswers(self.box, self.noise, state)
        return LocalFits(self.box, self.noise, state)

    def chooser(
        self, state: State, random: np.random.Generator, model: Callable[[], Any]
    ) -> Chooser:
        if self.resolution is not None:
            return CellChooser(model(), state, random)
        if self.name == "s2":
            return RefiningChooser(model(), state, random)
        if self.name == "random":
            return UniformChooser(self.box, self.noise, state, random)
        return BoundaryChooser(model(), state, random)
