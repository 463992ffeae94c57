"""The run loop over an executor."""

import uuid
from concurrent.futures import Executor, Future
from queue import Empty, SimpleQueue
from typing import Any

from s2learn._types import Array
from s2learn.campaign.campaign import Campaign
from s2learn.campaign.driver import Driver, Oracle, Plan, logger

ORIGIN = "The oracle raised this at"


class ParallelDriver(Driver):
    """Keeps `batch_size` calls in flight, asking for a new point as each returns."""

    def __init__(self, campaign: Campaign, plan: Plan, executor: Executor) -> None:
        super().__init__(campaign, plan)
        if not hasattr(executor, "submit"):
            raise TypeError(f"executor must be an Executor, not {type(executor).__name__}")
        if plan.batch_size is None:
            raise ValueError("an executor needs a batch_size: the number of calls in flight")
        # A Dask client can submit too, but its own futures are of another kind.
        self._executor = executor.get_executor() if hasattr(executor, "get_executor") else executor
        self._width = plan.batch_size
        self._flying: dict[Future[Any], Array] = {}
        self._landed: SimpleQueue[Future[Any]] = SimpleQueue()

    def _loop(self) -> None:
        try:
            while self._launch():
                self._collect()
        except BaseException as error:
            self._wind_down(error)
            raise

    def _launch(self) -> bool:
        """Fill the free places, and say whether anything is in flight."""
        # An answer that is already back makes the next ask a better one.
        while not self._landed.empty():
            self._collect()
        while (free := min(self._width, self._room()) - len(self._flying)) > 0:
            sites = self._next_sites(free)
            if not len(sites):
                break
            for row in range(len(sites)):
                try:
                    self._submit(sites[row : row + 1])
                except BaseException:
                    self._give_back(sites[row:])
                    raise
        return bool(self._flying)

    def _submit(self, site: Array) -> None:
        [(_, argument)] = self._calls(site)
        future = self._executor.submit(_call, self._plan.oracle, argument, uuid.uuid4().hex)
        self._flying[future] = site
        future.add_done_callback(self._landed.put)

    def _collect(self) -> None:
        future = self._wait()
        site, before = self._flying.pop(future), len(self._campaign.ledger)
        try:
            error = future.exception()
            if error is None:
                self._record(site, future.result())
            elif isinstance(error, Exception) and _is_the_oracles(error):
                self._record_failure(site, error)
            else:
                raise error  # it says nothing of this point, so it is never skipped
        except BaseException:
            if len(self._campaign.ledger) == before:
                self._give_back(site)
            raise

    def _wait(self) -> Future[Any]:
        # Short waits with Ctrl-C let in between them, so that it can never cost a landed answer.
        while True:
            self._gate.call(bool, None)
            try:
                return self._landed.get(timeout=0.05)
            except Empty:
                continue

    def _wind_down(self, cause: BaseException) -> None:
        """Record the answers in flight, which are already paid for."""
        if self._flying and isinstance(cause, KeyboardInterrupt):
            logger.warning(
                "waiting for %d calls in flight; Ctrl-C again to abandon them", len(self._flying)
            )
        try:
            while self._flying:
                try:
                    self._collect()
                except Exception as error:
                    logger.info("another call failed while the run was stopping: %r", error)
        finally:
            for future, site in self._flying.items():
                future.cancel()
                self._give_back(site)


def _call(oracle: Oracle, argument: Any, _unique: str) -> Any:
    """Dask merges calls with equal arguments, which would turn repeated votes into one."""
    try:
        return oracle(argument)
    except Exception as error:
        error.add_note(f"{ORIGIN} {argument!r}")
        raise


def _is_the_oracles(error: Exception) -> bool:
    """Whether the call itself failed or, as Dask judges it, keeps killing its worker."""
    notes = getattr(error, "__notes__", [])
    return any(note.startswith(ORIGIN) for note in notes) or type(error).__name__ == "KilledWorker"
