"""The run loop: ask, call the oracle, tell."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from tqdm import tqdm

from s2learn._labels import NO_ANSWER, label_column
from s2learn._types import Array
from s2learn.campaign.campaign import Campaign
from s2learn.campaign.interrupts import InterruptGate

Oracle: TypeAlias = Callable[[Any], Any]

MAX_BATCH = 1_000_000
PATIENCE = 20  # calls without any answer, at the start of a run

logger = logging.getLogger("s2learn")


@dataclass(frozen=True)
class Plan:
    """The arguments of `run`, checked."""

    oracle: Oracle
    budget: int
    batch_size: int | None
    vectorized: bool
    skip_errors: bool
    done: Callable[[], bool] | None
    progress: bool | None


class Driver:
    """One call of `run`. A subclass says how the oracle is called."""

    def __init__(self, campaign: Campaign, plan: Plan) -> None:
        self._campaign = campaign
        self._plan = plan
        self._gate = InterruptGate()
        self._next_review = 0
        self._finished = False
        self._silent_calls: int | None = 0  # None once a call has given a class
        self._bar: Any = None

    def run(self) -> None:
        campaign = self._campaign
        campaign.claim()
        campaign.plan(self._plan.budget)
        with self._progress_bar() as self._bar, self._gate:
            try:
                self._loop()
            finally:
                campaign.plan(None)

    def _loop(self) -> None:
        raise NotImplementedError

    def _room(self) -> int:
        """How many more answers are wanted."""
        answers = len(self._campaign.ledger)
        if self._plan.done is not None and answers >= self._next_review and not self._finished:
            self._next_review = answers + 5 + answers // 20
            self._finished = self._plan.done()
        return 0 if self._finished else max(self._plan.budget - answers, 0)

    def _next_sites(self, most: int, one_decision: bool = False) -> Array:
        """Asks that an earlier process left unanswered, and after those, new ones."""
        campaign = self._campaign
        if not len(campaign.inherited):
            return campaign.ask(most, one_decision)
        sites, campaign.inherited = np.split(campaign.inherited, [1 if one_decision else most])
        return sites

    def _calls(self, sites: Array) -> list[tuple[Array, Any]]:
        """The sites of each call of the oracle, and its argument."""
        space = self._campaign.space
        if self._plan.vectorized:
            return [(sites, space.present(sites))]
        return [(sites[row : row + 1], x) for row, x in enumerate(space.present_each(sites))]

    def _record(self, sites: Array, result: Any) -> None:
        labels = label_column(result) if self._plan.vectorized else [result]
        if len(labels) != len(sites):
            raise ValueError(
                f"lengths differ: the oracle was asked {len(sites)} and answered {len(labels)}"
            )
        try:
            codes = self._campaign.tell(sites, labels)
        except (OSError, TypeError, ValueError) as error:
            # It was paid for, so let the user at least see it.
            site = self._campaign.space.present_each(sites[:1])[0]
            error.add_note(f"Not recorded: the answer {labels[0]!r:.200} at {site!r}")
            raise
        self._count(codes, None)

    def _record_failure(self, sites: Array, error: Exception) -> None:
        if not self._plan.skip_errors:
            raise error
        logger.warning(
            "no answer at %s: %r", self._campaign.space.present_each(sites[:1])[0], error
        )
        self._count(self._campaign.tell(sites, [None] * len(sites)), error)

    def _count(self, codes: Array, error: Exception | None) -> None:
        self._bar.update(len(codes))
        if self._silent_calls is not None:
            self._silent_calls = self._silent_calls + 1 if (codes == NO_ANSWER).all() else None
            if self._silent_calls == PATIENCE:
                cause = f"the last raised {error!r}" if error else "does it return its label?"
                raise RuntimeError(
                    f"the oracle's first {PATIENCE} calls gave no answer ({cause}); "
                    "they are recorded, so forget them to try again"
                ) from error

    def _give_back(self, sites: Array) -> None:
        # If the journal has failed, the error that stopped the run says so already.
        with suppress(OSError):
            self._campaign.release(sites)

    def _progress_bar(self) -> Any:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        progress = self._plan.progress
        return tqdm(
            total=self._plan.budget,
            initial=len(self._campaign.ledger),
            unit=" answers",
            disable=not (watched if progress is None else progress),
            delay=0 if progress else 2,
        )


class SerialDriver(Driver):
    def _loop(self) -> None:
        batch_size = self._plan.batch_size
        while room := self._room():
            sites = self._next_sites(min(room, batch_size or MAX_BATCH), batch_size is None)
            if not len(sites):
                break
            before = len(self._campaign.ledger)
            try:
                for called, argument in self._calls(sites):
                    self._evaluate(called, argument)
            except BaseException:
                self._give_back(sites[len(self._campaign.ledger) - before :])
                raise

    def _evaluate(self, sites: Array, argument: Any) -> None:
        try:
            result = self._gate.call(self._plan.oracle, argument)
        except Exception as error:
            self._record_failure(sites, error)
        else:
            self._record(sites, result)
