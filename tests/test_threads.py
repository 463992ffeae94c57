"""The core's threads, and interrupting it."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

from s2learn import (
    GraphActiveClassifier,
    LatticeActiveClassifier,
    TableActiveClassifier,
    _core,
    knn_graph,
    spectral_basis,
)
from s2learn._waiting import interruptibly
from s2learn.graphs import embedding

POINTS = np.random.default_rng(0).random((3000, 3))


def inside(x):
    return np.linalg.norm(x - 0.4, axis=-1) < 0.4


def results():
    box = LatticeActiveClassifier(3, random_state=0).run(inside, 100)
    edges = sparse.random_array((4000, 4000), density=0.001, random_state=0)
    graph = GraphActiveClassifier(edges, random_state=0).run(lambda node: node % 40, 60)
    found = box.history_, box.predict_proba(POINTS), graph.history_, graph.predict_proba()
    found += spectral_basis(edges, 20).vectors, knn_graph(POINTS.reshape(-1, 12)).adjacency.data
    split = LatticeActiveClassifier(2).tell(POINTS[:, :2], inside(POINTS[:, :2]))
    many = GraphActiveClassifier(edges, random_state=0).tell(range(600), range(600))
    values = LatticeActiveClassifier(3, threshold=0.3, random_state=0).run(np.prod, 40)
    found += (values.predict_value(POINTS),)
    found += split.predict_proba(POINTS[:, 1:]), many.ask(3), many.predict_proba()
    return [np.asarray(each, dtype=float).tobytes() for each in found]


@pytest.fixture
def threads():
    usual = _core.thread_count()
    yield _core.use_threads
    _core.use_threads(usual)


def test_results_do_not_depend_on_the_number_of_threads(threads):
    threads(1)
    alone = results()
    threads(3)
    assert results() == alone


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a fork safe")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_work_after_a_fork(threads):
    threads(3)
    expected = results()
    with multiprocessing.get_context("fork").Pool(1, threads, [3]) as pool:
        assert pool.apply_async(results).get(120) == expected


def first_ask():
    return GraphActiveClassifier(sparse.eye_array(50, k=1), random_state=0).ask().tolist()


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a fork safe")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_does_not_inherit_the_locks_of_a_thread_that_is_setting_up(monkeypatch):
    expected, inside, forked = first_ask(), threading.Event(), threading.Event()
    weighted, parent = embedding._weighted, os.getpid()

    def slowly(*arguments):
        if os.getpid() == parent:
            inside.set()
            forked.wait(60)
        return weighted(*arguments)

    monkeypatch.setattr(embedding, "_weighted", slowly)
    with ThreadPoolExecutor(1) as other:
        busy = other.submit(first_ask)
        assert inside.wait(60)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            forked.set()
            assert pool.apply_async(first_ask).get(60) == busy.result() == expected


def test_callers_in_several_threads_leave_blas_as_it_was():
    program = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np, s2learn, threadpoolctl
before = threadpoolctl.threadpool_info()
with ThreadPoolExecutor(4) as pool:
    for _ in range(20):
        list(pool.map(s2learn.spectral_basis, [np.ones((n, n)) for n in (100, 200, 300)]))
        assert threadpoolctl.threadpool_info() == before
"""
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "2")
    subprocess.run([sys.executable, "-c", program], env=os.environ | threads, check=True)


def test_results_do_not_depend_on_the_threads_of_numpy_and_scikit_learn():
    images, digits = load_digits(return_X_y=True)
    asked = []
    for count in (1, 2):
        with threadpool_limits(count):
            learner = TableActiveClassifier(images, random_state=0).run(digits.take, 30)
            asked.append((learner.embedding_.tobytes(), learner.history_["node"].tolist()))
    assert asked[0] == asked[1]


def test_threads_obey_the_usual_variable():
    command = [sys.executable, "-c", "from s2learn import _core; exit(_core.thread_count())"]
    assert subprocess.run(command, env=os.environ | {"OMP_NUM_THREADS": "5"}).returncode == 5


@contextmanager
def interrupted():
    earlier = signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGALRM, earlier)


@pytest.mark.parametrize("verb", ["ask", "run"])
def test_ctrl_c_stops_a_call_that_would_take_many_minutes(verb):
    learner = LatticeActiveClassifier(6, random_state=0).run(inside, 150)
    options = {"oracle": inside, "budget": 10**6, "batch_size": 10**6}
    with interrupted():
        learner.ask(10**6) if verb == "ask" else learner.run(**options)
    assert (len(learner.history_), len(learner.pending_)) == (150, 0)
    assert len(learner.run(inside, 160).history_) == 160


def test_ctrl_c_does_not_wait_for_another_library():
    allowed, finished = threading.Event(), threading.Event()
    with interrupted():
        interruptibly(lambda: (allowed.wait(60), finished.set()))
    assert not finished.is_set()
    allowed.set()
    with pytest.raises(ZeroDivisionError):
        interruptibly(lambda: 1 / 0)
