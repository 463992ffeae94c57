"""The goal under which every class counts equally."""

import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_moons
from sklearn.metrics import balanced_accuracy_score

from s2learn import GraphActiveClassifier, knn_graph, load
from s2learn.graphs.balance import balanced

POINTS, MOONS = make_moons((970, 30), noise=0.2, random_state=0)
MOON_GRAPH = knn_graph(POINTS)
GOALS = ["accuracy", "balanced"]


def learner_on(graph, **options):
    return GraphActiveClassifier(graph, **{"goal": "balanced", "random_state": 0} | options)


def told_alike(nodes, **options):
    """A learner for each goal, with the same answers."""
    learners = [learner_on(MOON_GRAPH, goal=goal, **options) for goal in GOALS]
    for learner in learners:
        learner.tell(nodes, MOONS[nodes])
    return learners


def test_chances_lean_by_the_root_of_the_sizes():
    chances = np.array([[0.75, 0.25, 0], [1, 0, 0]])
    leaning = balanced(chances, np.array([900, 25, 0]))
    np.testing.assert_allclose(leaning, [[1 / 3, 2 / 3, 0], [1, 0, 0]])
    np.testing.assert_allclose(balanced(chances, np.full(3, 50)), chances)


def test_it_labels_a_small_class_better_than_the_default():
    def error(goal, seed):
        learner = learner_on(MOON_GRAPH, goal=goal, random_state=seed).run(MOONS.item, 25)
        return 1 - balanced_accuracy_score(MOONS, learner.predict())

    default, ours = (np.mean([error(goal, seed) for seed in range(10)]) for goal in GOALS)
    assert ours < 0.8 * default


def test_it_meets_a_class_in_a_small_component_sooner():
    graph = nx.disjoint_union(
        nx.planted_partition_graph(3, 250, 0.024, 0.005, 0), nx.cycle_graph(8)
    )
    labels = np.arange(758) // 250

    def answers(goal, seed):
        learner = learner_on(graph, goal=goal, random_state=seed).run(labels.item, 120)
        return np.append(learner.history_["label"], 3).argmax()

    default, ours = (np.mean([answers(goal, seed) for seed in range(3)]) for goal in GOALS)
    assert ours < 0.6 * default


def test_fragments_do_not_take_the_asks():
    graph = sparse.block_diag([MOON_GRAPH.adjacency] + [np.eye(2, k=1)] * 50)
    labels = np.append(MOONS, [0] * 100)
    asked = learner_on(graph).run(labels.item, 40).history_["node"]
    assert (asked >= len(MOONS)).mean() < 0.25


def test_it_leaves_a_region_where_the_oracle_fails():
    def oracle(node):
        return None if POINTS[node, 0] < -0.5 else MOONS[node]

    asked = learner_on(MOON_GRAPH).run(oracle, 60).history_["node"]
    assert (POINTS[asked, 0] < -0.5).mean() < (POINTS[:, 0] < -0.5).mean()


def test_a_traced_cut_is_predicted_exactly():
    graph = nx.grid_2d_graph(30, 30)
    inside = {(x, y): (x - 12) ** 2 + (y - 12) ** 2 < 20 for x, y in graph}
    assert learner_on(graph).run(inside.get, 150).score(y=inside) == 1


@pytest.mark.parametrize("method", ["auto", "random"])
@pytest.mark.parametrize("noise", [None, 0.1])
def test_only_untold_nodes_lean_and_predictions_follow(method, noise):
    told = np.append(np.arange(60), 60 + np.flatnonzero(MOONS[60:])[:3])
    default, ours = told_alike(told, method=method, noise=noise)
    plain, leaning = default.predict_proba(), ours.predict_proba()
    np.testing.assert_allclose(leaning.sum(axis=1), 1)
    np.testing.assert_array_equal(leaning[told], plain[told])
    np.testing.assert_array_equal(ours.predict_proba([700, 3]), leaning[[700, 3]])
    np.testing.assert_array_equal(ours.predict(), leaning.argmax(axis=1))
    assert (leaning[:, 1] >= plain[:, 1] - 1e-12).all()
    assert ours.predict().sum() > default.predict().sum()
    assert ours.suspects().equals(default.suspects())


def test_the_estimate_is_by_calibrated_chances_for_the_predictions_made():
    default, ours = told_alike(np.append(np.arange(60), 60 + np.flatnonzero(MOONS[60:])[:3]))
    chances, nodes = default.predict_proba(), np.arange(len(MOONS))
    lost = (chances[nodes, default.predict()] - chances[nodes, ours.predict()]).mean()
    assert lost > 0
    assert ours.estimate_error() == pytest.approx(default.estimate_error() + lost)


def test_it_stops_within_a_tolerance():
    learner = learner_on(MOON_GRAPH).run(MOONS.item, 600, tolerance=0.05)
    assert len(learner.history_) < 300
    assert learner.score(y=MOONS) > 0.95


def test_the_goal_survives_a_journal_and_a_pickle(tmp_path):
    with learner_on(MOON_GRAPH, journal=tmp_path / "moons.db") as learner:
        chances = learner.run(MOONS.item, 40, batch_size=5).predict_proba()
    with load(tmp_path / "moons.db") as loaded:
        np.testing.assert_allclose(loaded.predict_proba(), chances, atol=1e-4)
    learner = learner_on(MOON_GRAPH).run(MOONS.item, 20)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(learner)).ask(5), learner.ask(5))


@pytest.mark.parametrize("graph", [np.zeros((5, 5)), np.eye(5, k=1)])
def test_it_can_ask_every_node(graph):
    labels = np.array([0, 0, 1, 0, 2])
    np.testing.assert_array_equal(learner_on(graph).run(labels.item, 5).predict(), labels)
