"""What the command reads besides answers: axes, features and points."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from s2learn import Axis, LatticeActiveClassifier
from s2learn._labels import Label
from s2learn.io.cells import LabelReader
from s2learn.io.tables import HEAD, Table, as_ids, folded, naming, read_text

ID_COLUMNS = ("id", "node", "name")
MAX_GRID = 1_000_000


def parse_axes(texts: tuple[str, ...]) -> dict[str, Any]:
    axes: dict[str, Any] = {}
    for text in texts:
        name, _, written = (part.strip() for part in text.rpartition("="))
        if name in axes:
            raise ValueError(f"the axis {name!r} is given twice")
        try:
            axes[name] = Axis.parse(written if name else "")
        except ValueError:
            raise ValueError(
                f"the axis {text!r} is not NAME=LOW:HIGH, with :log or :int if wanted"
            ) from None
    return axes


def parse_classes(text: str) -> list[Label | None]:
    texts = [part.strip() for part in text.split(",") if part.strip()]
    return list(map(LabelReader([], texts), texts))


def read_features(path: Path, id_column: str | None, ignored: tuple[str, ...]) -> Any:
    """A DataFrame of numbers, indexed by the id column or else by row from 1."""
    with naming(path):
        table = Table.parse(read_text(path))
        counts = (table.cells[:HEAD] != "").sum(axis=1)
        # A title is shorter than the rows, and pandas leaves the name of an index column blank.
        first = counts.index[counts >= max(counts.max() - 1, min(counts.max(), 2))][0]
        if (
            pd.to_numeric(table.cells.loc[first].str.replace(",", "."), errors="coerce")
            .notna()
            .all()
        ):
            raise ValueError(f"row {first} should name the columns, but holds numbers")
        table = table.under_header(first)
        names = [folded(name) for name in table.cells.columns]
        id_column = id_column or next((name for name in (*ID_COLUMNS, "") if name in names), None)
        left_out = [*ignored, *([] if id_column is None else [id_column])]
        for name in left_out:
            if folded(name) not in names:
                raise ValueError(f"there is no column named {name!r}")
        if "label" in names and "label" not in map(folded, left_out):
            raise ValueError("the column 'label' would be used as a feature; pass --ignore label")
        ids = np.arange(1, len(table.cells) + 1)
        if id_column is not None:
            texts = table.column(id_column)
            if (bad := texts.duplicated() | (texts == "")).any():
                raise ValueError(
                    f"row {bad.idxmax()}: the id {texts[bad].iloc[0]!r} is empty or repeated"
                )
            ids = as_ids(texts)
        try:
            columns = {
                place: table.numbers(table.cells.iloc[:, place])
                for place, name in enumerate(names)
                if name not in map(folded, left_out)
            }
        except ValueError as error:
            raise ValueError(f"{error}; --ignore leaves a column out") from None
        if not columns or not len(ids):
            raise ValueError("it has no features")
        features = pd.DataFrame(columns, index=pd.Index(ids, name=id_column))
        return features.set_axis(table.cells.columns[list(columns)], axis=1)


def grid_points(count: int, learner: LatticeActiveClassifier) -> Any:
    ticks = {
        name: Axis.of(axis).ticks(min(count, MAX_GRID + 1)) for name, axis in learner.axes_.items()
    }
    if np.prod([len(values) for values in ticks.values()], dtype=float) > MAX_GRID:
        raise ValueError(
            f"that grid has over {MAX_GRID:,} points; give a smaller --grid, or --points"
        )
    return as_table(pd.MultiIndex.from_product(ticks.values()).to_frame().to_numpy(), learner)


def as_table(points: Any, learner: LatticeActiveClassifier) -> Any:
    table = pd.DataFrame(points, columns=list(learner.axes_))
    return pd.DataFrame(
        {name: Axis.of(axis).typed(table[name].to_numpy()) for name, axis in learner.axes_.items()}
    )
