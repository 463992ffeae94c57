import json
import os
import threading
import time
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest

import s2learn
from s2learn import JournalError, LatticeActiveClassifier


def box(**options):
    return LatticeActiveClassifier(2, random_state=0, **options)


@pytest.mark.parametrize("row", [0, 250])
@pytest.mark.parametrize("bad", [0.5, "diverged", [1, 2]])
def test_one_bad_label_does_not_cost_the_rest_of_its_batch(row, bad):
    batches = []

    def oracle(X):
        batches.append(X)
        labels = (X[:, 0] > 0.5).tolist()
        labels[row] = bad
        return labels

    learner = box()
    with pytest.raises((TypeError, ValueError)) as caught:
        learner.run(oracle, 1000, batch_size=500, vectorized=True)
    np.testing.assert_array_equal(learner.history_[["x0", "x1"]], np.delete(batches[0], row, 0))
    assert (learner.history_["label"] == (learner.history_["x0"] > 0.5)).all()
    assert caught.value.unrecorded.to_numpy().tolist() == [[*batches[0][row], bad]]
    assert len(learner.pending_) == 0


@pytest.mark.parametrize(
    ("result", "labels"), [([1, 0], [1, 0]), (7, [7]), (np.eye(3), np.eye(3).tolist())]
)
def test_a_batch_of_the_wrong_shape_is_handed_back(result, labels):
    with pytest.raises(ValueError, match=r"lengths differ|one column") as caught:
        box().run(lambda _: result, 3, batch_size=3, vectorized=True)
    lost = caught.value.unrecorded
    assert len(lost) == 3
    assert [np.asarray(label).tolist() for label in lost["label"].dropna()] == labels


@pytest.mark.parametrize("call", [lambda: box().run(lambda _: 1 / 0, 5), lambda: box().run(1, 5)])
def test_any_exception_has_a_table_even_if_nothing_was_lost(call):
    with pytest.raises((ZeroDivisionError, TypeError)) as caught:
        call()
    assert (list(caught.value.unrecorded), len(caught.value.unrecorded)) == (
        ["x0", "x1", "label"],
        0,
    )


def test_on_a_full_disk_every_answer_is_stored_or_handed_back(tmp_path):
    learner, paid = box(journal=tmp_path / "run.db"), []
    database = learner._campaign.journal._db
    together = threading.Barrier(4, action=lambda: database.execute("PRAGMA max_page_count = 1"))

    def oracle(x):
        together.wait(20)
        paid.append([*x, "a long label" * 1000])
        return paid[-1][-1]

    with pytest.raises(JournalError, match="disk full") as caught, ThreadPoolExecutor(4) as pool:
        learner.run(oracle, 4, executor=pool, batch_size=4)
    lost = caught.value.unrecorded
    assert sorted(lost.to_numpy().tolist()) == sorted(paid)
    database.execute("PRAGMA max_page_count = 100000")
    assert learner.tell_table(lost).added == 4
    assert len(s2learn.load(tmp_path / "run.db").history_) == 4


class Particular(Exception):
    def __init__(self, code, place):
        super().__init__(f"{code} at {place}")


def fail_with(kind, x):
    if x[0] < 0.5:
        return 1
    if kind == "json":
        return json.loads("{")
    raise Particular(3, x) if kind == "arguments" else ValueError(threading.Lock())


def crash_once(folder, _):
    try:
        (folder / "first").touch(exist_ok=False)
    except FileExistsError:
        os._exit(1)
    time.sleep(0.5)
    return 1


@pytest.fixture
def processes():
    with ProcessPoolExecutor(2, get_context("fork")) as pool:
        yield pool


@pytest.mark.parametrize("kind", ["json", "arguments", "lock"])
def test_exceptions_that_pickle_badly_are_still_the_oracles(processes, kind):
    options = {"executor": processes, "batch_size": 2}
    history = box().run(partial(fail_with, kind), 12, on_error="skip", **options).history_
    assert (history["label"].isna() == (history["x0"] >= 0.5)).all()
    assert history["label"].isna().any()
    with pytest.raises(Exception, match=r"Expecting|3 at|lock object") as caught:
        box().run(partial(fail_with, kind), 12, **options)
    assert "fail_with" in str(caught.value.__cause__)


def test_a_worker_that_crashes_does_not_cost_the_answers_of_the_others(processes, tmp_path):
    learner = box()
    with pytest.raises(BrokenExecutor):
        learner.run(partial(crash_once, tmp_path), 9, executor=processes, batch_size=2)
    assert (len(learner.history_), len(learner.pending_)) == (1, 0)


@pytest.mark.parametrize("parallel", [False, True])
def test_a_timeout_stops_the_asking_and_keeps_the_calls_in_flight(parallel):
    calls = []
    with ThreadPoolExecutor(3) as pool:
        learner = box().run(
            lambda x: calls.append(x) or time.sleep(0.6) or 1,
            1000,
            timeout=0.5,
            batch_size=3,
            executor=pool if parallel else None,
        )
    assert len(learner.history_) == len(calls) == (3 if parallel else 1)
    assert len(learner.pending_) == 0
    with pytest.raises(ValueError, match="timeout"):
        learner.run(bool, 5, timeout=-1)
