"""Finds the nodes and weights in the text of an edge list."""

import re
from typing import Any

import pandas as pd

from s2learn.io.tables import HEAD, Table, as_ids, folded

END_COLUMNS = [("source", "target"), ("from", "to"), ("src", "dst"), ("node1", "node2")]
ROW_NUMBER_COLUMNS = ("", "index", "unnamed: 0")  # as pandas saves and restores its index
COMMENT = re.compile(r"^[ \t]*[#%].*|[ \t]+#[ \t][^\"\n,;]*$", re.MULTILINE)
HEADER_WORD = re.compile(
    r"(node|vertex|id|user|name|from|to|source|target|src|dst|head|tail|start|end|parent|child"
    r"|origin|destination|citing|cited)([ _]?(id|node|name))?[ _]?[12abuv]?"
)


def parse_edge_list(text: str, weight: str | None, header: bool | None) -> Any:
    """A DataFrame of `source`, `target` and perhaps `weight`."""
    table = _body(
        Table.parse(COMMENT.sub("", text) if "#" in text or "%" in text else text), header
    )
    cells = table.cells
    names = [folded(str(name)) for name in cells.columns]
    ends = cells.iloc[:, end_columns(names)]
    if ends.empty:
        raise ValueError("it has no edges")
    lacking = (ends == "").any(axis=1)
    if lacking.any():
        raise ValueError(f"row {lacking.idxmax()}: an edge needs two nodes")

    places, texts = pd.factorize(ends.to_numpy().ravel())
    dropped = re.search(r"^[#%][^\s#%].*", text, re.M) if "#" in text or "%" in text else None
    if dropped and re.search(r"^(?![#%] )[^\n]*[^\s#%][,;\t ]\"?[#%]\w", text, re.M):
        raise ValueError(f"{dropped[0]!r} could be a comment or an edge; put such ids in quotes")
    ids = as_ids(texts)[places]
    edges = pd.DataFrame({"source": ids[::2], "target": ids[1::2]}, dtype=ids.dtype)
    if weight is not None and (column := _weight_column(table, weight)) is not None:
        edges["weight"] = weights = table.numbers(column)
        if (weights < 0).any():
            raise ValueError(f"row {column.index[weights < 0][0]}: the weight is negative")
    return edges


def end_columns(names: list[str]) -> list[int]:
    stems = [re.sub(r"[ _]?(id|node|name)$", "", name) for name in names]
    for pair in END_COLUMNS:
        for forms in (names, stems):
            if set(pair) <= set(forms):
                return [forms.index(name) for name in pair]
    others = [column for column, name in enumerate(names) if name != "weight"]
    if len(others) > 2 and names[0] in ROW_NUMBER_COLUMNS:
        del others[0]
    if len(others) < 2:
        raise ValueError("a table of edges needs two columns of nodes, such as source and target")
    return others[:2]


def _weight_column(table: Table, weight: str) -> Any:
    column = table.column(weight)
    if column is None and weight != "weight":
        raise ValueError(f"there is no column named {weight!r}")
    if list(table.cells.columns) == [0, 1, 2]:
        return table.cells[2].rename("the third column, a weight unless they are ignored,")
    return column


def _body(table: Table, header: bool | None) -> Table:
    """The rows of edges, without any title. Columns are named by the header, or numbered."""
    if header is not False and (row := _row_of_known_names(table)) is not None:
        return table.under_header(row)
    cells = _without_title(table)
    # Text above rows of numbers is a title or a header, and the last line of it is the header.
    numeric = cells[:HEAD].iloc[:, :2].map(_is_number)
    words = int(numeric.any(axis=1).to_numpy().argmax())
    if header is None and words and numeric[words:].all(axis=None):
        cells, header = cells[words - 1 :], True
    cells = cells.loc[:, (cells != "").any()]
    table = Table(cells.set_axis(range(cells.shape[1]), axis=1), table.separator)
    named = _has_header(cells) if header is None else header
    return table.under_header(cells.index[0]) if named else table


def _row_of_known_names(table: Table) -> int | None:
    head = table.cells[:HEAD].map(folded)
    for number, row in head.iterrows():
        for pair in END_COLUMNS:
            if set(pair) <= set(row):
                # "from" and "to" may be words in a graph of words, and "node1" a node.
                lone = not head.drop(number).isin(pair).any(axis=None)
                leading = number == head.index[0] or table.separator != " "
                if "source" in pair or (lone and leading):
                    return int(number)
    return None


def _without_title(table: Table) -> Any:
    """Drop leading rows of one cell or, where spaces separate, of words that fit no row."""
    head = table.cells[:HEAD]
    counts = (head != "").sum(axis=1)
    titles = counts < 2
    if table.separator == " ":
        # Among words, only an empty row below it tells a title from an edge.
        numeric = head.iloc[:, 0].map(_is_number)
        set_apart = ~(head.index + 1).isin(head.index) & (head.index < head.index[-1])
        usual = counts[len(counts) // 2 :].mode().max()
        titles |= (counts != usual) & ~numeric & (set_apart | numeric.iloc[-1])
    if titles.all():
        raise ValueError("it has no rows of two nodes")
    return table.cells.loc[titles.idxmin() :]


def _has_header(cells: Any) -> bool:
    first, rest = cells.iloc[0], cells[1:]
    ends = first.iloc[:2].tolist()
    if rest.empty or any(map(_is_number, ends)) or rest.iloc[:, :2].isin(ends).any(axis=None):
        return False
    heads_numbers = (
        len(first) > 2
        and first.iloc[2]
        and not _is_number(first.iloc[2])
        and _is_number(rest.iloc[0, 2])
    )
    named = all(HEADER_WORD.fullmatch(folded(name)) for name in ends)
    return bool(heads_numbers or named or "weight" in map(folded, first))


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", cell) is not None
