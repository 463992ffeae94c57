"""A point, node or row as a person sees it."""

import math
from typing import Any

import numpy as np
import pandas as pd

from s2learn import Axis, GraphActiveClassifier, LatticeActiveClassifier, Learner
from s2learn.report import facts
from s2learn.web.images import Images
from s2learn.web.records import Record, text_of

PROSE = 60  # characters, beyond which any cell is set as a text
LONGEST = 32_000  # characters of a text
MOST_NEIGHBOURS, MOST_COLUMNS = 40, 100
DIGITS = 7  # of an axis's length


def card_of(learner: Learner, row: Record, images: Images | None) -> Record:
    """For a row of a sheet or of `history_`. Its `item` goes back with an answer, to be checked."""
    item = {name: row[name] for name in facts.item_columns(learner)}
    card: Record = {"item": {name: text_of(value) for name, value in item.items()}}
    if isinstance(learner, LatticeActiveClassifier):
        settings = [[name, _setting(learner, name, value)] for name, value in item.items()]
        return card | {"settings": settings}

    node, kinds = item["node"], learner.columns_
    cells = {name: _shown(cell) for name, cell in _cells_of(learner, node).items()}
    prose = {name for name, text in cells.items() if kinds.get(name) == "text" or len(text) > PROSE}
    if images is not None:
        card["image"] = images.name_for(text_of(node), cells.values())
    return card | {
        "title": f"{'Node' if isinstance(learner, GraphActiveClassifier) else 'Row'} {node}",
        "texts": [[str(name), text] for name, text in cells.items() if name in prose],
        "columns": [[str(n), text] for n, text in cells.items() if n not in prose][:MOST_COLUMNS],
    }


def card_to_answer(learner: Learner, ask: Record, images: Images | None) -> Record:
    audit = ask["id"] in learner.audit_.pending
    card = card_of(learner, ask, images) | {"id": ask["id"], "audit": audit}
    if isinstance(learner, LatticeActiveClassifier):
        repeat = ask["id"] in learner.repeats_["id"].tolist()
        return card | {"title": f"Ask {ask['id']}", "repeat": repeat}
    # In an audit, the neighbours' labels would suggest just what the model does.
    if isinstance(learner, GraphActiveClassifier) and not audit:
        return card | _neighbours(learner, ask["node"])
    return card


def _setting(learner: LatticeActiveClassifier, name: str, value: Any) -> str:
    """A coordinate, with as many digits as can matter on its axis."""
    if not isinstance(value, float) or not (axis := Axis.of(learner.axes_[name])).ordered:
        return text_of(value)
    [span] = axis.span_at(np.array([value]))
    more = math.log10(max(abs(value) / span, 1)) if span and not axis.levels else 15 - DIGITS
    return f"{value:.{DIGITS + int(more)}g}"


def _cells_of(learner: Any, node: Any) -> Record:
    is_graph = isinstance(learner, GraphActiveClassifier)
    table = learner.get_params()["features"] if is_graph else learner.table_
    if not isinstance(table, pd.DataFrame) or table.empty:
        return {}
    place = table.index.to_flat_index().get_loc(node)
    return {name: column.iloc[place] for name, column in table.items()}


def _shown(cell: Any) -> str:
    if isinstance(cell, float) and math.isfinite(cell):
        return f"{cell:.15g}"
    text = text_of(cell)[:LONGEST]
    return text.removesuffix(" 00:00:00") if isinstance(cell, pd.Timestamp) else text


def _neighbours(learner: GraphActiveClassifier, node: Any) -> Record:
    graph, history = learner.graph_, learner.history_[["node", "label"]].dropna()
    around = graph.adjacency[[graph.index.position(node)]].indices
    known = history[np.isin(graph.index.positions(history["node"]), around)].drop_duplicates()
    pairs = known[:MOST_NEIGHBOURS].to_numpy(dtype=object)
    return {"degree": len(around), "neighbours": [list(map(text_of, pair)) for pair in pairs]}
