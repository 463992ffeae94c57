"""What the events of a campaign add up to."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from s2learn._labels import NO_ANSWER, Classes, Label
from s2learn._readings import classes_for
from s2learn._types import Array, Ints
from s2learn.campaign.events import (
    Answered,
    Asked,
    Audited,
    Event,
    Noted,
    Notes,
    Released,
    Retold,
    Withdrawn,
)


class State:
    """Only `apply` changes it, so the same events always give the same state.

    Its length, `ids`, `items`, `codes` and `classes` are of the answers that stand. The columns
    whose names begin with `told` also have the withdrawn ones, with answer i in row i − 1.
    """

    def __init__(self, no_items: Array) -> None:
        self.settings: dict[str, Any] = {}
        self.ask_count = self.told_count = 0
        self.pending: dict[int, bool] = {}  # ids, oldest first
        self.predicted: dict[int, Label] = {}  # by ask, for those of audits
        self.told_labels: list[Label | None] = []
        self.told_asks: list[int] = []
        self.told_calls: list[int] = []
        self.retold: list[tuple[int, int]] = []  # an answer, and a later call that listed it
        self.notes: dict[int, Notes] = {}  # by answer
        self.withdrawn: set[int] = set()
        self._asked = self._told = no_items
        # The standing answers' codes are worked out when needed, up to this answer.
        self._coded = 0
        self._codes: Ints = np.empty(0, dtype=np.int32)
        self._classes = Classes()

    def apply(self, event: Event) -> list[int]:
        """Returns the asks that it ends."""
        # The counts move last, so that Ctrl-C cannot leave the columns out of line.
        if isinstance(event, Asked):
            self._asked = _written(self._asked, self.ask_count, event.items)
            self.ask_count += len(event.items)
            for ask in event.ids:
                self.pending[ask] = True
        elif isinstance(event, Answered):
            start = self.told_count
            self._told = _written(self._told, start, event.items)
            self.told_labels[start:] = event.labels
            self.told_asks[start:] = event.asks
            self.told_calls[start:] = event.calls
            self.told_count += len(event.items)
            return self._end(event.asks)
        elif isinstance(event, Released):
            return self._end(event.asks)
        elif isinstance(event, Withdrawn):
            self._coded, self._classes = 0, classes_for(self.settings)
            self.withdrawn.update(event.answers)
        elif isinstance(event, Audited):
            self.predicted.update(zip(event.asks, event.labels, strict=True))
        elif isinstance(event, Retold):
            self.retold += zip(event.answers, event.calls, strict=True)
        elif isinstance(event, Noted):
            for answer, notes in zip(event.answers, event.notes, strict=True):
                self.notes[answer] = self.notes.get(answer, {}) | notes
        else:
            self.settings |= event.settings
            if not self.told_count:
                self._classes = classes_for(self.settings)
        return []

    def _end(self, asks: Iterable[int]) -> list[int]:
        return [ask for ask in asks if self.pending.pop(ask, False)] if self.pending else []

    def next_call(self) -> int:
        """A number for a new call: that of the first answer that it will bring."""
        return self.told_count + 1

    def __len__(self) -> int:
        return self.told_count - len(self.withdrawn)

    def asked_items(self, asks: Sequence[int]) -> Array:
        if len(asks) == 1:
            return self._asked[asks[0] - 1 : asks[0]]
        return self._asked.take(np.array(asks, dtype=np.intp) - 1, axis=0)

    @property
    def pending_items(self) -> Array:
        return self.asked_items(list(self.pending))

    @property
    def told_items(self) -> Array:
        return self._told[: self.told_count]

    @property
    def ids(self) -> Ints:
        return np.delete(np.arange(self.told_count + 1), [0, *self.withdrawn])

    @property
    def items(self) -> Array:
        return self._told[self.ids - 1] if self.withdrawn else self.told_items

    @property
    def codes(self) -> Ints:
        self._encode()
        return self._codes[: len(self)]

    @property
    def classes(self) -> Classes:
        self._encode()
        return self._classes

    def latest(self, count: int) -> tuple[Array, Ints]:
        """The items and codes of the answers that were last told, and that stand."""
        self._encode()
        end = self.told_count - len(self.withdrawn)
        return self._told[self.told_count - count : self.told_count], self._codes[end - count : end]

    def labelled(self) -> tuple[Array, Ints]:
        """The items and codes of the standing answers that gave a class."""
        real = self.codes != NO_ANSWER
        return self.items[real], self.codes[real]

    def latest_labels(self, count: int) -> list[Label | None]:
        """Those of the last `count` answers that stand."""
        if self.withdrawn:
            return self.labels_of(self.ids[len(self) - count :].tolist())
        return self.told_labels[self.told_count - count : self.told_count]

    def labels_of(self, answers: Iterable[int]) -> list[Label | None]:
        return [self.told_labels[answer - 1] for answer in answers]

    def _encode(self) -> None:
        if self._coded == self.told_count:
            return
        if self._coded == 0 and self.withdrawn:
            labels = self.labels_of(self.ids.tolist())
        else:
            labels = self.told_labels[self._coded : self.told_count]
        codes, self._classes = self._classes.encode_plain(labels)
        self._codes = _written(
            self._codes, self.told_count - len(self.withdrawn) - len(codes), codes
        )
        self._coded = self.told_count


def _written(column: Array, start: int, rows: Array | list[int]) -> Array:
    """`column` with `rows` from `start` on. It grows by half when it has no room."""
    end = start + len(rows)
    if end > len(column):
        full, column = column, np.zeros((end + start // 2 + 64, *column.shape[1:]), column.dtype)
        column[:start] = full[:start]
    column[start:end] = rows
    return column
