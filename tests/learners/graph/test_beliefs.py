"""Confidence, the error estimate, stopping, and doubts about answers."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits, make_blobs
from sklearn.exceptions import NotFittedError

from s2learn import GraphActiveClassifier, knn_graph
from s2learn.learners.graph import features

IMAGES, DIGITS = load_digits(return_X_y=True)
ON_DIGITS = GraphActiveClassifier(knn_graph(IMAGES), random_state=0)
BLOCKS = np.arange(900) // 300
BLOCK_GRAPH = nx.planted_partition_graph(3, 300, 0.04, 0.001, seed=0)
every_method = pytest.mark.parametrize("method", ["auto", "random", "s2"])


def flipped(labels, share):
    random, count = np.random.default_rng(0), labels.max() + 1
    others = (labels + random.integers(1, count, len(labels))) % count
    return np.where(random.random(len(labels)) < share, others, labels)


def learner_on(graph, **options):
    return GraphActiveClassifier(graph, **{"random_state": 0} | options)


@pytest.mark.parametrize("method", ["auto", "random"])
@pytest.mark.parametrize("name", ["cora", "cora_whole", "citeseer", "amazon_photo"])
def test_confidence_and_the_estimate_match_the_accuracy(published, name, method):
    graph, labels = published(name)
    first, runs = learner_on(graph, method=method), []
    for seed in range(6):
        learner = clone(first).set_params(random_state=seed).run(labels.get, 100)
        confidence = learner.predict_proba().max(axis=1)
        right = learner.predict() == labels.to_numpy()
        assert right[confidence > np.median(confidence)].mean() > right.mean() + 0.04
        runs.append((confidence.mean(), learner.estimate_error(), right.mean()))
    confidence, estimate, accuracy = np.mean(runs, axis=0)
    assert confidence == pytest.approx(accuracy, abs=0.06)
    assert 1 / 1.5 < estimate / (1 - accuracy) < 1.5


def test_classes_not_yet_seen_count_as_errors():
    points, labels = make_blobs(1200, 8, centers=40, random_state=0)
    learner = learner_on(knn_graph(points)).run(labels.take, 20)
    assert learner.estimate_error() == pytest.approx(1 - learner.score(y=labels), rel=0.3)
    assert learner_on(BLOCK_GRAPH).tell([0, 1, 2], [0, 0, 0]).estimate_error() > 0.25


@pytest.mark.parametrize("noise", [None, 0.1])
def test_the_prediction_is_the_likeliest_class(noise):
    graph = nx.disjoint_union_all([BLOCK_GRAPH, nx.star_graph(9), nx.empty_graph(40)])
    labels = flipped(np.append(BLOCKS, [1] * 50), 0.2)
    learner = learner_on(graph, noise=noise).run(labels.take, 120)
    chances = learner.predict_proba()
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert (learner.classes_[chances.argmax(axis=1)] == learner.predict()).all()


def test_a_large_graph_is_calibrated_around_its_labels(monkeypatch):
    def estimate():
        return learner_on(ON_DIGITS.graph_).fit(range(60), DIGITS[:60]).estimate_error()

    whole = estimate()
    monkeypatch.setattr(features, "POOL_SIZE", 300)
    assert estimate() == pytest.approx(whole, rel=0.3)


@every_method
def test_the_estimate_needs_a_label_and_is_zero_with_them_all(method):
    learner = learner_on(nx.path_graph(6), method=method)
    with pytest.raises(NotFittedError):
        learner.estimate_error()
    assert len(learner._second_opinions()[1]) == 0
    assert learner.tell(range(6), list("aaabbb")).estimate_error() == 0


def test_the_estimate_is_of_the_methods_own_predictions():
    learner = clone(ON_DIGITS).set_params(method="s2").run(DIGITS.take, 30)
    assert 1 / 1.5 < learner.estimate_error() / (1 - learner.score(y=DIGITS)) < 1.5


@every_method
def test_a_run_stops_within_its_tolerance(method):
    learner = learner_on(BLOCK_GRAPH, method=method).run(BLOCKS.take, 800, tolerance=0.05)
    spent = len(learner.history_)
    assert spent < (700 if method == "s2" else 150)
    assert learner.score(y=BLOCKS) > 0.95
    assert len(learner.run(BLOCKS.take, 800, tolerance=0.05).history_) == spent


@pytest.mark.parametrize("corner", [(1, 2), (33, 20)])
def test_a_run_finds_a_hidden_patch_before_it_stops(corner):
    path, labels = sparse.eye_array(40, k=1), np.zeros((40, 40), dtype=int)
    labels[10:28, 5:25] = 1
    labels[corner[0] : corner[0] + 7, corner[1] : corner[1] + 10] = 2
    learner = learner_on(sparse.kronsum(path, path)).run(labels.take, 900, tolerance=0.03)
    assert len(learner.history_) < 900
    assert learner.score(y=labels.ravel()) > 0.97


def test_labels_in_one_place_do_not_stop_a_run():
    learner = learner_on(sparse.eye_array(2000, k=1)).tell(range(600), [False] * 600)
    learner.run(lambda node: 1500 < node < 1650, 1000, tolerance=0.05)
    assert learner.predict([1575]).item()


def test_a_run_goes_on_while_a_class_is_scattered():
    labels = np.where(np.arange(900) % 8 == 0, 3, BLOCKS)
    assert len(learner_on(BLOCK_GRAPH).run(labels.take, 300, tolerance=0.05).history_) == 300


def test_a_stated_noise_overrules_wrong_labels_and_spares_right_ones():
    answers = flipped(DIGITS, 0.1)
    learner = clone(ON_DIGITS).set_params(noise=0.1).run(answers.take, 200)
    nodes = learner.history_["node"].to_numpy()
    wrong, mended = (answers != DIGITS)[nodes], learner.predict(nodes) == DIGITS[nodes]
    assert mended[wrong].mean() > 0.7
    assert mended[~wrong].mean() > 0.97


@every_method
@pytest.mark.parametrize("noise", [None, 0.05])
def test_planted_wrong_labels_are_the_likeliest_to_be_wrong(method, noise):
    nodes, planted = np.arange(900)[::-10], [35, 55, 80]
    answers = BLOCKS[nodes]
    answers[planted] = (answers[planted] + 1) % 3
    learner = learner_on(BLOCK_GRAPH, method=method, noise=noise).tell([0], [None])
    codes, chances = learner.tell(nodes, answers)._second_opinions()
    assert (2 - codes == BLOCKS[nodes]).all()  # the classes were seen in the order 2, 1, 0
    assert np.flatnonzero(chances > 0.5).tolist() == planted


def test_repeated_answers_judge_one_another():
    learner = learner_on(nx.empty_graph(2), method="s2", noise=0.1)
    codes, chances = learner.tell([0, 0, 0, 0], list("aaba"))._second_opinions()
    assert codes.tolist() == [0, 0, 0, 0]
    np.testing.assert_allclose(chances, np.array([1, 1, 81, 1]) / 82)
