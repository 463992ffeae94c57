"""What users with a table would otherwise pick. Each yields its predictions at each budget."""

import warnings

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize, scale
from sklearn.svm import SVC

from s2learn import GraphActiveClassifier, knn_graph

warnings.filterwarnings("ignore", module="sklearn|skactiveml")

MODELS = {
    "logistic": lambda **options: LogisticRegression(C=10, max_iter=300, **options),
    "SVC": lambda **options: SVC(C=10, **options),
    "forest": RandomForestClassifier,
}


def encoded(table, text=None, goal=None):
    if not isinstance(table, pd.DataFrame):
        return table
    if text:
        words = TfidfVectorizer(sublinear_tf=True).fit_transform(table[text])
        return normalize(TruncatedSVD(128, random_state=0).fit_transform(words))
    numbers = table.select_dtypes("number").dropna(axis=1, how="all")
    categories = table.select_dtypes(exclude="number")
    parts = [scale(numbers.fillna(numbers.median()))] if numbers.shape[1] else []
    return np.hstack(
        parts + ([pd.get_dummies(categories)] if categories.shape[1] else []), dtype=float
    )


def batches(start, budgets):
    """How many to have after each ask: one more at first, and later a twenty-fifth more."""
    for budget in budgets:
        while start < budget:
            yield (start := min(start + 1 + start // 25, budget))


def first_rows(rows, labels, seed):
    """Ten k-means centres, and random rows until there are two classes."""
    centres = KMeans(10, random_state=seed).fit(rows).cluster_centers_
    told = list(dict.fromkeys(pairwise_distances_argmin(centres, rows)))
    others = iter(np.random.default_rng(seed).permutation(len(rows)))
    while len(set(labels[told])) < 2:
        told.append(next(others))
    return told


def at_budget(model, rows, told, labels, budget):
    """If it took more than the budget to meet a second class, it knows only the first."""
    if len(told) > budget:
        return np.full(len(rows), labels[told[0]])
    return with_told(model.fit(rows[told], labels[told]).predict(rows), told, labels)


def with_told(predicted, told, labels):
    predicted[told] = labels[told]
    return predicted


def margin_sampling(name, rows, labels, goal, budgets, seed):
    model = MODELS[name](class_weight="balanced" if goal == "balanced" else None, random_state=seed)
    told = first_rows(rows, labels, seed)
    for budget in budgets:
        for count in batches(len(told), [budget]):
            model.fit(rows[told], labels[told])
            scores = model.decision_function(rows) if name == "SVC" else model.predict_proba(rows)
            margins = abs(scores) if scores.ndim == 1 else np.ptp(np.sort(scores)[:, -2:], axis=1)
            margins[told] = np.inf
            told += np.argsort(margins)[: count - len(told)].tolist()
        yield at_budget(model, rows, told, labels, budget)


def neighbour_graph(rows, labels, goal, budgets, seed):
    learner = GraphActiveClassifier(knn_graph(rows), goal=goal, random_state=seed)
    return (learner.run(labels.__getitem__, budget).predict() for budget in budgets)


def scikit_activeml(strategy, name, rows, labels, goal, budgets, seed):
    """One of its strategies, with one of `MODELS`, in batches that grow by a fifth."""
    from skactiveml import pool
    from skactiveml.classifier import SklearnClassifier

    model = MODELS[name](class_weight="balanced" if goal == "balanced" else None, random_state=seed)
    wrapped = SklearnClassifier(model, classes=np.unique(labels), random_state=seed)
    options = {"method": "margin_sampling"} if strategy == "UncertaintySampling" else {}
    chooser, told = (
        getattr(pool, strategy)(random_state=seed, **options),
        first_rows(rows, labels, seed),
    )
    for budget in budgets:
        while len(told) < budget:
            known = with_told(np.full(len(rows), np.nan), told, labels)
            count = min(len(told) // 5 + 1, budget - len(told))
            told += list(chooser.query(rows, known, clf=wrapped, batch_size=count))
        yield at_budget(model, rows, told, labels, budget)
