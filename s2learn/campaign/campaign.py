"""Keeps a ledger and a strategy in step."""

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

import numpy as np

from s2learn._labels import Classes, Column
from s2learn._locked import Locked
from s2learn._types import Array, Floats, Ints
from s2learn.campaign.ledger import Ledger, keys_of
from s2learn.campaign.strategy import Space, Strategy

StrategyFactory: TypeAlias = Callable[[Ledger, np.random.Generator, dict[str, int]], Strategy]
Check: TypeAlias = Callable[[Array, Column, Ledger], None]  # raises if answers contradict a ledger


class Campaign(Locked):
    """A learner's state, and every change to it, in terms of sites that are already checked."""

    def __init__(
        self, space: Space, make_strategy: StrategyFactory, check: Check, seed: int
    ) -> None:
        super().__init__()
        self.space = space
        self.ledger = Ledger(space.no_sites())
        self._make_strategy = make_strategy
        self._check = check
        self._seed = seed
        self._asks = 0
        self.inherited = space.no_sites()  # asks that an earlier process left pending
        self._notes: dict[str, int] = {}
        self._strategy: Strategy | None = None

    @property
    def strategy(self) -> Strategy:
        """Built when first needed. Hold the lock while using it."""
        if self._strategy is None:
            # A fresh stream, or a rebuilt strategy would draw its first points again.
            random = np.random.default_rng([self._seed, self._asks])
            self._strategy = self._make_strategy(self.ledger, random, self._notes)
        return self._strategy

    def prepare(self) -> None:
        """Build the strategy now, so that its memory is claimed before any answer is paid for."""
        with self.lock:
            self._strategy = self.strategy

    def ask(self, limit: int, one_decision: bool = False) -> Array:
        with self.lock:
            batches = [self.space.no_sites()]
            try:
                while limit > 0:
                    sites = self.strategy.ask(limit, one_decision)
                    batches.append(sites)
                    self.ledger.hold(sites)
                    self._asks += len(sites)
                    limit = 0 if one_decision or not len(sites) else limit - len(sites)
            except BaseException:
                self.ledger.release(np.concatenate(batches))
                self._discard_strategy()
                raise
            return batches[1] if len(batches) == 2 else np.concatenate(batches)

    def accept(self, sites: Array, labels: Column) -> None:
        """Take answers from the user, who unlike the run loop may repeat or contradict others."""
        with self.lock:
            self._check(sites, labels, self.ledger)
            self.tell(sites, labels)

    def tell(self, sites: Array, labels: Column) -> Ints:
        """Check the labels, record them and return their codes."""
        with self.lock:
            codes, classes = self.ledger.classes.encode(labels)
            try:
                self.ledger.append(sites, codes, classes)
                released = self._end_pending(sites)
                if self._strategy is not None:
                    self._strategy.tell(sites, codes)
                    self._strategy.release(released)
            except BaseException:
                self._discard_strategy()
                raise
            return codes

    def plan(self, budget: int | None) -> None:
        with self.lock:
            if budget is not None or self._strategy is not None:
                self.strategy.plan(budget)

    def release(self, sites: Array) -> None:
        with self.lock:
            released = self._end_pending(sites)
            if self._strategy is not None:
                self._strategy.release(released)

    def restart(self, sites: Array, labels: Column) -> None:
        with self.lock:
            Classes().encode(labels)
            self._check(sites, labels, Ledger(self.space.no_sites()))
            self.ledger = Ledger(self.space.no_sites())
            self._strategy, self._notes, self._asks = None, {}, 0
            self.tell(sites, labels)

    def forget(self, sites: Array) -> None:
        with self.lock:
            self._keep_only(~_among(keys_of(self.ledger.sites), self._answered_at(sites)))

    def _answered_at(self, sites: Array) -> set[Hashable]:
        """The keys of the answers that these sites stand for."""
        told = self.ledger.sites
        strays = sites[~_among(keys_of(sites), set(keys_of(told)))]
        places = self.space.stand_ins(strays, told)
        if (places < 0).any():
            site = self.space.present_each(strays[places < 0])[0]
            raise ValueError(f"there is no answer at {site!r} to forget")
        return {*keys_of(sites), *keys_of(told[places])}

    def _keep_only(self, kept: Array) -> None:
        self._discard_strategy()
        self.ledger.keep_only(kept)

    def claim(self) -> None:
        """Get ready to write, where other processes could have."""

    def close(self) -> None:
        """Let go of any file."""

    def predict_proba(self, sites: Array) -> Floats:
        """One column a class, by ascending label."""
        with self.lock:
            self.require_a_class()
            return self.strategy.predict_proba(sites)[:, self.ledger.classes.order()]

    def predict(self, sites: Array) -> Ints:
        """The place of each site's likeliest class among the labels in ascending order."""
        with self.lock:
            self.require_a_class()
            return self.strategy.predict(sites, self.ledger.classes.order())

    def require_a_class(self) -> None:
        if not len(self.ledger.classes):
            # Imported here because scikit-learn is slow to load.
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("no answer has given a class yet: call tell or run first")

    def _end_pending(self, sites: Array) -> Array:
        found = self.ledger.release(sites)
        if all(found):
            return sites
        matched = np.array(found)
        released: Array = sites[matched]
        if self.ledger.has_pending:
            pending = self.ledger.pending
            places = self.space.stand_ins(sites[~matched], pending)
            originals = pending[places[places >= 0]]
            released = np.concatenate([released, originals[self.ledger.release(originals)]])
        return released

    def _discard_strategy(self) -> None:
        if self._strategy is not None:
            self._notes = self._strategy.notes()
        self._strategy = None


def _among(keys: list[Any], chosen: set[Any]) -> Array:
    return np.array([key in chosen for key in keys], dtype=bool)
