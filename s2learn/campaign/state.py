"""What the events of a campaign add up to."""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np

from s2learn._labels import NO_ANSWER, Classes, Label
from s2learn._types import Array, Ints
from s2learn.campaign.events import (
    Answered,
    Asked,
    Event,
    Noted,
    Notes,
    Released,
    Retold,
    SettingsChanged,
    Withdrawn,
)


class State:
    """Only `apply` changes it, so the same events always give the same state.

    Its length, `ids`, `items`, `codes` and `classes` are of the answers that stand. The columns
    whose names begin with `told` also have the withdrawn ones, with answer i in row i − 1.
    """

    def __init__(self, no_items: Array) -> None:
        self.settings: dict[str, Any] = {}
        self.ask_count = self.told_count = self.call_count = 0
        self.pending: dict[int, None] = {}  # ids, oldest first
        self.told_labels: list[Label | None] = []
        self.told_asks = array("q")
        self.told_calls = array("q")
        self.retold: list[tuple[int, int]] = []  # an answer, and a later call that listed it
        self.notes: dict[int, Notes] = {}  # by answer
        self.withdrawn: set[int] = set()
        self._asked = self._told = no_items
        # The standing answers' codes are worked out when needed, up to this answer.
        self._coded = 0
        self._codes: Ints = np.empty(0, dtype=np.int32)
        self._classes = Classes()

    def apply(self, event: Event) -> None:
        # The counts move last, so that Ctrl-C cannot leave the columns out of line.
        match event:
            case Asked():
                self._asked = _written(self._asked, self.ask_count, event.items)
                self.ask_count += len(event.items)
                self.pending.update(dict.fromkeys(event.ids))
            case Answered():
                start = self.told_count
                self._told = _written(self._told, start, event.items)
                self.told_labels[start:] = event.labels
                self.told_asks[start:] = array("q", event.asks)
                self.told_calls[start:] = array("q", event.calls)
                self.call_count = max(self.call_count, max(event.calls))
                self.told_count += len(event.items)
                self._end(event.asks)
            case Released():
                self._end(event.asks)
            case Withdrawn():
                self._coded, self._classes = 0, Classes()
                self.withdrawn.update(event.answers)
            case Retold():
                self.retold += zip(event.answers, event.calls, strict=True)
            case Noted():
                for answer, notes in zip(event.answers, event.notes, strict=True):
                    self.notes[answer] = self.notes.get(answer, {}) | notes
            case SettingsChanged():
                self.settings |= event.settings

    def _end(self, asks: Iterable[int]) -> None:
        for ask in asks:
            self.pending.pop(ask, None)

    def __len__(self) -> int:
        return self.told_count - len(self.withdrawn)

    def asked_items(self, asks: Iterable[int]) -> Array:
        return self._asked.take([ask - 1 for ask in asks], axis=0)

    @property
    def pending_items(self) -> Array:
        return self.asked_items(self.pending)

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

    def labelled(self) -> tuple[Array, Ints]:
        """The items and codes of the standing answers that gave a class."""
        real = self.codes != NO_ANSWER
        return self.items[real], self.codes[real]

    def labels_of(self, answers: Iterable[int]) -> list[Label | None]:
        return [self.told_labels[answer - 1] for answer in answers]

    def _encode(self) -> None:
        if self._coded == self.told_count:
            return
        if self._coded == 0 and self.withdrawn:
            labels = self.labels_of(self.ids.tolist())
        else:
            labels = self.told_labels[self._coded : self.told_count]
        codes, self._classes = self._classes.encode(labels)
        self._codes = _written(self._codes, len(self) - len(codes), codes)
        self._coded = self.told_count


def _written(column: Array, start: int, rows: Array) -> Array:
    """`column` with `rows` from `start` on. It grows by half when it has no room."""
    end = start + len(rows)
    if end > len(column):
        full, column = column, np.zeros((end + start // 2 + 64, *column.shape[1:]), column.dtype)
        column[:start] = full[:start]
    column[start:end] = rows
    return column
