"""The verbs that every learner has."""

from collections.abc import Callable
from concurrent.futures import Executor
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from s2learn._checks import draw_seed, number_in, one_of, whole_number
from s2learn._labels import NO_ANSWER, Classes, Column
from s2learn._tables import naming, read_with_header
from s2learn._types import Array, FilePath, Floats, Seed
from s2learn.campaign.campaign import Campaign
from s2learn.campaign.driver import MAX_BATCH, Oracle, Plan, SerialDriver
from s2learn.campaign.journal import Journal
from s2learn.campaign.journalled import JournalledCampaign
from s2learn.campaign.ledger import Ledger
from s2learn.campaign.parallel import ParallelDriver
from s2learn.campaign.sheets import Receipt, tell_sheet, write_sheet
from s2learn.campaign.storage import StoredGraph, open_for_writing
from s2learn.campaign.strategy import Space, Strategy

METHODS = ("auto", "s2", "random")


class ActiveClassifier:
    """Says what it wants to know, is told answers, and predicts.

    Throughout, `X` is points for a lattice learner and nodes for a graph learner.
    """

    def __init__(self, space: Space, method: str, noise: float | None, random_state: Seed) -> None:
        self._space = space
        self._method = one_of(method, "method", METHODS)
        self._noise = None if noise is None else number_in(noise, "noise", "[0, 0.5)")
        seed = draw_seed(random_state)
        self._settings: dict[str, Any] = {
            "method": self._method,
            "noise": self._noise,
            "random_state": int(random_state) if isinstance(random_state, Integral) else None,
            "seed": seed,
        }
        self._campaign = Campaign(space, self._make_strategy, self._check_consistent, seed)

    def _keep_journal(
        self, path: FilePath, settings: dict[str, Any], graph: StoredGraph | None = None
    ) -> None:
        journal = open_for_writing(Path(path), settings | self._settings, graph)
        self._attach(journal, rerun=True)

    def _attach(self, journal: Journal, *, rerun: bool) -> None:
        self._campaign = JournalledCampaign(self._campaign, journal, rerun=rerun)

    def _make_strategy(
        self, ledger: Ledger, random: np.random.Generator, notes: dict[str, int]
    ) -> Strategy:
        raise NotImplementedError

    def _check_consistent(self, sites: Array, labels: Column, ledger: Ledger) -> None:
        """Raise if these answers cannot be taken beside those in `ledger`."""

    def _stopping_rule(self, tolerance: float) -> Callable[[], bool]:
        raise TypeError(f"{type(self).__name__} has no estimate of its error, and so no tolerance")

    @property
    def method(self) -> str:
        """How the learner chooses: "auto", "s2" or "random"."""
        return self._method

    @property
    def noise(self) -> float | None:
        """The stated chance that an answer is wrong."""
        return self._noise

    def __repr__(self) -> str:
        ledger = self._campaign.ledger
        return (
            f"<{type(self).__name__} method={self.method!r}: {len(ledger):,} answers, "
            f"{len(ledger.pending):,} pending, {len(ledger.classes)} classes>"
        )

    def ask(self, n: int = 1) -> Any:
        """Return up to `n` points or nodes to label, and mark them as pending.

        Fewer come back only when nothing is left to ask.
        """
        return self._space.present(self._campaign.ask(whole_number(n, "n", 0, MAX_BATCH)))

    def tell(self, X: Any, y: Any) -> Self:
        """Record answers, in any order, asked for or not: all of them or, on bad input, none.

        A label is a boolean, an integer or a string. `None` or NaN means that no answer is to be
        had: it counts towards the budget, but is never a class and is not asked again.
        """
        self._campaign.accept(*self._labelled_sites(X, y))
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """Forget every earlier answer and pending ask, then `tell`.

        With a journal it is refused if it would discard answers, unless it repeats the `fit` with
        which the journal began.
        """
        self._campaign.restart(*self._labelled_sites(X, y))
        return self

    def forget(self, X: Any) -> Self:
        """Withdraw the answers at `X`, so that a slip can be corrected or a failure retried."""
        self._campaign.forget(self._space.sites(X))
        return self

    def release(self, X: Any = None) -> Self:
        """Make pending points or nodes askable again: those in `X`, or all of them."""
        with self._campaign.lock:
            self._campaign.claim()
            self._campaign.release(
                self._campaign.ledger.pending if X is None else self._space.sites(X)
            )
        return self

    def run(
        self,
        oracle: Oracle,
        budget: int,
        *,
        batch_size: int | None = None,
        vectorized: bool = False,
        executor: Executor | None = None,
        progress: bool | None = None,
        tolerance: float | None = None,
        on_error: str = "raise",
    ) -> Self:
        """Ask and tell until the learner holds `budget` answers, or nothing is left to ask.

        A later call with a larger budget carries on. An exception in the oracle, or Ctrl-C, keeps
        every answer so far.

        Parameters
        ----------
        oracle
            Gets one point or node and returns its label.
        budget
            The number of answers in all, earlier ones included.
        batch_size
            How many to ask at once. `None` makes one decision at a time, which needs the fewest.
        vectorized
            Give the oracle each batch in one call, in the form that `ask` returns.
        executor
            A `concurrent.futures.Executor` on which to call the oracle. `batch_size` calls are kept
            in flight, and a new point is asked as each answer returns.
        progress
            Show a progress bar. By default one shows on long runs in a terminal or notebook.
        tolerance
            In a box: stop early, once `estimate_error()` is at most this.
        on_error
            "raise" stops the run at an exception in the oracle, once the answers in flight are
            recorded. "skip" logs it, records no answer and goes on.
        """
        if not callable(oracle):
            raise TypeError(f"the oracle must be a function, not {type(oracle).__name__}")
        budget = whole_number(budget, "budget", 0)
        if batch_size is not None:
            batch_size = whole_number(batch_size, "batch_size", 1, MAX_BATCH)
        done = None
        if tolerance is not None:
            done = self._stopping_rule(number_in(tolerance, "tolerance", "(0, 1)"))
        skip = one_of(on_error, "on_error", ("raise", "skip")) == "skip"
        plan = Plan(oracle, budget, batch_size, vectorized, skip, done, progress)
        if executor is None:
            SerialDriver(self._campaign, plan).run()
        else:
            ParallelDriver(self._campaign, plan, executor).run()
        return self

    def ask_file(self, path: FilePath, n: int | None = 1) -> int:
        """Ask `n` more, and write them to a new CSV file with an `id` and an empty `label` each.

        With `n=None` it writes everything that is already pending. It needs a journal, and returns
        the number of rows.
        """
        campaign, path = self._journalled(), Path(path)
        if path.exists():
            raise FileExistsError(f"{path}: it exists and may hold answers; choose another name")
        with campaign.lock:
            if n is None:
                write_sheet(campaign, path, asks := campaign.pending_asks())
                return len(asks)
            sites = campaign.ask(whole_number(n, "n", 1, MAX_BATCH))
            try:
                if len(sites):
                    write_sheet(campaign, path, campaign.pending_asks()[-len(sites) :])
            except BaseException:
                campaign.release(sites)
                raise
        return len(sites)

    def tell_file(self, path: FilePath) -> Receipt:
        """Take the answers in a CSV file: all of them or, if a row is at fault, none.

        The file is one from `ask_file`, partly filled or with rows of your own. A blank label stays
        pending, and `skip` means no answer. A row told before changes nothing, and an id told with
        another label is corrected. It needs a journal.
        """
        campaign = self._journalled()
        with campaign.lock:
            campaign.claim()
            return tell_sheet(campaign, Path(path))

    def read_file(self, path: FilePath) -> Any:
        """The points or nodes that a CSV file lists, in the form that `ask` returns."""
        none = self._space.no_sites()
        with naming(Path(path)):
            table = read_with_header(Path(path), [], list(self._space.columns(none)))
            return self._space.present(
                self._space.read_rows(table, none) if len(table.cells) else none
            )

    def _journalled(self) -> JournalledCampaign:
        if not isinstance(self._campaign, JournalledCampaign):
            raise ValueError("files of asks and answers need a journal, which keeps their ids")
        return self._campaign

    def predict_proba(self, X: Any = None) -> Floats:
        """The chance of each class, in the order of `classes_`. On a graph, `X` defaults to all."""
        return self._campaign.predict_proba(self._space.sites(X))

    def predict(self, X: Any = None) -> Array:
        """The likeliest label of each point or node. On a graph, `X` defaults to all nodes."""
        with self._campaign.lock:
            likeliest = self._campaign.predict(self._space.sites(X))
            return np.asarray(self.classes_[likeliest])

    def score(self, X: Any = None, y: Any = None) -> float:
        """The share of `X` whose predicted label is `y`, leaving out those without a label."""
        if y is None:
            raise TypeError("score needs the true labels: score(X, y)")
        sites, labels = self._labelled_sites(X, y)
        with self._campaign.lock:
            classes: Classes = self._campaign.ledger.classes
            truth, _ = classes.encode(labels)
            known = truth != NO_ANSWER
            if not known.any():
                raise ValueError("there are no labels to score against")
            likeliest = self._campaign.predict(sites[known])
        return float(np.mean(classes.order()[likeliest] == truth[known]))

    @property
    def classes_(self) -> Array:
        """The classes seen so far, ascending."""
        classes = self._campaign.ledger.classes
        return classes.decode(classes.order())

    @property
    def history_(self) -> pd.DataFrame:
        """One row an answer, in order: the coordinates or `node`, then `label`."""
        with self._campaign.lock:
            ledger = self._campaign.ledger
            labels = ledger.classes.decode(ledger.codes)
            table = pd.DataFrame(self._space.columns(ledger.sites))
        return table.assign(label=pd.Series(labels, dtype=labels.dtype))

    @property
    def pending_(self) -> Any:
        """What was asked and not yet told."""
        with self._campaign.lock:
            return self._space.present(self._campaign.ledger.pending)

    def close(self) -> None:
        """Close the journal, if there is one. The learner can still predict."""
        self._campaign.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _cut_sites(self) -> Array:
        with self._campaign.lock:
            return self._campaign.strategy.cut_edges()

    def _labelled_sites(self, X: Any, y: Any) -> tuple[Array, Column]:
        sites, labels = self._space.labelled_sites(X, y)
        if len(sites) != len(labels):
            raise ValueError(f"lengths differ: X has {len(sites)} and y has {len(labels)}")
        return sites, labels
