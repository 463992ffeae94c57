import io
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import s2learn
from s2learn.cli import main


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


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


def test_labelling_a_table_of_features():
    rows = [
        f"{name}{i};{x + i / 10};a note".replace(".", ",")
        for name, x in [("a", 0), ("b", 50)]
        for i in range(9)
    ]
    Path("things.csv").write_text("\n".join(["Things", "Name;size;notes", *rows]))
    assert "row 3: notes is 'a note'" in failure("new run.db --features things.csv")
    assert "18 nodes" in command("new run.db --features things.csv --ignore notes -k 3")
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


def test_ctrl_c_lets_the_programs_in_flight_finish():
    command("new run.db --axis x=0:1")
    slow = program("import time; open(a[0], 'w'); time.sleep(1); print('a')")
    line = [sys.executable, "-m", "s2learn", "run", "run.db", "-b", "99", "-j", "2", *slow]
    with subprocess.Popen(line, start_new_session=True) as process:
        while len(list(Path().glob("0.*"))) < 2 and process.poll() is None:
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    assert process.returncode == 130
    assert len(s2learn.load("run.db").history_) == len(list(Path().glob("0.*")))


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
