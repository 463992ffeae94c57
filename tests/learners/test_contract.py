"""What every learner promises, whatever its method."""

import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.exceptions import NotFittedError

from s2learn import GraphActiveClassifier, LatticeActiveClassifier, TableActiveClassifier, load

GRID = nx.convert_node_labels_to_integers(nx.grid_2d_graph(20, 20))
CELLS = pd.DataFrame({"x": np.arange(400) % 20, "y": np.arange(400) // 20})
KINDS = {
    "graph": (GraphActiveClassifier, GRID, lambda n: "in" if n % 20 < 7 else "out", [0, 150, 399]),
    "table": (TableActiveClassifier, CELLS, lambda n: "in" if n % 20 < 7 else "out", [0, 150, 399]),
    "lattice": (
        LatticeActiveClassifier,
        [(-1, 1), (10, 30)],
        lambda x: "in" if x[0] < -0.3 else "out",
        [[-0.9, 11], [0.5, 20], [1, 30]],
    ),
}


@pytest.fixture(params=[(k, m) for k in KINDS for m in ("auto", "s2", "random")], ids="-".join)
def case(request):
    kind, method = request.param
    learner_type, domain, oracle, probes = KINDS[kind]
    return SimpleNamespace(
        make=lambda **options: learner_type(domain, method=method, **{"random_state": 3} | options),
        oracle=oracle,
        probes=probes,
        outside=[2, 20] if kind == "lattice" else 400,
    )


def distinct(X):
    return len(np.unique(X, axis=0))


def test_run_learns_and_carries_on(case):
    learner = case.make().run(case.oracle, 40)
    first = learner.history_
    assert learner.run(case.oracle, 90) is learner
    assert len(learner.history_) == 90
    pd.testing.assert_frame_equal(learner.history_[:40], first)
    assert not learner.history_.duplicated().any()
    assert learner.classes_.tolist() == ["in", "out"]
    assert learner.predict(case.probes).tolist() == ["in", "out", "out"]
    assert learner.score(case.probes, ["in", "in", None]) == 0.5
    np.testing.assert_allclose((chances := learner.predict_proba(case.probes)).sum(axis=1), 1)
    assert (learner.predict(case.probes) == learner.classes_[chances.argmax(axis=1)]).all()
    assert len(learner.pending_) == 0


def test_an_audit_scores_the_predictions_that_stood_when_it_was_asked(case, tmp_path):
    learner = case.make(journal=tmp_path / "run.db")
    with pytest.raises(NotFittedError):
        learner.ask(5, audit=True)
    assert (learner.audit_.answers, learner.audit_.interval) == (0, (0, 1))
    learner.run(case.oracle, 8)
    waiting, asked = learner.ask(3), learner.ask(100, audit=True)
    labels = np.array([case.oracle(x) for x in asked], dtype=object)
    labels[:2] = None, {"in": "out", "out": "in"}[learner.predict(asked[1:2])[0]]
    wrong = np.sum(learner.predict(asked)[1:] != labels[1:])
    later = learner.ask(20)
    assert distinct(np.concatenate([waiting, asked, later])) == 103 + len(later)

    for row in range(100):
        learner.tell(asked[row : row + 1], labels[row : row + 1])
    assert (learner.audit_.answers, learner.audit_.wrong) == (99, wrong)
    assert learner.audit_.interval == pytest.approx(binomtest(wrong, 99).proportion_ci())
    assert learner.audit_ == load(tmp_path / "run.db").audit_
    assert learner.forget(asked[1:2]).audit_.wrong == wrong - 1


def test_suspects_are_the_slips(case):
    assert list(case.make().suspects())[-3:] == ["label", "prediction", "chance"]
    learner = case.make().tell(case.probes[1:2], [None])
    slips = case.probes[::2]
    learner.tell(slips, ["out", "in"])
    asked = learner.ask(150, audit=True)
    suspects = learner.tell(asked, list(map(case.oracle, asked))).suspects(5)
    assert suspects["prediction"][:2].to_dict() == {1: "in", 2: "out"}
    assert suspects["chance"].is_monotonic_decreasing
    assert 1 >= suspects["chance"].iloc[0] > 0.5 > suspects["chance"].iloc[-1] >= 0
    pd.testing.assert_frame_equal(suspects.iloc[:, :-2], learner.history_.loc[suspects.index])


def test_the_same_seed_gives_the_same_run_and_looking_does_not_disturb_it(case):
    watched, unwatched = case.make(), case.make()
    for _ in range(25):
        for learner in (watched, unwatched):
            for site in learner.ask(2):
                learner.tell([site], [case.oracle(site)])
                watched.predict(case.probes), watched.cut_edges_
    pd.testing.assert_frame_equal(watched.history_, unwatched.history_)
    assert not np.array_equal(case.make().ask(9), case.make(random_state=4).ask(9))


def test_pending_is_not_offered_again_until_released(case):
    learner = case.make()
    first, second = learner.ask(50), learner.ask(50)
    assert distinct(np.concatenate([first, second])) == 100
    np.testing.assert_array_equal(learner.pending_, np.concatenate([first, second]))
    learner.tell(second[::-1], [case.oracle(site) for site in second[::-1]])
    np.testing.assert_array_equal(learner.release(first[:10]).pending_, first[10:])
    assert len(learner.release().pending_) == 0
    assert len(learner.ask(0)) == 0


def test_no_answer_counts_but_is_no_class(case):
    learner = case.make()
    asked = learner.ask(4)
    learner.tell(asked, [None, np.nan, pd.NA, 7.0])
    assert learner.history_["label"].tolist() == [None, None, None, 7]
    assert learner.classes_.tolist() == [7]
    assert distinct(np.concatenate([asked, learner.ask(100)])) == 104


@pytest.mark.parametrize("labels", [[True, False, True], [-3, 10**12, 0], ["b", "", "=a"]])
def test_labels_come_back_as_given(case, labels):
    learner = case.make().tell(case.probes, np.array(labels))
    for returned in (learner.predict(case.probes), learner.history_["label"]):
        assert list(map(repr, returned.tolist())) == list(map(repr, labels))


def test_one_class_only(case):
    learner = case.make().run(lambda _: 5, 120)
    assert len(learner.history_) == 120
    assert learner.predict(case.probes).tolist() == [5, 5, 5]
    assert len(learner.cut_edges_) == 0


def test_forget_and_fit(case):
    learner = case.make().tell(case.probes, ["in", "slip", "out"])
    assert learner.predict(case.probes)[1] == "slip"
    assert learner.forget(case.probes[1:2]).classes_.tolist() == ["in", "out"]
    assert learner.tell(case.probes[1:2], ["out"]).predict(case.probes)[1] == "out"
    assert learner.fit(case.probes[:1], [1]).history_["label"].tolist() == [1]
    with pytest.raises(ValueError, match="no answer at"):
        learner.forget(case.probes[2:])


def test_bad_answers_change_nothing(case):
    learner, twin = (case.make().run(case.oracle, 20) for _ in range(2))
    asked = learner.ask(2)
    twin.ask(2)
    for X, y, cause in [
        (asked, ["new"], "lengths differ"),
        (asked, ["new", 1], "mix strings and numbers"),
        (asked, [0.25, 0.5], "continuous"),
        (asked, [np.inf, 1], "continuous"),
        (asked, [["new"], ["in"]], "a label is"),
        ([asked[0], case.outside], ["new", "in"], "unknown node 400|outside the bounds"),
    ]:
        for verb in (learner.tell, learner.fit):
            with pytest.raises((TypeError, ValueError), match=cause):
                verb(X, y)
    assert learner.classes_.tolist() == twin.classes_.tolist()
    np.testing.assert_array_equal(learner.pending_, asked)
    np.testing.assert_array_equal(learner.ask(5), twin.ask(5))


def test_bad_arguments(case):
    for call, cause in [
        (lambda: case.make(noise=0.5), "noise"),
        (lambda: case.make(noise=np.nan), "noise"),
        (lambda: case.make(random_state="x"), "random_state"),
        (lambda: case.make().ask(-1), "at least 0"),
        (lambda: case.make().ask(10**12), "at most"),
        (lambda: case.make().run(case.oracle, 2.5), "budget"),
        (lambda: case.make().run(case.oracle, 5, batch_size=0), "batch_size"),
        (lambda: case.make().run([], 5), "must be a function"),
        (lambda: case.make().run(lambda X: 1, 5, batch_size=5, vectorized=True), "lengths differ"),
    ]:
        with pytest.raises((TypeError, ValueError), match=cause):
            call()
    with pytest.raises(NotFittedError, match="no answer"):
        case.make().predict(case.probes)


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_a_failing_oracle_keeps_every_answer(case, error):
    calls = []

    def oracle(site):
        calls.append(site)
        if len(calls) == 14:
            raise error
        return case.oracle(site)

    learner = case.make()
    with pytest.raises(error):
        learner.run(oracle, 30, batch_size=5)
    assert (len(learner.history_), len(learner.pending_)) == (13, 0)
    assert len(learner.run(oracle, 30).history_) == 30


def test_ctrl_c_while_an_answer_is_being_recorded_waits_for_it(case):
    class Interrupting(float):
        def __float__(self):
            signal.raise_signal(signal.SIGINT)
            return 1.0

    learner = case.make()
    with pytest.raises(KeyboardInterrupt):
        learner.run(lambda _: Interrupting(1), 10)
    assert (len(learner.history_), len(learner.pending_)) == (1, 0)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_an_oracle_that_never_answers_is_caught(case):
    learner = case.make()
    with pytest.raises(RuntimeError, match="first 20 calls"):
        learner.run(lambda _: None, 100)
    assert len(learner.history_) == 20


def test_a_vectorized_oracle_gets_batches_that_it_may_scribble_on(case):
    sizes = []

    def oracle(X):
        sizes.append(len(X))
        labels = [case.oracle(site) for site in X]
        X[...] = 0
        return labels

    learner = case.make().run(oracle, 20, batch_size=8, vectorized=True)
    assert sizes == [8, 8, 4]
    assert not learner.history_.duplicated().any()


def test_a_pickled_copy_carries_on_identically(case):
    learner = case.make().run(case.oracle, 45)
    learner.ask(3)
    copy = pickle.loads(pickle.dumps(learner))
    np.testing.assert_array_equal(copy.pending_, learner.pending_)
    pd.testing.assert_frame_equal(
        copy.run(case.oracle, 80).history_, learner.run(case.oracle, 80).history_
    )


def test_threads_may_share_a_learner(case):
    learner = case.make()

    def work(_):
        asked = learner.ask(2)
        learner.tell(asked, [case.oracle(site) for site in asked]).predict(case.probes)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(40)))
    assert len(learner.history_.drop_duplicates()) == 80


