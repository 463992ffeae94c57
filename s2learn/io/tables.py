"""Tables as people and spreadsheets save them. Every cell is read as text, even in a workbook."""

import gzip
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from s2learn._cached import cached_property
from s2learn._checks import check_memory
from s2learn._types import Floats
from s2learn.io.files import ending, is_gzipped, read_bytes, read_text
from s2learn.io.numbers import THOUSANDS, decimal_marks, numbers
from s2learn.io.text import (
    HEAD,
    SEPARATORS,
    Rows,
    head_of,
    likeliest_separator,
    split,
    split_loosely,
    to_csv,
    unescaped,
)
from s2learn.io.workbook import Choices, read_tabs, to_workbook

WORKBOOKS = (".xlsx", ".xlsm")
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")


@dataclass
class Table:
    """The rows that are not blank, indexed by their number in the file."""

    cells: Any  # a DataFrame of stripped text
    separator: str  # empty, unless it came from text

    @classmethod
    def parse(cls, text: str, separator: str | None = None) -> "Table":
        separator = separator or likeliest_separator(text)
        return cls.from_rows(split(text, separator), separator)

    @classmethod
    def from_rows(cls, rows: Rows, separator: str = "") -> "Table":
        index = [number for number, row in enumerate(rows, 1) if row]
        width = max(map(len, rows), default=0)
        check_memory(2 * len(index) * width, f"a table of {len(index):,} rows by {width:,}")
        padded = (
            row if len(row) == width else [*row, *[""] * (width - len(row))] for row in rows if row
        )
        flat = np.fromiter(chain.from_iterable(padded), object, len(index) * width)
        places, distinct = pd.factorize(flat)
        texts = np.fromiter(map(_as_text, distinct), object, len(distinct))
        filled = (texts != "")[places].reshape(len(index), width)
        if not filled.any():
            raise ValueError("it is empty")
        cells = pd.DataFrame(texts[places].reshape(filled.shape), index, dtype=object)
        return cls(cells.loc[filled.any(axis=1), filled.any(axis=0)], separator)

    @classmethod
    def from_frame(cls, frame: Any) -> "Table":
        """A DataFrame's cells as text, with missing values blank."""
        texts = frame.astype(object).map(_as_text).astype(object)
        names = list(map(str, frame.columns))
        return cls(texts.set_axis(names, axis=1), frame.attrs.get("separator", ""))

    def to_frame(self) -> Any:
        """The cells. Their separator goes with them, as it says what a comma in a number means."""
        frame = self.cells.copy(deep=False)
        frame.attrs["separator"] = self.separator
        return frame

    def rows(self, chosen: Any) -> "Table":
        return Table(self.cells[chosen], self.separator)

    def under_header(self, row: int) -> "Table":
        """The rows below this one, with its cells as their column names, and without its copies."""
        header, body = self.cells.loc[row], self.cells.loc[row + 1 :]
        body = body[(body.to_numpy() != header.to_numpy()).any(axis=1)]
        return Table(body.set_axis(list(map(unescaped, header)), axis=1), self.separator)

    def column(self, name: str) -> Any:
        """The column with this name, in any letter case if need be, or None."""
        place = self.place_of(name)
        return None if place is None else self.cells.iloc[:, place].rename(name)

    def place_of(self, name: str) -> int | None:
        names = list(self.cells.columns)
        found = [i for i, other in enumerate(names) if other == name]
        found = found or [i for i, other in enumerate(names) if folded(str(other)) == folded(name)]
        if len(found) > 1:
            raise ValueError(f"there are {len(found)} columns named {name!r}")
        return found[0] if found else None

    def check_width(self, advice: str) -> None:
        """Refuse a cell beyond the last column that has a name."""
        named = np.flatnonzero(self.cells.columns != "")
        beyond = (self.cells.iloc[:, named[-1] + 1 :] != "").any(axis=1)
        if beyond.any():
            raise ValueError(f"row {beyond.idxmax()} has more cells than the header; {advice}")

    def numbers(self, column: Any) -> Floats:
        """A column's numbers, written with decimal points or decimal commas."""
        places, distinct = pd.factorize(column.to_numpy())

        def fault(text: str, cause: str) -> ValueError:
            return ValueError(f"row {(column == text).idxmax()}: {cause}")

        values = numbers(distinct)
        for text in distinct[~np.isfinite(values)]:
            raise fault(text, f"{column.name} is {text!r}, which is not a number")
        if unsure := list(filter(THOUSANDS.fullmatch, distinct)):
            marks = decimal_marks(distinct) or self._decimal_marks
            for text in unsure:
                if marks != {text[-4]} and (marks or (text[-4] == "," and self.separator != ";")):
                    raise fault(
                        text,
                        f"the {text[-4]!r} in {text!r} could mark decimals or thousands; "
                        "write numbers without thousands marks",
                    )
        return np.asarray(values[places])

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return decimal_marks(pd.unique(self.cells.to_numpy().ravel()))


def _as_text(cell: Any) -> str:
    if not isinstance(cell, str):
        return "" if pd.isna(cell) is True else str(cell)
    return unicodedata.normalize("NFC", cell).strip()


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()


def is_workbook(path: Path) -> bool:
    if ending(path) in OTHER_SPREADSHEETS:
        raise ValueError(f"{ending(path)} files are not supported; use .xlsx or .csv")
    return ending(path) in WORKBOOKS


def read_table(path: Path) -> Table:
    """A file's one table, with its columns numbered."""
    if not is_workbook(path):
        return Table.parse(read_text(path))
    return _only_tab(read_tabs(read_bytes(path)))


def read_with_header(path: Path, wanted: list[str], any_of: list[str]) -> Table:
    """The table under the first row that has all of the names `wanted`, and one of `any_of`."""

    def holds(row: Any, names: list[str]) -> list[bool]:
        cells = {folded(unescaped(cell)) for cell in row}
        return [folded(name) in cells for name in names]

    def is_header(row: Any) -> bool:
        return all(holds(row, wanted)) and any(holds(row, any_of))

    # The ways to read it are its tabs, or its text with each separator.
    if workbook := is_workbook(path):
        ways: Mapping[str, Rows] = read_tabs(read_bytes(path))
    else:
        text = read_text(path)
        ways = {separator: split_loosely(head_of(text), separator) for separator in SEPARATORS}
    if headed := {way: rows for way, rows in ways.items() if any(map(is_header, rows[:HEAD]))}:
        table = _only_tab(headed) if workbook else Table.parse(text, next(iter(headed)))
        for row, cells in table.cells[:HEAD].iterrows():
            if is_header(cells):
                return table.under_header(row)
    if not any(ways.values()):
        raise ValueError("it is empty")
    nearest = max((holds(row, wanted) for rows in ways.values() for row in rows[:HEAD]), key=sum)
    missing = [name for name, held in zip(wanted, nearest, strict=True) if not held]
    raise ValueError(f"there is no column named {' or '.join(map(repr, missing or any_of))}")


def _only_tab(tabs: Mapping[str, Rows]) -> Table:
    if len(tabs) > 1:
        names = ", ".join(map(repr, tabs))
        raise ValueError(f"the table could be on any of the tabs {names}; hide the others")
    return Table.from_rows(next(iter(tabs.values()), []))


def to_bytes(table: Any, path: Path, choices: Choices | None = None) -> bytes:
    """A DataFrame in the form that this file's ending calls for."""
    if is_workbook(path):
        content = to_workbook(table, choices)
    else:
        content = to_csv(table, "\t" if ending(path) == ".tsv" else ",")
    return gzip.compress(content) if is_gzipped(path) else content
