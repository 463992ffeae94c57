"""Asks as a table, and a filled table as answers."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from s2learn._labels import Label
from s2learn._readings import TwoSides
from s2learn._types import Array, Floats
from s2learn.campaign.campaign import Campaign
from s2learn.campaign.events import UNASKED, Event, Noted, Withdrawn
from s2learn.campaign.matching import EarlierCalls, keys_of, originals_of
from s2learn.io.cells import SKIP, one_slip_apart
from s2learn.io.numbers import is_number
from s2learn.io.tables import Table, folded
from s2learn.learners.answer_cells import filled_rows, read_answers
from s2learn.learners.notes import differ, note_columns, notes_in

MAX_COMPARED = 200  # new classes that are checked for slips, each against all the others


class ItemColumns(ABC):
    """The columns in which a sheet shows a learner's items."""

    @property
    @abstractmethod
    def required(self) -> list[str]:
        """Those without which a row is not one item."""

    @abstractmethod
    def read(self, table: Table) -> tuple[Array, Floats | None]:
        """Each row's item and, if they can be rounded, the precision of its coordinates."""

    @abstractmethod
    def check(self, table: Table, asked: Array) -> None:
        """Raise unless the table is about these items, as far as it shows any."""

    def as_made(self, table: Table, asked: Array) -> Array:
        """These items, but for those that their rows have changed by more than rounding."""
        return asked

    def shown(self, items: Array) -> dict[str, Array]:
        """Further columns, for whoever gives the labels. They are never read back."""
        return {}


@dataclass
class Receipt:
    """What a table of answers changed.

    Attributes
    ----------
    added, known, blank
        How many rows were new answers, were told before, and had no label.
    corrections
        A line for each id whose label or coordinates were changed after it was told.
    skipped
        The known rows that had no id. They repeat the whole of an earlier table or call.
    repeated
        The added rows that had no id and equal an earlier answer. They count as new measurements.
    lookalikes
        Each new class that is one slip of the keyboard from another class, with that class.
    restored
        The added rows whose ids had been forgotten.
    renoted
        The known rows that changed a note.
    moved
        The added rows whose coordinates are not those that their ids were asked at.
    """

    added: int = 0
    known: int = 0
    blank: int = 0
    corrections: list[str] = field(default_factory=list)
    new_classes: list[Label] = field(default_factory=list)
    skipped: int = 0
    repeated: int = 0
    lookalikes: dict[Label, Label] = field(default_factory=dict)
    restored: int = 0
    renoted: int = 0
    moved: int = 0

    def __str__(self) -> str:
        counts = {
            "corrected": len(self.corrections),
            "already known": self.known,
            "left blank": self.blank,
        }
        others = [f"{count} {what}" for what, count in counts.items() if count]
        lines = [*self.corrections, ", ".join([f"{self.added} added", *others])]
        if self.skipped:
            lines.append(
                f"skipped {self.skipped} rows without an id, since they repeat the whole of an "
                "earlier file or call"
            )
        if self.repeated:
            lines.append(f"{self.repeated} of those added are repeats of earlier measurements")
        if self.moved:
            lines.append(f"{self.moved} of those added are kept at their rows' changed coordinates")
        if self.restored:
            lines.append(f"{self.restored} of those added had been forgotten, and now count again")
        if self.renoted:
            lines.append(f"{self.renoted} of those known replaced an earlier note")
        if self.new_classes:
            lines.append(f"new classes: {', '.join(map(repr, self.new_classes))}")
        for new, old in self.lookalikes.items():
            lines.append(
                f"WARNING: the new class {new!r} is one slip from {old!r}. To correct it, change "
                "the sheet and tell it again; a row without an id must be forgotten first."
            )
        return "\n".join(lines)


def blank_sheet(campaign: Campaign, columns: ItemColumns, asks: Iterable[int]) -> pd.DataFrame:
    ids = np.fromiter(asks, dtype=np.int64)
    items = campaign.state.asked_items(ids.tolist())
    return pd.DataFrame(
        {"id": ids}
        | campaign.space.columns(items)
        | columns.shown(items)
        | {name: np.full(len(ids), None) for name in campaign.state.classes.columns}
    )


