"""A row's id and its own columns, in a sheet."""

import re

import numpy as np
import pandas as pd

from s2learn._types import Array
from s2learn.io.tables import folded
from s2learn.learners.graph.sheet import NodeColumn
from s2learn.learners.table.contents import Contents

MOST_SHOWN = 100  # columns; an embedding's hundreds would tell a person nothing
LONGEST = 32_000  # characters of a text
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


class RowColumns(NodeColumn):
    def __init__(self, contents: Contents) -> None:
        self.adopt(contents)

    def adopt(self, contents: Contents) -> None:
        vars(self).clear()
        super().__init__(contents.ids)
        table = contents.table
        # An empty column is left out, so that what is typed under its name is kept as a note.
        filled = [name for name in table if table[name].notna().any()]
        words_first = sorted(filled, key=lambda name: table[name].dtype != object)[:MOST_SHOWN]
        self._columns: dict[str, pd.Series] = {}
        taken = {"id", "node", "label", ""}
        for name in filter(set(words_first).__contains__, filled):
            heading = str(name)
            while folded(heading) in taken:
                heading += "_"
            taken.add(folded(heading))
            self._columns[heading] = table[name]

    def shown(self, items: Array) -> dict[str, Array]:
        cells = {heading: column.to_numpy()[items] for heading, column in self._columns.items()}
        return {name: _fit(own) if own.dtype == object else own for name, own in cells.items()}


def _fit(cells: Array) -> Array:
    """As a spreadsheet can hold them."""
    plain = (UNPRINTABLE.sub(" ", x[:LONGEST]) if isinstance(x, str) else x for x in cells)
    return np.fromiter(plain, object, len(cells))
