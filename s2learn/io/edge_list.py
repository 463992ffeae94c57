"""An edge list's nodes and weights. Every line and column is accounted for, or it is refused."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from warnings import catch_warnings

import numpy as np
import pandas as pd

from s2learn._types import Floats
from s2learn.io.cells import MISSING
from s2learn.io.edge_columns import FEWEST_ROWS, end_columns
from s2learn.io.edge_rows import edge_rows, text_table, without_comments
from s2learn.io.files import as_text, ending, read_bytes
from s2learn.io.numbers import as_ids, decimal_marks, is_number, number, numbers, whole
from s2learn.io.plain_edges import plain_numbers
from s2learn.io.tables import Table, folded, is_workbook, read_table

PICK = "pick the nodes with source and target"
EARLIEST_TIME = 10**8  # in seconds since 1970, which is 1973
OTHER_FORMATS = 'or say format="adjlist" or format="matrix"'
OPENING, LONG = 2**17, 2**19  # bytes
TWO_SIDES = re.compile(r"%\s*bip\b")
WITH_ATTRIBUTES = re.compile(r"(.*?)([ \t,;|])(\{(?:['\"].*)?\})\s*")


@dataclass(frozen=True)
class EdgeOptions:
    source: str | int | None = None
    target: str | int | None = None
    weight: str | int | None = "weight"
    header: bool | None = None


def read_edge_list(path: Path, options: EdgeOptions) -> tuple[Any, str]:
    """A DataFrame of `source`, `target` and perhaps `weight`, and how the file was understood."""
    if is_workbook(path):
        return _from_table(read_table(path), options.header, options)
    content, is_csv = read_bytes(path), ending(path) == ".csv"
    # Whatever is amiss, the slower reading will name it.
    with suppress(ValueError), catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        if len(content) > LONG and (found := _long_and_plain(content, is_csv, options)):
            return found
    text = as_text(content)
    first = re.search(r"\S.*", without_comments(text[: 2**20]))
    if first and WITH_ATTRIBUTES.fullmatch(first[0]):
        return _networkx_edges(text, options.weight)
    # KONECT numbers the two sides of a bipartite graph separately.
    return _from_table(*_table_of(text, is_csv, options), options, bool(TWO_SIDES.match(text)))


def _table_of(text: str, is_csv: bool, options: EdgeOptions) -> tuple[Table, bool | None]:
    named = options.header is None and isinstance(options.source, str)
    return text_table(text, True if named else options.header, is_csv)


def _long_and_plain(content: bytes, is_csv: bool, options: EdgeOptions) -> tuple[Any, str] | None:
    """The opening lines settle what the columns are, if the rest holds only plain numbers."""
    cut = content.index(b"\n", OPENING)
    text = as_text(content[:cut])
    table, header = _table_of(text, is_csv, options)
    body = edge_rows(table, header)
    ends, weight = _columns(body, options)
    rest = plain_numbers(content[cut:].rstrip(), table.separator, table.cells.shape[1])
    if rest is None or rest.shape[1] != body.cells.shape[1] or TWO_SIDES.match(text):
        return None
    opening = _edges(body, ends, weight)
    columns = dict(zip(opening, [*ends, weight], strict=False))
    named = pd.DataFrame({name: rest[place] for name, place in columns.items()}, copy=False)
    edges = pd.concat([opening, named], ignore_index=True)
    # A first row may count the others, and a point may mark thousands unless one has shown not to.
    counts = len(edges) - 1 in numbers(body.cells.iloc[0].to_numpy())
    fractions = weight is not None and rest[weight].dtype.kind == "f"
    unsure = fractions and decimal_marks(set(body.cells.iloc[:, weight])) != {"."}
    if counts or unsure or any(edges[end].dtype.kind != "i" for end in ("source", "target")):
        return None
    if _has_three_bare_columns(body, options):
        first, middle, last = (np.r_[numbers(body.cells[p].to_numpy()), rest[p]] for p in range(3))
        _check_three_numbers(first, middle, last, options.weight)
    return edges, _account(table, body, ends, weight, len(edges))


def _from_table(
    table: Table, header: bool | None, options: EdgeOptions, sides: bool = False
) -> tuple[Any, str]:
    if options.source is None and options.header is None:
        _check_not_a_matrix(table.cells)
    body = edge_rows(table, header)
    if body.cells.empty:
        raise ValueError("it has no edges")
    ends, weight = _columns(body, options)
    edges = _edges(body, ends, weight, sides=sides)
    return edges, _account(table, body, ends, weight, len(edges))


def _has_three_bare_columns(body: Table, options: EdgeOptions) -> bool:
    bare = options.source is None and options.weight in ("weight", None)
    return bare and body.cells.columns.tolist() == [0, 1, 2]


def _columns(table: Table, options: EdgeOptions) -> tuple[list[int], int | None]:
    cells = table.cells
    named, width = isinstance(cells.columns[0], str), cells.shape[1]
    if named and not isinstance(options.source, int):
        table.check_width(f"put an id that holds the separator in quotes, or {PICK} by position")
    weight = None
    if options.weight == "weight":
        weight = table.place_of("weight")
    elif options.weight is not None:
        weight = _place(table, options.weight)

    if options.source is not None and options.target is not None:
        ends = [_place(table, options.source), _place(table, options.target)]
        if len({*ends, weight}) < 3:
            raise ValueError("source, target and weight must be different columns")
    elif named:
        ends = end_columns(cells, weight, PICK)
    else:
        ends = [0, 1]
    if not named:
        _check_even(cells)
    if not named and options.source is None:
        _check_unnamed(cells, options.weight)
    if not named and width == 3 and ends == [0, 1] and options.weight == "weight":
        weight = 2
    return ends, weight


def _place(table: Table, column: str | int) -> int:
    """By name or, failing that, by position from 0."""
    place = table.place_of(column) if isinstance(column, str) else None
    if place is None and str(column).isdecimal() and int(column) < table.cells.shape[1]:
        place = int(column)
    if place is None:
        listed = ", ".join(map(repr, table.cells.columns[:20]))
        raise ValueError(f"there is no column named {column!r}; the columns are {listed}")
    return place


def _check_even(cells: Any) -> None:
    counts = (cells.to_numpy() != "").sum(axis=1)
    if len(odd := np.flatnonzero(counts != counts[0])):
        raise ValueError(
            f"row {cells.index[odd[0]]} has {counts[odd[0]]} cells, and row {cells.index[0]} has "
            f"{counts[0]}; put an id that holds the separator in quotes or, if each row is a node "
            'and its neighbours, say format="adjlist"'
        )


def _check_unnamed(cells: Any, weight: str | int | None) -> None:
    """Without names, the only columns that explain themselves are two nodes and a weight."""
    if cells.shape[1] < 3 or weight not in ("weight", None):
        return
    if cells.shape[1] > 3:
        raise ValueError(
            f"it has {cells.shape[1]} columns and no header; {PICK} (and weight), {OTHER_FORMATS}"
        )
    first, middle, last = (numbers(cells[place].to_numpy()) for place in range(3))
    for row in cells.index[np.isnan(last)]:
        raise ValueError(
            f"row {row}: the third column is {cells[2][row]!r}, which is no weight; "
            f"if it is a node, or is to be ignored, {PICK}"
        )
    if np.isnan(middle).all() and not np.isnan(first).any():
        raise ValueError(f"the middle column could be nodes or their relations; {PICK}")
    _check_three_numbers(first, middle, last, weight)


def _check_three_numbers(first: Floats, middle: Floats, last: Floats, weight: Any) -> None:
    if len(first) < FEWEST_ROWS or (last % 1).any():
        return
    counts_rows = first[0] in (0, 1) and (np.diff(first) == 1).all()
    path = np.mean(middle == first + 1) > 0.5
    apart = np.ptp(first) > 0 and not np.isin(first, middle).any()
    if ((counts_rows and not path) or apart) and np.isin(last, middle).mean() > 0.5:
        raise ValueError(f"the first column could be nodes, or number the rows; {PICK}")
    if weight and last.min() > EARLIEST_TIME and last.max() < 3 * last.min():
        raise ValueError("the third column could be weights or times; say weight=2 or weight=None")


def _check_not_a_matrix(cells: Any) -> None:
    """A small matrix is also a valid list of edges."""
    if cells.shape[0] != cells.shape[1] or len(cells) < 2:
        return
    texts = cells.to_numpy()
    labelled = not is_number(texts[0, 0]) and texts[0, 1:].tolist() == texts[1:, 0].tolist()
    values = np.vectorize(number, otypes=[float])(
        np.where(texts == "", "0", texts)[1:, 1:] if labelled else texts
    )
    one_edge_either_way = not labelled and values.tolist() == [[0, 1], [1, 0]]
    if np.isnan(values).any() or one_edge_either_way:
        return
    diagonal = set(values.diagonal())
    symmetric = len(values) > 2 and len(diagonal) == 1 and (values == values.T).all()
    if labelled or diagonal == {0} or symmetric or (len(values) > 2 and set(values.flat) <= {0, 1}):
        raise ValueError(
            'it could be an adjacency matrix; say format="matrix" or, if it lists edges, '
            "header=True or header=False"
        )


def _edges(table: Table, ends: list[int], weight: int | None, *, sides: bool = False) -> Any:
    texts = table.cells.iloc[:, ends]
    if (lacking := (texts.to_numpy() == "").any(axis=1)).any():
        raise ValueError(f"row {texts.index[lacking][0]}: an edge needs two nodes")
    written = np.array(["left ", "right "], object) + texts if sides else texts
    ids = as_ids(written.to_numpy().ravel())
    if ids.dtype == object:
        _check_text_ids(list(map(str, pd.unique(ids))), texts)
    edges = pd.DataFrame({"source": ids[::2], "target": ids[1::2]}, dtype=ids.dtype)
    if weight is not None:
        column = table.cells.iloc[:, weight].rename("the weight")
        edges["weight"] = weights = table.numbers(column)
        if (weights < 0).any():
            raise ValueError(f"row {column.index[weights < 0][0]}: the weight is negative")
    return edges


def _check_text_ids(ids: list[str], ends: Any) -> None:
    if broken := [node for node in ids if "\n" in node]:
        raise ValueError(f"the id {broken[0]!r:.60} spans lines; is a quotation mark not closed?")
    words = [node for node in ids if whole(node) is None]
    if len(ids) > FEWEST_ROWS and len(words) == 1 and MISSING.fullmatch(folded(words[0])):
        row = (ends == words[0]).any(axis=1).idxmax()
        raise ValueError(f"row {row}: an edge needs two nodes, and {words[0]} marks a missing one")
    unnamed = not isinstance(ends.columns[0], str)
    if unnamed and all(map(is_number, words)) and (numbers(words) % 1).any():
        raise ValueError("its nodes would be fractions; if they are, head them source and target")


def _account(table: Table, body: Table, ends: list[int], weight: int | None, count: int) -> str:
    names = [repr(x) if isinstance(x, str) else f"column {x}" for x in body.cells.columns]
    said = f"edges from {names[ends[0]]} to {names[ends[1]]}, "
    said += "without weights" if weight is None else f"weighted by {names[weight]}"
    if ignored := [name for i, name in enumerate(names) if i not in (*ends, weight)]:
        said += f", ignoring {', '.join(ignored[:20])}"
    above = len(table.cells.loc[: body.cells.index[0] - 1])
    return f"{said}; {count:,} rows" + f" below {above} of title or header" * (above > 0)


def _networkx_edges(text: str, weight: str | int | None) -> tuple[Any, str]:
    """Lines of two nodes and a dict, as `write_edgelist` saves them."""
    rows: list[list[str]] = []
    weight_in = cache(lambda attributes: _attribute(attributes, weight))
    for row, line in enumerate(text.split("\n"), 1):
        if parts := WITH_ATTRIBUTES.fullmatch(line):
            ends = parts[1].split(parts[2].strip(" ") or None)
            try:
                rows.append([*ends, weight_in(parts[3])])
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                raise ValueError(
                    f"row {row}: {parts[3]:.60} is not a dict of plain values"
                ) from None
            if len(ends) != 2:
                raise ValueError(f"row {row}: an id holds the separator; save the graph as GraphML")
        elif without_comments(line).strip():
            raise ValueError(f"row {row} is not two nodes and a dict, as the first is")
        else:
            rows.append([])
    weighted = any(row[2] for row in rows if row)
    if not weighted and weight not in (None, "weight"):
        raise ValueError(f"no edge of the graph has the attribute {weight!r}")
    table = Table.from_rows([[*row[:2], row[2] or "1"] if row else row for row in rows])
    said = f"weighted by {weight!r}" if weighted else "without weights"
    return _edges(table, [0, 1], 2), f"an edge list from NetworkX, {said}"


def _attribute(attributes: str, name: str | int | None) -> str:
    """Its value as text, or none. The dict is only parsed, since it may name any class."""
    parsed = ast.parse(attributes, mode="eval").body
    if not isinstance(parsed, ast.Dict):
        raise ValueError
    for key, value in zip(parsed.keys, parsed.values, strict=True):
        if name is not None and isinstance(key, ast.Constant) and key.value == name:
            wrapped = isinstance(value, ast.Call) and len(value.args) == 1  # as np.float64(2.5) is
            found = ast.literal_eval(value.args[0] if wrapped else value)  # type: ignore[attr-defined]
            return str(int(found) if isinstance(found, bool) else found)
    return ""
