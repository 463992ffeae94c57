"""The verbs that every learner has."""

import math
from collections.abc import Callable, Sized
from concurrent.futures import Executor
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from s2learn._checks import draw_seed, listed, number_in, one_of, whole_number
from s2learn._labels import NO_ANSWER, Column, checked_classes
from s2learn._readings import Threshold
from s2learn._types import Array, FilePath, Floats, Ints, Seed
from s2learn.campaign import amending
from s2learn.campaign.campaign import Campaign
from s2learn.campaign.journal.file import Journal
from s2learn.campaign.journal.opening import Stored, open_for_writing
from s2learn.campaign.parts import Method, Space
from s2learn.campaign.run.calls import Oracle
from s2learn.campaign.run.loop import MAX_BATCH, Run, RunOptions, Watcher
from s2learn.campaign.run.parallel import ParallelRun
from s2learn.io.files import naming
from s2learn.io.tables import read_with_header, to_bytes
from s2learn.learners.answer_cells import choices_for
from s2learn.learners.audit import Audit, audit_of
from s2learn.learners.corrections import corrections_in
from s2learn.learners.estimator import Estimator
from s2learn.learners.notes import with_notes
from s2learn.learners.sheets import FilledSheet, ItemColumns, Receipt, blank_sheet

METHODS = ("auto", "s2", "random")
GOALS = ("accuracy", "balanced")
FEWEST_JUDGED = 10  # answers; an estimate from fewer says nothing


def common_settings(
    method: str, noise: float | None, classes: Any, random_state: Seed, goal: str = "accuracy"
) -> dict[str, Any]:
    """The arguments that every learner has, checked, as a journal stores them."""
    if goal == "balanced" and method == "s2":
        raise ValueError('method="s2" is the paper\'s algorithm, which has no goal; use "auto"')
    return {
        "method": one_of(method, "method", METHODS),
        "goal": one_of(goal, "goal", GOALS),
        "noise": None if noise is None else number_in(noise, "noise", "[0, 0.5)"),
        "classes": None if classes is None else checked_classes(classes),
        "seed": draw_seed(random_state),
        "random_state": int(random_state) if isinstance(random_state, Integral) else None,
    }


