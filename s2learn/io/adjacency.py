"""Graphs written as each node's neighbours, or as a square table of weights."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from s2learn._types import Array
from s2learn.io.edge_rows import DEFAULT_NAMES, without_comments
from s2learn.io.files import read_text
from s2learn.io.numbers import as_ids, is_number
from s2learn.io.tables import Table, folded, is_workbook, read_table
from s2learn.io.text import Rows, likeliest_separator, split


def read_adjacency_list(path: Path) -> tuple[Any, Array]:
    """A matrix, and the ids of its rows. Each line is a node, and then its neighbours."""
    text = "" if is_workbook(path) else read_text(path)
    # NetworkX stamps the time on its files, and gives each node one row.
    stamp = re.match(r"#.*\n# GMT .*\n#.*\n", text)
    if stamp:
        rows: Rows = [line.split(" ") for line in text[stamp.end() :].split("\n")]
    elif text:
        # "1: 2, 3" lists neighbours as well as "1 2 3" does.
        plain = re.sub(r"(?m)[:,]( |$)", " ", without_comments(text))
        rows = split(plain, likeliest_separator(plain))
    else:
        rows = read_table(path).cells.to_numpy().tolist()
    rows = [cells for row in rows if (cells := [cell.strip() for cell in row if cell.strip()])]
    if not rows:
        raise ValueError("it is empty")
    places, ids = pd.factorize(as_ids([cell for row in rows for cell in row]))
    sizes = np.array(list(map(len, rows)))
    heads = places[np.cumsum(sizes) - sizes]
    if any(str(node).startswith("{" if stamp else ("{", "#")) for node in ids):
        raise ValueError("it has more than plain ids of nodes; save the graph as GraphML")
    if stamp and not len(heads) == len(set(heads)) == len(ids):
        raise ValueError("its ids hold spaces; save the graph as GraphML")
    ends = np.repeat(heads, sizes), places
    return sparse.coo_array((np.ones(len(places), bool), ends), shape=(len(ids),) * 2), ids


def read_matrix(path: Path) -> tuple[Any, Array | None]:
    """A matrix, and the ids of its rows if it names them, or its columns."""
    table = (
        read_table(path) if is_workbook(path) else Table.parse(without_comments(read_text(path)))
    )
    titles = ((table.cells != "").sum(axis=1) < min(2, table.cells.shape[1] - 1)).cummin()
    table = table.rows(~titles)
    cells = table.cells
    height, width = cells.shape
    if not height or abs(height - width) > 1:
        raise ValueError(f"an adjacency matrix must be square, not {height} rows by {width}")
    top = cells.iloc[0].tolist()
    cornered = height == width and not is_number(top[0])
    row_names = cells.iloc[int(cornered) :, 0].tolist() if cornered or width > height else None
    column_names = top[int(cornered) :] if cornered or height > width else None
    body = cells.iloc[int(column_names is not None) :, int(row_names is not None) :]
    body = body.replace("", "0") if cornered else body
    matrix = np.empty(body.shape)
    for place in range(body.shape[1]):
        matrix[:, place] = table.numbers(body.iloc[:, place].rename("a weight"))
    if row_names and column_names and all(map(DEFAULT_NAMES.fullmatch, map(folded, column_names))):
        column_names = column_names if set(column_names) == set(row_names) else row_names
    ids = [as_ids(names) for names in (row_names, column_names) if names is not None]
    if cornered:
        rows, columns = map(pd.Index, ids)
        if columns.has_duplicates or set(rows) != set(columns):
            raise ValueError("the names of its rows are not those of its columns")
        matrix = matrix[:, columns.get_indexer(rows)]
    return matrix, ids[0] if ids else None