class FilledSheet:
    """Reads a table against a campaign, whose lock must be held. It raises if a row is at fault."""

    def __init__(self, campaign: Campaign, columns: ItemColumns, frame: pd.DataFrame) -> None:
        self._campaign = campaign
        self._state = campaign.state
        table = Table.from_frame(frame)
        names = list(campaign.space.columns(campaign.space.no_items()))
        answers = self._state.classes.columns
        filled = filled_rows(table, answers)
        self._table = table = table.rows(filled)
        self._receipt = Receipt(blank=int(np.sum(~filled)))
        shown = columns.shown(campaign.space.no_items())
        further = note_columns(table, ["id", *names, *shown, *answers, "label"])
        self._notes = notes_in(frame[filled], further, self._state.notes.values())

        self._asks = self._read_ids(names)
        self._own = np.flatnonzero(self._asks == UNASKED)  # the rows without an id
        asked = self._asks != UNASKED
        self._earlier = self._answers_by_ask()
        items = self._expected(self._asks[asked].tolist())
        self._items = np.empty((len(asked), *items.shape[1:]), dtype=items.dtype)
        self._moved = np.zeros(len(asked), dtype=bool)
        if asked.any():
            _check_not_foreign(table, columns.required, further, answers[0])
            columns.check(table.rows(asked), items)
            self._items[asked] = columns.as_made(table.rows(asked), items)
            self._moved[asked] = _differ(self._items[asked], items)
            self._check_moves(columns)
        self._precision: Floats | None = None
        if len(self._own):
            self._items[self._own], precision = columns.read(table.rows(~asked))
            # Without an id column an ask can only be known by its digits. A cleared id disowns it.
            self._precision = precision if table.column("id") is None else None
        self._labels = read_answers(table, campaign)

    def _fault(self, row: int, cause: str) -> ValueError:
        return ValueError(f"row {self._table.cells.index[row]}: {cause}")

    def _read_ids(self, names: list[str]) -> Array:
        asks = np.full(len(self._table.cells), UNASKED)
        if (ids := self._table.column("id")) is not None:
            given = np.flatnonzero(ids != "")
            numbers = self._table.numbers(ids.iloc[given])
            unknown = given[(numbers % 1 != 0) | (numbers < 1) | (numbers > self._state.ask_count)]
            if len(unknown):
                holder = "learner" if self._campaign.journal is None else "journal"
                raise self._fault(
                    unknown[0],
                    f"the {holder} has no ask with id {ids.iloc[unknown[0]]}; "
                    f"on rows of your own, leave the id empty and give {', '.join(names)}",
                )
            asks[given] = numbers
        return asks

    def _answers_by_ask(self) -> dict[int, list[int]]:
        state, earlier = self._state, defaultdict(list)
        told_asks = np.array(state.told_asks[: state.told_count])
        for place in np.flatnonzero(np.isin(told_asks, self._asks[self._asks != UNASKED])).tolist():
            earlier[state.told_asks[place]].append(place + 1)
        return dict(earlier)

    def _standing(self, ask: int) -> int | None:
        answers = self._earlier.get(ask)
        return answers[-1] if answers and answers[-1] not in self._state.withdrawn else None

    def _expected(self, asks: list[int]) -> Array:
        """The item of each ask's standing answer, or else its own."""
        items = self._state.asked_items(asks).copy()
        for row, ask in enumerate(asks if self._earlier else ()):
            if answer := self._standing(ask):
                items[row] = self._state.told_items[answer - 1]
        return items

    def _check_moves(self, columns: ItemColumns) -> None:
        """A row that moves an answer replaces it, so a wrong id or an old copy would lose one."""
        for row in np.flatnonzero(self._moved).tolist():
            if self._standing(ask := int(self._asks[row])):
                line = self._table.rows(np.arange(len(self._asks)) == row)
                columns.check(line, self._expected([ask]))
                asked = self._state.asked_items([ask])
                if not _differ(columns.as_made(line, asked), asked)[0]:
                    raise self._fault(
                        row,
                        f"id {ask} was told at other coordinates, and this looks like an older "
                        "copy of the sheet; to go back, forget that answer first",
                    )

    def tell(self, afresh: bool) -> Receipt:
        campaign, state, receipt = self._campaign, self._state, self._receipt
        first_rows = self._first_row_of_each_id()
        known, replaced = self._compare_ids(first_rows)
        if not afresh:
            known |= self._find_repeats([*known.values(), *replaced.values()])
        own = [row for row in self._own.tolist() if row not in known]
        self._find_pending(own)
        fresh = sorted([*own, *(row for row in first_rows.values() if row not in known)])

        items, labels = self._items[fresh], [self._labels[row] for row in fresh]
        campaign.method.check(items, labels, state, list(replaced.values()))
        events: list[Event] = [Withdrawn(list(replaced.values()))] if replaced else []
        events += campaign.answers(items, labels, self._asks[fresh].tolist(), known.values())
        answers = known | {row: number for number, row in enumerate(fresh, state.told_count + 1)}
        events += self._new_notes(answers, replaced)
        receipt.renoted = sum(self._changes_a_note(row, answer) for row, answer in known.items())
        before = state.classes.labels
        campaign.commit(*events)
        receipt.added, receipt.known = len(fresh) - len(replaced), len(known)
        receipt.moved = sum(bool(self._moved[row]) for row in fresh if row not in replaced)
        if not isinstance(state.classes, TwoSides):
            receipt.new_classes = [label for label in state.classes.labels if label not in before]
        if receipt.new_classes and state.settings["classes"] is None:
            receipt.lookalikes = _lookalikes(before, receipt.new_classes, labels)
        return receipt

    def _first_row_of_each_id(self) -> dict[int, int]:
        rows: dict[int, int] = {}
        for row, ask in enumerate(self._asks.tolist()):
            if ask == UNASKED or rows.setdefault(ask, row) == row:
                continue
            pair = [rows[ask], row]
            first, second = self._table.cells.index[pair]
            if self._labels[rows[ask]] != self._labels[row]:
                raise ValueError(f"rows {first} and {second} give id {ask} different labels")
            if len(set(keys_of(self._items[pair]))) > 1:
                raise ValueError(f"rows {first} and {second} give id {ask} different coordinates")
        return rows

    def _compare_ids(self, rows: dict[int, int]) -> tuple[dict[int, int], dict[int, int]]:
        """The answers that rows with ids confirm, and those that they correct, by row."""
        state = self._state
        known: dict[int, int] = {}
        replaced: dict[int, int] = {}
        for ask, answers in self._earlier.items():
            if answers[-1] in state.withdrawn:
                self._receipt.restored += 1
                continue
            row, (*overruled, old) = rows[ask], state.labels_of(answers)
            if (new := self._labels[row]) == old:
                (replaced if self._moved[row] else known)[row] = answers[-1]
            elif new is None or new in overruled:
                raise self._fault(
                    row,
                    f"id {ask} is now labelled {_shown(old)}, and {_shown(new)} looks like an "
                    "older copy of the sheet; to go back, forget that answer first",
                )
            else:
                replaced[row] = answers[-1]
        for row, answer in sorted(replaced.items()):
            old, new = state.told_labels[answer - 1], self._labels[row]
            changes = [f" from {_shown(old)} to {_shown(new)}"] * (old != new)
            changes += [" to its new coordinates"] * int(self._moved[row])
            self._receipt.corrections.append(
                f"row {self._table.cells.index[row]}: corrected id {self._asks[row]}"
                + " and".join(changes)
            )
        return known, replaced

    def _find_repeats(self, claimed: list[int]) -> dict[int, int]:
        """The answers that rows without ids list again, by row."""
        if not len(self._own):
            return {}
        space, state = self._campaign.space, self._state
        items, labels = self._items[self._own], [self._labels[row] for row in self._own]
        originals = originals_of(space, items, state.items)
        if self._precision is not None:
            asked = np.array(state.told_asks)[state.ids - 1] != UNASKED
            originals += originals_of(space, items, state.items[asked], self._precision)
        keys = keys_of(items)
        repeats = EarlierCalls(state, [*state.withdrawn, *claimed]).repeated_by(
            keys, labels, originals
        )
        # Other notes on every row, such as a date, mark the same points measured again.
        if all(self._changes_a_note(self._own[row], answer) for row, answer in repeats.items()):
            repeats = {}
        held = set(zip(keys_of(state.items), state.labels_of(state.ids.tolist()), strict=True))
        alike = {row for row, key in [*enumerate(keys), *originals] if (key, labels[row]) in held}
        self._receipt.skipped, self._receipt.repeated = len(repeats), len(alike - repeats.keys())
        return {int(self._own[row]): answer for row, answer in repeats.items()}

    def _changes_a_note(self, row: int, answer: int) -> bool:
        held = self._state.notes.get(answer, {})
        return any(differ(held.get(name, note), note) for name, note in self._notes[row].items())

    def _find_pending(self, rows: list[int]) -> None:
        """Give these rows the ids of any pending asks that they answer."""
        precision = None if self._precision is None else self._precision[rows]
        asks = self._campaign.pending.match(self._items[rows], precision, self._asks.tolist())
        self._asks[rows] = asks
        if precision is not None:
            rounded = [row for row, ask in zip(rows, asks, strict=True) if ask != UNASKED]
            self._items[rounded] = self._state.asked_items(self._asks[rounded].tolist())

    def _new_notes(self, answers: dict[int, int], replaced: dict[int, int]) -> list[Event]:
        held, new = self._state.notes, {}
        for row, answer in answers.items():
            notes: Any = held.get(replaced.get(row, answer), {}) | self._notes[row]
            if notes != held.get(answer, {}):
                new[answer] = notes
        return [Noted(list(new), list(new.values()))] if new else []


