import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from s2learn import knn_graph
from s2learn.graphs import neighbours

POINTS = np.random.default_rng(0).normal(size=(300, 20))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, pd.DataFrame])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_it_matches_the_definition(form, metric):
    distances = cdist(POINTS, POINTS, metric) ** (0.5 if metric == "cosine" else 1)
    np.fill_diagonal(distances, np.inf)
    scales = np.sort(distances, axis=1)[:, 4]
    near = distances <= scales[:, None]
    expected = (near | near.T) * np.exp(-(distances**2) / np.outer(scales, scales))
    np.testing.assert_allclose(knn_graph(form(POINTS), 5, metric).adjacency.toarray(), expected)


def test_neither_scale_nor_offset_matters():
    moved = knn_graph(POINTS * 1e3 + 1e12).adjacency.toarray()
    np.testing.assert_allclose(moved, knn_graph(POINTS).adjacency.toarray(), atol=1e-5)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_copies_are_joined_to_one_another(form):
    graph = knn_graph(form(np.vstack([POINTS, np.tile(POINTS[7], (50, 1))])))
    assert (graph.adjacency[:300, :300] != knn_graph(form(POINTS)).adjacency).nnz == 0
    assert set(graph.adjacency[300:].nonzero()[1]) == {7, *range(300, 350)}
    assert graph.adjacency[300:].sum(axis=1).min() > 5
    assert knn_graph(form(np.zeros((4, 2))), metric="cosine").adjacency[[0]].nnz == 3


def test_a_dataframes_index_names_the_nodes():
    graph = knn_graph(pd.DataFrame({"x": [0.0, 9, 1]}, index=[30, 10, 20]), k=1)
    assert graph.nodes.tolist() == [10, 20, 30]
    assert sparse.triu(graph.adjacency).nonzero()[1].tolist() == [1, 2]
    assert len(knn_graph([[1.0]])) == 1


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (pd.DataFrame({"x": [1, None]}, index=["a", "b"]), "row 'b' is NaN in column 'x'"),
        (sparse.csr_array([[1, 0], [0, np.inf]]), "row 1 is infinite"),
        (pd.DataFrame({"name": ["a", "b"]}), "'name' is not numeric"),
        (pd.DataFrame({"x": [1, 2]}, index=[5, 5]), "id 5"),
        ([1, 2, 3], "rows of numbers"),
    ],
)
def test_bad_tables_are_refused(X, cause):
    with pytest.raises(ValueError, match=cause):
        knn_graph(X)


def test_the_approximate_search_finds_nearly_the_same_edges(monkeypatch):
    monkeypatch.setenv("NUMBA_OPT", "0")  # halves the time spent compiling
    pytest.importorskip("pynndescent")
    exact = knn_graph(POINTS).adjacency.astype(bool)
    monkeypatch.setattr(neighbours, "EXACT_WORK", 0)
    assert exact.multiply(knn_graph(POINTS).adjacency).nnz > 0.95 * exact.nnz
