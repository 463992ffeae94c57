"""The four calls, as a program makes them."""

import io
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import networkx as nx
import numpy as np
import pandas as pd
import psutil
import pytest
from processes import wait_until
from serving import serving

import s2learn
from s2learn import Choice, GraphActiveClassifier, LatticeActiveClassifier, TableActiveClassifier

pytestmark = pytest.mark.usefixtures("in_a_folder")


def label_by(server, oracle, count, column="label"):
    for _ in range(count):
        [ask] = server.call("/api/ask", {})
        assert server.call("/api/tell", [{"id": ask["id"], column: oracle(ask)}])["added"] == 1


def test_a_box_over_http_is_the_box_in_python():
    bounds = {"T": (300, 900), "gas": Choice("air", "argon")}
    LatticeActiveClassifier(bounds, journal="c.db", random_state=0).close()
    twin = LatticeActiveClassifier(bounds, random_state=0)
    with serving("c.db") as server:
        blank = {"answers": 0, "pending": 0, "classes": [], "estimated_error": None}
        assert server.call("/api/status") == blank
        for _ in range(8):
            asks = server.call("/api/ask", {"n": 4})
            assert asks == twin.ask_table(4).to_dict("records")
            told = [ask | {"label": "melt" if ask["T"] > 600 else "solid"} for ask in asks]
            assert server.call("/api/tell", told)["added"] == twin.tell_table(told).added == 4
        retried = server.call("/api/tell", told)
        assert (retried["added"], retried["known"]) == (0, 4)
        assert server.call("/api/status") == blank | {
            "answers": 32,
            "classes": ["melt", "solid"],
            "estimated_error": pytest.approx(twin.estimate_error()),
        }
        [found] = server.call("/api/predict", [{"gas": "air", "T": 850}])
        assert (found["T"], found["prediction"]) == (850, "melt")
        assert found["probability"] > 0.9
        held = server.call("/api/ask", {"n": 2, "at": {"gas": "argon"}})
        assert [ask["gas"] for ask in held] == ["argon"] * 2
        assert server.call("/api/ask", {"n": None}) == held
        assert server.call("/api/tell", [])["added"] == 0


@pytest.mark.skipif(not shutil.which("curl"), reason="it needs curl")
def test_the_calls_in_the_guide_reply_with_the_fields_that_it_shows():
    guide = (Path(__file__).parents[2] / "docs" / "calls.md").read_text("utf-8")
    LatticeActiveClassifier({"T": (300, 900), "minutes": (5, 60)}, journal="c.db").close()
    calls = re.findall(r"^\$ (.*)\n(.*)", guide, re.MULTILINE)
    assert len(calls) == 4
    with serving("c.db") as server:
        for line, shown in calls:
            line = line.replace("$S2LEARN_TOKEN", server.token).replace(":8520", f":{server.port}")
            reply = subprocess.check_output([*shlex.split(line), "--noproxy", "*"], text=True)
            assert re.findall(r'"(\w+)":', reply) == re.findall(r'"(\w+)":', shown)


def test_equal_trials_without_an_id_all_count():
    LatticeActiveClassifier(1, level=0.75, journal="c.db").close()
    with serving("c.db") as server:
        for outcome in ("yes", "yes", "no", "yes"):
            assert server.call("/api/tell", {"x0": 0.1, "label": outcome})["added"] == 1


def test_numbers_are_told_against_a_threshold():
    LatticeActiveClassifier(2, threshold=1, journal="c.db", random_state=0).close()
    with serving("c.db") as server:
        label_by(server, lambda ask: ask["x0"] + ask["x1"], 15, "value")
        [found] = server.call("/api/predict", {"x0": 0.9, "x1": 0.8})
        assert found["prediction"] is True
        assert found["predicted value"] == pytest.approx(1.7, abs=0.1)


@pytest.mark.parametrize(
    "graph", [nx.path_graph(40), nx.grid_2d_graph(40, 2)], ids=["ints", "pairs"]
)
def test_an_id_is_an_asks_even_where_nodes_are_numbers(graph):
    GraphActiveClassifier(graph, journal="c.db", random_state=0).close()
    with serving("c.db") as server:
        label_by(server, lambda ask: bool(np.ravel(ask["node"])[0] > 25), 14)
        ends = [min(graph), max(graph)]
        found = server.call("/api/predict", ends)
        assert [row["prediction"] for row in found] == [False, True]
        assert [row["node"] for row in found] == np.array(ends).tolist()


