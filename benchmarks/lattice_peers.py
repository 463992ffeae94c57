"""What users of a box would otherwise pick. Each yields a fitted model at every budget."""

import warnings
from types import SimpleNamespace

import numpy as np
from scipy.stats import qmc
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

# Hard margins on rough boundaries are cut short, and Sobol points come in any number.
warnings.filterwarnings("ignore", "Solver terminated early|The balance properties")


def sobol(oracle, dimension, budgets, seed, neighbours):
    points = qmc.Sobol(dimension, rng=seed).random(budgets[-1])
    labels = oracle(points)
    for budget in budgets:
        yield KNeighborsClassifier(neighbours).fit(points[:budget], labels[:budget])


def active_svc(oracle, dimension, budgets, seed, gamma, C):
    """Margin sampling with a tenth spent on exploring, refitted as the answers grow by 4%."""
    random, explorer = np.random.default_rng(seed), qmc.Sobol(dimension, rng=seed)
    points = explorer.random(32)
    labels = oracle(points)
    for budget in budgets:
        while True:
            model = SVC(gamma=gamma, C=C, max_iter=100_000, decision_function_shape="ovr")
            model = model.fit(points, labels) if len(set(labels)) > 1 else None
            count = min(max(len(points) // 25, 1), budget - len(points))
            if count == 0:
                break
            exploring = random.binomial(count, 0.1) if model else count
            new = explorer.random(exploring)
            if exploring < count:
                new = np.vstack([new, _on_margin(model, count - exploring, random)])
            points, labels = np.vstack([points, new]), np.append(labels, oracle(new))
        yield model or KNeighborsClassifier(1).fit(points, labels)


def _on_margin(model, count, random):
    """Points of the fitted boundary, found by bisecting between probes that it tells apart."""
    probes = random.random((400, model.n_features_in_))
    probes = np.vstack([probes, random.permutation(model.support_vectors_)[:20]])
    sides = model.predict(probes)
    near = random.integers(len(probes), size=count)
    distances = np.linalg.norm(probes[near, None] - probes, axis=2) * random.uniform(
        1, 3, len(probes)
    )
    far = np.where(sides[near, None] != sides, distances, np.inf).argmin(axis=1)
    near, far, side = probes[near], probes[far], sides[near]
    for _ in range(14):
        middle = (near + far) / 2
        same = (model.predict(middle) == side)[:, None]
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    return (near + far) / 2


def python_adaptive(oracle, dimension, budgets, seed):
    """Learner2D on the labels as numbers, which suits two exact classes in two dimensions."""
    import adaptive
    from scipy.interpolate import LinearNDInterpolator

    learner = adaptive.Learner2D(lambda xy: float(oracle(np.array([xy]))[0]), [(0, 1), (0, 1)])
    for budget in budgets:
        adaptive.runner.simple(learner, npoints_goal=budget)
        surface = LinearNDInterpolator(list(learner.data), list(learner.data.values()))
        yield SimpleNamespace(predict=lambda points, surface=surface: surface(points) > 0.5)
