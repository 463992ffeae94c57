"""Which columns of a table hold the two ends of an edge."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from s2learn.io.numbers import is_number
from s2learn.io.tables import folded

END_NAMES = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "tgt"),
    ("node1", "node2"),
    ("head", "tail"),
    ("start", "end"),
    ("parent", "child"),
    ("origin", "destination"),
    ("citing", "cited"),
]
ROW_NUMBER_NAMES = ("", "index", "unnamed: 0")  # as pandas saves and restores its index
TWIN_ENDINGS = ("123", "abc", "uvw", "ijk")  # as in gene1 and gene2, where there is no gene3
FEWEST_ROWS = 5  # in which a pattern, such as a column of numbers, is no accident
SAMPLE = 100_000  # rows, in which columns are compared


def named_ends(names: Sequence[str]) -> list[int] | None:
    """The columns whose names say that they are the source and the target, wherever they stand."""
    names = list(map(folded, names))
    stems = [re.sub(r"([ _]?(id|node|name))+$", "", name) for name in names]
    for pair in END_NAMES:
        for forms in (names, stems):
            if set(pair) <= set(forms):
                return [forms.index(name) for name in pair]
    return None


def are_twins(names: list[str]) -> bool:
    """Whether the first two names are one name, numbered."""
    first, second, *rest = map(folded, names)
    stem = first[:-1]
    return any(
        (first, second) == (stem + one, stem + two) and stem + three not in rest
        for one, two, three in map(tuple, TWIN_ENDINGS)
    )


def end_columns(table: Any, weight: int | None, advice: str) -> list[int]:
    """The ends in a DataFrame with named columns, given the place of its weights."""
    names = list(map(str, table.columns))
    listed = ", ".join(map(repr, names[:20])) + "…" * (len(names) > 20)
    unclear = ValueError(f"it is not clear which of the columns {listed} are the nodes; {advice}")
    if ends := named_ends(names):
        # "source" may say where a fact came from, and "from" when it began.
        rest = [i for i in range(len(names)) if i not in ends]
        rival = (len(rest) > 1 and rest[0] == 0 and are_twins([names[i] for i in rest])) or (
            len(table) >= FEWEST_ROWS and any(_share_words(table, i, j) for i in rest for j in ends)
        )
        if rival and not _share_words(table, *ends):
            raise unclear
        return ends
    others = [i for i, name in enumerate(names) if i != weight and folded(name) != "weight"]
    if len(others) > 2 and folded(names[0]) in ROW_NUMBER_NAMES:
        del others[0]
    if len(others) < 2:
        raise ValueError("a table of edges needs two columns of nodes, such as source and target")
    if (
        len(others) == 2
        or are_twins([names[i] for i in others])
        or _share_words(table, *others[:2])
    ):
        return others[:2]
    raise unclear


def _share_words(table: Any, *places: int) -> bool:
    """Whether two columns draw on one set of names. Numbers, or yes and no, may do so by chance."""
    first, second = (set(pd.unique(table.iloc[:SAMPLE, place])) - {""} for place in places)
    return len(first | second) > 2 and not all(is_number(str(node)) for node in first & second)
