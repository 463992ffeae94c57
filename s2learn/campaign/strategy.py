"""The two things that tell learners apart: where they ask, and how they choose."""

from abc import ABC, abstractmethod
from typing import Any, Protocol

import numpy as np

from s2learn._labels import Column
from s2learn._tables import Table
from s2learn._types import Array, Floats, Ints


class Space(Protocol):
    """Converts between the user's points or nodes and sites."""

    def no_sites(self) -> Array: ...

    def sites(self, X: Any) -> Array:
        """Check the user's X and convert it."""

    def labelled_sites(self, X: Any, y: Any) -> tuple[Array, Column]:
        """Likewise, with the unchecked label that `y` gives each site."""

    def present(self, sites: Array) -> Any:
        """Sites as `ask` returns them."""

    def present_each(self, sites: Array) -> list[Any]:
        """Sites as an oracle gets them, one a call."""

    def columns(self, sites: Array) -> dict[str, Array]:
        """Sites as the columns of a table."""

    def stand_ins(self, sites: Array, among: Array) -> Ints:
        """For each site, the row of `among` that it is a rounded copy of, or −1."""

    def read_rows(self, table: Table, asked: Array) -> Array:
        """The sites in a user's table. One that is an ask to the digits shown is that ask."""

    def check_rows(self, table: Table, sites: Array) -> None:
        """Raise unless the table shows these sites, as far as it shows any."""


class Strategy(ABC):
    """Chooses what to ask, and predicts.

    A strategy holds nothing that cannot be rebuilt from the ledger and its `notes`. The ledger is
    updated before each `tell` and `release`, and after each `ask`.
    """

    @abstractmethod
    def ask(self, limit: int, one_decision: bool) -> Array:
        """Up to `limit` sites, which become pending. None at all means that nothing is left."""

    @abstractmethod
    def tell(self, sites: Array, codes: Ints) -> None:
        """Learn from answers. Those that were pending are released next."""

    @abstractmethod
    def release(self, sites: Array) -> None:
        """These sites are no longer pending."""

    @abstractmethod
    def predict_proba(self, sites: Array) -> Floats:
        """One row a site and one column a class code. It must not affect later asks."""

    def predict(self, sites: Array, order: Ints) -> Ints:
        """The place of each site's likeliest class in `order`, which lists the codes."""
        return np.asarray(self.predict_proba(sites)[:, order].argmax(axis=1))

    @abstractmethod
    def cut_edges(self) -> Array:
        """Pairs of neighbouring sites whose known labels differ."""

    def plan(self, budget: int | None) -> None:  # noqa: B027
        """Hear that the ledger will end with `budget` answers, or that its end is unknown."""

    def notes(self) -> dict[str, int]:
        """What a rebuilt strategy should know, besides the ledger."""
        return {}
