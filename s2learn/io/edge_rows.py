"""Which lines of an edge list are comments, titles, the header and edges."""

import re
from string import digits
from typing import Any

import pandas as pd

from s2learn.io.edge_columns import FEWEST_ROWS, are_twins, named_ends
from s2learn.io.numbers import is_number, number
from s2learn.io.tables import Table, folded
from s2learn.io.text import HEAD, Rows, head_of, likeliest_separator, split_loosely

COMMENT = re.compile(r"^[ \t]*[#%].*|[ \t]+#[ \t][^\"\n,;]*$", re.MULTILINE)
MARKED = re.compile(r"^[ \t]*([#%]+)([ \t]*)(.*)", re.MULTILINE)
SAY_WHICH = "say which with header=True or header=False"
DEFAULT_NAMES = re.compile(r"(v|x|column ?)\d+")  # from R and from spreadsheets
NODE_WORD = re.compile(r"(v|x|column|var|node|vertex|id|user|name)([ _]?(id|name))?[ _]?[1aui]")


def without_comments(text: str) -> str:
    return COMMENT.sub("", text) if "#" in text or "%" in text else text


def text_table(text: str, header: bool | None, csv: bool) -> tuple[Table, bool | None]:
    """The lines that are not comments, and whether the first is a header, if that is now known."""
    if text.startswith("%%MatrixMarket"):
        raise ValueError('it is in Matrix Market; say format="mtx"')
    plain = without_comments(text)
    if not plain.strip():
        raise ValueError("it has only comments" if text.strip() else "it is empty")
    separator = likeliest_separator(plain)
    rows = split_loosely(head_of(plain), separator)
    if not csv and separator in ",;|":
        _check_not_spaced(head_of(plain), separator)
    if plain != text:
        text, header = _settle_marked_lines(text, rows, separator, header)
    return Table.parse(text, separator), header


def _check_not_spaced(head: str, separator: str) -> None:
    rows = [row for row in split_loosely(head, " ") if separator in "".join(row)]
    spaced = all(len(row) == 2 or (len(row) == 3 and is_number(row[2])) for row in rows)
    if spaced and not re.search(f"[{separator}] | [{separator}]", head):
        raise ValueError(
            f"its columns could be separated by {separator!r} or by spaces; "
            "name it .csv for the first, or put tabs between them"
        )


def _settle_marked_lines(
    text: str, rows: Rows, separator: str, header: bool | None
) -> tuple[str, bool | None]:
    """Blank the comments. A line that begins with # or % may also be the header, or an edge."""
    width, numeric = len(rows[-1]), all(is_number(cell.strip()) for cell in rows[-1][:2])
    data = re.search(r"^[ \t]*[^#%\s]", text, re.MULTILINE)
    leading = list(MARKED.finditer(text, 0, data.start() if data else 0))
    has_header, was_stated = header, header is not None
    below = {cell for row in rows[1:] for cell in row}
    starts_with_edge = len(rows) == 1 or any(is_number(x) or x in below for x in rows[0][:2])

    def settled(line: re.Match[str]) -> str:
        nonlocal has_header
        if not (marked := MARKED.fullmatch(line[0])):
            return ""  # it follows an edge
        mark, gap, rest = marked.groups()
        cells = next(iter(split_loosely(rest, separator)), [])
        is_an_id = bool(cells) and (mark + gap + cells[0] in (*below, *rows[0]))
        if (len(cells) != width and not is_an_id) or width < 2:
            return ""
        # With a space after the mark, it is no id.
        could_be_edge = not numeric and not gap and len(mark) == 1
        above = leading and line.start() == leading[-1].start() and not named_ends(rows[0])
        if (
            above
            and (starts_with_edge or not gap)
            and not any(is_number(cell) or cell.endswith(":") for cell in cells)
        ):
            if header or (named_ends(cells) and not was_stated):
                has_header = True
                return rest
            if not was_stated and mark == "#" and (width > 2 or could_be_edge):
                if numeric and (separator != " " or not gap):
                    has_header = True
                    return rest
                other = "an edge" if could_be_edge else "the header"
                raise ValueError(
                    f"{line[0]!r:.200} could be a comment or {other}; if it names the columns say "
                    "header=True, and otherwise header=False"
                )
        if could_be_edge and header is not False:
            raise ValueError(
                f"{line[0]!r:.80} could be a comment or an edge; put such an id in quotes, or a "
                "space after the mark of a comment"
            )
        return line[0] if could_be_edge else ""

    return COMMENT.sub(settled, text), has_header


