"""Nodes in a user's table, whose ids a spreadsheet may have taken for numbers."""

import math
from typing import Any
from unicodedata import normalize

import numpy as np

from s2learn._cached import cached_property
from s2learn._types import Array
from s2learn.io.numbers import is_rounded, number, whole
from s2learn.io.tables import Table
from s2learn.io.text import unescaped
from s2learn.learners.sheets import ItemColumns

AMBIGUOUS = -1


class NodeColumn(ItemColumns):
    def __init__(self, nodes: Array) -> None:
        self._nodes = nodes

    @property
    def required(self) -> list[str]:
        return ["node"]

    @cached_property
    def _by_text(self) -> dict[str, int]:
        positions: dict[str, int] = {}
        for position, text in enumerate(map(_written, self._nodes.tolist())):
            positions[text] = AMBIGUOUS if text in positions else position
        return positions

    def _lookup(self, text: str) -> int | None:
        return next((self._by_text[form] for form in _forms(text) if form in self._by_text), None)

    def read(self, table: Table) -> tuple[Array, None]:
        column = table.column("node")
        if column is None:
            raise ValueError(f"row {table.cells.index[0]} has neither an id nor a node")
        positions = [self._lookup(text) for text in column]
        for row, text, position in zip(column.index, column, positions, strict=True):
            if position is None:
                hint = ", which a spreadsheet has rounded" * is_rounded(text)
                raise ValueError(f"row {row}: unknown node {text!r}{hint}")
            if position == AMBIGUOUS:
                raise ValueError(
                    f"row {row}: several nodes are written {text!r}; give the ask's id"
                )
        return np.array(positions, dtype=np.int32), None

    def check(self, table: Table, asked: Array) -> None:
        column = table.column("node")
        if column is None:
            if all(self._lookup(text) is not None for text in table.column("id")):
                raise ValueError(
                    "its ids could be asks or nodes; keep the sheet's node column or, if they are "
                    "nodes, name their column 'node'"
                )
            return
        for (row, text), node in zip(column.items(), self._nodes[asked].tolist(), strict=True):
            if text and _written(node) not in _forms(text) and not _same_number(text, str(node)):
                raise ValueError(
                    f"row {row}: its id is for node {node!r}, not {text!r}; it may be another "
                    "campaign's sheet or, if not, clear the wrong one"
                )


def _written(node: Any) -> str:
    return normalize("NFC", str(node)).strip()


def _forms(text: str) -> tuple[str, ...]:
    return unescaped(text), text, text if whole(text) is None else str(whole(text))


def _same_number(shown: str, written: str) -> bool:
    """Spreadsheets turn 007 into 7, and 1000000000000 into 1E+12."""
    return math.isclose(number(shown), number(written), rel_tol=0.01 * is_rounded(shown))
