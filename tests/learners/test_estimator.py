"""scikit-learn's helpers take a learner for one of their own."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn import metrics
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibrationDisplay
from sklearn.exceptions import NotFittedError
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.validation import check_is_fitted

from s2learn import GraphActiveClassifier, LatticeActiveClassifier, Log

POINTS = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (150, 2)), columns=["a", "b"])
BLOCKS = nx.planted_partition_graph(2, 75, 0.2, 0.01, seed=0)
PROBLEMS = {
    "box": (
        lambda **options: LatticeActiveClassifier({"a": Log(1, 9), "b": (1, 9)}, **options),
        POINTS,
        np.where(POINTS["a"] > POINTS["b"], "up", "down"),
    ),
    "graph": (
        lambda **options: GraphActiveClassifier(BLOCKS, **options),
        np.arange(150),
        pd.Series(np.arange(150) < 75),
    ),
}
problems = pytest.mark.parametrize(("make", "X", "y"), PROBLEMS.values(), ids=PROBLEMS)


@problems
def test_a_clone_has_the_settings_but_neither_answers_nor_journal(make, X, y, tmp_path):
    learner = make(noise=0.1, classes=set(y), journal=tmp_path / "run.db").fit(X, y)
    check_is_fitted(learner)
    twin = clone(learner)
    assert is_classifier(twin)
    assert (twin.noise, twin.get_params()["classes"]) == (0.1, set(y))
    with pytest.raises(NotFittedError):
        check_is_fitted(twin)
    assert twin.set_params(method="s2").fit(X[:5], y[:5]).method == "s2"
    assert len(learner.tell(X[:1], y[:1]).history_) == 151
    with pytest.raises(ValueError, match="discard"):
        learner.set_params(method="s2")


@problems
@pytest.mark.parametrize("scoring", [None, "balanced_accuracy", "roc_auc"])
def test_cross_validation(make, X, y, scoring):
    assert cross_val_score(make(), X, y, cv=3, scoring=scoring, error_score="raise").min() > 0.9


@problems
def test_a_grid_search(make, X, y):
    search = GridSearchCV(make(), {"noise": [None, 0.1]}, cv=2, error_score="raise").fit(X, y)
    assert search.best_estimator_.score(X, y) > 0.95


@problems
def test_displays(make, X, y):
    learner, ax = make().fit(X[::2], np.asarray(y)[::2]), Figure().subplots()
    matrix = metrics.ConfusionMatrixDisplay.from_estimator(learner, X, y, ax=ax).confusion_matrix
    assert np.trace(matrix) > 140
    assert metrics.RocCurveDisplay.from_estimator(learner, X, y, ax=ax).roc_auc > 0.95
    assert CalibrationDisplay.from_estimator(learner, X, y, ax=ax).prob_true[-1] > 0.9


def test_the_decision_boundary_display():
    make, X, y = PROBLEMS["box"]
    ax = Figure().subplots()
    shown = DecisionBoundaryDisplay.from_estimator(make().fit(X, y), X, eps=0, ax=ax)
    assert np.mean((shown.response > 0.5) == (shown.xx0 > shown.xx1)) > 0.97
