"""How asks are shared among pages, on a clock that the test moves."""

from types import SimpleNamespace

import networkx as nx
import pytest

import s2learn
from s2learn import GraphActiveClassifier, LatticeActiveClassifier
from s2learn.web import desk as module
from s2learn.web.desk import Desk
from s2learn.web.leases import GRACE, SILENCE

pytestmark = pytest.mark.usefixtures("in_a_folder")


@pytest.fixture
def wait(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now, time_ns=lambda: 0)
    monkeypatch.setattr(module, "time", clock)

    def wait(desk, seconds):
        clock.now += seconds + 1
        desk.tidy()

    return wait


def take(desk, page, **more):
    [card] = desk.sync({"page": page, "more": 1} | more)["cards"]
    return card


def path_learner():
    learner = GraphActiveClassifier(nx.path_graph(50), journal="c.db", random_state=0)
    return learner.run(lambda node: node > 20, 4)


def test_pages_and_programs_never_share_an_ask(wait):
    desk = Desk(path_learner(), None)
    [own] = desk.ask({})
    ann, bob = take(desk, "ann"), take(desk, "bob")
    assert len({str(own["node"]), ann["item"]["node"], bob["item"]["node"]}) == 3
    assert desk.sync({"page": "bob", "holds": [bob["id"], ann["id"]]})["lost"] == [ann["id"]]


def test_an_ask_comes_back_from_a_page_that_closes_or_falls_silent(wait):
    desk = Desk(learner := path_learner(), None)
    first = take(desk, "ann")
    desk.sync({"page": "ann"})
    assert take(desk, "bob") == first
    wait(desk, SILENCE)
    assert take(desk, "cy") == first
    desk.sync({"page": "cy"})
    wait(desk, GRACE)
    assert len(learner.pending_) == 0
    assert not s2learn.load("c.db").read_only_


def test_an_experiment_that_outlasts_its_page_can_still_be_told(wait):
    desk = Desk(learner := LatticeActiveClassifier(2, journal="c.db"), None)
    card = take(desk, "ann")
    wait(desk, SILENCE)
    wait(desk, GRACE)
    assert desk.sync({"page": "ann", "holds": [card["id"]]})["lost"] == []
    desk.sync({"page": "ann", "answer": {"id": card["id"], "label": "gel"} | card["item"]})
    assert learner.history_.astype(str).to_dict("records") == [card["item"] | {"label": "gel"}]


def test_an_audit_waits_for_a_page_and_shows_no_hint(wait):
    learner = path_learner()
    learner.ask(1, audit=True)
    desk = Desk(learner, None)
    desk.audit({"n": 1})
    wait(desk, 10 * SILENCE)
    cards = [take(desk, page) for page in "abc"]
    assert [(card["audit"], "neighbours" in card) for card in cards] == [
        *[(True, False)] * 2,
        (False, True),
    ]
