from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import s2learn
from s2learn import GraphActiveClassifier, Integer, LatticeActiveClassifier, Log

LABELS = ["stable", "unstable", "stable", "unstable"]


pytestmark = pytest.mark.usefixtures("in_a_folder")


def asked(learner, n=4):
    learner.ask_file("asks.csv", n)
    sheet = pd.read_csv("asks.csv", dtype={"label": object, "node": object}, keep_default_na=False)
    exact = pd.read_csv("asks.csv", converters=dict.fromkeys(sheet.select_dtypes(float), float))
    return sheet.assign(**exact[sheet.select_dtypes(float).columns])  # pandas 2 loses a last digit


def box(**options):
    bounds = {"Temp": (300, 900), "rate": Log(0.01, 1), "n": Integer(1, 99)}
    return LatticeActiveClassifier(bounds, journal="run.db", random_state=0, **options)


def tell(learner, content):
    text = content if isinstance(content, str) else content.to_csv(index=False)
    with open("answers.csv", "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
        file.write(text)
    return learner.tell_file("answers.csv")


@pytest.mark.parametrize(
    "save",
    [
        lambda t: t.to_csv(index=False),
        lambda t: "\ufeff" + t.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"),
        lambda t: t.iloc[:, ::-1].rename(columns=str.upper).assign(notes="a, b").to_csv(sep="\t"),
        lambda t: "Furnace runs, week 3\n\n" + t.to_csv(index=False).replace("\n", "\n,,,,\n"),
        lambda t: t.to_csv(index=False, float_format="%.4f"),
        lambda t: t.to_csv(index=False, float_format="%.2E"),
        lambda t: t.round({"Temp": 0}).to_csv(index=False),
        lambda t: t.drop(columns="id").to_csv(index=False, float_format="%.3f"),
        lambda t: t[["id", "label"]].astype({"id": float}).to_csv(index=False),
        lambda t: t.assign(label=["stable", "unstable", " Stable", "UNSTABLE."]).to_csv(
            index=False
        ),
    ],
)
def test_sheets_as_spreadsheets_save_them(save):
    learner = box()
    sheet = asked(learner).assign(label=LABELS)
    for added in (4, 0):
        assert tell(learner, save(sheet)).added == added
        told = learner.history_.loc[:, :"label"]
        assert told.to_numpy().tolist() == sheet.drop(columns="id").to_numpy().tolist()
        assert len(s2learn.load("run.db").pending_) == 0


def test_blanks_skips_and_corrections():
    learner = box()
    sheet = asked(learner)
    receipt = tell(learner, sheet.assign(label=["Ne", "", "SKIP", ""]))
    assert (receipt.added, receipt.blank, receipt.new_classes) == (2, 2, ["Ne"])
    assert (learner.history_["label"].tolist(), len(learner.pending_)) == (["Ne", None], 2)
    receipt = tell(learner, sheet.assign(label=["Ne", "b", "c", ""]))
    assert (receipt.added, receipt.known) == (1, 1)
    assert receipt.corrections == ["row 4: corrected id 3 from skip to 'c'"]
    assert s2learn.load("run.db").history_["label"].tolist() == ["Ne", "b", "c"]


@pytest.mark.parametrize(
    ("classes", "cells", "labels"),
    [
        ([], ["1", "2.0", "-3", "1"], [1, 2, -3, 1]),
        ([], ["TRUE", "false", "True", "skip"], [True, False, True, None]),
        ([], ["1", "b", "007", "1"], ["1", "b", "007", "1"]),
        ([1, 2], ["1", "1.0", "3", "2"], [1, 1, 3, 2]),
        ([True], ["1", "TRUE", "FALSE", "0"], [True, True, False, False]),
        (["1", "a", "A", "=x"], ["1", "A", "2", "'=x"], ["1", "A", "2", "=x"]),
    ],
)
def test_text_is_matched_to_the_classes_first(classes, cells, labels):
    learner = box().tell([[300 + i, 1, 1] for i in range(len(classes))], classes)
    tell(learner, asked(learner).assign(label=cells))
    told = learner.history_["label"].tolist()[len(classes) :]
    assert list(map(repr, told)) == list(map(repr, labels))


def test_rows_of_your_own_count_once_each():
    learner = box()
    rows = "id,temp,rate,n,label\n,350,0.5,3,a\n,350,0.5,3,a\n,900.0,1,99,b\n"
    assert [tell(learner, rows).added for _ in range(2)] == [3, 0]
    assert tell(learner, rows + ",350,0.5,3,a\n").added == 1
    assert "skipped 3 rows without an id" in str(tell(learner, rows))


def test_a_repeat_in_a_second_days_file_counts():
    learner, header = box(), "temp,rate,n,label\n"
    monday, tuesday = "350,0.5,3,a\n400,0.5,3,a\n", "350,0.5,3,a\n800,0.5,3,b\n"
    receipts = [tell(learner, header + rows) for rows in (monday, tuesday, tuesday + monday)]
    assert [(r.added, r.repeated, r.skipped) for r in receipts] == [(2, 0, 0), (2, 1, 0), (0, 0, 4)]


def test_the_last_rows_of_a_growing_file_are_not_a_file_of_their_own():
    learner, header = box(), "temp,rate,n,label\n"
    tell(learner, header + "350,0.5,3,a\n")
    assert tell(learner, header + "350,0.5,3,a\n400,0.5,3,a\n").added == 1
    assert tell(learner, header + "400,0.5,3,a\n800,0.5,3,b\n").added == 2


def test_a_row_of_your_own_is_corrected_by_forgetting_it_first():
    learner, rows = box(), "temp,rate,n,label\n350,0.5,3,a\n800,0.5,3,a\n"
    tell(learner, rows)
    tell(learner.forget([[800, 0.5, 3]]), rows[:-2] + "b\n")
    assert learner.history_["label"].tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t.assign(id=[1, 2, 3, 9]), "row 5: the journal has no ask with id 9"),
        (lambda t: t.assign(Temp=t["Temp"] + [0, 0, 900, 0]), "row 4: Temp is .* not within"),
        (lambda t: t.assign(id="", Temp=[400, 950, 400, 400]), "row 3: Temp is 950"),
        (lambda t: t.assign(id="", n=[1, 1, 1, 1.5]), "row 5: n is 1.5"),
        (lambda t: t.assign(id="", rate=[1, "fast", 1, 1]), "row 3: rate is 'fast'"),
        (lambda t: t.assign(label=[1, 0.25, 1, 1]), "row 3: the label 0.25 is a continuous"),
        (lambda t: t.assign(label=["a", "a", "#N/A", "a"]), "row 4: .*spreadsheet's error"),
        (lambda t: pd.concat([t, t[:1].assign(label="x")]), "rows 2 and 6"),
        (lambda t: t.assign(Label="a"), "several columns named 'label'"),
        (lambda t: t.assign(**{"label": "", "": "a"}), "row 2: 'a' is beside the label column"),
        (
            lambda t: t.assign(notes="~").to_csv(index=False).replace("~", '"', 2),
            "row 2: a quotation",
        ),
        (
            lambda t: t.assign(notes="~").to_csv(index=False).replace("~", '"', 1),
            "row 2: a quotation",
        ),
        (lambda t: t.drop(columns="label"), "no column named 'label'"),
        (lambda t: t.drop(columns=["id", "rate"]), "needs an id, or a column named 'rate'"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_taken(change, cause):
    learner = box()
    with pytest.raises(ValueError, match=f"answers.csv: .*{cause}"):
        tell(learner, change(asked(learner).assign(label=LABELS)))
    for view in (learner, s2learn.load("run.db")):
        assert (len(view.history_), len(view.pending_)) == (0, 4)


def test_ids_stay_text_and_come_back_unchanged():
    nodes = ["=1+1", "'=quoted", "@me", "-x", "007", "NA", 'Zoë, "Z"']
    learner = GraphActiveClassifier(nx.path_graph(nodes), journal="run.db")
    sheet = asked(learner, 7)
    assert not sheet["node"].str.match("[=@+-]").any()
    tell(learner, sheet.assign(label="'=a").drop(columns="id"))
    assert sorted(learner.history_["node"]) == sorted(nodes)
    assert (learner.classes_.tolist(), len(learner.pending_)) == (["=a"], 0)
    assert tell(learner, sheet.replace("007", "7").assign(label="=a")).known == 7


def test_a_row_of_your_own_is_known_when_saved_with_fewer_digits():
    learner = box()
    tell(learner, "temp,rate,n,label\n512.3456789,0.123456789,3,a\n")
    assert tell(learner, "temp,rate,n,label\n512.3457,0.123457,3,a\n").known == 1


def test_ids_that_could_be_nodes_are_not_guessed_at():
    learner = GraphActiveClassifier(nx.path_graph(9), journal="run.db")
    asked(learner)
    with pytest.raises(ValueError, match="asks or nodes"):
        tell(learner, "id,label\n1,cat\n")


def test_correcting_one_vote_keeps_the_others():
    learner = GraphActiveClassifier(np.ones((1, 1)), method="s2", noise=0.2, journal="run.db")
    learner.run(lambda _: "a", 3)
    tell(learner, "id,node,label\n2,0,b\n")
    assert learner.history_["label"].tolist() == ["a", "a", "b"]


def test_a_contradiction_on_a_graph_undoes_the_whole_file():
    learner = GraphActiveClassifier(nx.path_graph(9), journal="run.db", random_state=0)
    learner.tell(learner.ask(), ["a"])
    with pytest.raises(ValueError, match="node 3 is labelled both"):
        tell(learner, "id,node,label\n1,,b\n,3,a\n,3,b\n")
    assert (
        learner.history_["label"].tolist()
        == s2learn.load("run.db").history_["label"].tolist()
        == ["a"]
    )


def test_a_sheet_is_never_overwritten_and_a_failed_one_asks_nothing():
    learner = box()
    first = asked(learner)
    for name, error in [("asks.csv", FileExistsError), ("nowhere/asks.csv", FileNotFoundError)]:
        with pytest.raises(error):
            learner.ask_file(name, 2)
    assert learner.ask_file("again.csv", None) == 4
    assert pd.read_csv("again.csv")["id"].tolist() == first["id"].tolist()


@pytest.mark.parametrize("older", ["skip", "a"])
def test_an_older_copy_of_a_sheet_is_refused(older):
    learner = box()
    sheet = asked(learner, 1)
    tell(learner, sheet.assign(label=older))
    tell(learner, sheet.assign(label="b"))
    with pytest.raises(ValueError, match=r"row 2: id 1 is now labelled 'b'.*older copy"):
        tell(learner, sheet.assign(label=older))
    assert learner.history_["label"].tolist() == ["b"]
    assert tell(learner.forget(sheet), sheet.assign(label=older)).added == 1


@pytest.mark.parametrize(
    "other",
    [
        lambda: LatticeActiveClassifier({"pressure": (0, 1), "flow": (0, 1)}),
        lambda: LatticeActiveClassifier(
            {"Temp": (300, 900), "rate": Log(0.01, 1), "m": Integer(1, 99)}, random_state=0
        ),
        lambda: LatticeActiveClassifier(box().bounds_, random_state=1),
        lambda: GraphActiveClassifier(nx.path_graph("abcdef")),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_another_campaigns_sheet_is_refused(other, order):
    foreign, learner = other(), box()
    sheets = [each.ask_table(4).assign(label=LABELS) for each in (foreign, learner)]
    learner.tell_table(sheets[1])
    for receiver, sheet in [(learner, sheets[0]), (foreign, sheets[1])]:
        with pytest.raises(ValueError, match=r"another campaign's|its id was asked at"):
            tell(receiver, sheet.assign(label="other").iloc[:, ::order])
    assert learner.history_["label"].tolist() == LABELS


def test_further_columns_are_kept_as_notes():
    learner = box()
    sheet = learner.ask_table(3).assign(label=["a", "b", None], Who=["Al", None, "Bo"], hours=1.5)
    learner.tell_table(sheet)
    tell(learner, "id,label,WHO\n2,b,'=Cy\n")
    learner.tell_table([{"id": 1, "label": "b"}])
    for view in (learner, s2learn.load("run.db")):
        notes = view.history_.loc[:, "label":]
        assert notes.to_dict("list") == {
            "label": ["b", "b"],
            "Who": ["=Cy", "Al"],
            "hours": [1.5, 1.5],
        }


def test_listed_classes_settle_what_a_cell_means():
    learner = box(classes=["1", "Solid"])
    sheet = asked(learner, 2)
    with pytest.raises(ValueError, match=r"row 3: the label 'sold' .* did you mean 'Solid'"):
        tell(learner, sheet.assign(label=["1", "sold"]))
    tell(learner, sheet.assign(label=["1", "SOLID"]))
    assert learner.history_["label"].tolist() == ["1", "Solid"]


@pytest.mark.parametrize("digits", [3, 7])
def test_a_cleared_id_leaves_memory_and_file_agreed(digits):
    learner = box()
    tell(learner, asked(learner).round(digits).assign(id="", label=LABELS))
    pd.testing.assert_frame_equal(learner.pending_, s2learn.load("run.db").pending_)
    assert (len(learner.pending_) == 0) == (digits == 7)


def test_nodes_that_are_written_alike_need_their_ids():
    learner = GraphActiveClassifier(nx.path_graph([7, "7"]))
    with pytest.raises(ValueError, match="several nodes"):
        learner.tell_table({"node": [7], "label": ["a"]})
    sheet = learner.ask_table(2)
    learner.tell_table(sheet.assign(label=[type(node).__name__ for node in sheet["node"]]))
    assert learner.predict([7, "7"]).tolist() == ["int", "str"]


def test_other_notes_on_every_row_mark_a_new_measurement():
    learner, header = box(), "temp,rate,n,label,sample\n"
    tell(learner, header + "350,0.5,3,a,S1\n")
    tuesday = header + "350,0.5,3,a,S2\n400,0.5,3,a,S3\n"
    assert [tell(learner, tuesday).added for _ in range(2)] == [2, 0]
    assert tell(learner, tuesday.replace("S3", "S4")).renoted == 1
    assert learner.history_["sample"].tolist() == ["S1", "S2", "S4"]


def test_the_history_told_back_adds_nothing():
    learner = box()
    tell(learner, asked(learner).assign(label=["a", "skip", "b", "a"], mass="1.50"))
    assert learner.tell_table(learner.history_.assign(mass=1.5)).added == 0


def test_a_forgotten_answer_that_comes_back_is_reported():
    learner = box()
    sheet = asked(learner).assign(label=LABELS)
    tell(learner, sheet)
    assert "1 of those added had been forgotten" in str(tell(learner.forget(sheet[:1]), sheet))


def test_a_class_named_skip_is_not_taken_for_no_answer():
    learner = box(classes=["skip", "keep"])
    with pytest.raises(ValueError, match="row 2: 'skip' is a class"):
        tell(learner, asked(learner, 1).assign(label="skip"))


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        *[(x, "missing value.*blank.*skip.*classes") for x in ("NA", "n/a", "NaN", "?", "-", "–")],
        *[(x, "spreadsheet's error") for x in ("#NV", "#ДЕЛ/0!", "#¿NOMBRE?", "###", "Err:502")],
        *[(x, "date or a time") for x in ("2026-03-04", "4.3.2026", "12:30:00")],
        *[(x, "continuous") for x in ("0.53", "1,7", "2e-3", "1.500", "<0.5", "53.2 %", "1.5mm")],
    ],
)
def test_what_is_no_class_by_accident_may_be_one_on_purpose(cell, cause):
    rows = pd.DataFrame({"x0": [0.1, 0.2, 0.3], "label": ["1", "failed", cell]})
    with pytest.raises(ValueError, match=f"row 4: .*{cause}"):
        tell(LatticeActiveClassifier(1), rows)
    listed = LatticeActiveClassifier(1, classes=rows["label"])
    assert tell(listed, rows).new_classes == rows["label"].tolist()


def test_ordinary_words_are_classes():
    labels = ["none", "#tag", "#1", "α+β", "3D", "A-", "2-phase", "v1.2"]
    rows = pd.DataFrame({"x0": 0.5, "label": labels})
    assert tell(LatticeActiveClassifier(1), rows).new_classes == labels


def test_a_point_beside_decimal_commas_is_ambiguous():
    learner = LatticeActiveClassifier([(0, 2000), (0, 1)])
    with pytest.raises(ValueError, match=r"row 2: the '.' in '1.500' could mark"):
        tell(learner, "x0;x1;label\n1.500;0,5;a\n")
    tell(learner, "x0;x1;label\n1.500;0.5;a\n")
    tell(learner, "x0;x1;label\n2,500;0,5;a\n")
    assert learner.history_["x0"].tolist() == [1.5, 2.5]


def test_a_note_may_span_lines():
    learner, note = LatticeActiveClassifier(1), "hazy\nlater clear, warm, still"
    tell(learner, f'x0,label,note\n0.1,a,"{note}"\n0.2,b,\n')
    assert learner.history_["note"].fillna("").tolist() == [note, ""]


def test_a_note_in_a_column_without_a_name_is_kept():
    learner = LatticeActiveClassifier(1)
    tell(learner, ",x0,label\n0,0.1,a,cracked\n")
    assert learner.history_.to_dict("list") == {"x0": [0.1], "label": ["a"], "note": ["cracked"]}


def test_a_masked_label_is_no_answer():
    labels = np.ma.array([1, 2, 3], mask=[False, True, False])
    for given in (labels, list(labels)):
        learner = LatticeActiveClassifier(1).tell([0.1, 0.2, 0.3], given)
        assert learner.history_["label"].tolist() == [1, None, 3]


def test_a_class_that_is_one_slip_from_another_is_shown():
    learner = LatticeActiveClassifier(1).tell([0.1, 0.9], ["solid", "phase1"])
    labels = ["soild", "liqid", "liquid", "liquid", "phase2", "gas"]
    receipt = tell(learner, pd.DataFrame({"x0": 0.5, "label": labels}))
    assert receipt.lookalikes == {"soild": "solid", "liqid": "liquid"}
    assert "WARNING: the new class 'soild' is one slip from 'solid'" in str(receipt)


def test_a_file_of_one_column():
    Path("points.csv").write_text('x0\n0.25\n"0.5"\n')
    assert LatticeActiveClassifier(1).read_file("points.csv").tolist() == [[0.25], [0.5]]
