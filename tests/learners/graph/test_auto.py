import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.neighbors import kneighbors_graph

from s2learn import GraphActiveClassifier, _core, spectral_basis
from s2learn.experiments import compare_on_graph
from s2learn.graphs import embedding
from s2learn.learners.graph import features

IMAGES, DIGITS = load_digits(return_X_y=True)
DIGIT_GRAPH = kneighbors_graph(IMAGES, 10)


def auto(graph, **options):
    return GraphActiveClassifier(graph, **{"random_state": 0} | options)


def percents(*args, method="auto", **options):
    results = compare_on_graph(*args, methods=method, **options)
    return 100 * results.groupby("answers")["accuracy"].mean().to_numpy()


def grid(side):
    path = sparse.eye_array(side, k=1)
    rows, columns = np.divmod(np.arange(side**2), side)
    return sparse.kronsum(path, path), np.hypot(rows - side / 2, columns - side / 2) < 0.3 * side


# `best` is GraphLearning's, and `least` lies about a point below ours.
@pytest.mark.parametrize(
    ("name", "seeds", "least", "best"),
    [
        ("cora", 8, [71.5, 76.0, 80.5, 84.8, 90.0], [73.0, 77.2, 80.0, 83.8, 89.0]),
        ("citeseer", 3, [65.0, 67.6, 71.0, 75.8, 82.0], [64.5, 67.8, 71.6, 74.8, 80.2]),
        ("pubmed", 2, [74.5, 76.5, 77.5, 79.0, 80.5], [73.2, 75.1, 76.8, 78.0, 79.8]),
        ("amazon_photo", 1, [81.0, 87.5, 90.0, 92.3, 93.8], [64.3, 69.3, 87.4, 90.6, 93.7]),
    ],
)
def test_it_keeps_its_accuracy_on_published_graphs(published, name, seeds, least, best):
    ours = percents(*published(name), seeds=seeds)
    assert ours.mean() >= np.mean(best)
    assert (ours >= least).all()


def test_it_beats_graphlearning_on_digits():
    ours = percents(DIGIT_GRAPH, DIGITS, seeds=2)
    assert ours.mean() >= np.mean([95.1, 98.4, 99.6, 99.9, 99.9])
    assert (100 - ours <= [4, 2, 1, 0.4, 0.15]).all()


def test_batches_cost_little_accuracy(published):
    ours = percents(*published("cora"), budgets=[400], seeds=3, batch_size=10)
    assert ours.item() > 89.8


@pytest.mark.parametrize("conditions", [{"batch_size": 10}, {"wrong": 0.1}])
def test_it_beats_random_labels_in_batches_and_with_wrong_labels(conditions):
    options = {"budgets": [100, 400], "seeds": 3} | conditions
    ours, random = (percents(DIGIT_GRAPH, DIGITS, method=m, **options) for m in ("auto", "random"))
    assert (ours > random).all()


@pytest.mark.parametrize("batch_size", [None, 10])
def test_a_small_cut_is_finished(batch_size):
    graph, inside = grid(100)
    learner = auto(graph).run(inside.take, 700, batch_size=batch_size)
    assert np.sum(learner.predict() != inside) <= 10


def test_a_long_path_is_bisected():
    learner = auto(sparse.eye_array(30_000, k=1)).run(lambda node: node >= 12_345, 70)
    assert learner.cut_edges_.tolist() == [[12_344, 12_345]]


def test_a_large_mesh_is_coarsened(monkeypatch):
    monkeypatch.setattr(embedding, "ROUND_WORK", 1e8)
    graph, inside = grid(150)
    assert auto(graph).run(inside.take, 100).score(y=inside) > 0.98


def test_the_filter_finds_the_low_eigenvalues():
    adjacency = auto(DIGIT_GRAPH).graph_.adjacency
    exact = spectral_basis(adjacency, 200, normalized=True).values
    np.testing.assert_allclose(
        embedding._smoothest(adjacency, 200)[0][:150], exact[:150], atol=5e-3
    )


def test_weights_decide_where_edges_do_not():
    blocks = np.arange(120) // 40
    learner = auto(np.where(blocks[:, None] == blocks, 1, 0.01)).run(blocks.take, 5)
    assert learner.score(y=blocks) == 1


def test_a_rare_class_is_found_early():
    sizes = [1000, 1000, 30]
    chances = [[0.01, 0.001, 0.0005], [0.001, 0.01, 0.0005], [0.0005, 0.0005, 0.3]]
    graph, labels = nx.stochastic_block_model(sizes, chances, seed=0), np.repeat([0, 1, 2], sizes)
    assert all(
        len(auto(graph, random_state=s).run(labels.take, 25).classes_) == 3 for s in range(4)
    )


def test_small_components_get_attention_in_proportion():
    pieces = [nx.barabasi_albert_graph(2000, 3, seed=0), nx.path_graph(15), nx.empty_graph(500)]
    labels = np.repeat([0, 1, 2], [2000, 15, 500])
    learner = auto(nx.disjoint_union_all(pieces)).run(labels.take, 40)
    counts = np.bincount(learner.history_["label"])
    assert (counts[0] > 33, counts[1]) == (True, 1)
    assert learner.score(y=labels) > 0.79
    assert learner.predict([2000, 2014]).tolist() == [1, 1]
    assert len(learner.run(labels.take, 10**4, batch_size=500).history_) == len(labels)


