"""Rows of cells as separated text, and back."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

from s2learn.io.numbers import is_number

Rows: TypeAlias = Sequence[Sequence[str]]

SEPARATORS = ("\t", ";", ",", "|", " ")
HEAD = 200  # lines in which a table must show its separator and header
FEW_LONG_CELLS = 3
# R's write.table puts its header and its rows' names in quotes, and has no name above those.
FROM_R = re.compile(r'"[^"\n]*"([ \t]"[^"\n]*")*\n"[^"\n]*"[ \t]')
FORMULA = re.compile(r"'*[=+\-@\t\r]")  # how a cell begins if a spreadsheet might run it


def head_of(text: str) -> str:
    return "\n".join(text[: 2**24].lstrip("\n").split("\n", HEAD)[:HEAD])


def split_loosely(text: str, separator: str) -> Rows:
    """Each line by itself, whatever its quotation marks. Empty ones are left out."""
    lines = (line.strip() if separator == " " else line for line in text.split("\n"))
    return [row for line in lines for row in _reader(line, separator) if row]


def split(text: str, separator: str) -> Rows:
    """Every row, empty ones too, so that they are numbered as a spreadsheet shows them."""
    # A mark that is never closed swallows this last row.
    *rows, last = _reader(re.sub(r"\Asep=.\n", "\n", text) + "\n\n", separator)
    swallowing = len(rows) + 1 if last else None
    if swallowing is None and '"' in text:
        long = [n for n, row in enumerate(rows, 1) if any("\n" in cell for cell in row)]
        suspect = [n for n in long if _holds_rows(rows[n - 1], separator)]
        # Where many cells span lines, they are prose, some of which looks like rows by chance.
        swallowing = suspect[0] if suspect and len(long) < len(suspect) + FEW_LONG_CELLS else None
    if swallowing is not None:
        raise ValueError(f"row {swallowing}: a quotation mark is not closed")
    if FROM_R.match(text) and len(rows) > 1 and len(rows[0]) + 1 == len(rows[1]):
        rows[0] = ("", *rows[0])
    return rows


def _reader(text: str, separator: str) -> Rows:
    text = text.replace("\t", " ") if separator == " " else text
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows: list[tuple[str, ...]] = []
    try:
        rows.extend(map(tuple, reader))  # which, unlike lists, the garbage collector soon ignores
    except csv.Error:
        raise ValueError(
            f"row {len(rows) + 1}: a quotation mark is not closed, or a cell has over "
            f"{csv.field_size_limit():,} characters"
        ) from None
    return rows


def _holds_rows(row: Sequence[str], separator: str) -> bool:
    """Two stray quotation marks make one cell of the rows between, which look like this one."""
    for place, cell in enumerate(row):
        if "\n" in cell:
            numbers = [column for column in range(place) if is_number(row[column].strip())]
            for other in split_loosely(cell.partition("\n")[2], separator):
                if len(other) > max(place, 1) and all(is_number(other[i].strip()) for i in numbers):
                    return bool(numbers) or len(other) == place + 1
    return False


def likeliest_separator(text: str) -> str:
    """The one that cuts the most lines into one number of cells. Spaces are the last resort."""
    head = head_of(text)

    def agreement(separator: str) -> float:
        widths = Counter(len(row) for row in split_loosely(head, separator) if len(row) > 1)
        return max(widths.values(), default=0) * (0.6 if separator == " " else 1)

    best = max(SEPARATORS, key=agreement)
    # As in "a b 0,5", where every comma is within a number.
    words = head.split()
    decimal = all(is_number(word) for word in words if "," in word)
    spaced = agreement(" ") >= 0.6 * agreement(",")
    return " " if best == "," and decimal and spaced else best


def escaped(value: Any) -> Any:
    """An apostrophe in front keeps a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def to_csv(table: Any, separator: str = ",") -> bytes:
    safe = table.astype(object).map(escaped).rename(columns=escaped)
    text = safe.to_csv(index=False, sep=separator, lineterminator="\n")
    # Excel reads accents rightly only after a byte-order mark, which trips some other programs.
    return bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))
