"""The answers in a sheet's cells: labels or, with a threshold, numbers for each output."""

import math
from typing import Any

import numpy as np

from s2learn._labels import Label
from s2learn._readings import Threshold, Trials
from s2learn._types import Array
from s2learn.campaign.campaign import Campaign
from s2learn.io.cells import SKIP, LabelReader, labels_by_text, trial_in, unmeasured
from s2learn.io.tables import Table, folded
from s2learn.io.workbook import Choices


def choices_for(campaign: Campaign) -> Choices | None:
    """What a workbook's drop-down offers."""
    if isinstance(campaign.state.classes, Threshold):
        return None
    if isinstance(campaign.state.classes, Trials):
        return Choices("label", ["yes", "no", SKIP], closed=False)
    closed = campaign.state.settings["classes"] is not None
    return Choices("label", [*sorted(campaign.known_labels()), SKIP], closed)


def filled_rows(table: Table, columns: tuple[str, ...]) -> Array:
    for name in columns:
        _check_column(table, name)
    return np.asarray(np.any([table.column(name) != "" for name in columns], axis=0))


def read_answers(table: Table, campaign: Campaign) -> list[Label | None]:
    classes = campaign.state.classes
    if isinstance(classes, Threshold):
        return campaign.checked(_numbers(table, classes))
    texts = table.column("label")
    reader = (
        trial_in if isinstance(classes, Trials) else LabelReader(campaign.known_labels(), texts)
    )
    labels = labels_by_text(texts, lambda text: campaign.checked([reader(text)])[0])
    return [labels[text] for text in texts]


def _numbers(table: Table, threshold: Threshold) -> list[Any]:
    columns = {name: table.column(name) for name in threshold.columns}
    skipped = np.any([column.map(folded) == SKIP for column in columns.values()], axis=0)
    values = {}
    for name, column in columns.items():
        if (blank := (column == "") & ~skipped).any():
            raise ValueError(f"row {blank.idxmax()} lacks {name}; fill it in, or write {SKIP}")
        special = [math.nan if text == "" else unmeasured(text) for text in column]
        written = np.array([number is None for number in special], dtype=bool)
        values[name] = np.array(special, dtype=float)
        values[name][written] = table.numbers(column[written])
    return list(threshold.rows(values) if threshold.named else values["value"])


def _check_column(table: Table, name: str) -> None:
    names = [folded(column) for column in table.cells.columns]
    if names.count(folded(name)) > 1:
        raise ValueError(f"there are several columns named {name!r}")
    if (place := table.place_of(name)) is None:
        raise ValueError(f"there is no column named {name!r}")
    if names[place + 1 : place + 2] == [""]:
        answers, beside = table.cells.iloc[:, place], table.cells.iloc[:, place + 1]
        split_number = answers.str.fullmatch(r"-?\d+") & (beside != "") & (table.separator == ",")
        if (stray := (beside != "") & (answers == "").all() | split_number).any():
            raise ValueError(
                f"row {stray.idxmax()}: {beside[stray].iloc[0]!r} is beside the {name} column; "
                "if it is a note, give its column a name"
            )
