import os
import random
import signal
import threading
import time
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pickle import PicklingError

import networkx as nx
import numpy as np
import pytest

from s2learn import GraphActiveClassifier, Integer, LatticeActiveClassifier
from s2learn.experiments import BOUNDARIES, VolumeSample

DISC = BOUNDARIES["disc"]


@pytest.fixture
def pool():
    with ThreadPoolExecutor(8) as threads:
        yield threads


def box(**options):
    return LatticeActiveClassifier(2, random_state=0, **options)


def test_no_worker_waits_for_a_slow_one(pool):
    calls, others_done = [], threading.Event()

    def oracle(x):
        calls.append(x)
        if calls[0] is x:
            assert others_done.wait(20)
        elif len(calls) == 60:
            others_done.set()
        return DISC(x)

    learner = box().run(oracle, 60, executor=pool, batch_size=3)
    assert (len(calls), len(learner.history_), len(learner.pending_)) == (60, 60, 0)


def test_batch_size_is_the_number_in_flight(pool):
    running, most = set(), []

    def oracle(X):
        running.add(key := X.tobytes())
        time.sleep(random.uniform(0.002, 0.01))
        most.append(len(running))
        running.remove(key)
        return DISC(X)

    learner = box().run(oracle, 200, executor=pool, batch_size=4, vectorized=True)
    assert 1 < max(most) <= 4
    assert VolumeSample(DISC, 2, 2**14).error(learner) < 0.003


def test_it_ends_when_nothing_is_left(pool):
    learner = GraphActiveClassifier(nx.path_graph(20)).run(bool, 99, executor=pool, batch_size=8)
    assert sorted(learner.history_["node"]) == list(range(20))


@pytest.mark.parametrize("stop", [ZeroDivisionError, KeyboardInterrupt])
def test_answers_in_flight_are_recorded_before_the_run_stops(pool, stop):
    gate, tickets = threading.Barrier(5), iter(range(99))

    def oracle(x):
        gate.wait(20)
        if next(tickets) == 0:
            if stop is ZeroDivisionError:
                raise stop
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.3)
        return DISC(x)

    learner = box()
    with pytest.raises(stop):
        learner.run(oracle, 50, executor=pool, batch_size=5)
    assert len(learner.history_) == (4 if stop is ZeroDivisionError else 5)
    assert len(learner.pending_) == 0


@pytest.mark.parametrize("parallel", [False, True])
def test_errors_can_be_skipped(pool, parallel, caplog):
    def oracle(x):
        return DISC(x) if x[0] < 0.7 else 1 / 0

    options = {"executor": pool, "batch_size": 4} if parallel else {}
    history = box().run(oracle, 300, on_error="skip", **options).history_
    assert (history["label"].isna() == (history["x0"] >= 0.7)).all()
    assert 0 < history["label"].isna().mean() < 0.25
    assert "ZeroDivisionError" in caplog.text
    with pytest.raises(RuntimeError, match=r"first 20 calls.*ZeroDivisionError"):
        box().run(lambda _: 1 / 0, 300, on_error="skip", **options)


def test_s2_does_not_spend_its_budget_in_a_region_of_failures():
    learner = box(method="s2").run(lambda x: None if x[0] > 0.7 else DISC(x), 1000)
    assert learner.history_["label"].isna().mean() < 0.4


def test_processes_work_and_a_broken_pool_is_never_skipped():
    with ProcessPoolExecutor(2, get_context("spawn")) as processes:
        assert len(box().run(DISC, 20, executor=processes, batch_size=2).history_) == 20
        learner = GraphActiveClassifier(nx.path_graph(9))
        with pytest.raises((AttributeError, PicklingError)):
            learner.run(lambda _: 1, 9, executor=processes, batch_size=2, on_error="skip")
        with pytest.raises(BrokenExecutor):
            learner.run(os._exit, 9, executor=processes, batch_size=2, on_error="skip")
    assert (len(learner.history_), len(learner.pending_)) == (0, 0)


def test_bad_options(pool):
    with pytest.raises(ValueError, match="batch_size"):
        box().run(DISC, 5, executor=pool)
    with pytest.raises(ValueError, match="on_error"):
        box().run(DISC, 5, on_error="ignore")


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as cluster,
        cluster.get_client() as client,
    ):
        yield client


def test_dask_keeps_repeated_votes_apart_and_survives_a_killed_worker(client, tmp_path):
    def vote(_):
        return random.SystemRandom().randrange(10**9)

    learner = LatticeActiveClassifier([Integer(0, 1)], method="s2", resolution=2, noise=0.45)
    learner.run(vote, 30, executor=client.get_executor(), batch_size=10)
    assert len(learner.classes_) == 30

    def dies_once(x):
        try:
            (tmp_path / "died").touch(exist_ok=False)
        except FileExistsError:
            return bool(np.hypot(*(x - 0.5)) < 0.3)
        return os.kill(os.getpid(), signal.SIGKILL)

    learner = box().run(dies_once, 40, executor=client, batch_size=2)
    assert (tmp_path / "died").exists()
    assert learner.history_["label"].notna().sum() == 40
