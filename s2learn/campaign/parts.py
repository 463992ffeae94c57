"""The parts that tell one learner from another: its space, its model and its chooser."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import Any, Protocol

import numpy as np

from s2learn._labels import Column, Label
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.journal.file import Journal
from s2learn.campaign.state import State


class Space(Protocol):
    """Converts between the user's points or nodes and items."""

    def no_items(self) -> Array: ...

    def items(self, X: Any) -> Array:
        """Check the user's X and convert it."""

    def holds(self, items: Array) -> bool:
        """Whether these items, which came from a file, are all in the space."""

    def labelled_items(self, X: Any, y: Any) -> tuple[Array, Column]:
        """Likewise, with the unchecked label that `y` gives each item."""

    def draw(self, count: int, taken: Array, random: np.random.Generator) -> Array:
        """`count` uniformly random items that are not `taken`, or as many as there are."""

    def present(self, items: Array) -> Any:
        """Items as `ask` returns them."""

    def present_each(self, items: Array) -> list[Any]:
        """Items as an oracle gets them, one a call."""

    def columns(self, items: Array) -> dict[str, Array]:
        """Items as the columns of a table."""

    def rounded_copies(
        self, items: Array, originals: Array, precision: Floats | None
    ) -> list[tuple[int, int]]:
        """Rows of `items`, each with a row of `originals` that it may stand for, closest first.

        `precision` is how far each coordinate of each item may be off, if that is known.
        """


class Model(ABC):
    """Fits the answers, and predicts. It is made from a state, and told of each later answer."""

    @abstractmethod
    def tell(self, items: Array, codes: Ints) -> None:
        """Learn from answers, which the state already holds."""

    @abstractmethod
    def predict_proba(self, items: Array) -> Floats:
        """One row an item and one column a class code. It must not affect later asks."""

    def predict(self, items: Array, order: Ints) -> Ints:
        """The place of each item's likeliest class in `order`, which lists the codes."""
        return np.asarray(self.predict_proba(items)[:, order].argmax(axis=1))

    @abstractmethod
    def cut_edges(self) -> Array:
        """Pairs of neighbouring items whose known labels differ."""


class Chooser(ABC):
    """Picks what to ask. It is made from a state, and told of each later answer and release."""

    @abstractmethod
    def ask(self, limit: int, one_decision: bool) -> Array:
        """Up to `limit` items, which become pending. None at all means that nothing is left."""

    def tell(self, items: Array, codes: Ints) -> None:  # noqa: B027
        """Hear of answers, after the model has. Those that were pending are released next."""

    def release(self, items: Array) -> None:  # noqa: B027
        """These items are no longer pending."""

    def set_budget(self, budget: int | None) -> None:  # noqa: B027
        """Hear that the campaign will end with `budget` answers, or that its end is unknown."""

    def checkpoint(self) -> dict[str, int]:
        """What the answers do not show. A later chooser finds it in the state's settings."""
        return {}


class Method(ABC):
    """Pairs a model with a chooser. Both are made again after an answer is withdrawn."""

    @abstractmethod
    def model(self, state: State, random: np.random.Generator) -> Model: ...

    @abstractmethod
    def chooser(
        self, state: State, random: np.random.Generator, model: Callable[[], Any]
    ) -> Chooser:
        """`model()` gives the campaign's model. A passive chooser never calls it."""

    def chooser_at(
        self, at: Any, state: State, random: np.random.Generator, model: Callable[[], Any]
    ) -> Chooser:
        """A chooser for one batch, which holds some axes at given values."""
        raise TypeError("at= holds axes of a box, and this learner has none")

    def follow(self, settings: dict[str, Any], journal: Journal | None) -> None:  # noqa: B027
        """Bring the space into line with the settings, whoever changed them."""

    def check(  # noqa: B027
        self, items: Array, labels: Sequence[Label | None], state: State, replaced: Collection[int]
    ) -> None:
        """Raise if these answers contradict each other, or the state's less those `replaced`."""