class ActiveClassifier(Estimator):
    """Says what it wants to know, is told answers, and predicts.

    Throughout, `X` is points for a box, nodes for a graph, and the ids of rows for a table.
    """

    def __init__(
        self,
        space: Space,
        columns: ItemColumns,
        method: Method,
        settings: dict[str, Any],
        params: dict[str, Any],
    ) -> None:
        self._space = space
        self._columns = columns
        self._campaign = Campaign(space, method, settings)
        self._params = params

    def _keep_journal(self, path: FilePath, *contents: Stored) -> None:
        settings = self._campaign.state.settings
        journal = open_for_writing(Path(path), settings, contents)
        try:
            self._campaign.attach(journal, rerun=True)
            if settings["classes"] is not None:
                self._campaign.set_classes(settings["classes"])
        except BaseException:
            journal.close()
            raise

    def _read_journal(self, journal: Journal) -> None:
        self._campaign.attach(journal, rerun=False)
        self._params["journal"] = journal.path

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_params": self._params | {"journal": None}}

    def __sklearn_is_fitted__(self) -> bool:
        return len(self.classes_) > 0

    def set_params(self, **params: Any) -> Self:
        """Change the constructor's arguments, on a learner that has no asks, answers or journal."""
        state = self._campaign.state
        if params and (state.ask_count or state.told_count or self._campaign.journal):
            raise ValueError("set_params would discard a campaign; call it on a clone")
        if params:
            vars(self).update(vars(type(self)(**self.get_params() | params)))
        return self

    def _stopping_rule(self, tolerance: float) -> Callable[[], bool]:
        raise TypeError(f"{type(self).__name__} has no estimate of its error, and so no tolerance")

    def _second_opinions(self) -> tuple[Ints, Floats]:
        """For each answer with a class: what the others predict, and its chance of being wrong."""
        raise TypeError(f"{type(self).__name__} cannot judge its answers")

    @property
    def method(self) -> str:
        """How the learner chooses: "auto", "s2" or "random"."""
        return str(self._campaign.state.settings["method"])

    @property
    def goal(self) -> str:
        """What counts: "accuracy" over the whole, or each class alike with "balanced"."""
        return str(self._campaign.state.settings["goal"])

    @property
    def noise(self) -> float | None:
        """The stated chance that an answer is wrong."""
        return self._campaign.state.settings["noise"]  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        state = self._campaign.state
        return (
            f"<{type(self).__name__} method={self.method!r}: {len(state):,} answers, "
            f"{len(state.pending):,} pending, {len(self.classes_)} classes>"
        )

    def _repr_html_(self) -> str | None:
        from s2learn.report.notebook import summary_html

        with self._campaign.lock:
            return summary_html(self)

    def ask(self, n: int = 1, *, audit: bool = False, at: Any = None) -> Any:
        """Return up to `n` points or nodes to label, and mark them as pending.

        Fewer come back only when nothing is left to ask. With `audit` they are uniformly random,
        among those not yet asked, and `audit_` scores the present predictions by their answers.
        In a box, `at={"oven": 700}` holds some axes at those values for this batch.
        """
        return self._space.present(self._ask(n, audit, at)[1])

    def _ask(self, n: int, audit: bool, at: Any) -> tuple[range, Array]:
        count = whole_number(n, "n", 0, MAX_BATCH)
        if at is not None and (not isinstance(at, Sized) or len(at)):
            if audit:
                raise ValueError("an audit samples the whole box, so it cannot be held with at=")
            return self._campaign.ask_at(count, at)
        return self._campaign.audit(count) if audit else self._campaign.ask(count)

    def tell(self, X: Any, y: Any) -> Self:
        """Record answers, in any order, asked for or not: all of them or, on bad input, none.

        A label is a boolean, an integer or a string. `None` or NaN means that no answer is to be
        had: it counts towards the budget, but is never a class and is not asked again. With a
        `threshold`, `y` is the numbers: for several outputs, a DataFrame or a dict for each point.
        """
        self._campaign.tell(*self._labelled_items(X, y))
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """Forget every earlier answer and pending ask, then `tell`.

        With a journal it is refused if it would discard answers, unless it repeats the `fit` with
        which the journal began.
        """
        self._campaign.restart(*self._labelled_items(X, y))
        return self

    def forget(self, X: Any) -> Self:
        """Withdraw the answers at `X`, so that a slip can be corrected or a failure retried."""
        self._campaign.forget(self._space.items(X))
        return self

    def undo(self, ids: Any) -> pd.DataFrame:
        """Withdraw the answers to the asks with these ids, and ask the same again under new ids.

        It returns those asks as `ask_table` does. An id that has no answer is passed over.
        """
        campaign, asks = self._campaign, {whole_number(ask, "an id", 1) for ask in listed(ids)}
        with campaign.lock:
            campaign.claim()
            return blank_sheet(campaign, self._columns, amending.undo(campaign, asks))

    def correct(self, rows: pd.DataFrame) -> Self:
        """Change single answers. Pass their rows of `history_` or `suspects`, with other labels.

        With a `threshold`, change the values. Other answers at the same places stay as they are.
        A corrected answer keeps its notes, and moves to the end of `history_`.
        """
        campaign = self._campaign
        with campaign.lock:
            campaign.claim()
            amending.correct(campaign, *corrections_in(rows, campaign, self._columns))
        return self

    def release(self, X: Any = None) -> Self:
        """Make pending points or nodes askable again: those in `X`, or all of them."""
        self._campaign.release(None if X is None else self._space.items(X))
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
        live: bool = False,
        tolerance: float | None = None,
        timeout: float | None = None,
        on_error: str = "raise",
    ) -> Self:
        """Ask and tell until the learner holds `budget` answers, or nothing is left to ask.

        A later call with a larger budget carries on. Ctrl-C, SIGTERM and SIGHUP let the calls in
        flight finish. Any exception out of here has `unrecorded`, a DataFrame of the answers that
        were paid for and could not be stored.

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
        live
            In a notebook, show the learner's summary and picture, and redraw them as it goes.
        tolerance
            Stop early, once the share that is wrong is very likely below this. That takes a low
            `estimate_error()`, and enough answers to have met any region that would break it.
        timeout
            Stop asking after this many seconds. The calls in flight still finish.
        on_error
            "raise" stops the run at an exception in the oracle, once the answers in flight are
            recorded. "skip" logs it, records no answer and goes on.
        """
        run = None
        try:
            if not callable(oracle):
                raise TypeError(f"the oracle must be a function, not {type(oracle).__name__}")
            if batch_size is not None:
                batch_size = whole_number(batch_size, "batch_size", 1, MAX_BATCH)
            done = None
            if tolerance is not None:
                done = self._stopping_rule(number_in(tolerance, "tolerance", "(0, 1)"))
            options = RunOptions(
                oracle=oracle,
                budget=whole_number(budget, "budget", 0),
                batch_size=batch_size,
                vectorized=vectorized,
                skip_errors=one_of(on_error, "on_error", ("raise", "skip")) == "skip",
                done=done,
                timeout=math.inf if timeout is None else number_in(timeout, "timeout", "[0, inf]"),
                progress=progress,
                watcher=self._live_summary() if live else None,
            )
            campaign = self._campaign
            run = (
                Run(campaign, options)
                if executor is None
                else ParallelRun(campaign, options, executor)
            )
            run.run()
        except BaseException as error:
            lost = run.recorder.unrecorded() if run else self.withdrawn_.loc[[], :"label"]
            vars(error)["unrecorded"] = lost
            if len(lost):
                error.add_note(f"Not recorded, and kept in this error's `unrecorded`:\n{lost}")
            raise
        return self

    def _live_summary(self) -> Watcher:
        from s2learn.report.notebook import LiveSummary

        return LiveSummary(self)

    def ask_table(self, n: int | None = 1, *, audit: bool = False, at: Any = None) -> pd.DataFrame:
        """Ask `n` more, as a table of `id`, the coordinates or `node`, and an empty `label`.

        A table's rows come with their own columns. With a `threshold`, `label` gives way to
        `value`, or to a column for each output. With `n=None` it asks nothing, and gives
        everything that is already pending.
        """
        campaign = self._campaign
        with campaign.lock:
            if n is None:
                return blank_sheet(campaign, self._columns, campaign.state.pending)
            return blank_sheet(campaign, self._columns, self._ask(n, audit, at)[0])

    def tell_table(self, table: Any, *, afresh: bool = False) -> Receipt:
        """Take the answers in a DataFrame: all of them or, if a row is at fault, none.

        The table is one from `ask_table`, partly filled or with rows of your own. A blank label
        stays pending, and `skip` means no answer. Telling a table again changes nothing, and an id
        told with another label is corrected. A row whose coordinates were changed keeps them.
        Further columns are kept as notes. With `afresh`, rows without an id are new measurements
        even if they repeat an earlier table.
        """
        frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table)
        if frame.index.name in ("id", "node") and frame.index.name not in frame:
            frame = frame.reset_index()
        with self._campaign.lock:
            self._campaign.claim()
            return FilledSheet(self._campaign, self._columns, frame).tell(afresh)

    def ask_file(
        self, path: FilePath, n: int | None = 1, *, audit: bool = False, at: Any = None
    ) -> int:
        """Write `ask_table(n)` to a new CSV or .xlsx file, and return the number of rows."""
        path = Path(path)
        if path.exists():
            raise FileExistsError(f"{path}: it exists and may hold answers; choose another name")
        sheet = self.ask_table(n if n is None else whole_number(n, "n", 1), audit=audit, at=at)
        try:
            if len(sheet) or n is None:
                with naming(path):
                    content = to_bytes(sheet, path, choices_for(self._campaign))
                with path.open("xb") as file:
                    file.write(content)
        except BaseException:
            self._campaign.give_back(sheet["id"].tolist() if n else [])
            raise
        return len(sheet)

    def tell_file(self, path: FilePath) -> Receipt:
        """`tell_table` for a CSV or .xlsx file."""
        names = self._space.columns(self._space.no_items())
        answers = list(self._campaign.state.classes.columns)
        with naming(Path(path)):
            return self.tell_table(read_with_header(Path(path), answers, ["id", *names]).to_frame())

    def read_file(self, path: FilePath) -> Any:
        """The points or nodes that a CSV or .xlsx file lists, in the form that `ask` returns."""
        none = self._space.no_items()
        with naming(Path(path)):
            table = read_with_header(Path(path), [], list(self._space.columns(none)))
            return self._space.present(self._columns.read(table)[0] if len(table.cells) else none)

    def predict_proba(self, X: Any = None) -> Floats:
        """The chance of each class, in the order of `classes_`. On a graph, `X` defaults to all."""
        return self._campaign.predict_proba(self._space.items(X))

    def predict(self, X: Any = None) -> Array:
        """The likeliest label of each point or node. On a graph, `X` defaults to all nodes."""
        with self._campaign.lock:
            likeliest = self._campaign.predict(self._space.items(X))
            return np.asarray(self.classes_[likeliest])

    def score(self, X: Any = None, y: Any = None) -> float:
        """The share of `X` whose predicted label is `y`, leaving out those without a label."""
        if y is None:
            raise TypeError("score needs the true labels: score(X, y)")
        with self._campaign.lock:
            classes = self._campaign.state.classes
            likeliest, labels = self._likeliest_beside(X, y)
        truth, _ = classes.encode(labels)
        if not (known := truth != NO_ANSWER).any():
            raise ValueError("there are no labels to score against")
        return float(np.mean(classes.order()[likeliest[known]] == truth[known]))

    def _likeliest_beside(self, X: Any, y: Any) -> tuple[Ints, Column]:
        """The places in `classes_` of the predictions for `X`, and the labels in `y`."""
        items, labels = self._labelled_items(X, y)
        return self._campaign.predict(items), labels

    def suspects(self, n: int = 10) -> pd.DataFrame:
        """The `n` rows of `history_` that are likeliest to be wrong, worst first.

        `prediction` is the label that the other answers suggest there, and `chance` is the chance
        that the answer is wrong.
        """
        n = whole_number(n, "n", 0)
        with self._campaign.lock:
            state = self._campaign.state
            rows = np.flatnonzero(state.codes != NO_ANSWER)
            codes, chances = self._second_opinions() if len(rows) else (rows, np.zeros(0))
            worst = np.argsort(-chances, kind="stable")[:n]
            opinions = {"prediction": state.classes.decode(codes[worst]), "chance": chances[worst]}
            table = self.history_.iloc[rows[worst]]
        return table.rename(columns={name: f"{name}_" for name in opinions}).assign(**opinions)

    def estimate_error(self) -> float:
        raise TypeError(f"{type(self).__name__} has no estimate of its error")

    def error_history(self, points: int = 12) -> pd.Series:
        """What `estimate_error` gives for the first so many answers, at up to `points` such counts.

        Each is a fresh fit. The early ones lie closer together, where each answer changes more.
        """
        steps = np.linspace(0, 1, whole_number(points, "points", 1) + 1)[1:] ** 1.5
        with self._campaign.lock:
            self._campaign.require_a_class()
            state, replay = self._campaign.state, self.__sklearn_clone__()
            items, labels = state.items, state.labels_of(state.ids.tolist())
            asks = [state.told_asks[answer - 1] for answer in state.ids.tolist()]
            fewest = max(
                int(np.argmax(state.codes != NO_ANSWER)) + 1, min(FEWEST_JUDGED, len(state))
            )
        counts, errors = np.unique(np.ceil(len(items) * steps).astype(int).clip(fewest)), []
        for part in map(slice, [0, *counts[:-1]], counts):
            replay._campaign.commit(
                *replay._campaign.answers(items[part], labels[part], asks[part])
            )
            errors.append(replay.estimate_error())
        return pd.Series(errors, pd.Index(counts, name="answers"), name="estimated error")

    @property
    def audit_(self) -> Audit:
        """The score of every ask with `audit=True` that has been answered."""
        with self._campaign.lock:
            return audit_of(self._campaign.state)

    @property
    def classes_(self) -> Array:
        """The classes seen so far, ascending."""
        with self._campaign.lock:
            classes = self._campaign.state.classes
        return classes.decode(classes.order())

    @property
    def history_(self) -> pd.DataFrame:
        """One row an answer, in order: the coordinates or `node`, any values, `label` and notes."""
        with self._campaign.lock:
            state = self._campaign.state
            return self._answer_table(state.ids, state.classes.decode(state.codes))

    @property
    def withdrawn_(self) -> pd.DataFrame:
        """The answers that were forgotten or corrected, in the form of `history_`."""
        with self._campaign.lock:
            state = self._campaign.state
            answers = sorted(state.withdrawn)
            labels = np.array(state.classes.classes_of(state.labels_of(answers)), dtype=object)
            return self._answer_table(np.array(answers, dtype=np.intp), labels)

    def _answer_table(self, answers: Ints, labels: Array) -> pd.DataFrame:
        state = self._campaign.state
        table = pd.DataFrame(self._space.columns(state.told_items[answers - 1]))
        if isinstance(classes := state.classes, Threshold):
            table[list(classes.columns)] = classes.numbers(state.labels_of(answers.tolist()))
        table["label"] = pd.Series(labels, dtype=labels.dtype)
        if not state.notes:
            return table
        return with_notes(table, [state.notes.get(answer, {}) for answer in answers.tolist()])

    @property
    def pending_(self) -> Any:
        """What was asked and not yet told."""
        with self._campaign.lock:
            return self._space.present(self._campaign.state.pending_items)

    @property
    def repeats_(self) -> pd.DataFrame:
        """The pending asks at places that already have an answer, in the form of `ask_table`.

        They are meant to show whether answers vary, so measure them afresh.
        """
        with self._campaign.lock:
            return blank_sheet(self._campaign, self._columns, self._campaign.pending.repeats())

    def refresh(self) -> bool:
        """Take in what another process has added to the journal, and say whether it had."""
        with self._campaign.lock:
            return self._campaign.refresh()

    @property
    def read_only_(self) -> bool:
        """Whether another learner is writing the journal, so that this one can only follow it."""
        with self._campaign.lock:
            journal = self._campaign.journal
            return journal is not None and journal.has_another_writer()

    def hand_over(self) -> None:
        """Let another process write the journal. The next `ask` or `tell` takes it back."""
        with self._campaign.lock:
            if self._campaign.journal is not None:
                self._campaign.journal.hand_over()

    def close(self) -> None:
        """Close the journal, if there is one. The learner can still predict."""
        self._campaign.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _cut_items(self) -> Array:
        with self._campaign.lock:
            return self._campaign.model.cut_edges()

    def _labelled_items(self, X: Any, y: Any) -> tuple[Array, Column]:
        items, labels = self._space.labelled_items(X, self._campaign.state.classes.rows(y))
        return items, one_for_each(items, labels)


def one_for_each(items: Sized, labels: Column) -> Column:
    if len(items) != len(labels):
        raise ValueError(f"lengths differ: X has {len(items)} and y has {len(labels)}")
    return labels