def _differ(items: Array, others: Array) -> Array:
    return np.asarray((items != others).reshape(len(items), -1).any(axis=1))


def _lookalikes(old: list[Label], new: list[Label], told: list[Any]) -> dict[Label, Label]:
    """Among new classes, the rarer spelling is taken for the slip."""
    known, found = list(old), {}
    for label in sorted(new, key=Counter(told).__getitem__, reverse=True)[:MAX_COMPARED]:
        if near := next((other for other in known if one_slip_apart(label, other)), None):
            found[label] = near
        known.append(label)
    return found


def _shown(label: Label | None) -> str:
    return SKIP if label is None else repr(label)


def _check_not_foreign(table: Table, required: list[str], further: list[int], answer: str) -> None:
    """Every campaign numbers its asks from 1, so only a sheet's other columns say whose it is."""
    missing = [name for name in required if table.column(name) is None]
    names = [folded(name) for name in table.cells.columns]
    start, end = sorted([names.index("id"), names.index(folded(answer))])
    for place in further if missing else ():
        cells = table.cells.iloc[:, place]
        numeric = cells.map(is_number).all()
        if numeric or start < place < end or names[place] == "node":
            raise ValueError(
                f"it has a column {table.cells.columns[place]!r} and none named {missing[0]!r}, so "
                f"it looks like another campaign's sheet; if it is this one's, keep {missing[0]!r}"
            )