def test_progress_shows_only_when_wanted(case, capsys):
    case.make().run(case.oracle, 5)
    assert capsys.readouterr().err == ""
    case.make().run(case.oracle, 5, progress=True)
    assert "5/5" in capsys.readouterr().err


def test_tables_need_no_journal(case):
    learner = case.make()
    sheet = learner.ask_table(6)
    assert (sheet["id"].tolist(), sheet.columns[-1]) == ([1, 2, 3, 4, 5, 6], "label")
    sheet.loc[:3, "label"] = [True, False, "skip", np.True_]
    receipt = learner.tell_table(sheet[::-1].set_index("id"))
    assert (receipt.added, receipt.blank) == (4, 2)
    assert learner.history_["label"].tolist() == [True, None, False, True]
    assert learner.ask_table(None)["id"].tolist() == [5, 6]
    assert learner.tell_table(sheet).known == 4


def test_only_the_listed_classes_are_taken(case):
    learner = case.make(classes=["in", "out"]).run(case.oracle, 9)
    for call in (learner.tell, learner.fit):
        with pytest.raises(ValueError, match=r"'Out ' is not in classes.*did you mean 'out'"):
            call(case.probes, ["in", None, "Out "])
    with pytest.raises(ValueError, match="not in classes") as caught:
        learner.run(lambda _: 3, 20, on_error="skip")
    assert (len(learner.history_), caught.value.unrecorded["label"].tolist()) == (9, [3])
    with pytest.raises(ValueError, match="two or more"):
        case.make(classes="in")


