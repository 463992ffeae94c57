import math

import networkx as nx
import numpy as np
import pytest
import reference_s2

from s2learn import LatticeActiveClassifier
from s2learn.experiments import BOUNDARIES, Boundary, VolumeSample, noisy

DISC = BOUNDARIES["disc"]


def s2(bounds=2, **options):
    return LatticeActiveClassifier(bounds, method="s2", **{"random_state": 0} | options)


@pytest.mark.parametrize(("dimension", "width"), [(1, 60), (2, 8), (3, 4), (6, 2)])
def test_every_query_is_the_centre_of_a_midpoint_cell(dimension, width):
    graph = nx.relabel_nodes(nx.grid_graph([width] * dimension), lambda n: tuple(np.ravel(n)))
    learner, told = s2(dimension, resolution=width), {}
    for _ in range(40):
        [point] = learner.ask()
        cell = tuple((point * width).astype(int))
        np.testing.assert_allclose(point * width - cell, 0.5)
        assert cell in (reference_s2.midpoints(graph, told) or graph.nodes - told.keys())
        told[cell] = int(3 * point.mean())
        learner.tell([point], [told[cell]])


def test_a_traced_lattice_predicts_each_cell_as_its_centre():
    learner = s2(resolution=40).run(DISC, 200)
    points = np.random.default_rng(0).random((5000, 2))
    assert (learner.predict(points) == DISC((np.floor(points * 40) + 0.5) / 40)).all()
    edges = learner.cut_edges_
    assert edges.shape == (96, 2, 2)
    assert (DISC(edges[:, 0]) != DISC(edges[:, 1])).all()
    assert learner.resolution_ == 40


def test_a_cell_gets_the_papers_votes_at_fresh_points_and_no_more():
    votes = math.ceil(math.log(8**3) / (2 * 0.4**2)) | 1
    history = s2(resolution=8, noise=0.1).run(noisy(DISC, 0.1), 10**6, vectorized=True).history_
    assert not history.duplicated(["x0", "x1"]).any()
    counts = history.assign(x0=history["x0"] // 0.125, x1=history["x1"] // 0.125).value_counts()
    assert counts.groupby(["x0", "x1"]).max().tolist() == [(votes + 1) // 2] * 64


def test_a_few_failures_do_not_spoil_a_cells_vote():
    random = np.random.default_rng(0)
    learner = s2(1, resolution=64, noise=0.1)
    learner.run(lambda x: None if random.random() < 0.1 else x[0] > 0.25, 300)
    assert learner.cut_edges_.tolist() == [[[15.5 / 64], [16.5 / 64]]]


@pytest.mark.parametrize(
    ("name", "noise", "budget", "error"),
    [
        ("disc", 0, 1000, 0.003),
        ("disc", 0.1, 20_000, 0.005),
        ("wavy", 0, 1000, 0.009),
        ("ball3", 0, 3000, 0.015),
        ("ball6", 0, 3000, 0.21),
    ],
)
def test_the_budget_sizes_the_lattice(name, noise, budget, error):
    shape = BOUNDARIES[name]
    learner = s2(shape.dimension, noise=noise)
    learner.run(noisy(shape, noise, random_state=1), budget, vectorized=True)
    assert VolumeSample(shape, shape.dimension, 2**15).error(learner) < error


@pytest.mark.parametrize("noise", [0, 0.1])
def test_without_a_budget_the_error_keeps_falling_between_levels(noise):
    learner, sample = s2(noise=noise), VolumeSample(DISC, 2, 2**14)
    oracle, errors = noisy(DISC, noise, random_state=1), []
    for _ in range(30):
        for _ in range(200 if noise else 20):
            points = learner.ask(2)
            learner.tell(points, oracle(points))
        errors.append(sample.error(learner))
    assert (errors[1:] < 1.3 * np.minimum.accumulate(errors)[:-1]).all()
    assert errors[-1] < errors[1] / 4


def test_an_island_found_on_a_coarse_level_is_kept_under_noise():
    shape = Boundary(2, lambda X: (X[:, 0] > 0.8) | (np.hypot(*(X - 0.375).T) < 0.12))
    learner = s2(noise=0.1).tell([[0.375, 0.375]] * 30, [True] * 30)
    learner.run(noisy(shape, 0.1, random_state=0), 30_000, vectorized=True)
    assert learner.predict([[0.375, 0.28], [0.375, 0.24]]).tolist() == [True, False]


def test_one_dimension_is_bisection():
    [[crossing]] = s2([(-5, 5)]).run(lambda x: x[0] > 1.2345, 60).boundary()
    assert crossing == pytest.approx(1.2345, abs=1e-5)


def test_earlier_data_gets_a_lattice_fine_enough_for_it():
    points = np.random.default_rng(0).random((5000, 2))
    assert VolumeSample(DISC, 2, 2**14).error(s2().fit(points, DISC(points))) < 0.015


def test_boundary_is_in_the_users_units():
    learner = s2([(10, 20), (-1, 1)]).run(lambda x: np.hypot((x[0] - 15) / 5, x[1]) < 0.6, 1000)
    [line] = learner.boundary()
    np.testing.assert_allclose(np.hypot((line[:, 0] - 15) / 5, line[:, 1]), 0.6, atol=0.015)
    np.testing.assert_allclose(line[0], line[-1])
    points = s2(3).run(BOUNDARIES["ball3"], 3000).boundary()
    assert len(points) > 100
    np.testing.assert_allclose(np.linalg.norm(points - 0.5, axis=1), 0.35, atol=0.04)


@pytest.mark.parametrize(("dimension", "resolution"), [(2, 11586), (6, 23), (1, 10**30)])
def test_too_many_cells_are_refused(dimension, resolution):
    with pytest.raises(ValueError, match="limit"):
        s2(dimension, resolution=resolution)


@pytest.mark.parametrize(("noise", "budget"), [(0, 300), (0.1, 20_000)])
def test_a_refitted_history_is_about_as_good_and_more_answers_do_no_harm(noise, budget):
    oracle, sample = noisy(DISC, noise, random_state=0), VolumeSample(DISC, 2, 2**14)
    learner = s2(noise=noise).run(oracle, budget, vectorized=True)
    error, history = sample.error(learner), learner.history_
    assert (
        sample.error(s2(noise=noise).fit(history, history["label"])) < (3 if noise else 1.2) * error
    )
    assert sample.error(learner.run(oracle, budget * 11 // 10, vectorized=True)) < 1.2 * error
