import math

import networkx as nx
import numpy as np
import pytest
import reference_s2
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from s2learn import GraphActiveClassifier, cut_complexity


def s2(graph, **options):
    return GraphActiveClassifier(graph, method="s2", **{"random_state": 0} | options)


@st.composite
def labelled_graphs(draw):
    seed, size = draw(st.integers(0, 10**6)), draw(st.integers(1, 45))
    graph = draw(
        st.sampled_from(
            [
                nx.gnp_random_graph(size, 2.2 / size, seed),
                nx.random_geometric_graph(size, 0.25, seed=seed),
                nx.convert_node_labels_to_integers(nx.grid_2d_graph(size // 5 + 1, 5)),
                nx.cycle_graph(size + 2),
            ]
        )
    )
    random = np.random.default_rng(seed)
    sources = random.integers(len(graph), size=draw(st.integers(1, 6))).tolist()
    cells = nx.voronoi_cells(graph, set(sources)).values()
    return graph, {node: i % 3 for i, cell in enumerate(cells) for node in cell}, random


@given(labelled_graphs())
def test_every_query_is_a_midpoint_of_a_shortest_shortest_path(case):
    graph, truth, random = case
    learner, told = s2(graph), {}
    while len(told) < len(graph):
        if random.random() < 0.15:
            learner.release(learner.ask(3))
            node = int(random.choice([node for node in graph if node not in told]))
        else:
            [node] = learner.ask().tolist()
            assert node in (reference_s2.midpoints(graph, told) or graph.nodes - told.keys())
        told[node] = truth[node]
        learner.tell([node], [truth[node]])
    cut = {frozenset(edge) for edge in graph.edges if truth[edge[0]] != truth[edge[1]]}
    assert set(map(frozenset, learner.cut_edges_.tolist())) == cut


@given(labelled_graphs())
def test_cut_complexity_matches_its_definition(case):
    graph, labels, _ = case
    found = cut_complexity(graph, labels)
    measures = found.cut_size, found.boundary_size, found.components, found.balance, found.kappa
    assert measures == reference_s2.complexity(graph, labels)


def test_a_straight_cut_through_a_grid():
    graph = nx.grid_2d_graph(8, 8)
    found = cut_complexity(graph, {node: node[0] < 2 for node in graph})
    assert found.kappa == 3
    assert found.query_bound(0.1) == pytest.approx(math.log(40) / math.log(4 / 3) + 4 + 16 * 3)
    assert cut_complexity(graph, dict.fromkeys(graph, "same")).query_bound(0.1) == 0


def queries_to_find_cut(graph, labels, seed):
    learner = s2(graph, random_state=seed).run(labels.get, len(labels))
    on_cut = set(learner.cut_edges_.ravel().tolist())
    return np.flatnonzero([node in on_cut for node in learner.history_["node"]]).max() + 1


def test_the_theorem_holds_at_its_probability():
    # One small region on a long cycle: finding it dominates, so the bound is nearly tight.
    graph = nx.cycle_graph(400)
    labels = {node: node < 6 for node in graph}
    bound = cut_complexity(graph, labels).query_bound(0.5)
    assert bound < len(graph)
    assert np.mean([queries_to_find_cut(graph, labels, seed) > bound for seed in range(60)]) <= 0.5


@pytest.mark.parametrize(
    ("name", "paper"),
    [("grid15", 88.8), ("digits_1v2", 96.4), ("digits_4v9", 290.6), ("votes", 235.8)],
)
def test_table_1(published, name, paper):
    graph, labels = published(name)
    queries = [queries_to_find_cut(graph, labels.to_dict(), seed) for seed in range(100)]
    assert np.mean(queries) <= 1.05 * paper
    assert np.mean(np.array(queries) > cut_complexity(graph, labels).query_bound(0.05)) <= 0.05


def test_a_batch_bisects_different_paths_and_then_asks_at_random():
    graph = nx.disjoint_union_all(map(nx.path_graph, (101, 51, 201)))
    learner = s2(graph).tell([0, 100, 101, 151, 152, 352], [0, 1] * 3)
    asked = learner.ask(5).tolist()
    assert asked[:3] == [126, 50, 252]
    assert len(set(asked)) == 5


def test_paths_run_through_nodes_without_an_answer():
    learner = s2(nx.path_graph(101)).tell([0, 100, 49, 50, 51, 52], ["a", "b"] + [None] * 4)
    assert learner.ask().tolist() == [48]


def test_votes_stop_once_decided_and_beat_the_noise():
    graph, random = nx.path_graph(200), np.random.default_rng(1)
    votes = math.ceil(math.log(200 / 0.05) / (2 * 0.3**2)) | 1
    learner = s2(graph, noise=0.2).run(lambda n: (n > 77) ^ (random.random() < 0.2), 10**6)
    counts = learner.history_.value_counts().groupby("node").max()
    assert (counts == (votes + 1) // 2).all()
    assert learner.predict().tolist() == [node > 77 for node in graph]


def test_a_pending_node_is_not_offered_for_another_vote():
    assert len(set(s2(nx.path_graph(9), noise=0.1).ask(9))) == 9


def test_an_overturned_majority_moves_the_cut():
    learner = s2(nx.path_graph(3), noise=0.01).tell([0, 1, 2] * 6, [0, 0, 1] * 6)
    assert learner.cut_edges_.tolist() == [[1, 2]]
    assert learner.tell([1] * 7, [1] * 7).cut_edges_.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    "graph", [nx.path_graph(1500), nx.random_regular_graph(6, 1500, seed=0)], ids=["direct", "cg"]
)
def test_completion_is_the_harmonic_function(graph):
    random = np.random.default_rng(0)
    weights = sparse.triu(nx.to_scipy_sparse_array(graph)).toarray() * random.uniform(1, 9, 1500)
    weights += weights.T
    laplacian = np.diag(weights.sum(axis=1)) - weights
    told = np.arange(1500) % 300 == 7
    labels = np.array([2, 0, 1, 0, 2])
    expected = np.linalg.solve(
        laplacian[~told][:, ~told], weights[~told][:, told] @ np.eye(3)[labels]
    )
    learner = s2(weights).tell(np.flatnonzero(told), labels)
    np.testing.assert_allclose(learner.predict_proba()[~told], expected, atol=1e-6)


def test_a_component_without_labels_gets_the_commonest_class():
    graph = nx.disjoint_union_all([nx.path_graph(3), nx.path_graph(2), nx.empty_graph(1)])
    learner = s2(graph).tell([0, 1, 2], ["a", "z", "z"])
    assert learner.predict([3, 5]).tolist() == ["z", "z"]
    np.testing.assert_allclose(learner.predict_proba([4]), [[1 / 3, 2 / 3]])


def test_extreme_weights_give_no_nan():
    path = np.diag([1e-300, 1e300, 1e300, 1e-300, 1.0], k=1)
    chances = s2(path).tell([0, 5], [0, 1]).predict_proba()
    np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_a_column_of_ids_is_not_taken_for_so_many_classes():
    learner = GraphActiveClassifier(sparse.eye_array(70_000, k=1), method="s2")
    with pytest.raises(ValueError, match="over 65,536 different labels"):
        learner.tell(range(70_000), range(70_000))
    assert learner.history_.empty
