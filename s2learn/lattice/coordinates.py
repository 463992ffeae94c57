"""Points in a user's table, which a spreadsheet may have rounded to the digits that it shows."""

from decimal import Decimal
from typing import Any

import numpy as np

from s2learn._tables import Table
from s2learn._types import Floats
from s2learn.lattice.axes import Axis, Integer

CRUDE = 0.01  # of an axis's range: digits coarser than this cannot identify an ask


def read_rows(table: Table, axes: dict[str, Axis], asked: Floats) -> Floats:
    points, slacks = np.empty((2, len(table.cells), len(axes)))
    for place, (name, axis) in enumerate(axes.items()):
        low, high = axis
        column = table.column(name)
        if column is None and low < high:
            raise ValueError(f"row {table.cells.index[0]} needs an id, or a column named {name!r}")
        values, slack = (low, 0) if column is None else _shown(table, column, axis)
        slack = np.minimum(slack / 2, CRUDE * (high - low or abs(low)))
        wrong = (values < low - slack) | (values > high + slack)
        if np.any(wrong | (values % 1 != 0) * isinstance(axis, Integer)):
            row = int(np.argmax(wrong if np.any(wrong) else values % 1 != 0))
            kind = "a whole number" if isinstance(axis, Integer) else "within the bounds,"
            raise ValueError(
                f"row {column.index[row]}: {name} is {column.iloc[row]}, "
                f"not {kind} from {low:g} to {high:g}"
            )
        points[:, place], slacks[:, place] = np.clip(values, low, high), slack
    for row, (point, slack) in enumerate(zip(points, slacks, strict=True)):
        near = asked[(abs(asked - point) <= 1.001 * slack).all(axis=1)]
        if len(near):
            # Several asks that look alike get the rows that show them, in turn.
            unused = near[~(near[:, None] == points[:row]).all(axis=2).any(axis=1)]
            exact = (near == point).all(axis=1).any()
            points[row] = point if exact else (unused if len(unused) else near)[0]
    return np.asarray(points + 0.0)


def check_rows(table: Table, axes: dict[str, Axis], sites: Floats) -> None:
    for (name, axis), asked in zip(axes.items(), sites.T, strict=True):
        column = table.column(name)
        if column is None:
            continue
        filled = (column != "").to_numpy()
        column, asked = column[filled], asked[filled]
        values, slack = _shown(table, column, axis)
        wrong = np.flatnonzero(abs(values - asked) > slack + 1e-14 * abs(asked))
        if len(wrong):
            row = wrong[0]
            raise ValueError(
                f"row {column.index[row]}: its id was asked at {name} = {asked[row]:.8g}, not "
                f"{column.iloc[row]}; if you measured there instead, clear the id"
            )


def _shown(table: Table, column: Any, axis: Axis) -> tuple[Any, Any]:
    """A column's numbers, and what the last digit of each is worth."""
    values = table.numbers(column)
    if isinstance(axis, Integer):
        return values, np.zeros(len(values))
    exponents = [Decimal(cell.replace(",", ".")).as_tuple().exponent for cell in column]
    return values, 10.0 ** np.array(exponents, dtype=float).clip(-300, 300)
