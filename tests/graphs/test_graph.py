import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from s2learn import Graph, GraphActiveClassifier, cut_complexity

EXPECTED = np.array([[0, 3, 0], [3, 0, 2], [0, 2, 0]])
ROWS, COLUMNS, WEIGHTS = [0, 1, 1, 1, 2, 0], [1, 0, 2, 2, 2, 2], [1, 3, 2, 1, 9, 0]
EDGES = list(zip(ROWS, COLUMNS, WEIGHTS, strict=True))


@pytest.mark.parametrize(
    "graph",
    [
        EXPECTED,
        EXPECTED.tolist(),
        sparse.csr_matrix(np.triu(EXPECTED)),
        sparse.coo_array(([1, 3, 1, 1, 9, 0], np.array([ROWS, COLUMNS], dtype=np.int64))),
        nx.MultiDiGraph([(a, b, {"weight": w}) for a, b, w in EDGES[::-1]]),
        pd.DataFrame(EDGES),
        pd.DataFrame({"Weight": WEIGHTS, "Target": COLUMNS, "year": 1999, "Source": ROWS}),
        pd.DataFrame(EXPECTED[::-1, ::-1], index=[2, 1, 0], columns=[2, 1, 0]),
        Graph(EXPECTED),
    ],
)
def test_every_form_gives_the_same_graph(graph):
    assert Graph(graph).nodes.tolist() == [0, 1, 2]
    np.testing.assert_array_equal(Graph(graph).adjacency.toarray(), EXPECTED)
    assert Graph(graph).adjacency.nnz == 4
    assert set(Graph(graph, weight=None).adjacency.data) == {1}


def test_the_users_matrix_is_not_changed():
    matrix = sparse.csr_array(([0.0, 2, 1], [1, 0, 1], [0, 2, 3]))
    GraphActiveClassifier(matrix).run(int, 2).predict()
    assert (matrix.data.tolist(), matrix.indices.tolist()) == ([0, 2, 1], [1, 0, 1])


def test_only_a_column_named_weight_is_a_weight():
    table = pd.DataFrame({"a": [10**12, 5], "b": [7, 7], "year": [1999, 2005]})
    assert Graph(table).nodes.tolist() == [5, 7, 10**12]
    assert set(Graph(table).adjacency.data) == {1}


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (np.ones((2, 3)), "square"),
        (np.ones((0, 0)), "no nodes"),
        ([[0, -1], [1, 0]], "negative"),
        ([[0, np.nan], [1, 0]], "NaN"),
        ([[0, np.inf], [1, 0]], "infinite"),
        (np.ones((2, 2), dtype=complex), "real numbers"),
        (sparse.coo_array((10**12, 10**12)), "limit"),
        (pd.DataFrame({"source": ["a", None], "target": ["b", "c"]}), "row 1"),
        (pd.DataFrame({"source": ["a"], "target": ["b"], "weight": ["heavy"]}), "numbers"),
        (pd.DataFrame({"source": ["a"]}), "two columns"),
        (pd.DataFrame({"age": range(20, 30), "height": range(170, 180)}), "knn_graph"),
        (pd.DataFrame(np.eye(9, 4, dtype=int), columns=["x1", "x2", "x3", "x4"]), "knn_graph"),
        (pd.DataFrame(np.eye(9, 4, dtype=int)), "knn_graph"),
        ("edges.csv", "path"),
        (None, "a graph is"),
    ],
)
def test_bad_graphs_are_refused(graph, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Graph(graph)


@pytest.mark.parametrize("method", ["auto", "s2", "random"])
@pytest.mark.parametrize(
    "graph", [nx.empty_graph(1), nx.empty_graph("cab"), nx.grid_2d_graph(3, 4)]
)
def test_a_budget_larger_than_the_graph_labels_it_all(graph, method):
    labels = {node: i % 3 for i, node in enumerate(graph)}
    learner = GraphActiveClassifier(graph, method=method).run(labels.get, 1000)
    assert len(learner.history_) == len(graph)
    assert learner.predict().tolist() == list(labels.values())
    assert len(learner.ask(3)) == 0


def test_a_tuple_can_be_one_node():
    learner = GraphActiveClassifier(nx.grid_2d_graph(2, 2)).tell((0, 1), "a").tell([(1, 1)], ["b"])
    assert learner.cut_edges_.tolist() == [[(0, 1), (1, 1)]]


def test_a_second_different_label_points_to_forget():
    learner = GraphActiveClassifier(EXPECTED).tell([1, 1], ["a", "a"])
    for nodes, labels in [([0, 1], ["b", "b"]), ([2, 2], ["a", "b"])]:
        with pytest.raises(ValueError, match="forget"):
            learner.tell(nodes, labels)
    assert learner.history_["node"].tolist() == [1, 1]


def test_labels_are_matched_by_id():
    graph = nx.path_graph([30, 10, 20])
    labels = pd.Series({20: "b", 30: "a", 10: "b"})
    learner = GraphActiveClassifier(graph).tell([10, 20, 30], labels)
    assert learner.predict().tolist() == ["b", "b", "a"]
    assert learner.score(y=labels) == learner.score([30], labels.to_dict()) == 1
    with pytest.raises(ValueError, match="bare array"):
        cut_complexity(graph, labels.to_numpy())
    with pytest.raises(ValueError, match="no entry for node 10"):
        cut_complexity(graph, labels.drop(10))


def test_two_columns_of_a_table_are_matched_by_row():
    table = pd.DataFrame({"node": [2, 0, 1], "label": ["c", "a", "b"]})
    learner = GraphActiveClassifier(EXPECTED).fit(table["node"], table["label"])
    assert learner.predict().tolist() == ["a", "b", "c"]
    with pytest.raises(ValueError, match="rows or nodes"):
        learner.fit(table["node"].to_numpy(), table["label"])


def test_saved_row_numbers_are_not_nodes_and_a_misspelt_weight_is_caught():
    table = pd.DataFrame({"u": ["a", "b"], "v": ["b", "c"]})
    assert Graph(table.reset_index()).nodes.tolist() == ["a", "b", "c"]
    for graph in (table, nx.path_graph(3)):
        with pytest.raises(ValueError, match="'wieght'"):
            Graph(graph, weight="wieght")
