import io
import os
import resource
import shlex
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from processes import STOP_SIGNALS, in_flight, wait_until, working_here

import s2learn
from s2learn.cli import main

pytestmark = pytest.mark.usefixtures("in_a_folder")


def command(line, *more):
    result = CliRunner().invoke(main, [*shlex.split(line), *more], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def failure(line, *more):
    result = CliRunner().invoke(main, [*shlex.split(line), *more], catch_exceptions=False)
    assert result.exit_code != 0
    [message] = result.stderr.splitlines()
    return message


def program(code):
    return ["--", sys.executable, "-S", "-c", f"import sys; a = sys.argv[1:]; {code}"]


def test_a_campaign_from_a_spreadsheet():
    command("new run.db --axis temp=300:900 --axis rate=0.01:10:log --axis g=9.81 --seed 0")
    for number in (1, 2, 3):
        assert f"asks-{number}.csv" in command("ask run.db -n 15")
        sheet = pd.read_csv(f"asks-{number}.csv")
        sheet["label"] = (sheet["temp"] > 500).map({True: "=melt", False: "solid"})
        sheet[:-1].to_csv("filled.csv", index=False, sep=";", decimal=",")
        assert "14 added" in command("tell run.db filled.csv")
    assert "0 added, 14 already known" in command("tell run.db filled.csv")
    assert "42 answers (0 skipped), 3 pending" in command("status run.db --history history.csv")
    assert "0 added, 42 already known" in command("tell run.db history.csv")
    assert "Wrote 3 rows" in command("ask run.db --pending")
    assert "may hold answers" in failure("predict run.db -o filled.csv")
    assert "Withdrew 14" in command("forget run.db filled.csv")
    assert "Released 3" in command("release run.db")

    Path("points.csv").write_text("My points\nRate,TEMP\n1,320\n1,880\n")
    predicted = pd.read_csv(io.StringIO(command("predict run.db --points points.csv")))
    assert predicted["prediction"].tolist() == ["solid", "'=melt"]
    assert "Wrote 25 rows" in command("predict run.db --grid 5 -o grid.csv")
    command("plot run.db --axes rate temp")
    assert Path("run.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("domain", ["--axis node=0:199:int", "--graph path.csv"])
def test_status_shows_the_estimate_the_audit_and_the_suspects(domain):
    Path("path.csv").write_text("source,target\n" + "".join(f"{i},{i + 1}\n" for i in range(199)))
    command(f"new run.db {domain} --seed 0")
    assert "no labels yet" in failure("ask run.db --audit")
    Path("own.csv").write_text("node,label\n0,low\n199,high\n")
    command("tell run.db own.csv")
    command("ask run.db --audit -n 80")
    sheet = pd.read_csv("asks-1.csv").sort_values("node")
    sheet["label"] = (sheet["node"] < 100).map({True: "low", False: "high"})
    slip = sheet.index[15]
    sheet.loc[slip, "label"] = "high"
    wrong = (s2learn.load("run.db").predict(sheet["node"].to_numpy()) != sheet["label"]).sum()
    sheet.to_csv("asks-1.csv", index=False)
    command("tell run.db asks-1.csv")
    status = command("status run.db")
    assert "Estimated error: " in status
    assert f"Audit: {wrong} wrong of 80 (95% interval: " in status
    first = status.split("Suspects")[1].splitlines()[2].split()
    assert first[:3] == [str(sheet.loc[slip, "node"]), "high", "low"]


def test_ask_says_which_rows_are_repeats():
    command("new run.db --axis n=1:2:int --noise 0.2")
    assert "Repeats" not in command("ask run.db -n 1")
    pd.read_csv("asks-1.csv").assign(label="a").to_csv("asks-1.csv", index=False)
    command("tell run.db asks-1.csv")
    said = command("ask run.db -n 2")
    first, second = pd.read_csv("asks-1.csv"), pd.read_csv("asks-2.csv")
    assert said.endswith(f"afresh): id {second['id'][second['n'] == first['n'][0]].item()}\n")


def test_new_says_what_it_understood_of_a_graph():
    Path("pairs.csv").write_text("pair,left,right,score\n7,1,2,0.5\n8,2,3,2\n")
    assert "with --source and --target" in failure("new run.db --graph pairs.csv")
    said = command("new run.db --graph pairs.csv --source left --target 2 --weight score")
    assert "from 'left' to 'right', weighted by 'score', ignoring 'pair'" in said
    assert "joins 1 and 2 with weight 0.5" in said
    assert "3 nodes and 2 edges" in said


def test_every_table_can_be_a_workbook():
    command("new run.db --axis x=0:1 --classes 0.5,NA")
    command("ask run.db -n 4 -o asks.xlsx")
    sheet = pd.read_excel("asks.xlsx").assign(label=[0.5, "NA", "skip", 0.5], ok=True)
    sheet.to_excel("asks.xlsx", index=False)
    assert "4 added" in command("tell run.db asks.xlsx")
    for _ in range(2):
        command("status run.db --history history.xlsx")
        command("predict run.db --points history.xlsx -o map.xlsx")
    assert "4 already known" in command("tell run.db history.xlsx")
    assert pd.read_excel("map.xlsx", dtype=str)["prediction"][0] == "0.5"
    assert "may hold answers" in failure("predict run.db -o asks.xlsx")


def test_labelling_a_table_of_features():
    rows = [
        f"{name}{i};{x + i / 10};a note".replace(".", ",")
        for name, x in [("a", 0), ("b", 50)]
        for i in range(9)
    ]
    Path("things.csv").write_text("\n".join(["Things", "Name;size;notes", *rows]))
    assert "no column named 'note'" in failure("new run.db --features things.csv --ignore note")
    assert "18 rows" in command("new run.db --features things.csv --ignore Notes -k 3")
    command("run run.db --budget 4", *program("print(a[0][0])"))
    predicted = pd.read_csv(io.StringIO(command("predict run.db")))
    assert (predicted["prediction"] == predicted["node"].str[0]).all()


def test_a_table_of_texts_with_some_labels_and_more_rows():
    topics = {"card": "my card was lost or stolen", "fee": "why was I charged a fee"}
    truth = pd.Series([*topics] * 30, pd.Index([f"t{i}" for i in range(60)], name="id"))
    messages = truth.map(topics) + [f", on day {i}" for i in range(60)]
    table = pd.DataFrame({"Message": messages, "label": truth.where(np.arange(60) < 2)})
    table[:50].to_csv("tickets.csv")
    table[50:].assign(label=["CARD", *[None] * 9]).to_csv("more.csv")
    table[50:].to_csv("bare.csv", columns=["Message"], index=False)
    table[:50].astype(object).fillna(-1).replace({"card": 0, "fee": 1}).to_csv("minus.csv")
    assert "most of the labels are -1" in failure("new run.db --features minus.csv")
    assert not Path("run.db").exists()
    assert "Took 2 labels" in command("new run.db --features tickets.csv --text message")
    command("ask run.db -n 6")
    sheet = pd.read_csv("asks-1.csv")
    assert sheet["Message"].tolist() == messages[sheet["node"]].tolist()
    predicted = pd.read_csv(io.StringIO(command("predict run.db --rows more.csv")), index_col=0)
    assert predicted["prediction"].to_dict() == truth[50:].to_dict()
    assert "need ids" in failure("add run.db bare.csv")
    assert "Took 1 labels\nrun.db: 60 rows" in command("add run.db more.csv")
    assert "'t50' is repeated" in failure("add run.db more.csv")
    sheet.assign(label=truth[sheet["node"]].to_numpy()).to_csv("asks-1.csv", index=False)
    assert "6 added" in command("tell run.db asks-1.csv")
    assert "of the rows" in command("status run.db")
    predicted = pd.read_csv(io.StringIO(command("predict run.db")), index_col=0)
    assert predicted["prediction"].to_dict() == truth.to_dict()
    for view in ("", "--doubt", "--progress"):
        assert "Saved run.png" in command(f"plot run.db {view}")


def test_embeddings_stand_in_for_a_table():
    Path("photos.csv").write_text(
        "name\n" + "".join(f"{c}{i}.jpg\n" for c in "ab" for i in range(9))
    )
    vectors = np.random.default_rng(0).normal(size=(18, 8)) + np.repeat([0, 9], 9)[:, None]
    for name, array in [("all", vectors), ("few", vectors[:5]), ("pickled", np.array([{}]))]:
        np.save(f"{name}.npy", array)
    start = "new run.db --features photos.csv --embeddings"
    assert "5 rows, but 18" in failure(f"{start} few.npy")
    assert "not an array of numbers" in failure(f"{start} pickled.npy")
    command(f"{start} all.npy")
    command("run run.db --budget 4", *program("print(a[0][0])"))
    predicted = pd.read_csv(io.StringIO(command("predict run.db")))
    assert (predicted["prediction"] == predicted["node"].str[0]).all()


def test_run_calls_the_program_with_no_shell():
    nodes = ["$(touch hacked)", "a; touch hacked", "{node}", "two words"]
    Path("edges.csv").write_text(f"source,target\n{nodes[0]},{nodes[1]}\n{nodes[2]},{nodes[3]}\n")
    command("new run.db --graph edges.csv")
    command("run run.db --budget 9 --jobs 3", *program("print('log'); print(a[0])"), "<{node}>")
    history = s2learn.load("run.db").history_
    assert sorted(history["label"]) == sorted(f"<{node}>" for node in nodes)
    assert not Path("hacked").exists()


def test_a_failing_program_stops_the_run_or_is_skipped():
    command("new run.db --axis x=0:1 --axis n=1:5:int --seed 0")
    flaky = program("print(int(a[1]) > 2) if float(a[0]) < 0.6 else sys.exit('diverged')")
    assert "status 1 at x=0." in (message := failure("run run.db -b 30", *flaky))
    assert message.endswith(": diverged")
    command("run run.db -b 30 -j 2 --on-error skip", *flaky)
    assert set(s2learn.load("run.db").history_["label"]) == {True, False, None}
    command("forget run.db --skipped")
    assert set(s2learn.load("run.db").history_["label"]) == {True, False}
    assert "took over" in failure(
        "run run.db -b 31 --timeout 0.2", *program("import time; time.sleep(9)")
    )


def running(seconds):
    command("new run.db --axis x=0:1")
    script = f"touch started/$0; while [ ! -e go ]; do sleep 0.02; done; sleep {seconds}; echo a"
    return in_flight(2, *shlex.split("-m s2learn run run.db -b 99 -j 2 -- sh -c"), script)


@pytest.mark.parametrize("number", STOP_SIGNALS)
def test_a_signal_lets_the_programs_in_flight_finish(number):
    with running(0.2) as process:
        os.killpg(process.pid, number)  # as a terminal does
        Path("go").touch()
        assert process.wait(60) == 128 + number
    assert s2learn.load("run.db").history_["label"].tolist() == ["a", "a"]


@pytest.mark.parametrize("number", STOP_SIGNALS[:2])
def test_a_second_signal_ends_the_programs(number):
    with running(600) as process:
        for _ in range(2):
            time.sleep(0.3)
            process.send_signal(number)
        process.wait(60)
        wait_until(lambda: not working_here(), 10)
    assert "0 answers (0 skipped), 0 pending" in command("status run.db")


def test_a_program_may_leave_something_running():
    command("new run.db --axis x=0:1")
    command("run run.db -b 2 --timeout 2 -- sh -c 'sleep 3 & echo done'")
    assert s2learn.load("run.db").history_["label"].tolist() == ["done", "done"]


def test_the_label_must_be_utf8_but_the_log_need_not():
    command("new run.db --axis x=0:1")
    write = "sys.stdout.buffer.write({!r})".format
    assert r"b'\xe9t\xe9' is not UTF-8" in failure("run run.db -b 1", *program(write(b"\xe9t\xe9")))
    command("run run.db -b 1", *program(write(b"\xff\n1%\r\x1b[1mvoil\xc3\xa0\n\x1b[0m\n")))
    assert s2learn.load("run.db").classes_.tolist() == ["voilà"]


def test_a_trailing_log_line_stops_the_run_early():
    command("new run.db --axis x=0:1")
    chatty = "run run.db -b 500 --on-error skip -- sh -c 'echo stable; echo finished at $0'"
    assert "first 20 calls each gave a new class" in failure(chatty)
    assert len(s2learn.load("run.db").history_) == 20


def test_listed_classes_hold_for_the_program():
    command("new run.db --axis x=0:1 --classes stable,unstable")
    assert "did you mean 'stable'" in failure("run run.db -b 5 -- sh -c 'echo stabel'")
    command("run run.db -b 2 -- sh -c 'echo STABLE'")
    assert s2learn.load("run.db").history_["label"].tolist() == ["stable"] * 2


def limited(size, line):
    """Run the command where no file can grow past `size`, as on a full disk."""
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
    words = [sys.executable, "-B", "-m", "s2learn", *shlex.split(line)]
    return subprocess.run(words, preexec_fn=limit, capture_output=True, text=True)


def test_on_a_full_disk_the_answers_are_printed():
    command("new run.db --axis x=0:1")
    result = limited(20_000, f"run run.db -b 2 -j 2 -- sh -c 'echo {'a' * 30_000}'")
    assert (result.returncode, "disk full" in result.stderr) == (1, True)
    Path("saved.csv").write_text(result.stdout)
    assert "2 added" in command("tell run.db saved.csv")


def test_a_failed_new_can_be_tried_again():
    assert "disk full" in limited(100, "new run.db --axis x=0:1").stderr
    assert list(Path().iterdir()) == []
    Path("run.db").touch()  # as after kill -9
    command("new run.db --axis x=0:1")


def test_the_history_replaces_only_what_the_journal_holds():
    command("new run.db --axis x=0:1 --seed 0")
    learner = s2learn.load("run.db")
    sheet = learner.ask_table(2)
    for cells in ({"label": ["1", "skip"]}, {"label": ["2", "1"], "note": ["=a, b", None]}, {}):
        learner.tell_table(sheet.assign(**cells))
        command("status run.db --history history.csv")
    for untold in ("x,label,note\n0.5,1,\n", Path("history.csv").read_text()[:-1] + "cloudy\n"):
        Path("mine.csv").write_text(untold)
        assert "may hold answers" in failure("status run.db --history mine.csv")
        assert Path("mine.csv").read_text() == untold


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("new run.db --axis x=0:1", "exists already"),
        ("new other.db", "one of --axis"),
        ("new other.db --axis x=1:0", "reversed"),
        ("new other.db --axis x=low:high", "NAME=LOW:HIGH"),
        ("new other.db --graph missing.csv", "missing.csv: No such file"),
        ("status missing.db", "no such journal"),
        ("status notes.txt", "not an s2learn journal"),
        ("ask run.db -n 0", "-n"),
        ("ask run.db -n 99999999", "at most"),
        ("ask run.db -o notes.txt", "exists"),
        ("tell run.db notes.txt", "notes.txt: there is no column named 'label'"),
        ("predict run.db", "no labels yet"),
        ("status run.db --history run.db", "that is the journal"),
        ("run run.db -b 5 no-such-program", "not found"),
        ("run run.db -b 5 echo {y}", "names none of x"),
        ("run run.db -b 5 echo {x} delay={dealy}", "{dealy} names none of x"),
        ("run run.db -b 5 -- sh -c 'echo {X}'", "{X} names none of x"),
        ("new other.db --axis x=0:1 --classes a", "two or more"),
    ],
)
def test_errors_are_one_line(line, cause):
    command("new run.db --axis x=0:1")
    Path("notes.txt").write_text("some notes\n" * 20)
    assert cause in failure(line)
    assert not Path("other.db").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_limits_are_refused_at_once_under_a_memory_cap():
    code = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
