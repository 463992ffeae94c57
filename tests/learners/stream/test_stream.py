import pickle
from copy import deepcopy
from dataclasses import replace
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from reference_stream import Literal, uniforms
from sklearn.exceptions import NotFittedError

import s2learn
from s2learn import AGS, COLA, SelectiveSampler, experiments, spectral_basis

GRAPH = nx.planted_partition_graph(3, 100, 0.12, 0.012, seed=0)
BASIS = spectral_basis(GRAPH, 21)
BLOCKS = np.arange(300) // 100
SIGNS = np.where((BLOCKS == 0) ^ (np.arange(300) % 17 == 0), 1, -1)
STREAM = np.random.default_rng(0).permutation(300)
PRESETS = {
    "AGS": {"mu": 0.05, "gamma": 0.5, "h": 0.03},
    "CGS": {"mu": 0.05, "gamma": 2, "h": 0.03},
    "COLA": {"mu": 0.1},
    "GPA": {},
    "OLLGC": {"mu": 0.3},
    "SSLGC": {"mu": 0.3, "kappa": 0.5},
}
MAKERS = {
    name: partial(getattr(s2learn, name), BASIS, classes=(0, 1, 2), random_state=1, **options)
    for name, options in PRESETS.items()
} | {"Selective": partial(SelectiveSampler, BASIS, query_rate=0.2, random_state=1)}
every_sampler = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_matches_the_literal_version_step_for_step(name):
    sampler = getattr(s2learn, name)(BASIS, random_state=5, **PRESETS[name])
    literal = Literal(name, BASIS, **PRESETS[name])
    for node, draw in zip(np.tile(STREAM, 2), uniforms(5), strict=False):
        score, chance = literal.observe(node)
        assert sampler.observe(node) == (1 if score > 0 else -1, draw < chance)
        if draw < chance:
            sampler.tell(node, SIGNS[node])
            literal.tell(SIGNS[node])
    np.testing.assert_allclose(sampler.coef_[0], np.linalg.solve(literal.A, literal.b), atol=1e-9)


def test_the_inverse_survives_a_million_updates():
    # Each node comes straight back with the other label, so nearly every step is a mistake.
    sampler, prior = COLA(BASIS), 0.1 * np.maximum(BASIS.values, BASIS.values[1])
    random, counts = np.random.default_rng(0), np.zeros(300)
    while counts.sum() < 10**6:
        labels = random.choice([-1, 1], 300)
        run = sampler.run(random.permutation(np.tile(STREAM, 2)), labels)
        updated = (run["prediction"] != labels[run["node"]]).to_numpy(copy=True)
        updated[0] |= not counts.any()  # a score of zero is a mistake whatever the label
        counts += np.bincount(run["node"][updated], minlength=300)
    direct = np.linalg.inv(np.diag(prior) + 2 * (BASIS.vectors.T * counts) @ BASIS.vectors)
    [inverse] = sampler.inverse_
    assert (inverse == inverse.T).all()
    assert np.linalg.eigvalsh(inverse).min() > 0
    assert np.linalg.norm(inverse - direct) < 1e-6 * np.linalg.norm(direct)


def test_a_nearly_disconnected_graph_keeps_the_inverse_definite():
    sampler = AGS(np.diag([1] * 20 + [1e-11] + [1] * 20, k=1), mu=1e-6, random_state=0)
    sampler.run(np.tile(np.arange(42), 5), lambda node: 1 if node > 20 else -1)
    assert np.linalg.eigvalsh(sampler.inverse_[0]).min() > 0
    assert sampler.predict().tolist() == [-1] * 21 + [1] * 21


@every_sampler
def test_every_way_of_driving_gives_the_same_run(make):
    stream = np.concatenate([STREAM, STREAM[:50]])
    labels = np.where(np.arange(300) % 11 == 0, np.nan, BLOCKS)
    sampler, rows = make(), []
    for node in stream:
        rows.append((node, *sampler.observe(node)))
        if rows[-1][2]:
            sampler.tell(node, labels[node])
        if len(rows) == 100:
            sampler = pickle.loads(pickle.dumps(sampler))
    for oracle in (labels, labels.__getitem__, dict(enumerate(labels)), pd.Series(labels)[::-1]):
        assert list(make().run(stream, oracle).itertuples(index=False, name=None)) == rows
    assert np.mean(sampler.predict() == BLOCKS) > 0.85
    assert sampler.classes_.tolist() == [0, 1, 2]


