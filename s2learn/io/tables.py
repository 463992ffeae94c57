"""Text tables as people and spreadsheets save them. Every cell is read as text."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from s2learn._types import Floats

SEPARATORS = ("\t", ";", ",", "|", " ")
HEAD = 200  # lines in which a table must show its separator and header
PLAIN_INTEGER = r"0|-?[1-9][0-9]*"
FORMULA = re.compile(r"'*[=+\-@\t\r]")  # how a cell begins if a spreadsheet might run it


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of any complaint about its contents."""
    try:
        yield
    except UnicodeDecodeError:
        raise ValueError(f'{path}: it is not UTF-8 text; save it as "CSV UTF-8"') from None
    except OSError:
        raise
    except (ValueError, csv.Error) as error:
        cause = re.sub(
            r".*EOF inside string starting at (row \d+)",
            r"\1: a quotation mark is not closed",
            str(error),
        )
        raise ValueError(f"{path}: {cause.strip()}") from None


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig")


@dataclass
class Table:
    """The rows that are not blank, indexed by their number in the file."""

    cells: Any  # a DataFrame of stripped text
    separator: str

    @classmethod
    def parse(cls, text: str, separator: str | None = None) -> "Table":
        text = re.sub(r"\Asep=.\n", "\n", unicodedata.normalize("NFC", text).replace("\0", ""))
        head = _head(text)
        separator = separator or _likeliest_separator(head)
        width = max(map(len, split_lines(head, separator)), default=0)
        if not text.strip():
            raise ValueError("it is empty")
        # A first row of full width stops pandas from taking its size from a title.
        cells = pd.read_csv(
            io.StringIO(separator.join("_" * width) + "\n" + text),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            on_bad_lines="error",
        )[1:]
        _check_quotes(text, cells, separator)
        cells = cells.apply(lambda column: column.str.strip())
        filled = cells != ""
        return cls(cells.loc[filled.any(axis=1), filled.any()], separator)

    @classmethod
    def from_frame(cls, frame: Any) -> "Table":
        """A DataFrame's cells as text, with missing values blank."""
        texts = (
            frame.astype(object)
            .map(_as_text)
            .astype(object)
            .set_axis(list(map(str, frame.columns)), axis=1)
        )
        return cls(texts, frame.attrs.get("separator", ""))

    def to_frame(self) -> Any:
        """The cells. Their separator goes with them, as it says what a comma in a number means."""
        frame = self.cells.copy(deep=False)
        frame.attrs["separator"] = self.separator
        return frame

    def rows(self, chosen: Any) -> "Table":
        return Table(self.cells[chosen], self.separator)

    def under_header(self, row: int) -> "Table":
        """The rows below this one, with its cells as their column names."""
        body = self.cells.loc[row + 1 :].set_axis(self.cells.loc[row].tolist(), axis=1)
        return Table(body, self.separator)

    def column(self, name: str) -> Any:
        """The column with this name, in any letter case if need be, or None."""
        names = list(self.cells.columns)
        found = [i for i, other in enumerate(names) if other == name]
        found = found or [i for i, other in enumerate(names) if folded(str(other)) == folded(name)]
        if len(found) > 1:
            raise ValueError(f"there are {len(found)} columns named {name!r}")
        return self.cells.iloc[:, found[0]].rename(name) if found else None

    def numbers(self, column: Any) -> Floats:
        """A column's numbers, written with decimal points or decimal commas."""
        commas, text = column.str.contains(",", regex=False), column
        if commas.any():
            thousands = column[commas].str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all()
            if (thousands and self.separator != ";") or column.str.contains(".", regex=False).any():
                raise ValueError(
                    f"row {commas.idxmax()}: the comma in {column[commas].iloc[0]!r} could mark "
                    "decimals or thousands; write numbers without thousands marks"
                )
            text = column.str.replace(",", ".")
        bad = ~np.isfinite(pd.to_numeric(text, errors="coerce").to_numpy(dtype=float))
        if bad.any():
            row, value = column.index[bad][0], column[bad].iloc[0]
            raise ValueError(f"row {row}: {column.name} is {value!r}, which is not a number")
        # Python's own conversion, unlike the one above, gives back every digit.
        return np.array([float(cell) for cell in text])


def _as_text(cell: Any) -> str:
    if not isinstance(cell, str):
        return "" if pd.isna(cell) is True else str(cell)
    return unicodedata.normalize("NFC", cell).strip()


def read_with_header(path: Path, wanted: list[str], any_of: list[str]) -> Table:
    """The table under the first row that has all of the names `wanted`, and one of `any_of`."""
    text = read_text(path)

    def holds(row: Any, names: list[str]) -> list[bool]:
        cells = {folded(unescaped(cell)) for cell in row}
        return [folded(name) in cells for name in names]

    def is_header(row: Any) -> bool:
        return all(holds(row, wanted)) and any(holds(row, any_of))

    head = {separator: split_lines(_head(text), separator) for separator in SEPARATORS}
    for separator, rows in head.items():
        if any(map(is_header, rows)):
            table = Table.parse(text, separator)
            for number, row in table.cells[:HEAD].iterrows():
                if is_header(row):
                    table.cells.loc[number] = row.map(unescaped)
                    return table.under_header(number)
    if not text.strip():
        raise ValueError("it is empty")
    found = any(all(holds(row, wanted)) for rows in head.values() for row in rows)
    raise ValueError(
        f"there is no column named {' or '.join(map(repr, any_of if found else wanted))}"
    )


def _head(text: str) -> list[str]:
    return text.lstrip("\n").split("\n", HEAD)[:HEAD]


def _check_quotes(text: str, cells: Any, separator: str) -> None:
    """A lone quotation mark makes one cell of all the rows up to the next."""
    if '"' not in text:
        return
    swallowed = re.compile(rf"\n(?:[^\n{separator}]*[{separator}]){{{max(cells.shape[1] - 1, 1)}}}")
    rows = cells.apply(lambda column: column.str.contains(swallowed)).any(axis=1)
    if rows.any():
        raise ValueError(f"row {rows.idxmax()}: a quotation mark is not closed")


def split_lines(lines: list[str], separator: str) -> list[list[str]]:
    lines = [" ".join(line.split()) for line in lines] if separator == " " else lines
    return [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]


def _likeliest_separator(lines: list[str]) -> str:
    """The one that cuts the most lines into one number of cells. Spaces are the last resort."""

    def agreement(separator: str) -> float:
        widths = Counter(len(row) for row in split_lines(lines, separator) if len(row) > 1)
        return max(widths.values(), default=0) * (0.6 if separator == " " else 1)

    return max(SEPARATORS, key=agreement)


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()


def as_ids(texts: Any) -> Any:
    """Integers if every text is one written plainly, and otherwise the texts as they are."""
    ids = pd.Series(texts, dtype=object)
    return ids.map(int).to_numpy() if ids.str.fullmatch(PLAIN_INTEGER).all() else ids.to_numpy()


def escaped(value: Any) -> Any:
    """An apostrophe in front keeps a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def to_csv(table: Any) -> bytes:
    text = (
        table.astype(object)
        .map(escaped)
        .rename(columns=escaped)
        .to_csv(index=False, lineterminator="\n")
    )
    # Excel reads accents rightly only after a byte-order mark, which trips some other programs.
    return bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))
