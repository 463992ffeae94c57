"""A learner in a notebook."""

import re
from base64 import b64decode

import networkx as nx
import pandas as pd
import pytest
from IPython.display import DisplayHandle

from s2learn import GraphActiveClassifier, LatticeActiveClassifier
from s2learn.report import notebook


def side(x):
    return "<b>$in$" if x[0] + x[1] ** 2 < 0.7 else "out"


def test_a_summary_has_the_counts_and_a_picture_and_keeps_text_as_text():
    learner = LatticeActiveClassifier(2, random_state=0)
    assert "<img" not in learner._repr_html_()
    html = learner.run(side, 30)._repr_html_()
    assert "30 answers" in html
    assert f"{100 * learner.estimate_error():.2g}% of the volume" in html
    assert "&lt;b&gt;$in$" in html
    assert b64decode(re.search('base64,(.*?)"', html)[1]).startswith(b"\x89PNG")


@pytest.mark.parametrize("on_a_graph", [False, True])
def test_a_live_run_redraws_one_output_and_asks_the_same(monkeypatch, on_a_graph):
    shown = []
    for verb in ("display", "update"):
        monkeypatch.setattr(
            DisplayHandle, verb, lambda _, data, raw, v=verb: shown.append((v, data))
        )
    monkeypatch.setattr(notebook, "LEAST_PAUSE", 0)
    monkeypatch.setattr(notebook, "PAUSE_PER_DRAWING", 0)

    def history(live):
        if on_a_graph:
            learner = GraphActiveClassifier(nx.path_graph(60), random_state=0)
            return learner.run(lambda node: node > 17, 8, live=live).history_
        return LatticeActiveClassifier(2, random_state=0).run(side, 8, live=live).history_

    pd.testing.assert_frame_equal(history(True), history(False))
    assert [verb for verb, _ in shown] == ["display"] + ["update"] * 9
    assert "3 answers" in shown[3][1]["text/html"]