def edge_rows(table: Table, header: bool | None) -> Table:
    """The rows of edges. Their columns are named by the header or, without one, numbered."""
    if header is not False and (row := _row_of_known_names(table)) is not None:
        return table.under_header(row)
    cells = _without_title(table)
    cells = cells.loc[:, (cells != "").any()]
    table = Table(cells.set_axis(range(cells.shape[1]), axis=1), table.separator)
    if not (_has_header(table.cells) if header is None else header):
        return table
    names = [folded(name) for name in cells.iloc[0] if name]
    automatic = all(is_number(name) or DEFAULT_NAMES.fullmatch(name) for name in names)
    numbered_rows = cells.iloc[0, 0] == ""
    if automatic and (len(names) + numbered_rows == cells.shape[1] or is_number(names[0])):
        body = cells.iloc[1:, int(numbered_rows) :]
        body = body.loc[:, (body != "").any()]
        return Table(body.set_axis(range(body.shape[1]), axis=1), table.separator)
    return table.under_header(cells.index[0])


def _row_of_known_names(table: Table) -> int | None:
    head = table.cells[:HEAD]
    for row, cells in head.iterrows():
        if ends := named_ends(cells.tolist()):
            # "from" and "to" may be words in a graph of words, and "node1" a node.
            above, below = head.loc[: row - 1], head.loc[row + 1 :]
            below = below[(below != cells).any(axis=1)]
            filled = above[(above.iloc[:, ends] != "").all(axis=1)].iloc[:, ends]
            if filled.isin(below.to_numpy().ravel()).any(axis=None):
                return None  # edges have come before it
            titled = above.empty or (filled.empty and table.separator != " ")
            lone = not _recur(cells.iloc[ends], below)
            if folded(cells.iloc[ends[0]]) == "source" or (lone and titled):
                return int(row)
    return None


def _without_title(table: Table) -> Any:
    """Drop leading rows of one cell or, where spaces separate, of words that fit no row."""
    head = table.cells[:HEAD]
    counts = (head != "").sum(axis=1)
    titles = counts < 2
    if table.separator == " ":
        # Among words, only an empty row below it tells a title from an edge.
        numeric = head.iloc[:, 0].map(is_number)
        set_apart = ~(head.index + 1).isin(head.index) & (head.index < head.index[-1])
        usual = counts[len(counts) // 2 :].mode().max()
        short_header = (counts == usual - 1) & head.iloc[:, 0].str.fullmatch(r"(\w*\d)?")
        titles |= (counts != usual) & ~numeric & (set_apart | (numeric.iloc[-1] & ~short_header))
    if titles.all():
        raise ValueError("it has no rows of two nodes")
    return table.cells.loc[titles.idxmin() :]


def _has_header(cells: Any) -> bool:
    """The first row is an edge if it is like the rest, and a header if it is unlike them."""
    first, rest = cells.iloc[0], cells[1:]
    if rest.empty:
        return False
    ends, below = first.iloc[:2].tolist(), rest.iloc[:, :2]
    numeric = first.map(is_number)
    numeric_below = rest[:HEAD].map(is_number).all()
    shown = f"row {first.name} ({', '.join(filter(None, first.iloc[:4]))})"
    if ends[0] == "":
        return True  # above row numbers
    if first.tolist() == ["0", "1", "2"] and rest[:HEAD][2].str.contains(".", regex=False).all():
        raise ValueError(f"{shown} could number the columns, or be an edge; {SAY_WHICH}")
    if all(map(is_number, ends)) and _counts(first, below):
        raise ValueError(f"{shown} could count the nodes and edges, or be an edge; {SAY_WHICH}")
    if (numeric & numeric_below).any() or numeric.iloc[:2].any() or _recur(first.iloc[:3], below):
        return False
    heads_numbers = numeric_below & (first != "")
    if len(rest) < FEWEST_ROWS and not heads_numbers.iloc[:2].all():
        heads_numbers = heads_numbers.iloc[2:]
    named = "weight" in map(folded, first) or (
        NODE_WORD.fullmatch(folded(ends[0])) and are_twins(first.tolist())
    )
    if named or heads_numbers.any():
        return True
    raise ValueError(f"{shown} could be a header or an edge; {SAY_WHICH}")


def _recur(cells: Any, below: Any) -> bool:
    """Whether any of these words is among the ids below, if only with another number."""
    words = {cell for cell in cells if cell and not is_number(cell)}
    ids = pd.unique(below.to_numpy().ravel()) if words else []
    stems = {word.rstrip(digits) for word in words if word[-1].isdigit()}
    return any(
        node in words or (node[-1:].isdigit() and node.rstrip(digits) in stems) for node in ids
    )


def _counts(first: Any, below: Any) -> bool:
    """Whether the row gives the number of edges below it, and enough nodes for them."""
    *sizes, last = [number(cell) for cell in first.iloc[:3] if cell]
    if len(sizes) == 2 and sizes[0] != sizes[1]:  # as it would be for the sides of a matrix
        return False
    low, high = sizes[0], last
    if len(below) not in (low, high):
        return False
    return bool((high if len(below) == low else low) >= len(pd.unique(below.to_numpy().ravel())))
