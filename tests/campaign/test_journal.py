import gc
import pickle
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import s2learn
from s2learn import GraphActiveClassifier, Integer, JournalError, LatticeActiveClassifier, Log
from s2learn.experiments import BOUNDARIES, VolumeSample

BOUNDS = {"rate": Log(0.01, 100), "n": Integer(1, 50), "x": (-1, 1)}
GRID = nx.grid_2d_graph(15, 15)
KINDS = {
    "lattice": (
        LatticeActiveClassifier,
        BOUNDS,
        lambda p: "hi" if p["rate"] * p["n"] > 9 else "lo",
    ),
    "graph": (GraphActiveClassifier, GRID, lambda node: "hi" if sum(node) > 11 else "lo"),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run #1?.db"


@pytest.fixture(params=KINDS)
def kind(request, path):
    learner_type, domain, oracle = KINDS[request.param]
    earlier = learner_type(domain, random_state=9).run(oracle, 6).history_
    X = earlier["node"] if request.param == "graph" else earlier

    def make(**options):
        return learner_type(domain, journal=path, **{"random_state": 0} | options)

    return make, oracle, X, earlier["label"]


def python(code, *arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)], text=True, **options
    )


@pytest.mark.parametrize("method", ["auto", "s2", "random"])
def test_load_gives_back_the_learner(kind, path, method):
    make, oracle, X, _ = kind
    with make(method=method) as learner:
        learner.run(oracle, 70).tell(learner.ask(), [None]).ask(3)
    assert list(path.parent.iterdir()) == [path]
    loaded = s2learn.load(path)
    assert (type(loaded), loaded.method) == (type(learner), method)
    pd.testing.assert_frame_equal(loaded.history_, learner.history_)
    assert np.array_equal(loaded.pending_, learner.pending_)
    np.testing.assert_allclose(loaded.predict_proba(X), learner.predict_proba(X))


@pytest.mark.parametrize("verb", ["tell", "fit"])
def test_running_a_script_again_repeats_nothing(kind, verb):
    make, oracle, X, y = kind
    calls = []

    def script(budget):
        learner = getattr(make(), verb)(X, y)
        return learner.run(lambda site: calls.append(site) or oracle(site), budget).history_

    first = script(20)
    pd.testing.assert_frame_equal(script(20), first)
    assert not script(40).duplicated().any()
    assert len(calls) == 34


def test_a_script_that_corrects_a_slip_can_be_run_again(kind):
    make, _, X, y = kind
    for _ in range(3):
        learner = make().tell(X, y).forget(X[:2]).tell(X[:1], ["other"])
        assert sorted(learner.history_["label"]) == sorted([*y[2:], "other"])


def test_load_adds_a_repeated_measurement(kind, path):
    make, _, X, y = kind
    make().tell(X, y).close()
    assert len(s2learn.load(path).tell(X, y).history_) == 12


def test_fit_never_discards_answers(kind):
    make, oracle, X, y = kind
    learner = make().fit(X, y).run(oracle, 10)
    for attempt in (lambda: learner.fit(X, y), lambda: make().fit(X[1:], y[1:])):
        with pytest.raises(JournalError, match="discard"):
            attempt()
    assert len(make().history_) == 10


def test_run_first_evaluates_what_was_left_pending(kind):
    make, oracle, _, _ = kind
    with make() as learner:
        asked = learner.ask(4)
        learner.release(asked[3:])
    history = make().run(oracle, 3).history_.drop(columns="label")
    assert history.to_numpy().ravel().tolist() == np.ravel(asked[:3]).tolist()
    assert len(make().pending_) == 0


def test_a_rounded_answer_ends_its_ask_on_disk_too(path):
    learner = LatticeActiveClassifier(2, journal=path)
    learner.tell(learner.ask(3)[1:].astype(np.float32), [0, 1])
    np.testing.assert_array_equal(s2learn.load(path).pending_, learner.pending_)
    assert len(learner.pending_) == 1


def test_opening_again_takes_over_and_reading_does_not(kind, path):
    make, oracle, _, _ = kind
    first = make().run(oracle, 3)
    reader = s2learn.load(path)
    first.run(oracle, 5)
    second = make()
    with pytest.raises(JournalError, match="took it over"):
        first.ask()
    assert len(first.pending_) == 0
    second.run(oracle, 7).close()
    assert len(reader.history_) == 3
    assert len(reader.run(oracle, 8).history_.drop_duplicates()) == 8


def test_a_pickled_copy_has_no_journal(kind, path):
    make, oracle, _, _ = kind
    copy = pickle.loads(pickle.dumps(make().run(oracle, 5)))
    assert len(copy.run(oracle, 9).history_) == 9
    assert len(s2learn.load(path).history_) == 5


def test_labels_and_ids_keep_their_types(path):
    graph = nx.Graph([("007", 7), (7, (1, "a")), (10**30, "")])
    GraphActiveClassifier(graph, journal=path).tell(list(graph), [True, False, None, True, True])
    history = s2learn.load(path).history_
    assert history["node"].tolist() == list(graph)
    assert list(map(repr, history["label"])) == ["True", "False", "None", "True", "True"]
    with pytest.raises(TypeError, match="node ids"):
        GraphActiveClassifier(nx.path_graph([frozenset()]), journal=path.with_name("other.db"))
    assert not path.with_name("other.db").exists()


