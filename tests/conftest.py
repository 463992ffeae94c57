import os
import signal
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from hypothesis import settings
from processes import STOP_SIGNALS

import s2learn
from s2learn import _core

matplotlib.use("Agg")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def signals_as_in_a_terminal():
    """A background job ignores SIGINT and nohup ignores SIGHUP, as their children then do."""
    for number in STOP_SIGNALS:
        interrupt = number == signal.SIGINT
        signal.signal(number, signal.default_int_handler if interrupt else signal.SIG_DFL)


@pytest.fixture
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=_core.instruction_sets())
def instruction_set(request):
    _core.use_instruction_set(request.param)
    yield
    _core.use_instruction_set(_core.instruction_sets()[0])


@pytest.fixture
def data():
    """The folder of published graphs, which is not part of the repository."""
    folder = Path(os.environ.get("S2LEARN_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set S2LEARN_DATA to a folder of the published graphs")
    return folder


@pytest.fixture
def published(data):
    def load(name):
        graph = s2learn.Graph(pd.read_csv(data / name / "edges.csv"))
        labels = pd.read_csv(data / name / "labels.csv", index_col="node")["label"]
        return graph, labels.loc[graph.nodes]

    return load