def test_a_table_shows_its_rows_predicts_new_ones_and_is_downloaded():
    table = pd.DataFrame(
        {
            "mass": np.linspace(1, 9, 200),
            "seen": pd.Timestamp("2024"),
            "gap": [np.nan, np.inf] * 100,
        },
        [f"=r{row}" for row in range(200)],
    )
    TableActiveClassifier(table, journal="c.db", random_state=0).close()
    with serving("c.db") as server:
        label_by(server, lambda ask: "light" if ask["mass"] < 4 else "heavy", 15)
        assert server.call("/api/predict", ["=r3"])[0]["prediction"] == "light"
        assert server.call("/api/predict", [{"mass": 8.5}])[0]["prediction"] == "heavy"
        predictions, history = (
            pd.read_csv(io.BytesIO(server.client.get(f"/page/{name}.csv").content))
            for name in ("predictions", "history")
        )
    assert predictions["node"].tolist() == [f"'{node}" for node in table.index]
    assert np.mean((predictions["prediction"] == "light") == (table["mass"] < 4).to_numpy()) > 0.97
    assert len(history) == 15


def test_it_shares_the_journal_with_other_processes():
    with LatticeActiveClassifier(2, journal="c.db") as writer, serving("c.db") as server:
        writer.run(lambda x: x[0] > 0.5, 10)
        assert server.call("/api/status")["answers"] == 10
        refused = server.client.post("/api/ask")
        assert refused.status_code == 409
        assert "another process is writing" in refused.json()["error"]
        writer.hand_over()
        [ask] = server.call("/api/ask", {})
        assert writer.read_only_
        server.call("/api/tell", {"id": ask["id"], "label": True})
        wait_until(lambda: not writer.read_only_)
        assert len(writer.run(lambda x: x[0] > 0.5, 20).history_) == 20


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_it_leaves_no_process_behind(ending):
    LatticeActiveClassifier(2, journal="c.db").run(lambda x: x[0] > 0.5, 10).close()
    with serving("c.db") as server:
        assert server.client.get("/page/classes.png").content.startswith(b"\x89PNG")
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(ending)
        assert server.process.wait(20) == (0 if ending == signal.SIGINT else -ending)

    def is_alive(child):
        with suppress(psutil.NoSuchProcess):
            return child.status() != psutil.STATUS_ZOMBIE

    assert children
    wait_until(lambda: not any(map(is_alive, children)))


def test_every_acknowledged_answer_is_stored_once_through_twenty_kills():
    LatticeActiveClassifier(2, journal="c.db", method="random").close()
    acknowledged, over, random = {}, threading.Event(), np.random.default_rng(0)

    def client(url, token):
        def post(path, body):
            while not over.is_set():
                with suppress(httpx.TransportError):
                    return http.post(path, json=body).raise_for_status().json()
                time.sleep(0.05)
            return None

        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
            while asks := post("/api/ask", {}):
                [ask] = asks
                answer = {"id": ask["id"], "label": ask["x0"] > 0.5, "ask": ask["id"]}
                if post("/api/tell", [answer]):
                    acknowledged[ask["id"]] = (ask["x0"], answer["label"])

    with serving("c.db") as first:
        same = "--port", first.port, f"--token={first.token}"
    with ThreadPoolExecutor(8) as pool:
        clients = [pool.submit(client, first.client.base_url, first.token) for _ in range(8)]
        try:
            for _ in range(20):
                with serving("c.db", *same):
                    enough = len(acknowledged) + random.integers(3, 20)
                    wait_until(lambda enough=enough: len(acknowledged) >= enough)
        finally:
            over.set()
    assert [each.result() for each in clients] == [None] * 8
    history = s2learn.load("c.db").history_.set_index("ask")
    assert history.index.is_unique
    assert {ask: tuple(history.loc[ask, ["x0", "label"]]) for ask in acknowledged} == acknowledged


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["none.db"], "no such journal"), (["c.db", "--token", "a b"], "12 to 200 letters")],
)
def test_it_says_why_it_cannot_start(arguments, cause):
    command = [sys.executable, "-m", "s2learn", "serve", *arguments]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stdout) == (1, "")
    assert cause in ended.stderr