def test_contradicting_settings_leave_the_file_and_its_writer_alone(kind, path):
    make, oracle, _, _ = kind
    learner = make().run(oracle, 3)
    before = path.read_bytes()
    for attempt, cause in [
        (lambda: make(method="s2"), "method='auto', not 's2'"),
        (lambda: make(noise=0.1), "noise"),
        (lambda: make(random_state=1), "random_state"),
        (lambda: LatticeActiveClassifier(3, journal=path), "bounds|kind"),
        (lambda: GraphActiveClassifier(nx.grid_2d_graph(15, 15, True), journal=path), "graph|kind"),
    ]:
        with pytest.raises(JournalError, match=cause):
            attempt()
    assert path.read_bytes() == before
    assert len(learner.run(oracle, 4).history_) == 4


@pytest.mark.parametrize("trouble", ["text", "other database", "newer", "cut short"])
def test_a_file_that_cannot_be_used_is_left_intact(path, trouble):
    if trouble in ("newer", "cut short"):
        LatticeActiveClassifier(2, journal=path).run(lambda _: 1, 300).close()
    if trouble == "text":
        path.write_text("x,y,label\n" * 50)
    elif trouble == "cut short":
        path.write_bytes(path.read_bytes()[:9000])
    else:
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 3" if trouble == "newer" else "CREATE TABLE t (a)")
    before = path.read_bytes()
    for attempt in (s2learn.load, lambda path: LatticeActiveClassifier(2, journal=path)):
        with pytest.raises(JournalError, match=r"not an s2learn journal|newer|malformed"):
            attempt(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_missing_file_or_folder(path):
    with pytest.raises(FileNotFoundError):
        s2learn.load(path)
    with pytest.raises(JournalError, match="folder"):
        LatticeActiveClassifier(2, journal=path / "run.db")


def test_a_full_disk_changes_nothing(path):
    learner = LatticeActiveClassifier(2, journal=path).run(lambda _: 1, 5)
    database = learner._campaign.journal._db
    database.execute("PRAGMA max_page_count = 1")
    points = np.random.default_rng(0).random((500, 2))
    for attempt in (lambda: learner.tell(points, [2] * 500), lambda: learner.ask(500)):
        with pytest.raises(JournalError, match="disk full"):
            attempt()
    for view in (learner, s2learn.load(path)):
        assert (len(view.history_), len(view.pending_), len(view.classes_)) == (5, 0, 1)
    database.execute("PRAGMA max_page_count = 100000")
    assert len(learner.run(lambda _: 1, 9).history_) == len(s2learn.load(path).history_) == 9


CAMPAIGN = """
import sys, s2learn
learner = s2learn.LatticeActiveClassifier(2, journal=sys.argv[1], random_state=0)
def oracle(x):
    print(len(learner.history_), flush=True)
    return x[0] > x[1] ** 2
learner.tell([[0.1, 0.9]], [False]).run(oracle, int(sys.argv[2]), batch_size=3)
"""


def test_a_second_writer_is_refused_while_readers_are_not(path):
    with python(CAMPAIGN, path, 10**6, stdout=subprocess.PIPE) as writer:
        try:
            told = [int(writer.stdout.readline()) for _ in range(5)][-1]
            reader = s2learn.load(path)
            assert len(reader.history_) >= told
            for attempt in (reader.ask, lambda: LatticeActiveClassifier(2, journal=path)):
                with pytest.raises(JournalError, match="another process"):
                    attempt()
        finally:
            writer.kill()


def test_no_acknowledged_answer_is_lost_to_kill_9(path):
    moments, before = random.Random(0), pd.DataFrame()
    for _ in range(4):
        with python(CAMPAIGN, path, 10**6, stdout=subprocess.PIPE) as process:
            first = process.stdout.readline()
            time.sleep(moments.uniform(0, 0.05))
            process.send_signal(signal.SIGKILL)
            acknowledged = int([first, *process.stdout][-1])
        history = s2learn.load(path).history_
        assert len(history) >= acknowledged
        assert history[: len(before)].to_numpy().tolist() == before.to_numpy().tolist()
        before = history
    assert python(CAMPAIGN, path, len(before) + 10, stdout=subprocess.DEVNULL).wait() == 0
    finished = s2learn.load(path)
    assert len(finished.history_.drop_duplicates()) == len(before) + 10
    assert len(finished.pending_) == 0


def test_version_1_journals_open(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "journals", tmp_path, dirs_exist_ok=True)
    box = s2learn.load(tmp_path / "v1-lattice.db")
    assert box.bounds_ == {"rate": (0.01, 100), "n": (1, 50), "x": (-1, 1)}
    assert list(map(type, box.bounds_.values())) == [Log, Integer, tuple]
    assert box.history_[:2].to_numpy().tolist() == [[0.5, 3, 0.25, "lo"], [50, 40, -1, None]]
    assert (len(box.history_), len(box.pending_)) == (30, 2)
    assert box.predict([[0.02, 2, 0], [90, 45, 0]]).tolist() == ["lo", "hi"]
    assert len(box.run(KINDS["lattice"][2], 40).pending_) == 0

    graph = s2learn.load(tmp_path / "v1-graph.db")
    assert graph.graph_.nodes.tolist() == ["a", "007", (1, 2)]
    assert graph.graph_.adjacency.toarray().tolist() == [[0, 2.5, 0], [2.5, 0, 1], [0, 1, 0]]
    assert (graph.method, graph.noise) == ("s2", 0.1)
    assert graph.history_.to_numpy().tolist() == [["a", True], ["a", False], [(1, 2), False]]


def test_earlier_data_is_not_taken_for_the_answer_to_a_pending_check(path):
    points = np.random.default_rng(0).random((60, 2))
    labels = points[:, 0] > 0.5
    points, labels = np.vstack([points, [0.9, 0.5]]), [*labels, False]
    for _ in range(2):
        learner = LatticeActiveClassifier(2, journal=path).tell(points, labels)
        assert len(learner.history_) == 61
        learner.ask()
    assert np.abs(points - learner.pending_[0]).max(axis=1).min() < 1e-8


@pytest.mark.parametrize(("method", "most"), [("auto", 0.001), ("s2", 0.03)])
def test_a_campaign_reopened_for_every_batch_learns_as_well(path, method, most):
    disc = BOUNDARIES["disc"]
    LatticeActiveClassifier(2, method=method, journal=path, random_state=0).close()
    for _ in range(50):
        with s2learn.load(path) as learner:
            points = learner.ask(4)
            learner.tell(points, disc(points))
    assert VolumeSample(disc, 2, 2**14).error(learner) < most


def test_a_repeated_measurement_counts_unless_the_whole_call_is_repeated(kind, caplog):
    make, _, X, y = kind
    make().tell(X, y).close()
    assert len(make().tell(X[:2], y[:2]).history_) == 8
    assert not caplog.text
    assert len(make().tell(X, y).tell(X[:2], y[:2]).history_) == 8
    assert "skipped 6 answers" in caplog.text


def test_earlier_data_may_grow_between_runs_of_a_script(kind):
    make, oracle, X, y = kind
    for count, budget in [(3, 5), (5, 9), (6, 10), (6, 10)]:
        history = make().tell(X[:count], y[:count]).run(oracle, budget).history_
        assert len(history) == len(history.drop_duplicates()) == budget


def test_fit_gives_up_what_is_pending(kind, path):
    make, _, X, y = kind
    learner = make()
    learner.ask(3)
    assert len(learner.fit(X, y).pending_) == len(s2learn.load(path).pending_) == 0


def test_a_pickled_copy_does_not_evaluate_what_it_has_been_told(kind):
    make, oracle, _, _ = kind
    asked = make().ask(3)
    copy = pickle.loads(pickle.dumps(make())).tell(asked, ["hi"] * 3)
    assert not copy.run(oracle, 8).history_.drop(columns="label").duplicated().any()


def test_the_allowed_classes_are_kept_and_can_be_widened(kind, path):
    make, _, X, _ = kind
    make(classes=["hi", "lo"]).tell(X[:1], ["hi"]).close()
    for reopen in (lambda: s2learn.load(path), make):
        with pytest.raises(ValueError, match="not in classes"):
            reopen().tell(X[1:2], ["mid"])
    make(classes=["hi", "lo", "mid"]).tell(X[1:2], ["mid"]).close()
    with pytest.raises(JournalError, match="'mid' is not in classes"):
        make(classes=["hi", "lo"])
    assert s2learn.load(path).get_params()["classes"] == ["hi", "lo", "mid"]


def test_a_backup_of_the_folder_does_not_free_the_lock(path):
    with LatticeActiveClassifier(2, journal=path):
        for file in path.parent.iterdir():
            file.read_bytes()
        second = python(CAMPAIGN, path, 3, stderr=subprocess.PIPE)
        assert "another process" in second.communicate()[1]


def test_a_forked_worker_neither_keeps_the_lock_nor_frees_it(path):
    learner = LatticeActiveClassifier(2, journal=path)
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        pool.submit(gc.collect).result()
        assert python(CAMPAIGN, path, 3, stderr=subprocess.DEVNULL).wait() == 1
        learner._campaign.journal._lock._file.close()  # as when its process is killed
        assert python(CAMPAIGN, path, 3, stdout=subprocess.DEVNULL).wait() == 0


def test_syncs_reach_the_disk_itself(path):
    database = LatticeActiveClassifier(2, journal=path)._campaign.journal
    assert database._pragma("fullfsync") == 1


def test_a_folder_is_named_as_such(tmp_path):
    for attempt in (s2learn.load, lambda path: LatticeActiveClassifier(2, journal=path)):
        with pytest.raises(JournalError, match="it is a folder"):
            attempt(tmp_path)
