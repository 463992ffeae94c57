"""Rows of `history_` whose answers the user has changed."""

import numpy as np
import pandas as pd

from s2learn._labels import Label
from s2learn.campaign.campaign import Campaign
from s2learn.campaign.matching import keys_of
from s2learn.io.tables import Table
from s2learn.learners.answer_cells import filled_rows, read_answers
from s2learn.learners.sheets import ItemColumns


def corrections_in(
    rows: pd.DataFrame, campaign: Campaign, columns: ItemColumns
) -> tuple[list[int], list[Label | None]]:
    """The answer that each row is, and its new label. A row with a blank one is passed over."""
    if not isinstance(rows, pd.DataFrame) or rows.index.has_duplicates:
        raise TypeError("correct takes a DataFrame of different rows of history_ or suspects()")
    state, table = campaign.state, Table.from_frame(rows)
    table = table.rows(filled_rows(table, state.classes.columns))
    if table.cells.empty:
        return [], []
    places, held = table.cells.index.tolist(), dict(enumerate(keys_of(state.items)))
    for place, key in zip(places, keys_of(columns.read(table)[0]), strict=True):
        if held.get(place) != key:
            raise ValueError(
                f"row {place!r} is no longer that row of history_; take it afresh, with its index"
            )
    return state.ids[np.array(places, dtype=int)].tolist(), read_answers(table, campaign)
