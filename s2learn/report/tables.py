"""Predictions and answers, as the tables that a user is handed."""

from typing import Any

import numpy as np
import pandas as pd

from s2learn import Axis, GraphActiveClassifier, Integer, LatticeActiveClassifier, Learner, Share
from s2learn.io.cells import SKIP
from s2learn.report.facts import answer_columns

MAX_GRID = 1_000_000


def everywhere(learner: Learner, count: int) -> pd.DataFrame:
    """Every node or row or, in a box, a grid with this many points along each axis."""
    if isinstance(learner, LatticeActiveClassifier):
        return _grid_points(count, learner)
    if isinstance(learner, GraphActiveClassifier):
        return pd.DataFrame({"node": learner.graph_.nodes})
    return pd.DataFrame({"node": learner.table_.index.to_flat_index()})


def predictions(learner: Learner, X: Any, names: pd.DataFrame | None = None) -> pd.DataFrame:
    """`X`, or the `names` of its rows, with what is predicted of each."""
    chances = learner.predict_proba(X)
    likeliest, chance = learner.classes_[chances.argmax(axis=1)], chances.max(axis=1).round(4)
    # Not "label", so that predictions cannot be told as answers by mistake.
    results = pd.DataFrame({"prediction": likeliest, "probability": chance})
    named = X if names is None else names
    return pd.concat([named, results, _modelled_values(learner, X)], axis=1)


def with_skips(answers: Any, learner: Any) -> Any:
    """With `skip` for each label or value that is missing, so that the table can be told."""
    columns = answers.filter([*dict.fromkeys([*answer_columns(learner), "label"])]).astype(object)
    return answers.assign(**columns.where(columns.notna(), SKIP))


def _modelled_values(learner: Any, X: Any) -> pd.DataFrame:
    """Further columns for predictions, under names that cannot be told as answers."""
    params = learner.get_params()
    if params.get("level") is not None:
        return pd.DataFrame({"chance of yes": learner.predict_value(X).round(4)})
    if params.get("threshold") is None:
        return pd.DataFrame()
    if not isinstance(values := learner.predict_value(X), pd.DataFrame):
        return pd.DataFrame({"predicted value": values})
    failing = learner.predict_limits(X) < 0.5
    fails = [", ".join(failing.columns[row]) for row in failing.to_numpy()]
    return values.add_prefix("predicted ").assign(fails=fails)


def _grid_points(count: int, learner: LatticeActiveClassifier) -> Any:
    """The allowed points of a grid. Its widest share makes up the total."""
    axes = {name: Axis.of(axis) for name, axis in learner.axes_.items()}
    shares = {name: axis for name, axis in axes.items() if isinstance(axis, Share)}
    balance = sorted(shares, key=lambda name: shares[name].high - shares[name].low)[-1:]
    ticks = {
        n: axis.ticks(min(count, MAX_GRID + 1)) for n, axis in axes.items() if n not in balance
    }
    if np.prod([len(values) for values in ticks.values()], dtype=float) > MAX_GRID:
        raise ValueError(
            f"that grid has over {MAX_GRID:,} points; give a smaller --grid, or --points"
        )
    table = pd.MultiIndex.from_product(ticks.values(), names=list(ticks)).to_frame(index=False)
    for name in balance:
        table[name] = (shares[name].total - table.filter(shares).sum(axis=1)).round(12) + 0.0
    table = pd.DataFrame({name: axis.typed(table[name].to_numpy()) for name, axis in axes.items()})
    return table[learner.allows(table)].reset_index(drop=True)


def as_table(points: Any, learner: Learner) -> Any:
    """What `ask` returns, with the columns of `history_`."""
    if not isinstance(learner, LatticeActiveClassifier):
        return pd.DataFrame({"node": points})
    if isinstance(points, pd.DataFrame):
        return points
    table = pd.DataFrame(points, columns=list(learner.axes_))
    return table.astype(
        {name: int for name, axis in learner.axes_.items() if type(axis) is Integer}
    )