@every_sampler
def test_bad_calls_change_nothing(make):
    sampler = make()
    sampler.run(STREAM[:50], BLOCKS)
    before = pickle.dumps(sampler._core)
    for call, cause in [
        (lambda: sampler.observe(300), "unknown node"),
        (lambda: sampler.tell("x", 1), "unknown node"),
        (lambda: sampler.tell(1, 0.5), "continuous"),
        (lambda: sampler.tell(1, "a"), "mix|not in classes"),
        (lambda: sampler.run([1, 2, -1], BLOCKS), "unknown node"),
        (lambda: sampler.run([1, 2], BLOCKS[1:]), "lengths differ"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    assert pickle.dumps(sampler._core) == before


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: AGS(BASIS, mu=0), "mu"),
        (lambda: AGS(BASIS, h=0), "h must"),
        (lambda: AGS(BASIS, gamma=-1), "gamma"),
        (lambda: AGS(BASIS, classes=[1, 1]), "two or more"),
        (lambda: AGS(BASIS).tell(0, "a"), "not in classes"),
        (lambda: AGS(BASIS).tell(0, 0), "not in classes"),
        (lambda: AGS(BASIS).run([0], BLOCKS), "not in classes"),
        (lambda: AGS(replace(BASIS, vectors=BASIS.vectors * np.nan)), "NaN"),
        (lambda: SelectiveSampler(replace(BASIS, values=BASIS.values[1:])), "shape"),
        (lambda: SelectiveSampler(BASIS, query_rate=0), "query_rate"),
        (lambda: SelectiveSampler(BASIS, query_rate=1.01), "query_rate"),
    ],
)
def test_bad_settings_are_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("rate", [0.02, 0.2, 0.57, 1])
def test_the_allowance_is_a_cap_that_is_spent_early_and_renews_each_pass(rate):
    sampler = SelectiveSampler(GRAPH, query_rate=rate, random_state=0)
    run = sampler.run(np.tile(STREAM, 2), BLOCKS)
    first, second = run["queried"].to_numpy().reshape(2, -1)
    assert first.sum() == sampler.allowance_ == round(300 * rate)
    assert first[:150].sum() >= first[150:].sum()
    assert second.sum() == min(first.sum(), 300 - first.sum())
    assert not (first & second).any()


def test_a_failing_oracle_costs_none_of_the_allowance():
    sampler = SelectiveSampler(BASIS, query_rate=0.02, random_state=0)
    for _ in range(10):
        with pytest.raises(ZeroDivisionError):
            sampler.run(STREAM, lambda _: 1 / 0)
    assert sampler.run(STREAM, BLOCKS)["queried"].sum() == 6


