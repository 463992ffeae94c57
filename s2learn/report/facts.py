"""A campaign in a few words and numbers."""

import pandas as pd

from s2learn import (
    Axis,
    GraphActiveClassifier,
    LatticeActiveClassifier,
    Learner,
    TableActiveClassifier,
)
from s2learn._readings import classes_for

SUSPECT = 0.25  # the least chance of being wrong at which an answer is shown


def item_columns(learner: Learner) -> list[str]:
    return list(learner.axes_) if isinstance(learner, LatticeActiveClassifier) else ["node"]


def answer_columns(learner: Learner) -> list[str]:
    return list(classes_for(learner.get_params()).columns)


def domain(learner: Learner) -> str:
    if isinstance(learner, TableActiveClassifier):
        return f"{len(learner.table_):,} rows"
    if isinstance(learner, GraphActiveClassifier):
        return f"{len(learner.graph_):,} nodes and {learner.graph_.adjacency.nnz // 2:,} edges"
    axes = [f"{name} {Axis.of(axis).describe()}" for name, axis in learner.axes_.items()]
    text = ("; " if any("," in axis for axis in axes) else ", ").join(axes)
    params = learner.get_params()
    if isinstance(params["threshold"], dict):
        for name, ends in params["threshold"].items():
            limits = zip(("at least", "at most"), ends, strict=True)
            text += f"; {name} " + " and ".join(
                f"{word} {end:g}" for word, end in limits if end is not None
            )
    else:
        text += "".join(
            f"; {n} {params[n]:g}" for n in ("threshold", "level") if params[n] is not None
        )
    if (allowed := params["allowed"]) is None:
        return text
    return f"{text}; where {allowed if isinstance(allowed, str) else 'a function allows'}"


def tally(learner: Learner) -> str:
    labels = learner.history_["label"]
    skipped, pending = labels.isna().sum(), len(learner.pending_)
    return f"{len(labels):,} answers ({skipped:,} skipped), {pending:,} pending"


def estimated_error(learner: Learner) -> float | None:
    """None before any class, and where a function limits the box that only its author has."""
    try:
        return learner.estimate_error()
    except ValueError:  # as both of those raise
        if len(learner.classes_) and not callable(learner.get_params().get("allowed")):
            raise
        return None


def error_in_words(learner: Learner, error: float | None) -> str:
    if error is None:
        return "unknown, since only Python has the function that limits the box"
    wholes = {LatticeActiveClassifier: "volume", GraphActiveClassifier: "nodes"}
    whole = next((word for kind, word in wholes.items() if isinstance(learner, kind)), "rows")
    return f"{100 * error:.2g}% of the {whole}"


def suspects(learner: Learner) -> pd.DataFrame:
    found = learner.suspects()
    return found[found["chance"] >= SUSPECT]
