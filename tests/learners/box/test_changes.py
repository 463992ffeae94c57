"""Held axes, new bounds, and rows that were made somewhere other than where they were asked."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import s2learn
from s2learn import Choice, GraphActiveClassifier, LatticeActiveClassifier, Log, Share, Step

pytestmark = pytest.mark.usefixtures("in_a_folder")

SQUARE = {"x": (0, 1), "y": (0, 1)}


def learner_of(bounds=SQUARE, **options):
    return LatticeActiveClassifier(bounds, random_state=0, **options)


def above(p):
    return p["y"] > 0.3 + 0.3 * p["x"]


def test_a_held_batch_goes_to_the_boundary_in_its_slice():
    learner = learner_of(SQUARE | {"oven": Step(500, 900, 50)})
    learner.run(lambda p: p["y"] > 0.2 * p["x"] + p["oven"] / 1500, 30)
    batch = learner.ask(10, at={"oven": 700})
    assert batch["oven"].tolist() == [700] * 10
    assert np.median(abs(batch["y"] - 0.2 * batch["x"] - 700 / 1500)) < 0.05
    assert len(learner.pending_) == 10
    assert learner.ask(10)["oven"].nunique() > 1


@pytest.mark.parametrize("held", "abcd")
def test_a_share_can_be_held(held):
    learner = learner_of(dict.fromkeys("abcd", Share())).run(lambda p: p["a"] > p["b"] - 0.05, 40)
    batch = learner.ask(10, at={held: 0.3})
    assert batch[held].tolist() == [0.3] * 10
    np.testing.assert_allclose(batch.sum(axis=1), 1)
    assert np.median(abs(batch["a"] - batch["b"] + 0.05)) < 0.05


@pytest.mark.parametrize("method", ["auto", "random"])
def test_a_held_grid_runs_out(method):
    learner = learner_of({"x": Step(0, 1, 0.25), "c": Choice("A", "B")}, method=method)
    assert sorted(learner.ask_table(9, at={"c": "B"})["x"]) == [0, 0.25, 0.5, 0.75, 1]
    assert learner.ask(9)["c"].tolist() == ["A"] * 5


@pytest.mark.parametrize(
    ("at", "cause"),
    [
        ({"z": 1}, "unknown axis 'z'"),
        ({"x": 2}, "x = 2 is not within the bounds"),
        ({"x": "hot"}, "one number"),
        ({"y": 0.33}, "cannot be held at 0.33"),
        ({"x": 0.99, "y": 1}, "no axis free"),
        ({"y": 1}, "no point is allowed"),
    ],
)
def test_a_bad_hold_asks_nothing(at, cause):
    learner = learner_of({"x": (0, 1), "y": Step(0, 1, 0.1)}, allowed="x + 2 * y < 1.9")
    with pytest.raises(ValueError, match=cause):
        learner.ask(at=at)
    assert learner.pending_.empty


def test_only_a_box_can_be_held():
    with pytest.raises(TypeError, match="axes of a box"):
        GraphActiveClassifier(nx.path_graph(5)).ask(at={"x": 1})


def test_after_widening_the_new_part_comes_first():
    learner = learner_of(journal="run.db").run(above, 60)
    reader = s2learn.load("run.db")
    learner.set_bounds({"y": (0, 1), "x": (0, 1.5)}).run(above, 70)
    assert (learner.history_["x"][60:] > 1).sum() >= 7
    assert reader.ask(20)["x"].max() > 1  # it catches up when it becomes the writer
    assert reader.bounds_ == reader.get_params()["bounds"] == {"x": (0, 1.5), "y": (0, 1)}
    # The script that began it can be run again.
    assert learner_of(journal="run.db").bounds_["x"] == (0, 1.5)


@pytest.mark.parametrize("method", ["auto", "random"])
def test_narrowing_keeps_every_answer(method):
    learner = learner_of(journal="run.db", method=method).run(above, 40)
    before, sheet = learner.history_, learner.ask_table(6)
    learner.set_bounds({"x": Step(0.4, 0.5, 0.01), "y": (0.4, 0.5)})
    assert learner.allows(learner.pending_).all()
    assert learner.tell_table(sheet.assign(label=above(sheet))).added == 6
    learner.run(above, 90)
    for view in (learner, s2learn.load("run.db")):
        pd.testing.assert_frame_equal(view.history_[:40], before)
        assert view.history_[["x", "y"]][46:].stack().between(0.4, 0.5).all()
        assert view.volumes()["share"][True] == pytest.approx(0.65, abs=0.05)
    assert len(learner.forget(before).history_) == 50


def test_options_come_and_go():
    learner = learner_of({"x": (0, 1), "c": Choice("A", "B")}, journal="run.db")
    before = learner.run(lambda p: p["x"] > 0.4, 20).history_
    learner.set_bounds({"x": (0, 1), "c": Choice("C", "B")})
    for view in (learner, s2learn.load("run.db")):
        pd.testing.assert_frame_equal(view.history_, before)
        assert set(view.ask(20)["c"]) == {"B", "C"}


def test_answers_from_before_an_axis_was_fixed_do_not_mislead():
    learner = learner_of().run(above, 60).set_bounds({"x": (1, 1), "y": (0, 1)}).run(above, 85)
    assert learner.crossings("y")["y"].tolist() == pytest.approx([0.6], abs=0.005)


@pytest.mark.parametrize(
    ("bounds", "cause"),
    [
        ({"x": (0, 1)}, "same axes"),
        ({"x": (0, 1), "z": (0, 1)}, "same axes"),
        ({"x": Log(0.1, 1), "y": (0, 1)}, "same kind"),
        ({"x": (2, 1), "y": (0, 1)}, "reversed"),
        ({"x": (2, 3), "y": (0, 1)}, "no point is allowed"),
    ],
)
def test_bad_bounds_change_nothing(bounds, cause):
    learner = learner_of(allowed="x < y", journal="run.db")
    with pytest.raises(ValueError, match=cause):
        learner.set_bounds(bounds)
    assert learner.bounds_ == s2learn.load("run.db").bounds_ == SQUARE


def test_a_changed_row_keeps_its_coordinates():
    bounds = {"pH": (3, 9), "T": Step(300, 900, 50), "s": Choice("A", "B")}
    learner = learner_of(bounds, journal="run.db")
    asked = learner.ask_table(4).assign(label=list("abab"))
    made = asked.copy()
    made.loc[0, "pH"], made.loc[1, "T"] = round(asked["pH"][0], 1), 612.5
    made.loc[2, "s"] = "B" if asked["s"][2] == "A" else "A"
    receipt = learner.tell_table(made)
    assert (receipt.added, receipt.moved, len(learner.pending_)) == (4, 3, 0)
    assert learner.tell_table(made).known == 4
    with pytest.raises(ValueError, match="older copy"):
        learner.tell_table(asked)
    learner.tell_table([{"id": 2, "label": "a"}])
    made.loc[1, "label"], made.loc[3, "pH"] = "a", asked["pH"][3] + 0.01
    assert learner.tell_table(made).corrections == ["row 3: corrected id 4 to its new coordinates"]
    history = s2learn.load("run.db").history_
    assert sorted(history.to_numpy().tolist()) == sorted(
        made.drop(columns="id").to_numpy().tolist()
    )


def test_a_mistyped_id_does_not_replace_an_answer():
    learner = learner_of()
    sheet = learner.ask_table(4).assign(label="a")
    learner.tell_table(sheet[:3])
    with pytest.raises(ValueError, match="its id was asked at"):
        learner.tell_table(sheet.assign(id=[1, 2, 3, 3]).drop(2))
    assert len(learner.history_) == 3
