import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import laplacian

from s2learn import Graph, spectral_basis
from s2learn.graphs import blocks, eigen, lanczos


def wide_weights(graph, orders):
    upper = sparse.triu(nx.to_scipy_sparse_array(graph), format="csr").astype(float)
    upper.data = 10 ** np.random.default_rng(0).uniform(-orders / 2, orders / 2, upper.nnz)
    return upper


def spider():
    """Forty legs of one length, so that each low eigenvalue repeats 39 times."""
    legs = nx.disjoint_union_all([nx.path_graph(20)] * 40)
    return nx.compose(legs, nx.star_graph([800, *range(0, 800, 20)]))


GRAPHS = {
    "cycle": nx.cycle_graph(700),
    "grid": nx.grid_2d_graph(27, 27),
    "torus": nx.grid_graph([9, 9, 9], periodic=True),
    "complete": np.ones((650, 650)),
    "star": nx.star_graph(700),
    "spider": spider(),
    "hypercube": nx.hypercube_graph(10),
    "social": nx.barabasi_albert_graph(800, 3, seed=0),
    "pieces": nx.disjoint_union_all([nx.cycle_graph(650), nx.path_graph(90), nx.empty_graph(3)]),
    "crumbs": nx.disjoint_union_all([nx.path_graph(2 + i % 3) for i in range(60)]),
    "tiny": nx.path_graph(4),
    "dot": nx.empty_graph(1),
    "wide weights": wide_weights(nx.grid_2d_graph(26, 26), 6),
}


def check(graph, normalized, rank=30):
    basis = spectral_basis(graph, rank, normalized)
    matrix = laplacian(Graph(graph).adjacency.toarray(), normed=normalized)
    exact = np.linalg.eigvalsh(matrix)
    tolerance = 1e-6 * basis.values[-1] + 1e-12 * exact[-1]
    np.testing.assert_allclose(basis.values, exact[:rank], atol=tolerance)
    np.testing.assert_allclose(matrix @ basis.vectors, basis.vectors * basis.values, atol=tolerance)
    np.testing.assert_allclose(
        basis.vectors.T @ basis.vectors, np.eye(len(basis.values)), atol=1e-8
    )
    assert basis.values[0] == 0
    np.testing.assert_array_equal(spectral_basis(graph, rank, normalized).vectors, basis.vectors)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("name", GRAPHS)
def test_the_basis_matches_a_dense_solver(name, normalized):
    check(GRAPHS[name], normalized)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("name", ["torus", "complete", "star", "spider", "social"])
def test_so_does_the_solver_for_graphs_too_large_to_factorise(name, normalized, monkeypatch):
    monkeypatch.setattr(eigen, "ENTRY_COST", np.inf)
    check(GRAPHS[name], normalized)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("orders", [12, 24, 60])
def test_weights_of_any_range(orders, normalized):
    check(wide_weights(nx.grid_2d_graph(26, 26), orders), normalized)


def test_of_too_many_components_the_largest_are_kept():
    basis = spectral_basis(nx.disjoint_union_all(map(nx.path_graph, (2, 5, 1, 3))), 2)
    assert np.count_nonzero(basis.vectors, axis=0).tolist() == [5, 3]


def test_failure_to_converge_is_an_error(monkeypatch):
    monkeypatch.setattr(eigen, "ENTRY_COST", np.inf)
    monkeypatch.setattr(eigen, "MOST_DEGREE", 2)
    monkeypatch.setattr(lanczos, "MOST_RESTARTS", 1)
    with pytest.raises(RuntimeError, match="did not converge"):
        spectral_basis(nx.path_graph(5000), 5)


@pytest.mark.parametrize(("rank", "cause"), [(0, "at least 1"), (10**6, "memory")])
def test_bad_ranks_are_refused(rank, cause):
    with pytest.raises(ValueError, match=cause):
        spectral_basis(sparse.eye_array(10**6, k=1), rank)


@pytest.mark.parametrize(
    "vectors", [np.ones((9, 4))[::-1], np.ones((4, 9)).T, np.broadcast_to(np.ones(4), (9, 4))]
)
def test_the_core_refuses_a_block_that_is_not_row_major(vectors):
    with pytest.raises(ValueError, match="row-major"):
        blocks.remove_overlaps(np.ones((9, 2)), vectors)