def test_a_mass_of_isolated_nodes_is_sampled():
    graph = nx.disjoint_union(nx.barabasi_albert_graph(500, 3, seed=0), nx.empty_graph(800))
    assert auto(graph).run(lambda node: node >= 500, 20).score(y=np.arange(1300) >= 500) == 1


def test_equal_components_are_each_asked_once():
    labels = np.arange(500) // 5 % 3
    assert auto(nx.caveman_graph(100, 5)).run(labels.take, 105).score(y=labels) > 0.98


@pytest.mark.parametrize("weight", [1, 0.001])
def test_leaves_outvote_their_hub(weight):
    learner = auto(nx.to_scipy_sparse_array(nx.star_graph(1000)) * weight)
    learner.tell(range(4), ["hub", "leaf", "leaf", "leaf"])
    assert learner.predict().tolist() == ["hub"] + ["leaf"] * 1000
    assert learner.tell(range(4, 500), ["leaf"] * 496).predict_proba([999])[0, 1] > 0.97


@pytest.mark.parametrize("leaf", ["hub", "leaf"])
def test_leaves_with_several_hubs_take_the_class_of_the_told_leaves(leaf):
    labels = np.array(["hub"] * 3 + [leaf] * 300)
    assert auto(nx.complete_bipartite_graph(3, 300)).run(labels.take, 15).score(y=labels) == 1


@pytest.mark.parametrize(("count", "half"), [(110, 10), (250, 4), (6, 70)])
def test_many_components_need_one_label_for_each_community(count, half):
    graph = sparse.block_diag([nx.to_scipy_sparse_array(nx.barbell_graph(half, 0))] * count)
    labels = np.random.default_rng(0).integers(3, size=2 * count).repeat(half)
    assert auto(graph).run(labels.take, 2 * count).score(y=labels) > 0.98


@pytest.mark.parametrize("size", [20, 600])
def test_two_cliques_need_two_labels(size):
    labels = np.arange(2 * size) // size
    graph = labels[:, None] == labels
    graph[0, -1] = True
    assert auto(graph).run(labels.take, 2).score(y=labels) == 1


def test_components_solved_together_have_the_features_of_each_alone():
    parts = [nx.path_graph(9), nx.empty_graph(1), nx.lollipop_graph(4, 5), nx.path_graph(2)]
    graphs = [nx.to_scipy_sparse_array(part, dtype=float) for part in parts]
    together = embedding.embed(sparse.block_diag(graphs, format="csr"))
    for number, graph in enumerate(graphs):
        rows, alone = together.features[together.components == number], embedding.embed(graph)
        np.testing.assert_allclose(rows @ rows.T, alone.features @ alone.features.T, atol=1e-9)


def test_a_batch_is_not_redundant():
    assert len(set(DIGITS[auto(DIGIT_GRAPH).ask(14)])) >= 9


def test_a_region_of_failures_does_not_eat_the_budget():
    learner = auto(DIGIT_GRAPH).run(lambda node: None if DIGITS[node] < 3 else DIGITS[node], 150)
    assert learner.history_["label"].isna().mean() < 0.2


def test_a_stated_noise_lets_neighbours_overrule_a_label_but_asks_no_node_twice():
    graph, labels = nx.complete_graph(12), [0] * 11 + [1]
    for noise, expected in [(None, 1), (0.2, 0)]:
        learner = auto(graph, noise=noise).run(labels.__getitem__, 100)
        assert (len(learner.history_), learner.predict([11]).item()) == (12, expected)


def test_extreme_weights_give_no_nan():
    weights = 10.0 ** np.random.default_rng(0).uniform(-200, 200, 1499)
    learner = auto(sparse.diags_array(weights, offsets=1)).run(lambda node: node > 700, 30)
    np.testing.assert_allclose(learner.predict_proba().sum(axis=1), 1)


def test_the_embedding_is_computed_once(monkeypatch):
    calls = []
    monkeypatch.setattr(features, "embed", lambda graph: calls.append(1) or embedding.embed(graph))
    learner = auto(DIGIT_GRAPH).run(DIGITS.take, 20)
    learner.forget(learner.history_[:3]).ask()
    clone(learner.fit([0, 1], [0, 1])).fit([0, 1], [0, 1]).predict()
    assert calls == [1]


def test_nodes_without_an_answer_do_not_change_the_prediction():
    labels = np.where(np.arange(len(DIGITS)) < 50, DIGITS, np.nan)
    chances = [auto(DIGIT_GRAPH).fit(range(n), labels[:n]).predict_proba() for n in (50, 1797)]
    np.testing.assert_allclose(*chances, atol=1e-5)


@pytest.mark.parametrize("bad", [np.nan, -np.inf, np.inf])
def test_the_core_refuses_scores_that_are_not_finite(bad):
    pool, scores = np.eye(8), np.ones((8, 2), dtype=np.float32)
    scores[3, 1] = bad
    chooser = _core.FieldChooser(np.ones(8), np.zeros(8), np.ones(8), 0)
    with pytest.raises(ValueError, match="finite scores"):
        chooser.ask(_core.Field([8]), pool, scores, pool[:0], [], 1, False)
