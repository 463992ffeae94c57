"""The loop itself, with one call of the oracle at a time."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from tqdm import tqdm

from s2learn._types import Array
from s2learn.campaign.campaign import Campaign
from s2learn.campaign.run.calls import Oracle, Outcome, call
from s2learn.campaign.run.recorder import Recorder
from s2learn.campaign.run.signals import StopRequest

MAX_BATCH = 1_000_000


class Watcher(Protocol):
    def update(self) -> None:
        """Hear that there may be new answers."""

    def finish(self) -> None: ...


@dataclass(frozen=True)
class RunOptions:
    """The arguments of `run`, checked."""

    oracle: Oracle
    budget: int
    batch_size: int | None
    vectorized: bool
    skip_errors: bool
    done: Callable[[], bool] | None
    timeout: float
    progress: bool | None
    watcher: Watcher | None


class Run:
    """One call of `run`."""

    def __init__(self, campaign: Campaign, options: RunOptions) -> None:
        self._campaign = campaign
        self._options = options
        self._stop = StopRequest()
        self.recorder = Recorder(
            campaign, self._stop, vectorized=options.vectorized, skip_errors=options.skip_errors
        )
        self._deadline = time.monotonic() + options.timeout
        self._taken: list[int] = []  # asks that this run must answer, or else release
        self._next_review = 0
        self._finished = False
        self._bar: Any = None

    def run(self) -> None:
        campaign = self._campaign
        with campaign.lock:
            campaign.claim()
        campaign.set_budget(self._options.budget)
        with self._progress_bar() as self._bar, self._stop:
            try:
                self._loop()
            finally:
                campaign.give_back(self._taken)
                campaign.set_budget(None)
        if self._options.watcher is not None:
            self._options.watcher.finish()

    def _loop(self) -> None:
        options, space = self._options, self._campaign.space
        while room := self._room():
            most = min(room, options.batch_size or MAX_BATCH)
            asks, items = self._ask(most, one_decision=options.batch_size is None)
            if not asks or self._stop.signal is not None:
                return
            if options.vectorized:
                self._record(asks, items, call(options.oracle, space.present(items)))
            elif len(asks) == 1:
                self._record(asks, items, call(options.oracle, space.present_each(items)[0]))
            else:
                for row, argument in enumerate(space.present_each(items)):
                    if self._stopping():
                        return
                    rows = slice(row, row + 1)
                    self._record(asks[rows], items[rows], call(options.oracle, argument))

    def _has_calls_in_flight(self) -> bool:
        return False

    def _stopping(self) -> bool:
        return self._stop.signal is not None or time.monotonic() >= self._deadline

    def _room(self) -> int:
        """How many more answers are wanted."""
        if self._finished or self._stopping():
            return 0
        if self._options.watcher is not None:
            self._options.watcher.update()
        answers = len(self._campaign.state)
        if self._options.done is not None and answers >= self._next_review:
            self._next_review = answers + 5 + answers // 20
            self._finished = self._options.done()
        return 0 if self._finished else max(self._options.budget - answers, 0)

    def _ask(self, most: int, *, one_decision: bool = False) -> tuple[Sequence[int], Array]:
        """Asks that an earlier run left unanswered, and after those, new ones."""
        campaign = self._campaign
        if campaign.unfinished and (asks := campaign.take_unfinished(1 if one_decision else most)):
            batch: tuple[Sequence[int], Array] = asks, campaign.state.asked_items(asks)
        else:
            self._stop.nothing_at_stake = not self._has_calls_in_flight()
            try:
                batch = campaign.ask(most, one_decision)
            finally:
                self._stop.nothing_at_stake = False
        self._taken += batch[0]
        return batch

    def _record(self, asks: Sequence[int], items: Array, outcome: Outcome) -> None:
        self.recorder.record(asks, items, outcome)
        if not self._bar.disable:
            self._bar.update(len(asks))

    def _progress_bar(self) -> Any:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        progress = self._options.progress
        return tqdm(
            total=self._options.budget,
            initial=len(self._campaign.state),
            unit=" answers",
            disable=not (watched if progress is None else progress),
            delay=0 if progress else 2,
        )
