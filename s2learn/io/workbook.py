"""Rows of cells as an Excel workbook, and back. openpyxl is slow to load, so it is loaded late."""

import io
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

import pandas as pd

from s2learn.io.files import check_archive
from s2learn.io.text import escaped

MAX_UNPACKED = 2**29  # bytes, which is some ten million cells
MAX_CELLS = 50_000_000  # empty ones too, up to the last that is filled in each row
MAX_ROWS, MAX_COLUMNS, MAX_TEXT = 2**20, 2**14, 2**15 - 1  # Excel's own limits
EXACT_BELOW = 10**15  # Excel keeps fifteen digits
MIN_WIDTH, MAX_WIDTH = 8, 60  # of a column, in characters


@dataclass(frozen=True)
class Choices:
    """What the drop-down in a column offers, and whether anything else is refused."""

    column: str
    values: Sequence[Any]
    closed: bool


def read_tabs(content: bytes) -> dict[str, list[list[str]]]:
    """The rows of each visible tab that has any, as text."""
    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except zipfile.BadZipFile:
        raise ValueError(
            "it is not a workbook, or is damaged or has a password; if it is text, name it .csv"
        ) from None
    check_archive(archive, MAX_UNPACKED)
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and such, which it drops
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            tabs = {
                tab.title: _rows(tab) for tab in book.worksheets if tab.sheet_state == "visible"
            }
    except _TooLargeError:
        raise
    except Exception as error:  # whatever its parsers of zip, XML and values may raise
        raise ValueError(f"the workbook is damaged ({error}); save it again") from None
    return {name: rows for name, rows in tabs.items() if any(map(any, rows))}


class _TooLargeError(ValueError):
    pass


def _rows(tab: Any) -> list[list[str]]:
    tab.reset_dimensions()  # some programs state them wrongly
    rows: list[list[str]] = []
    cells = 0
    for values in tab.iter_rows(values_only=True):
        cells += len(values)
        if cells > MAX_CELLS or len(rows) == MAX_ROWS:
            raise _TooLargeError(
                f"it is past the limit of {MAX_CELLS:,} cells in {MAX_ROWS:,} rows"
            )
        row = ["" if value is None else _text(value) for value in values]
        while row and not row[-1]:
            row.pop()
        rows.append(row)
    return rows


def _text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int) and abs(value) >= EXACT_BELOW:
        return f"{value:.14E}"  # as a number, it has lost its last digits
    return str(value)


def to_workbook(table: Any, choices: Choices | None = None) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    if len(table) >= MAX_ROWS or table.shape[1] > MAX_COLUMNS:
        raise ValueError(f"a workbook holds under {MAX_ROWS:,} rows; write a .csv file")
    names, rows = list(map(str, table.columns)), table.astype(object).to_numpy().tolist()
    offered = choices.values if choices else ()
    for text in (x for row in [names, offered, *rows] for x in row if isinstance(x, str)):
        if len(text) > MAX_TEXT or ILLEGAL_CHARACTERS_RE.search(text):
            raise ValueError(f"a workbook cannot hold the text {text!r:.60}; write a .csv file")

    book = Workbook(write_only=True)
    tab = book.create_sheet("s2learn")
    tab.freeze_panes = "A2"
    chosen = names.index(choices.column) if choices else None
    for place, name in enumerate(names):
        shown = [name, *(row[place] for row in rows[:200]), *(offered if place == chosen else ())]
        width = max(len(f"{x:.15g}" if isinstance(x, float) else str(x)) for x in shown)
        letter = get_column_letter(place + 1)
        tab.column_dimensions[letter].width = min(max(width, MIN_WIDTH), MAX_WIDTH) + 3
        if choices and place == chosen:
            # The list has a tab of its own, since one written in place cannot hold a comma.
            classes = book.create_sheet("choices")
            classes.sheet_state = "hidden"
            for value in offered:
                classes.append([_cell(classes, value)])
            drop_down = DataValidation(
                "list",
                formula1=f"choices!$A$1:$A${len(offered)}",
                allow_blank=True,
                showErrorMessage=choices.closed,
            )
            drop_down.add(f"{letter}2:{letter}{MAX_ROWS}")
            tab.data_validations.append(drop_down)

    header = [_cell(tab, name) for name in names]
    for cell, first in zip(header, rows[0] if rows else names, strict=True):
        numeric = isinstance(first, int | float)  # a name stands on the side that its cells do
        cell.font = Font("Calibri", 11, bold=True)
        cell.alignment = Alignment("right" if numeric else "left")
    tab.append(header)
    for row in rows:
        tab.append([_cell(tab, value, place == chosen) for place, value in enumerate(row)])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _cell(tab: Any, value: Any, to_be_typed: bool = False) -> Any:
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(tab)
    value = value.item() if hasattr(value, "item") else value
    if pd.isna(value) is True:
        if to_be_typed:
            cell.number_format = "@"  # or a typed 1-2 would become a date
    elif isinstance(value, bool) or (isinstance(value, int) and abs(value) < EXACT_BELOW):
        cell.value = value
    elif isinstance(value, float):
        cell.value, cell.data_type = repr(value), "n"  # openpyxl would drop the seventeenth digit
    else:
        text = str(value)
        cell.value = escaped(text) if text.startswith("'") else text  # reading takes one off
        # It stays text, whatever it begins with, and even if the cell is edited.
        cell.data_type, cell.number_format = "s", "@"
    return cell