def test_the_papers_samplers_make_room_for_components():
    graph = nx.disjoint_union(GRAPH, nx.empty_graph(150))
    sampler = AGS(graph, classes=range(3), random_state=0)
    sampler.run(STREAM, lambda node: node // 100)
    assert np.mean(sampler.predict(range(300)) == BLOCKS) > 0.9
    with pytest.warns(UserWarning, match="components"):
        AGS(spectral_basis(graph))


def test_repeats_do_not_raise_the_cap():
    sampler = SelectiveSampler(BASIS, query_rate=0.1, random_state=0)
    assert sampler.run(np.tile(STREAM[:200], 10), BLOCKS)["queried"].sum() == 30


def test_classes_are_found_as_late_labels_come():
    sampler = SelectiveSampler(nx.relabel_nodes(GRAPH, str), query_rate=0.2, random_state=0)
    assert sampler.observe("0")[0] is None
    assert sampler.predict(["0"]).tolist() == [None]
    waiting = []
    for step, node in enumerate(STREAM):
        waiting += [node] * sampler.observe(str(node))[1]
        while step % 30 == 0 and waiting:
            late = waiting.pop()
            sampler.tell(str(late), "abc"[BLOCKS[late]])
    assert sampler.classes_.tolist() == ["a", "b", "c"]
    assert np.mean(sampler.predict() == np.array(list("abc"))[BLOCKS]) > 0.9


def test_hundreds_of_small_components_do_not_crowd_out_the_large_one():
    graph = nx.disjoint_union_all([GRAPH] + [nx.path_graph(3)] * 300 + [nx.empty_graph(5)])
    labels = np.concatenate([BLOCKS, np.arange(905) // 3 % 3])
    sampler = SelectiveSampler(graph, random_state=0)
    sampler.run(np.random.default_rng(0).permutation(len(labels)), labels)
    assert np.mean(sampler.predict(range(300)) == BLOCKS) > 0.9
    assert sampler.tell(303, 1).predict([304, 305]).tolist() == [1, 1]


def test_small_components_are_told_apart_inside():
    graph, labels = (
        nx.disjoint_union_all([nx.barbell_graph(15, 0)] * 110),
        np.arange(3300) // 15 % 3,
    )
    sampler = SelectiveSampler(graph, random_state=0)
    sampler.run(np.random.default_rng(0).permutation(3300), labels)
    assert np.mean(sampler.predict() == labels) > 0.97


@pytest.mark.parametrize("source", [lambda graph: graph, partial(spectral_basis, normalized=True)])
@pytest.mark.parametrize("by_class", [True, False])
def test_a_sorted_stream_keeps_labels_for_what_is_to_come(source, by_class):
    graph = nx.planted_partition_graph(8, 120, 0.1, 0.002, seed=0)
    labels = np.arange(960) // 120 % 4
    stream = np.argsort(labels, kind="stable") if by_class else np.arange(960)
    sampler = SelectiveSampler(source(graph), random_state=0)
    run = sampler.run(stream, labels)
    assert run["queried"].sum() == sampler.allowance_
    assert np.mean(run["prediction"] == labels[stream]) > 0.94
    assert np.mean(sampler.predict() == labels) > 0.98


def test_probabilities_follow_classes_and_predictions():
    sampler = SelectiveSampler(nx.disjoint_union(GRAPH, nx.empty_graph(2)), random_state=0)
    with pytest.raises(NotFittedError):
        sampler.predict_proba()
    assert sampler.tell(0, "c").predict_proba([5]).tolist() == [[1]]
    sampler.run(STREAM, lambda node: "cab"[node // 100])
    chances = pickle.loads(pickle.dumps(sampler)).predict_proba()
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert (sampler.classes_[chances.argmax(axis=1)] == sampler.predict()).all()
    assert chances[0].tolist() == [0, 0, 1]
    assert chances[301].max() < 0.6 < chances[:300].max(axis=1).mean()


def test_a_label_told_again_replaces_the_first():
    corrected, direct = (SelectiveSampler(BASIS).tell(0, 0).tell(100, 1) for _ in range(2))
    corrected.tell(1, 1).predict_proba()
    np.testing.assert_allclose(
        corrected.tell(1, 0).predict_proba(), direct.tell(1, 0).predict_proba(), atol=1e-5
    )


@pytest.mark.parametrize(
    ("name", "rate", "most"),
    [("cora", 0.2, 0.18), ("pubmed", 0.04, 0.205), ("cora_whole", 0.2, 0.19)],
)
def test_selective_sampler_on_published_graphs(published, name, rate, most):
    graph, labels = published(name)
    shuffled = labels.sample(frac=1, random_state=0)
    fresh, final_errors = SelectiveSampler(graph, query_rate=rate, random_state=0), []
    for stream in (shuffled, shuffled.sort_values(kind="stable")):
        sampler = deepcopy(fresh)
        run = sampler.run(stream.index, labels)
        assert np.mean(run["prediction"].to_numpy() != stream.to_numpy()) <= most
        final_errors.append(np.mean(sampler.predict() != labels.to_numpy()))
        doubt = 1 - sampler.predict_proba().max(axis=1).mean()
        assert doubt == pytest.approx(final_errors[-1], abs=0.06)
    assert final_errors[1] < final_errors[0] + 0.05


def test_table_2_on_cora(published):
    graph, labels = published("cora")
    basis = spectral_basis(graph)
    table = experiments.stream_table(experiments.tuned_samplers(basis, labels, 0.01), basis, labels)
    means = table.groupby("method", sort=False).mean()
    assert (means["task_error"] <= np.array([1169, 755, 832, 760, 687, 566]) / 1e4 + 0.005).all()
    assert (means["task_queries"] <= 1.2 * np.array([2485, 2485, 1525, 2485, 1078, 275])).all()


def test_sweeps_and_bounds():
    by_h = (
        experiments.parameter_sweep({"AGS": AGS}, BASIS, BLOCKS, seeds=2)
        .groupby("h")
        .mean(numeric_only=True)
    )
    assert by_h["task_queries"].is_monotonic_increasing
    assert (by_h["queries"] >= by_h["task_queries"]).all()
    by_rank = experiments.rank_sweep({"COLA": COLA}, BASIS, BLOCKS, [1, 10], seeds=1)
    assert by_rank["error"][0] > 0.5 > 0.2 > by_rank["error"][1]
    bounds = experiments.mistake_bounds(BASIS, SIGNS, h=0.5).groupby("method").mean()
    assert (bounds["mistakes"] < bounds["bound"]).all()
    assert bounds["aggressive"]["CGS"] == 0 < bounds["aggressive"]["AGS"]
