"""Points in a user's table, which a spreadsheet may have rounded to the digits that it shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from s2learn._types import Floats
from s2learn.io.numbers import last_digit
from s2learn.io.tables import Table
from s2learn.learners.box.axes import ROUNDING, Axis

CRUDE = 0.01  # of an axis's range: digits coarser than this cannot identify an ask


@dataclass(frozen=True)
class CoordinateColumns:
    axes: dict[str, Axis]

    @property
    def required(self) -> list[str]:
        return [name for name, axis in self.axes.items() if axis.varies]

    def read(self, table: Table) -> tuple[Floats, Floats]:
        points, precisions = np.zeros((2, len(table.cells), len(self.axes)))
        for place, (name, axis) in enumerate(self.axes.items()):
            column = table.column(name)
            if column is None and axis.varies:
                raise ValueError(
                    f"row {table.cells.index[0]} needs an id, or a column named {name!r}"
                )
            if column is None:
                points[:, place] = axis.low
                continue
            values, digit = _shown(table, column, axis)
            precision = np.minimum(digit / 2, CRUDE * (axis.high - axis.low or abs(axis.low)))
            if len(wrong := np.flatnonzero(axis.rejects(values, precision))):
                raise ValueError(
                    f"row {column.index[wrong[0]]}: {name} is {column.iloc[wrong[0]]}, "
                    f"not {axis.requirement()}"
                )
            points[:, place], precisions[:, place] = values.clip(axis.low, axis.high), precision
        return np.asarray(points + 0.0), precisions

    def check(self, table: Table, asked: Floats) -> None:
        for (name, axis), expected in zip(self.axes.items(), asked.T, strict=True):
            column = table.column(name)
            if column is None:
                continue
            filled = (column != "").to_numpy()
            column, expected = column[filled], expected[filled]
            if CRUDE * (axis.high - axis.low) >= 1:
                column = column.str.removesuffix(".0")  # as pandas writes a rounded 307
            values, digit = _shown(table, column, axis)
            # Single precision shows more digits than it holds.
            hair = np.minimum(1e-7 * abs(expected), ROUNDING * (axis.high - axis.low or np.inf))
            slack = 0 if axis.levels else digit + hair + 1e-14 * abs(expected)
            if len(wrong := np.flatnonzero(abs(values - expected) > slack)):
                row = wrong[0]
                raise ValueError(
                    f"row {column.index[row]}: its id was asked at {name} = {expected[row]:.8g}, "
                    f"not {column.iloc[row]}; it may be another campaign's sheet or, if you "
                    "measured there instead, clear the id"
                )


def _shown(table: Table, column: Any, axis: Axis) -> tuple[Any, Any]:
    """A column's numbers, and what the last digit of each is worth."""
    values = table.numbers(column)
    if axis.levels:
        return values, np.zeros(len(values))
    return values, np.array(list(map(last_digit, column)))
