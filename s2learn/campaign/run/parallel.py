"""The loop over an executor."""

import logging
import uuid
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import closing, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from s2learn._types import Array
from s2learn.campaign.campaign import Campaign
from s2learn.campaign.run.calls import Outcome
from s2learn.campaign.run.loop import Run, RunOptions
from s2learn.campaign.run.workers import Workers

logger = logging.getLogger("s2learn")


@dataclass(frozen=True)
class _Flight:
    ask: int
    item: Array
    token: str  # unique, or Dask would merge repeated votes into one call


class ParallelRun(Run):
    """Keeps `batch_size` calls in flight, asking for a new item as each returns."""

    def __init__(self, campaign: Campaign, options: RunOptions, executor: Executor) -> None:
        super().__init__(campaign, options)
        if not hasattr(executor, "submit"):
            raise TypeError(f"executor must be an Executor, not {type(executor).__name__}")
        if options.batch_size is None:
            raise ValueError("an executor needs a batch_size: the number of calls in flight")
        # A Dask client can submit too, but its own futures are of another kind.
        self._executor = executor.get_executor() if hasattr(executor, "get_executor") else executor
        self._name = uuid.uuid4().hex
        self._width = options.batch_size
        self._flying: dict[Future[Any], _Flight] = {}
        self._landed: SimpleQueue[Future[Any]] = SimpleQueue()
        self._error: BaseException | None = None  # the first, which is raised after the last call

    def _loop(self) -> None:
        with closing(Workers()) as self._workers:
            try:
                while self._step():
                    pass
            finally:
                self._abandon()
        if self._error is not None:
            raise self._error

    def _has_calls_in_flight(self) -> bool:
        return bool(self._flying)

    def _stopping(self) -> bool:
        return self._error is not None or super()._stopping()

    def _step(self) -> bool:
        """Fill the free places and record a call. Say whether there may be more to do."""
        try:
            # An answer that is already back makes the next ask a better one.
            if self._landed.empty():
                self._launch()
            if not self._flying:
                return False
            self._collect(self._wait())
        except BaseException as error:
            # A handler of the user's own may raise these too, and a second is meant as firmly.
            interrupted = isinstance(error, KeyboardInterrupt | SystemExit)
            if self._stop.forced or (interrupted and self._error is not None):
                raise
            self._fail(error)
        return True

    def _wait(self) -> Future[Any]:
        while True:
            if self._stopping():
                self._workers.start_no_more()
            try:
                return self._landed.get(timeout=0.05)
            except Empty:
                continue

    def _fail(self, error: BaseException) -> None:
        if self._error is None:
            self._error = error
        else:
            logger.info("another call failed while the run was stopping: %r", error)

    def _launch(self) -> None:
        space, options = self._campaign.space, self._options
        while (free := min(self._width, self._room()) - len(self._flying)) > 0:
            asks, items = self._ask(free)
            if not asks or self._stopping():
                return
            for row, ask in enumerate(asks):
                flight = _Flight(ask, item := items[row : row + 1], f"{self._name}-{ask}")
                argument = (
                    space.present(item) if options.vectorized else space.present_each(item)[0]
                )
                future = self._executor.submit(
                    self._workers.call, options.oracle, argument, flight.token
                )
                self._flying[future] = flight
                future.add_done_callback(self._landed.put)

    def _collect(self, future: Future[Any]) -> None:
        flight = self._flying[future]
        try:
            outcome = self._outcome(future, flight)
        except BaseException:
            self._landed.put(future)  # interrupted, with its worker still busy
            raise
        del self._flying[future]
        self._workers.forget(flight.token)
        if outcome is not None:
            if outcome.error is not None:
                [where] = self._campaign.space.present_each(flight.item)
                outcome.error.add_note(f"The oracle raised this at {where!r}")
            self._record([flight.ask], flight.item, outcome)

    def _outcome(self, future: Future[Any], flight: _Flight) -> Outcome | None:
        error = RuntimeError("a call was cancelled") if future.cancelled() else future.exception()
        if error is None:
            return future.result()  # type: ignore[no-any-return]
        if isinstance(error, Exception) and type(error).__name__ == "KilledWorker":
            return Outcome(error=error)  # as Dask judges it, this very call kills its workers
        # The executor's failure says nothing of this item, so it is never skipped.
        self._fail(error)
        return self._workers.recover(flight.token) if isinstance(error, BrokenExecutor) else None

    def _abandon(self) -> None:
        """End the calls that are still in flight, and record those that had finished."""
        finished = [future for future in self._flying if future.done()]
        for future, flight in self._flying.items():
            future.cancel()
            self._workers.kill(flight.token)
        for future in finished:
            with suppress(Exception):
                self._collect(future)
