from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from s2learn import knn_graph
from s2learn.graphs import search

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
    monkeypatch.setattr(search, "EXACT_WORK", 0)
    assert exact.multiply(knn_graph(POINTS).adjacency).nnz > 0.95 * exact.nnz


FORMS = [np.asarray, sparse.csr_array]


@pytest.mark.parametrize("form", FORMS)
def test_a_row_of_zeros_is_near_nothing_under_cosine(form):
    points = np.random.default_rng(0).normal(size=(100, 300))
    graph = knn_graph(form(np.vstack([points, np.zeros(300)])), metric="cosine")
    assert graph.adjacency[[100]].nnz == 0


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("rounding", [1e-15, 1e-6])
def test_rows_that_differ_by_rounding_are_copies(form, rounding):
    copies = np.tile(POINTS, (15, 1))
    copies[300:] += np.random.default_rng(0).uniform(-rounding, rounding, (4200, 20))
    graph = knn_graph(form(copies)).adjacency
    assert connected_components(graph)[0] == 1
    np.testing.assert_allclose(graph[:300, :300].toarray(), knn_graph(POINTS).adjacency.toarray())


def test_a_dense_line_is_not_taken_for_copies():
    rows, columns = knn_graph(np.arange(60_000)[:, None]).adjacency.nonzero()
    assert abs(rows - columns).max() == 10


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_an_extreme_scale_changes_nothing(form, metric, scale):
    expected = knn_graph(POINTS, metric=metric).adjacency.toarray()
    scaled = knn_graph(form(POINTS * scale), metric=metric)
    np.testing.assert_allclose(scaled.adjacency.toarray(), expected)


@pytest.mark.parametrize("form", FORMS)
def test_one_huge_column_does_not_drown_the_others(form):
    halves = [knn_graph(half).adjacency for half in (POINTS[:150], POINTS[150:])]
    for column, expected in [
        (np.full(300, 1.7e18), knn_graph(POINTS).adjacency),
        (np.repeat([0, 1e12], 150), sparse.block_diag(halves)),
    ]:
        graph = knn_graph(form(np.column_stack([POINTS, column])))
        np.testing.assert_allclose(graph.adjacency.toarray(), expected.toarray())


def test_neighbours_that_the_approximate_search_misses_are_found(monkeypatch):
    def found_none(rows, n_neighbors, **_):
        shape = len(rows), n_neighbors
        return SimpleNamespace(neighbor_graph=(np.full(shape, -1), np.full(shape, np.inf)))

    exact = knn_graph(POINTS).adjacency.toarray()
    monkeypatch.setattr(pytest.importorskip("pynndescent"), "NNDescent", found_none)
    monkeypatch.setattr(search, "EXACT_WORK", 0)
    np.testing.assert_allclose(knn_graph(POINTS).adjacency.toarray(), exact)


@pytest.mark.parametrize("offset", [1e4, 1e6])
def test_a_far_group_is_not_taken_for_copies(offset):
    halves = [knn_graph(half).adjacency for half in (POINTS[:150, :3], POINTS[150:, :3])]
    graph = knn_graph(POINTS[:, :3] + np.repeat([[0], [offset]], 150, axis=0)).adjacency
    np.testing.assert_allclose(graph.toarray(), sparse.block_diag(halves).toarray(), atol=1e-5)


@pytest.mark.parametrize("width", [2, 7, 40])
def test_the_nearest_of_other_points_match_the_definition(width):
    random = np.random.default_rng(width)
    points, probes = 1e6 + random.random((301, width)), 1e6 + random.random((130, width))
    probes[0] = points[-1]
    exact = np.linalg.norm(probes[:, None] - points, axis=2)
    distances, found = search.Nearest(points)(probes, 5)
    np.testing.assert_array_equal(found, exact.argsort(axis=1)[:, :5])
    np.testing.assert_allclose(distances, np.sort(exact, axis=1)[:, :5])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [*FORMS, np.float32])
@pytest.mark.parametrize("cells", [slice(None), 3])
@pytest.mark.parametrize("fill", [1e9, 1e12, 9.97e36])
def test_a_fill_value_leaves_the_other_rows_their_neighbours(form, cells, fill):
    rows = np.vstack([POINTS, POINTS[:1]])
    rows[-1, cells] = fill
    found = knn_graph(form(rows)).adjacency[:-1, :-1].toarray()
    np.testing.assert_allclose(found, knn_graph(POINTS).adjacency.toarray(), atol=1e-5)
