import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import s2learn
from s2learn import JournalError, LatticeActiveClassifier, Log

FIXTURES = Path(__file__).parents[1] / "journals"


@pytest.fixture(autouse=True)
def among_the_fixtures(tmp_path, monkeypatch):
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def query(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def bench():
    bounds = {"temp": (300, 900), "rate": Log(0.01, 1)}
    return LatticeActiveClassifier(bounds, journal="v1-bench.db")


@pytest.mark.parametrize("name", ["v1-lattice.db", "v1-graph.db", "v1-bench.db"])
def test_reading_changes_nothing_and_the_first_write_keeps_everything(name):
    old = s2learn.load(name)
    history, pending, withdrawn = old.history_, old.ask_table(None), old.withdrawn_
    old.predict(history)
    assert Path(name).read_bytes() == (FIXTURES / name).read_bytes()
    asked = old.ask_table()
    assert query(name, "PRAGMA user_version") == [(2,)]
    new = s2learn.load(name)
    pd.testing.assert_frame_equal(new.history_, history)
    pd.testing.assert_frame_equal(new.withdrawn_, withdrawn)
    assert new.ask_table(None)["id"].tolist() == [*pending["id"], *asked["id"]]


def test_a_sheet_handed_out_under_format_1_still_tells():
    learner = s2learn.load("v1-bench.db")
    assert learner.withdrawn_["label"].tolist() == [1, "solid"]
    assert learner.ask_table(None)["id"].tolist() == [5, 6]
    assert learner.tell_table(pd.read_csv("v1-bench.csv").assign(label="MELT")).added == 3
    with pytest.raises(ValueError, match="older copy"):
        learner.tell_table({"id": [1], "label": ["solid"]})
    again = s2learn.load("v1-bench.db")
    assert again.history_["label"].tolist() == ["solid", "melt", None, "solid", *["melt"] * 5]
    assert len(again.pending_) == 0


def test_the_script_that_wrote_format_1_can_be_run_again():
    with bench() as learner:
        learner.tell([[320, 0.5]], ["solid"]).tell([[880, 0.02]], ["melt"])
    assert len(bench().tell([[320, 0.5], [880, 0.02]], ["solid", "melt"]).history_) == 6
    assert Path("v1-bench.db").read_bytes() == (FIXTURES / "v1-bench.db").read_bytes()


def test_a_reader_of_format_1_catches_up_with_a_migration():
    reader = s2learn.load("v1-bench.db")
    bench().tell([[500, 0.1]], ["solid"]).close()
    assert len(reader.tell([[501, 0.1]], ["solid"]).history_) == 8


def test_a_migration_that_is_killed_loses_nothing():
    query(
        "v1-bench.db",
        """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40000)
        INSERT INTO answers (site, label) SELECT json_array(300 + i / 100.0, 1), '"melt"' FROM n""",
    )
    history = s2learn.load("v1-bench.db").history_
    code = "import s2learn, time; s2learn.load('run.db').release(); time.sleep(60)"
    moments = random.Random(0)
    for _ in range(3):
        shutil.copy("v1-bench.db", "run.db")
        with subprocess.Popen([sys.executable, "-c", code]) as victim:
            # SQLite's own journal exists only while a transaction is writing.
            while not Path("run.db-journal").exists() and victim.poll() is None:
                time.sleep(0.001)
            time.sleep(moments.uniform(0, 0.05))
            victim.kill()
        pd.testing.assert_frame_equal(s2learn.load("run.db").history_, history)
        pd.testing.assert_frame_equal(s2learn.load("run.db").release().history_, history)


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("from the future", "{}"),
        ("released", '{"asks": [99]}'),
        ("released", '{"asks": [1], "unknown": [1]}'),
        ("withdrawn", '{"answers": [0]}'),
        ("asked", '{"ids": [99], "items": [[400, 1]]}'),
        ("answered", '{"items": [[400]], "labels": ["a"], "asks": [0], "calls": [1]}'),
        ("answered", '{"items": [[1, 1]], "labels": ["a"], "asks": [0], "calls": [1]}'),
        ("answered", '{"items": [[400, 1]], "labels": [[]], "asks": [0], "calls": [1]}'),
        ("answered", '{"items": [[400, 1]], "labels": [], "asks": [0], "calls": [1]}'),
        ("settings", '{"bounds": 3}'),
        ("settings", "not JSON"),
    ],
)
def test_an_event_that_is_not_understood_is_never_passed_over(kind, data):
    bench().release().close()
    query("v1-bench.db", f"INSERT INTO events (kind, data) VALUES ('{kind}', '{data}')")
    with pytest.raises(JournalError, match="damaged, or from a newer"):
        s2learn.load("v1-bench.db")


@pytest.mark.parametrize("name", ["v2-box", "v2-graph", "v2-table"])
def test_a_journal_of_format_2_opens_whole_and_goes_on(name):
    with s2learn.load(f"{name}.db") as learner:
        tables = learner.history_, learner.withdrawn_, learner.ask_table(None)
        held = "".join(table.to_csv(index=False) + "\n" for table in tables) + f"{learner.audit_}\n"
        held += learner.table_.to_csv() if name == "v2-table" else ""
        assert held.splitlines() == Path(f"{name}.txt").read_text("utf-8").splitlines()
        assert len(learner.ask_table(2)) == 2
