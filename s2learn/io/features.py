"""A table of numbers, with a row for each thing to label."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from s2learn._types import Floats
from s2learn.io.edge_columns import FEWEST_ROWS, ROW_NUMBER_NAMES
from s2learn.io.files import naming
from s2learn.io.numbers import as_ids, is_number, last_digit, number, numbers
from s2learn.io.tables import Table, folded, read_table
from s2learn.io.text import HEAD

ID_NAMES = ("id", "node", "name", "")
SUMMARY = re.compile(r"((grand )?totals?|sum|all|mean|average|median|sd|std|min|max|count):?")
COUNTER = re.compile(r"(.*[ _])?(id|no|nr|row|#)\.?")


def read_features(
    path: Path, id_column: str | None, ignored: tuple[str, ...]
) -> tuple[Any, list[str]]:
    """A DataFrame of numbers, indexed by the ids or else by row from 1, and what is not data."""
    with naming(path):
        table = _under_header(read_table(path))
        names = [folded(name) for name in table.cells.columns]
        if id_column is None:
            id_column = next((name for name in ID_NAMES if name in names), None)
        left_out = set(map(folded, [*ignored, *([] if id_column is None else [id_column])]))
        for name in sorted(left_out - set(names)):
            raise ValueError(f"there is no column named {name!r}")
        if "label" in names and "label" not in left_out:
            raise ValueError("the column 'label' would be used as a feature; pass --ignore label")

        places, not_data = [i for i, name in enumerate(names) if name not in left_out], []
        if len(summaries := _summary_rows(table.cells, places)):
            not_data.append(f"the summary in row {', '.join(map(str, summaries))}")
            table = table.rows(~table.cells.index.isin(summaries))
        for place in places.copy():
            if len(places) > 1 and _numbers_the_rows(table.cells.iloc[:, place]):
                not_data.append(f"the row numbers in {table.cells.columns[place]!r}")
                places.remove(place)
        if not places or table.cells.empty:
            raise ValueError("it has no features")
        try:
            columns = np.column_stack([table.numbers(table.cells.iloc[:, i]) for i in places])
        except ValueError as error:
            raise ValueError(f"{error}; --ignore leaves a column out") from None
        ids = np.arange(1, len(columns) + 1) if id_column is None else _ids(table.column(id_column))
    index = pd.Index(ids, name=id_column)
    return pd.DataFrame(columns, index, table.cells.columns[places]), not_data


def _under_header(table: Table) -> Table:
    counts = (table.cells[:HEAD] != "").sum(axis=1)
    usual = counts.mode().max()
    # A title is shorter than the rows, and pandas leaves the name of an index column blank.
    first = counts.index[counts >= max(usual - 1, min(usual, 2))][0]
    header = table.cells.loc[first]
    names = [name for name in header if name]
    if all(map(is_number, names)) and names != list(map(str, range(len(names)))):
        raise ValueError(f"row {first} should name the columns, but holds numbers")
    table = table.under_header(first)
    table.check_width("name every column, and put a cell that holds the separator in quotes")
    return table


def _summary_rows(cells: Any, places: list[int]) -> Any:
    """The rows that sum up the others: the first, or some at the end."""
    if len(cells) < 3:
        return cells.index[:0]
    labels = cells.iloc[:, np.setdiff1d(range(cells.shape[1]), places[1:])]
    titled = labels.map(lambda cell: bool(SUMMARY.fullmatch(folded(cell)))).any(axis=1).to_numpy()
    for row in cells.index[labels.map(lambda cell: folded(cell)[:8] == "subtotal").any(axis=1)]:
        raise ValueError(f"row {row} is a subtotal; delete every such row")
    closing = int(titled[::-1].cumprod().sum())
    texts, rows = cells.iloc[:, places].to_numpy(), np.arange(len(cells))
    values = numbers(texts.ravel()).reshape(texts.shape)

    def sums_up(row: int, others: Floats) -> bool:
        filled = ~np.isnan(given := values[row])
        slack = np.array(list(map(last_digit, texts[row, filled]))) / 2 + 1e-9 * abs(given[filled])
        summaries = (
            [others.sum(axis=0), others.mean(axis=0)] if titled[row] else [others.sum(axis=0)]
        )
        equal = any((abs(given - summary)[filled] <= slack).all() for summary in summaries)
        return equal and (titled[row] or (len(cells) >= FEWEST_ROWS and given[filled].any()))

    if 0 < closing < len(cells):
        if not any(sums_up(row, values[:-closing]) for row in rows[-closing:]):
            raise ValueError(
                f"row {cells.index[-closing]} is named like a total, but is not the sum or mean of "
                "the others; delete it, or move it up if it is data"
            )
        return cells.index[-closing:]
    ends = [(-1, values[:-1]), (0, values[1:])]
    return cells.index[[row for row, others in ends if sums_up(row, others)][:1]]


def _numbers_the_rows(column: Any) -> bool:
    name = folded(column.name)
    if name in ROW_NUMBER_NAMES:
        return True
    if not COUNTER.fullmatch(name) and number(column.iloc[0]) not in (0, 1):
        return False
    values = numbers(column.to_numpy())
    if len(values) < FEWEST_ROWS - 1 or (values % 1 != 0).any():
        return False
    if name.endswith("id") and COUNTER.fullmatch(name):
        return len(set(values)) == len(values)
    steps = np.diff(values)
    return bool((steps > 0 if COUNTER.fullmatch(name) else steps == 1).all())


def _ids(texts: Any) -> Any:
    ids = as_ids(texts)
    if (bad := pd.Index(ids).duplicated() | (texts == "")).any():
        raise ValueError(f"row {bad.idxmax()}: the id {texts[bad].iloc[0]!r} is empty or repeated")
    return ids