import pathlib, s2learn, scipy.sparse
def mtx(n):
    text = f"%%MatrixMarket matrix coordinate real general\\n{n} {n} 0\\n"
    pathlib.Path("g.mtx").write_text(text)
    s2learn.read_graph("g.mtx")
for attempt in [
    lambda: s2learn.LatticeActiveClassifier(10**9),
    lambda: s2learn.LatticeActiveClassifier(3, resolution=1000),
    lambda: s2learn.LatticeActiveClassifier(2).ask(10**9),
    lambda: s2learn.Graph(scipy.sparse.coo_array((10**9, 10**9))),
    lambda: mtx(10**12),
    lambda: mtx(10**8),
]:
    try:
        attempt()
    except ValueError:
        print("refused")
"""
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert result.stdout.split() == ["refused"] * 6


def test_every_kind_of_axis():
    axes = [
        "pH=3:9:step=0.1",
        "solver=A,B,C",
        "Zn=share",
        "Cu=0.1:0.9:share",
        "load=norm(10, scale=2)",
        "a=b=1:4:int",
    ]
    started = command(
        "new run.db --goal balanced --allowed 'pH < 8 or solver == \"A\"'",
        *(f"--axis={axis}" for axis in axes),
    )
    assert "solver one of 'A', 'B', 'C'; Zn a share of 1" in started
    command("run run.db -b 30", *program("print(float(a[0]) > 6 if a[1] in 'ABC' else 0 / 0)"))
    command("ask run.db -n 5 --at solver=b --at Zn=0,25")
    sheet = pd.read_csv("asks-1.csv", dtype={"pH": str})
    assert sheet[["solver", "Zn", "Cu"]].drop_duplicates().to_numpy().tolist() == [
        ["B", 0.25, 0.75]
    ]
    assert sheet["pH"].str.fullmatch(r"[3-7]\.\d").all()
    assert "pH from 3 to 12 in steps of 0.5" in command("bounds run.db --axis pH=3:12:step=0.5")
    assert "Importances: pH" in command("volumes run.db")
    assert "False" in command(
        "crossings run.db pH --at solver=A --at Zn=0.5 --at load=9 --at a=b=2"
    )
    grid = pd.read_csv(io.StringIO(command("predict run.db --grid 3")))
    assert s2learn.load("run.db").allows(grid).all()
    assert set(grid["solver"]) == set("ABC")
    for options in ("", "--surfaces", "--axes pH solver --at Zn=0.3"):
        assert "Saved" in command(f"plot run.db {options}")
    assert "did you mean 'pH'" in failure("new other.db --axis pH=3:9 --allowed 'pHH < 5'")
    assert "discrete" in failure("new other.db --axis n=poisson(3)")


@pytest.mark.parametrize(
    ("options", "code", "columns"),
    [
        ("--threshold 0.5", "print(x + y - 0.5)", ["predicted value"]),
        (
            "--threshold s=:1 --threshold d=-0.3:",
            "print(f's={x + y}, D = {x - y:e}')",
            ["predicted s", "predicted d", "fails"],
        ),
        (
            "--threshold s=:1",
            "import json; print(json.dumps({'ss': 9, 's': x + y}))",
            ["predicted s", "fails"],
        ),
        ("--level 0.6", "print('yes' if x + y < 1 else 'No')", ["chance of yes"]),
    ],
)
def test_programs_that_print_numbers_or_trials(options, code, columns):
    command(f"new run.db --axis x=0:1 --axis y=0:1 --seed 0 {options}")
    command("run run.db -b 25", *program(f"x, y = map(float, a); {code}"))
    table = pd.read_csv(io.StringIO(command("predict run.db --grid 4")))
    assert list(table)[4:] == columns
    assert table["prediction"].iloc[0] != table["prediction"].iloc[-1]
    if "fails" in columns:
        assert table["predicted s"].tolist() == pytest.approx(table["x"] + table["y"], abs=0.01)
        assert table["fails"].iloc[-1] == "s"
    assert "25 answers" in command("status run.db --history history.csv")
    assert "0 added" in command("tell run.db history.csv")
    command("plot run.db")
    assert "unstable" in failure("run run.db -b 26", *program("print('unstable')"))


def test_values_that_are_missing_or_unclear():
    for name in ("a", "b"):
        command(f"new {name}.db --axis x=0:1 --threshold s=:1 --threshold t=0:1")
    Path("told.csv").write_text("x,s,t\n0.5,5,skip\n0.2,0.5,0.5\n0.1,skip,\n")
    command("tell a.db told.csv")
    assert "s at most 1; t at least 0 and at most 1" in command("status a.db --history all.csv")
    assert "3 added" in command("tell b.db all.csv")
    pd.testing.assert_frame_equal(s2learn.load("a.db").history_, s2learn.load("b.db").history_)
    assert "or thousands" in failure("run a.db -b 9", *program("print('s=1,200 t=0')"))
