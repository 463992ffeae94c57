"""The run loop: ask, call the oracle, tell."""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from tqdm import tqdm

from s2learn._labels import NO_ANSWER, label_column
from s2learn._types import Array
from s2learn.campaign.campaign import Campaign
from s2learn.campaign.interrupts import InterruptGate

Oracle: TypeAlias = Callable[[Any], Any]

MAX_BATCH = 1_000_000
PATIENCE = 20  # calls without any answer, at the start of a run


class Driver:
    """One call of `run`."""

    def __init__(
        self,
        campaign: Campaign,
        oracle: Oracle,
        budget: int,
        *,
        vectorized: bool,
        done: Callable[[], bool] | None,
    ) -> None:
        self._campaign = campaign
        self._oracle = oracle
        self._budget = budget
        self._vectorized = vectorized
        self._done = done
        self._next_review = 0
        self._gate = InterruptGate()
        self._silent_calls: int | None = 0  # None once a call has given a class

    def run(self, batch_size: int | None, progress: bool | None) -> None:
        campaign = self._campaign
        campaign.plan(self._budget)
        with self._progress_bar(progress) as bar, self._gate:
            try:
                while room := self._room():
                    limit = min(room, batch_size or MAX_BATCH)
                    sites = campaign.ask(limit, one_decision=batch_size is None)
                    if not len(sites):
                        break
                    self._evaluate(sites, bar)
            finally:
                campaign.plan(None)

    def _room(self) -> int:
        """How many more answers are wanted."""
        answers = len(self._campaign.ledger)
        if self._done is not None and answers >= self._next_review:
            self._next_review = answers + 5 + answers // 20
            if self._done():
                return 0
        return max(self._budget - answers, 0)

    def _evaluate(self, sites: Array, bar: Any) -> None:
        space = self._campaign.space
        done = 0
        try:
            for argument in (
                [space.present(sites)] if self._vectorized else space.present_each(sites)
            ):
                result = self._gate.call(self._oracle, argument)
                count = len(sites) if self._vectorized else 1
                self._record(sites[done : done + count], result)
                done += count
                bar.update(count)
        except BaseException:
            self._campaign.release(sites[done:])
            raise

    def _record(self, sites: Array, result: Any) -> None:
        labels = label_column(result) if self._vectorized else [result]
        if len(labels) != len(sites):
            raise ValueError(
                f"lengths differ: the oracle was asked {len(sites)} and answered {len(labels)}"
            )
        codes = self._campaign.tell(sites, labels)
        if self._silent_calls is not None:
            self._silent_calls = self._silent_calls + 1 if (codes == NO_ANSWER).all() else None
            if self._silent_calls == PATIENCE:
                raise RuntimeError(
                    f"the oracle's first {PATIENCE} calls gave no answer (None or NaN); "
                    "does it return its label? They are recorded: call forget to retry them"
                )

    def _progress_bar(self, progress: bool | None) -> Any:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        return tqdm(
            total=self._budget,
            initial=len(self._campaign.ledger),
            unit=" answers",
            disable=not (watched if progress is None else progress),
            delay=0 if progress else 2,
        )
