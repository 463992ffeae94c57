"""Points in a user's table, which a spreadsheet may have rounded to the digits that it shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from s2learn._types import Array, Floats
from s2learn.io.cells import option_in
from s2learn.io.numbers import last_digit
from s2learn.io.tables import Table
from s2learn.learners.box.axes import ROUNDING, Axis
from s2learn.learners.box.choice import Choice
from s2learn.learners.box.space import Box
from s2learn.learners.sheets import ItemColumns

# All are shares of an axis's length.
CRUDE = 0.01  # digits coarser than this cannot identify an ask
SETTING = 0.005  # a value in digits coarser than this is what was really made, and no mere display
NEAR = 0.1  # a row this near its ask on every axis is recognised
TELLING = 1e-3  # and so is one that has a continuous coordinate in common with it, to such digits


@dataclass(frozen=True)
class CoordinateColumns(ItemColumns):
    box: Box

    @property
    def required(self) -> list[str]:
        return [name for name, axis in self.box.axes.items() if axis.varies]

    def read(self, table: Table) -> tuple[Floats, Floats]:
        points, precisions = np.zeros((2, len(table.cells), len(self.box.axes)))
        for place, (name, axis) in enumerate(self.box.widest.items()):
            if (column := table.column(name)) is not None:
                values, digit = _shown(table, column, axis)
                precisions[:, place] = _precision(axis, digit)
                points[:, place] = _within(axis, column, values, precisions[:, place])
            elif (present := self.box.axes[name]).varies:
                raise ValueError(
                    f"row {table.cells.index[0]} needs an id, or a column named {name!r}"
                )
            else:
                points[:, place] = axis.coded(present.typed(np.array([present.low])), name)
        self.box.check_sums(points, table.cells.index, "row")
        return np.asarray(points + 0.0), precisions

    def check(self, table: Table, asked: Floats) -> None:
        """Rows may have been moved, so a sheet is taken if half of them are recognised."""
        alike = np.zeros(len(asked), dtype=bool)
        far: dict[int, tuple[_Cells, Any]] = {}
        for cells in self._compared(table, asked):
            if not cells.axis.levels:
                alike[cells.rows] |= cells.agree & (cells.digit < TELLING * cells.span)
            distant = ~cells.agree & (cells.gap > NEAR * cells.span * cells.axis.ordered)
            far |= {cells.rows[i]: (cells, i) for i in np.flatnonzero(distant)}
        strange = [row for row in far if not alike[row]]
        if 2 * len(strange) > len(asked):
            cells, i = far[min(strange)]
            [expected] = cells.axis.typed(cells.expected[i : i + 1])
            raise ValueError(
                f"row {cells.column.index[i]}: its id was asked at {cells.column.name} = "
                f"{format(expected, '.8g' if cells.axis.ordered else '')}, not "
                f"{cells.column.iloc[i]}; it may be another campaign's sheet or, if you measured "
                "that far away, clear the id"
            )

    def as_made(self, table: Table, asked: Floats) -> Floats:
        written, moved = asked.copy(), np.zeros(len(asked), dtype=bool)
        for cells in self._compared(table, asked):
            precision = _precision(cells.axis, cells.digit)
            written[cells.rows, cells.place] = _within(
                cells.axis, cells.column, cells.values, precision
            )
            is_setting = cells.digit > SETTING * cells.span
            moved[cells.rows] |= ~cells.agree | (is_setting & (cells.gap > ROUNDING * cells.span))
        made = np.where(moved[:, None], written + 0.0, asked)
        self.box.check_sums(made, table.cells.index, "row")
        return made

    def _compared(self, table: Table, asked: Floats) -> Iterator["_Cells"]:
        for place, (name, axis) in enumerate(self.box.widest.items()):
            column = table.column(name)
            if column is not None and len(rows := np.flatnonzero(column != "")):
                values, digit = _shown(table, column.iloc[rows], axis)
                yield _Cells(
                    place, axis, rows, column.iloc[rows], values, digit, asked[rows, place]
                )


@dataclass
class _Cells:
    """The filled cells of one column, beside the values that their rows are expected to have."""

    place: int
    axis: Axis
    rows: Array
    column: Any
    values: Floats
    digit: Floats
    expected: Floats

    def __post_init__(self) -> None:
        self.span = self.axis.span_at(self.expected)
        self.gap = abs(self.values - self.expected)
        # Single precision shows more digits than it holds.
        hair = np.minimum(
            1e-7 * abs(self.expected), ROUNDING * self.span if self.axis.varies else np.inf
        )
        slack = 0 if self.axis.strict else self.digit + hair + 1e-14 * abs(self.expected)
        if self.axis.levels and not self.axis.strict:
            # Steps are typed as they are, so only a long one such as a third is ever rounded.
            slack = np.minimum(slack, TELLING * self.span / self.axis.levels)
        self.agree = self.gap <= slack


def _shown(table: Table, column: Any, axis: Axis) -> tuple[Any, Any]:
    """A column's values as they are stored, and what the last digit of each is worth."""
    if isinstance(axis, Choice):
        first_rows = column.drop_duplicates().items()
        codes = {
            t: axis.code_of(option_in(t, axis.options), f"row {row}: {column.name}")
            for row, t in first_rows
        }
        return column.map(codes).to_numpy(dtype=float), np.zeros(len(column))
    values = table.numbers(column)
    if axis.strict:
        return values, np.zeros(len(values))
    # pandas writes a rounded 307 as 307.0, which on a wide axis has no digit of its own.
    texts = column.str.removesuffix(".0") if SETTING * (axis.high - axis.low) >= 1 else column
    return values, np.array(list(map(last_digit, texts)))


def _precision(axis: Axis, digit: Floats) -> Floats:
    length = axis.high - axis.low or abs(axis.low)
    return np.asarray(np.minimum(digit / 2, length * min(CRUDE, 0.1 / max(axis.levels, 1))))


def _within(axis: Axis, column: Any, values: Floats, precision: Floats) -> Floats:
    if len(wrong := np.flatnonzero(axis.refuses(values, precision))):
        raise ValueError(
            f"row {column.index[wrong[0]]}: {column.name} is {column.iloc[wrong[0]]}, "
            f"not {axis.requirement()}"
        )
    return values.clip(*axis.support)
