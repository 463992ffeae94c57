"""What users of a box would otherwise pick. Each yields a fitted model at every budget."""

import warnings
from functools import partial
from types import SimpleNamespace

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import qmc
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

# Hard margins on rough boundaries are cut short, and Sobol points come in any number.
warnings.filterwarnings("ignore", "Solver terminated early|The balance properties")


def sobol(oracle, dimension, budgets, seed, neighbours):
    points = qmc.Sobol(dimension, rng=seed).random(budgets[-1])
    labels = oracle(points)
    for budget in budgets:
        yield KNeighborsClassifier(neighbours).fit(points[:budget], labels[:budget])


def active_svc(oracle, dimension, budgets, seed, gamma, C, spread=True):
    svc = partial(SVC, gamma=gamma, C=C, max_iter=100_000)
    return _margin_sampling(svc, oracle, dimension, budgets, seed, spread)


def active_trees(oracle, dimension, budgets, seed):
    """Boosted trees, which suit boundaries that run along the axes."""
    trees = partial(GradientBoostingClassifier, n_estimators=30, learning_rate=0.5, max_depth=4)
    return _margin_sampling(partial(trees, random_state=seed), oracle, dimension, budgets, seed)


def _margin_sampling(new_model, oracle, dimension, budgets, seed, spread=True):
    """A tenth is spent on exploring, and the model is refitted as the answers grow by 4%."""
    random, explorer = np.random.default_rng(seed), qmc.Sobol(dimension, rng=seed)
    points = explorer.random(32)
    labels = oracle(points)
    for budget in budgets:
        while True:
            model = new_model().fit(points, labels) if len(set(labels)) > 1 else None
            count = min(max(len(points) // 25, 1), budget - len(points))
            if count == 0:
                break
            exploring = random.binomial(count, 0.1) if model else count
            new = explorer.random(exploring)
            if exploring < count:
                margin = _on_margin(model, points, 4 * count + 12 if spread else count, random)
                new = np.vstack([new, _spread(margin, points, count - exploring)])
            points, labels = np.vstack([points, new]), np.append(labels, oracle(new))
        yield model or KNeighborsClassifier(1).fit(points, labels)


def _on_margin(model, points, count, random):
    """Points of the fitted boundary, found by bisecting between probes that it tells apart."""
    probes = np.vstack([random.random((400, points.shape[1])), random.permutation(points)[:100]])
    sides = model.predict(probes)
    near = random.integers(len(probes), size=count)
    distances = cdist(probes[near], probes) * random.uniform(1, 3, len(probes))
    far = np.where(sides[near, None] != sides, distances, np.inf).argmin(axis=1)
    near, far, side = probes[near], probes[far], sides[near]
    for _ in range(14):
        middle = (near + far) / 2
        same = (model.predict(middle) == side)[:, None]
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    return (near + far) / 2


def _spread(candidates, points, count):
    """The candidates that are farthest from the points, and from each other."""
    gaps, chosen = cdist(candidates, points).min(axis=1), []
    for _ in range(count):
        chosen.append(candidates[gaps.argmax()])
        gaps = np.minimum(gaps, np.linalg.norm(candidates - chosen[-1], axis=1))
    return np.array(chosen)


def python_adaptive(oracle, dimension, budgets, seed, unmixed=None):
    """Learner2D on the labels as numbers, which suits two exact classes in two dimensions.

    With `unmixed`, a triangle's loss is its area, times that if its corners are of one class.
    """
    import adaptive
    from adaptive.learner.learner2D import areas, minimize_triangle_surface_loss
    from scipy.interpolate import LinearNDInterpolator

    def mixed_area(mesh):
        mixed = np.ptp(mesh.values[mesh.tri.simplices], axis=(1, 2)) > 0
        return areas(mesh) * np.where(mixed, 1, unmixed)

    learner = adaptive.Learner2D(
        lambda xy: float(oracle(np.array([xy]))[0]),
        [(0, 1), (0, 1)],
        mixed_area if unmixed else minimize_triangle_surface_loss,
    )
    for budget in budgets:
        adaptive.runner.simple(learner, npoints_goal=budget)
        surface = LinearNDInterpolator(list(learner.data), list(learner.data.values()))
        yield SimpleNamespace(predict=lambda points, surface=surface: surface(points) > 0.5)
