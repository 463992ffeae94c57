"""A table with a row for each thing to label."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from s2learn._types import Array, Floats
from s2learn.io.cells import is_blank
from s2learn.io.edge_columns import FEWEST_ROWS, ROW_NUMBER_NAMES
from s2learn.io.files import naming, read_text
from s2learn.io.numbers import as_ids, is_number, last_digit, numbers
from s2learn.io.tables import Table, folded, read_table
from s2learn.io.text import HEAD, unescaped

ID_NAMES = ("id", "node", "name", "")
SUMMARY = re.compile(r"((grand )?totals?|sum|all|mean|average|median|sd|std|min|max|count):?")
SHUFFLED_ROWS = 30  # among which every number from 1 up, in any order, is no accident
CODE = re.compile(r"0\d+")  # such as a postcode, and no amount
COUNTER = re.compile(r"(.*[ _])?(id|no|nr|row|#)\.?")


@dataclass(frozen=True)
class Features:
    """`table` is indexed by the ids, or else by row from 1. `labels` is a column's text, if any.

    `left_out` describes the rows and columns that are not data.
    """

    table: Any
    labels: Any
    left_out: list[str]


def read_features(
    path: Path,
    id_column: str | None = None,
    label_column: str | None = "label",
    id_names: tuple[str, ...] = ID_NAMES,
) -> Features:
    """A column that is all numbers or blanks is read as numbers, and any other as text.

    Without an `id_column`, the ids are under the first of `id_names` that the file has.
    """
    with naming(path):
        table = _under_header(_in_columns(path))
        names = [folded(name) for name in table.cells.columns]
        if id_column is None:
            id_column = next((name for name in id_names if folded(name) in names), None)
        elif folded(id_column) not in names:
            raise ValueError(f"there is no column named {id_column!r}")
        apart = {folded(name) for name in (id_column, label_column) if name is not None}
        places, left_out = [i for i, name in enumerate(names) if name not in apart], []
        if len(summaries := _summary_rows(table.cells, places)):
            left_out.append(f"the summary in row {', '.join(map(str, summaries))}")
            table = table.rows(~table.cells.index.isin(summaries))
        if table.cells.empty:
            raise ValueError("it has no rows below its header")
        columns = [_typed(table, table.cells.iloc[:, place]) for place in places]
        for column in columns.copy():
            if (
                len(columns) > 1
                and column.dtype != object
                and numbers_the_rows(column.name, column)
            ):
                left_out.append(f"the row numbers in {column.name!r}")
                columns = [other for other in columns if other is not column]
        count = len(table.cells)
        ids = np.arange(1, count + 1) if id_column is None else _ids(table.column(id_column))
        labels = None if label_column is None else table.column(label_column)
    frame = pd.concat(columns, axis=1) if columns else pd.DataFrame(index=ids)
    return Features(frame.set_axis(pd.Index(ids, name=id_column)), labels, left_out)


def _in_columns(path: Path) -> Table:
    """Spaces part columns only in a neat table. Otherwise they part the words of one column."""
    table = read_table(path)
    if table.separator != " ":
        return table
    cells = table.cells[:HEAD]
    widths, numeric = (cells != "").sum(axis=1), cells.map(is_number).sum(axis=1)
    full = widths == widths.max()
    neat = widths.iloc[0] > 1 and full.sum() > 1 and full[1:].mean() > 0.9
    return table if neat or numeric.sum() > widths.sum() / 2 else Table.parse(read_text(path), ",")


def _typed(table: Table, column: Any) -> Any:
    places, distinct = pd.factorize(column.to_numpy())
    filled = np.array([not is_blank(text) for text in distinct])
    if np.isnan(numbers(distinct[filled])).any() or any(map(CODE.fullmatch, distinct)):
        texts = np.array([unescaped(text) or None for text in distinct], dtype=object)
        return pd.Series(texts[places], column.index, object, column.name)
    values = pd.Series(np.nan, column.index, name=column.name)
    values[filled[places]] = table.numbers(column[filled[places]])
    whole = ((values % 1 == 0) & (abs(values) < 2**53)).all()
    return values.astype(np.int64) if whole else values


def read_embeddings(path: Path) -> Array:
    """An array that `numpy.save` wrote."""
    with naming(path), path.open("rb") as file:
        try:
            return np.asarray(np.lib.format.read_array(file, allow_pickle=False))
        except ValueError as error:
            raise ValueError(f"it is not an array of numbers from numpy.save ({error})") from None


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


def numbers_the_rows(name: str, values: Floats) -> bool:
    """Whether a column of numbers only tells the rows apart."""
    name = folded(name)
    if name in ROW_NUMBER_NAMES:
        return True
    if not COUNTER.fullmatch(name) and np.min(values) not in (0, 1):
        return False
    if len(values) < FEWEST_ROWS - 1 or (values % 1 != 0).any():
        return False
    if name.endswith("id") and COUNTER.fullmatch(name):
        return len(np.unique(values)) == len(values)
    if COUNTER.fullmatch(name) and (np.diff(values) > 0).all():
        return True
    return bool((np.diff(values if len(values) < SHUFFLED_ROWS else np.sort(values)) == 1).all())


def _ids(texts: Any) -> Any:
    ids = as_ids(texts)
    if (bad := pd.Index(ids).duplicated() | (texts == "")).any():
        raise ValueError(f"row {bad.idxmax()}: the id {texts[bad].iloc[0]!r} is empty or repeated")
    return ids