@pytest.mark.parametrize("ask_first", [False, True])
def test_a_warm_start_from_the_same_seed_is_not_asked_again(case, ask_first):
    earlier = case.make().run(case.oracle, 30).history_
    learner = case.make()
    if ask_first:
        learner.release(learner.ask())
    history = learner.tell(earlier, earlier["label"]).run(case.oracle, 60).history_
    assert not history.duplicated().any()


def test_undo_asks_one_answer_again_and_keeps_an_audit_an_audit(case):
    learner = case.make().run(case.oracle, 20)
    sheet = learner.ask_table(2, audit=True).assign(label="in")
    learner.tell_table(sheet)
    again = learner.undo(sheet["id"][:1])
    assert (len(learner.history_), len(learner.withdrawn_)) == (21, 1)
    assert again.iloc[0, 1:-1].tolist() == sheet.iloc[0, 1:-1].tolist()
    assert (learner.audit_.answers, learner.audit_.pending) == (1, tuple(again["id"]))
    assert learner.undo(sheet["id"][:1]).empty
    assert learner.tell_table(again.assign(label="out")).added == 1
    assert (learner.audit_.answers, len(learner.pending_)) == (2, 0)


def test_correct_changes_one_answer_and_refuses_a_stale_row(case):
    learner = case.make(noise=0.1).run(case.oracle, 10).tell(case.probes[:1] * 2, ["out", "out"])
    learner.tell_table(learner.ask_table().assign(label="in", who="me"))
    before, stale = learner.history_, learner.history_[2:4].assign(label="in")
    learner.correct(before.loc[[10, 12]].assign(label=["IN", "out"]))
    assert learner.history_["label"][10:].tolist() == ["out", "in", "out"]
    assert learner.history_["who"].iloc[-1] == "me"
    with pytest.raises(ValueError, match="no longer that row"):
        learner.correct(stale.set_axis([2, 30]))
    assert len(learner.withdrawn_) == 2


def test_a_reader_that_refreshes_keeps_up_with_the_writer(case, tmp_path):
    writer = case.make(journal=tmp_path / "c.db").run(case.oracle, 10)
    reader = load(tmp_path / "c.db")
    for change in (
        lambda: writer.run(case.oracle, 40),
        lambda: writer.ask(3, audit=True),
        lambda: writer.tell_table(writer.ask_table(None)[:2].assign(label="skip", who="me")),
        lambda: writer.undo([3]),
        lambda: writer.release().run(case.oracle, 70),
    ):
        reader.predict(case.probes)
        assert not reader.refresh()
        change()
        assert reader.refresh()
        pd.testing.assert_frame_equal(reader.history_, writer.history_)
        pd.testing.assert_frame_equal(reader.ask_table(None), writer.ask_table(None))
    assert reader.predict(case.probes).tolist() == ["in", "out", "out"]
    assert (reader.read_only_, writer.read_only_) == (True, False)
    writer.hand_over()
    reader.run(case.oracle, 75).hand_over()
    assert len(writer.run(case.oracle, 80).history_) == 80
