"""Graphs whose nodes have features, in a pool and in a stream."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import s2learn
from s2learn import GraphActiveClassifier, JournalError, SelectiveSampler

RANDOM = np.random.default_rng(0)
LABELS = np.arange(900) // 300
NODES = RANDOM.permutation(900)
CLEAR, FAINT = (nx.planted_partition_graph(3, 300, p, 0.003, seed=0) for p in (0.04, 0.008))
TELLING = RANDOM.normal(size=(900, 20)) + 3 * np.eye(3, 20)[LABELS]


def in_a_pool(graph, features, labels=LABELS):
    learner = GraphActiveClassifier(graph, features=features, random_state=0)
    return learner.run(labels.__getitem__, 45)


def in_a_stream(graph, features, labels=LABELS):
    sampler = SelectiveSampler(graph, features=features, query_rate=0.07, random_state=0)
    sampler.run(NODES, labels)
    return sampler


@pytest.mark.parametrize("learn", [in_a_pool, in_a_stream])
def test_features_count_as_far_as_the_answers_bear_them_out(learn):
    def accuracy(graph, features):
        return np.mean(learn(graph, features).predict() == LABELS)

    assert accuracy(FAINT, TELLING) > accuracy(FAINT, None) + 0.2
    assert accuracy(CLEAR, TELLING[NODES]) > accuracy(CLEAR, None) - 0.015


@pytest.mark.parametrize("learn", [in_a_pool, in_a_stream])
def test_features_serve_isolated_nodes_and_small_components(learn):
    graph = CLEAR.copy()
    graph.remove_edges_from(list(graph.edges(range(0, 900, 3))))
    graph.add_edges_from((node, node + 3) for node in range(0, 900, 12))
    assert np.mean((learn(graph, TELLING).predict() == LABELS)[::3]) > 0.88


@pytest.mark.parametrize("learn", [in_a_pool, in_a_stream])
def test_a_data_frame_is_matched_by_id(learn):
    table = pd.DataFrame({"kind": np.array([*"abc"])[LABELS], "age": TELLING[:, 9]})
    np.testing.assert_array_equal(
        learn(FAINT, table.iloc[NODES]).predict_proba(), learn(FAINT, table).predict_proba()
    )
    for features, cause in [
        (table.assign(label=LABELS), "give the answers away"),
        (table[1:], "none for the id 0"),
        (TELLING[1:], "899 rows, but 900"),
    ]:
        with pytest.raises(ValueError, match=cause):
            learn(FAINT, features)


def test_a_stream_drops_features_that_follow_the_edges_but_not_the_labels():
    graph = nx.planted_partition_graph(3, 300, 0.02, 0.002, seed=0)
    walk = nx.to_scipy_sparse_array(graph) / 7
    smooth = RANDOM.normal(size=(900, 20))
    smooth += walk @ smooth
    smooth -= np.array([smooth[c == LABELS].mean(axis=0) for c in range(3)])[LABELS]
    assert SelectiveSampler(graph, features=smooth).feature_share_ > 0.8
    assert in_a_stream(graph, smooth).feature_share_ < 0.7


def test_a_stream_is_the_same_in_bulk_and_one_by_one():
    bulk, slow = (SelectiveSampler(FAINT, features=TELLING[NODES], random_state=0) for _ in "ab")
    pd.testing.assert_frame_equal(bulk.run(NODES, LABELS), slow.run(NODES, LABELS.__getitem__))


def test_a_journal_keeps_the_features(tmp_path):
    table, path = pd.DataFrame(TELLING).iloc[NODES], tmp_path / "run.db"
    with GraphActiveClassifier(FAINT, features=table, journal=path) as learner:
        learner.run(LABELS.__getitem__, 20)
    np.testing.assert_array_equal(s2learn.load(path).predict_proba(), learner.predict_proba())
    for features in (None, table + 1):
        with pytest.raises(JournalError, match="features"):
            GraphActiveClassifier(FAINT, features=features, journal=path)


def test_a_partly_filled_column_leaves_the_rest_to_ask():
    learner = GraphActiveClassifier(CLEAR).fit(None, np.where(NODES < 9, LABELS, np.nan))
    assert (len(learner.history_), len(learner.ask(3))) == (9, 3)
    assert len(learner.fit([0, 1, 2], [0, None, 0]).history_) == 3
