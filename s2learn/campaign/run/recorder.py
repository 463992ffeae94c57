"""Stores what the oracle gives, and keeps account of what could not be stored."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from s2learn._labels import Column, Label, label_column
from s2learn._types import Array
from s2learn.campaign.campaign import Campaign
from s2learn.campaign.events import Answered
from s2learn.campaign.run.calls import Outcome
from s2learn.campaign.run.signals import StopRequest

PATIENCE = 20  # calls without any answer, at the start of a run
SIGNAL_LAG = 0.1  # seconds by which a scheduler's signal may reach a program before the run

logger = logging.getLogger("s2learn")


class Recorder:
    """The asks that it does not answer stay pending, for the run to release."""

    def __init__(
        self, campaign: Campaign, stop: StopRequest, *, vectorized: bool, skip_errors: bool
    ) -> None:
        self._campaign = campaign
        self._stop = stop
        self._vectorized = vectorized
        self._skip_errors = skip_errors
        self._call: int | None = None  # all of a run's answers count as one call's
        self._silent_calls: int | None = 0  # None once a call has given a class
        self._unrecorded: list[tuple[Array, list[Any]]] = []

    def record(self, asks: Sequence[int], items: Array, outcome: Outcome) -> None:
        stop = self._stop
        if outcome.signals and stop.comes_within(SIGNAL_LAG) and stop.signal in outcome.signals:
            return  # whatever the oracle made of its program's death, it is no answer
        if outcome.error is None:
            labels = self._labels(items, outcome.result) if self._vectorized else [outcome.result]
        elif stop.signal is not None:
            return
        elif self._skip_errors:
            logger.warning("no answer at %s: %r", self._describe(items), outcome.error)
            labels = [None] * len(items)
        else:
            raise outcome.error
        with self._campaign.lock:
            try:
                checked = self._campaign.checked(labels)
            except (TypeError, ValueError):
                self._store_the_good(asks, items, list(labels))
                raise
            self._store(asks, items, checked)
        if self._silent_calls is not None:
            self._count_silence(self._silent_calls, checked, outcome.error)

    def _labels(self, items: Array, result: Any) -> Column:
        try:
            labels = label_column(self._campaign.state.classes.rows(result))
            if len(labels) != len(items):
                raise ValueError(
                    f"lengths differ: the oracle was asked {len(items)} and answered {len(labels)}"
                )
        except (TypeError, ValueError):
            rows = result.to_numpy() if isinstance(result, pd.DataFrame) else result
            whole = isinstance(rows, str | dict) or not np.iterable(rows)
            self._unrecorded.append((items, [rows] if whole else list(rows)))
            raise
        return labels

    def _store(self, asks: Sequence[int], items: Array, labels: list[Label | None]) -> None:
        campaign = self._campaign
        if self._stop.signal is not None and None in labels:
            # The stop may have caused the failure.
            asks, items, labels = _rows([x is not None for x in labels], asks, items, labels)
        if not labels:
            return
        call, count = self._call or campaign.state.next_call(), campaign.state.told_count
        try:
            campaign.commit(Answered(items, labels, asks, [call] * len(labels)))
        except BaseException:
            if campaign.state.told_count == count:
                self._unrecorded.append((items, labels))
            raise
        self._call = call

    def _store_the_good(self, asks: Sequence[int], items: Array, labels: list[Any]) -> None:
        """Of a batch with bad labels, store the others. They set the kind, if it is not yet set."""
        kinds: dict[int, bool | None] = {}  # whether each good label is text
        for row, label in enumerate(labels):
            with suppress(TypeError, ValueError):
                [plain] = self._campaign.checked([label])
                kinds[row] = None if plain is None else isinstance(plain, str)
        counts = Counter(kind for kind in kinds.values() if kind is not None)
        usual = max(counts, key=counts.__getitem__, default=None)
        good = [row in kinds and kinds[row] in (None, usual) for row in range(len(labels))]
        self._unrecorded.append(_rows([not x for x in good], asks, items, labels)[1:])
        asks, items, labels = _rows(good, asks, items, labels)
        self._store(asks, items, self._campaign.checked(labels))

    def _count_silence(
        self, before: int, labels: list[Label | None], error: Exception | None
    ) -> None:
        self._silent_calls = before + 1 if all(label is None for label in labels) else None
        if self._silent_calls == PATIENCE:
            cause = f"the last raised {error!r}" if error else "does it return its label?"
            raise RuntimeError(
                f"the oracle's first {PATIENCE} calls gave no answer ({cause}); "
                "they are recorded, so forget them to try again"
            ) from error

    def _describe(self, items: Array) -> Any:
        return self._campaign.space.present_each(items[:1])[0]

    def unrecorded(self) -> pd.DataFrame:
        """The answers that were paid for and not stored, with their labels as they were given."""
        space, classes = self._campaign.space, self._campaign.state.classes
        tables = [
            pd.DataFrame(space.columns(items)).join(classes.as_given(labels), how="outer")
            for items, labels in self._unrecorded or [(space.no_items(), [])]
        ]
        return pd.concat(tables, ignore_index=True)


def _rows(
    chosen: Iterable[bool], asks: Sequence[int], items: Array, labels: list[Any]
) -> tuple[list[int], Array, list[Any]]:
    rows = [row for row, wanted in enumerate(chosen) if wanted]
    return [asks[row] for row in rows], items[rows], [labels[row] for row in rows]
