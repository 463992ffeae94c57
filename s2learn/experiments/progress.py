"""Replays a campaign's answers."""

from typing import Any

import numpy as np
import pandas as pd

from s2learn._readings import Threshold

FEWEST = 10  # answers; an estimate from fewer says nothing


def estimated_errors(learner: Any, points: int = 12) -> pd.Series:
    """What `estimate_error` gives for the first so many answers, at up to `points` such numbers."""
    history, threshold = learner.history_, learner.get_params().get("threshold")
    if not len(labelled := np.flatnonzero(history["label"].notna())):
        raise ValueError("there are no labels yet")
    answers = history["label"]
    if threshold is not None:
        outputs = Threshold(threshold)
        answers = history[list(outputs.columns)] if outputs.named else history["value"]
    # The early ones lie closer together, since each answer then changes more.
    counts = np.ceil(len(history) * np.linspace(0, 1, points + 1)[1:] ** 1.5).astype(int)
    counts = np.unique(counts.clip(max(labelled[0] + 1, min(FEWEST, len(history)))))
    replay, errors = learner.__sklearn_clone__(), []
    for start, end in zip([0, *counts[:-1]], counts, strict=True):
        errors.append(replay.tell(history[start:end], answers[start:end]).estimate_error())
    return pd.Series(errors, pd.Index(counts, name="answers"), name="estimated error")
