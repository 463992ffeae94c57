"""The page, in headless Chromium. Set S2LEARN_SCREENSHOTS to a folder to keep what it shows."""

import os
import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from processes import wait_until
from serving import serving
from sklearn.datasets import load_digits

import s2learn
from s2learn import GraphActiveClassifier, LatticeActiveClassifier, TableActiveClassifier

pytestmark = pytest.mark.usefixtures("in_a_folder")
expect.set_options(timeout=30_000)

SCRIPT = "<script>window.ran=1</script><img src=x onerror=window.ran=1>"
PHRASES = {
    "billing": ["I was charged twice", "the invoice is wrong", "my refund has not come"],
    "delivery": ["the parcel is late", "the courier left it in the rain", "tracking has stopped"],
    "login": ["my password is refused", "the reset link has expired", "I am locked out"],
}


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("install Chromium to test the page")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a page. It must raise no error, and fetch nothing from anywhere else."""
    contexts, faults = [], []

    def visit(server, **options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1180, "height": 760}} | options)
        )
        page, own = contexts[-1].new_page(), (str(server.client.base_url), "blob:", "data:")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        page.goto(server.url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def snap(page, name):
    if folder := os.environ.get("S2LEARN_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def card_on(page):
    """The name of the row or node, once one is on show."""
    return page.locator("#card[data-id] h2").evaluate("h2 => h2.firstChild.data").split()[1]


def saved(page, count):
    expect(page.locator("#tally")).to_contain_text(f"{count} answer")


def drawn(page):
    for name in ("classes", "progress"):
        expect(page.locator(f"#{name}-png")).to_be_visible()
        expect(page.locator(f"#{name}-png")).not_to_have_js_property("naturalWidth", 0)


def tickets(count=400):
    random = np.random.default_rng(0)
    topics = pd.Series(random.choice(list(PHRASES), count), [f"T{n}" for n in range(count)])
    pairs = (random.permutation(PHRASES[topic])[:2] for topic in topics)
    texts = [f"Hello, about order {random.integers(10**5)}: {a}, and {b}." for a, b in pairs]
    columns = {"message": texts, "channel": random.choice(["mail", "chat"], count)}
    return pd.DataFrame(columns, topics.index), topics


def test_thirty_texts_by_key_with_an_undo_and_a_reload(visit):
    table, topics = tickets()
    TableActiveClassifier(table, journal="tickets.db", random_state=0).close()
    with serving("tickets.db") as server:
        page, told = visit(server), []
        for _ in range(30):
            told.append(node := card_on(page))
            expect(page.locator(".prose")).to_have_text(table.loc[node, "message"])
            if len(told) == 5:
                page.keyboard.type("#hard to say\n")
            if topics[node] in topics[told[:-1]].tolist():
                page.keyboard.press(topics[node][0])
            else:
                page.keyboard.type(f"/{topics[node]}\n")
                saved(page, len(told))
        saved(page, 30)
        expect(page.locator("#suggestion")).to_contain_text(f"Suggested: {topics[card_on(page)]}")
        snap(page, "texts")
        page.keyboard.press("ArrowLeft")
        saved(page, 29)
        assert card_on(page) == told[-1]
        page.reload()
        assert card_on(page) == told[-1]
        history = s2learn.load("tickets.db").history_
        assert history["node"].tolist() == told[:29]
        assert history["label"].tolist() == topics[told[:29]].tolist()
        assert history["note"].dropna().to_dict() == {4: "hard to say"}

        page.keyboard.press("ArrowRight")
        saved(page, 30)
        assert pd.isna(s2learn.load("tickets.db").history_["label"].iloc[-1])
        page.click("#to-watch")
        drawn(page)
        page.click("#start-audit")
        while not page.locator("#card[data-id] .tag").count():
            page.keyboard.press(topics[card_on(page)][0])
            card_on(page)
        ask = page.locator("#card").get_attribute("data-id")
        assert server.call(f"/page/suggestions/{ask}") == []
        expect(page.locator("#suggestion")).to_be_empty()


def test_the_example_labels_images_by_touch(visit):
    example = Path(__file__).parents[2] / "examples" / "serve_digits.py"
    digits = load_digits().target
    with serving(program=[example]) as server:
        page = visit(
            server, viewport={"width": 820, "height": 1100}, has_touch=True, is_mobile=True
        )
        for _ in range(25):
            row = int(card_on(page))
            expect(page.locator("#card img")).to_have_js_property("naturalWidth", 32)
            page.locator("#classes button").nth(int(digits[row])).tap()
        saved(page, 25)
        snap(page, "digits")
        page.click("#to-watch")
        drawn(page)
        snap(page, "digits-watch")
    assert s2learn.load("digits/digits.db").score(y=digits) > 0.8


def test_it_follows_another_process_and_then_corrects_a_suspect(visit):
    def phase(point):
        return "melt" if point["T"] > 500 + 60 * point["P"] else "solid"

    with (
        LatticeActiveClassifier(
            {"T": (300, 900), "P": (0, 5)}, journal="c.db", random_state=0
        ) as run,
        serving("c.db") as server,
    ):
        page = visit(server)
        expect(page.locator("#read-only")).to_be_visible()
        run.run(phase, 20)
        drawn(page)
        first = page.locator("#classes-png").get_attribute("src")
        run.run(phase, 80).tell({"T": [850], "P": [0.5]}, ["solid"])
        saved(page, 81)
        suspect = page.locator("#suspects form").filter(has_text="T 850")
        expect(suspect.locator("button")).to_be_disabled()
        expect(page.locator("#classes-png")).not_to_have_attribute("src", first)
        snap(page, "following")
        run.close()
        suspect.locator("select").select_option("melt")
        suspect.locator("button").press("Enter")
        expect(suspect).to_have_count(0)
        with page.expect_download() as download:
            page.click("text=History")
        assert pd.read_csv(download.value.path()).iloc[-1].tolist() == [850, 0.5, "melt"]


def test_numbers_are_typed_and_a_bad_one_comes_back(visit):
    limits = {"stress": (None, 160), SCRIPT: (1e4, None)}
    LatticeActiveClassifier(
        {"width": (1, 9), SCRIPT * 2: (0, 1)}, threshold=limits, journal="c.db"
    ).close()
    with serving("c.db") as server:
        page = visit(server)
        assert card_on(page) == "1"
        page.keyboard.type("12o")
        page.keyboard.press("Tab")
        page.keyboard.type("2e4\n")
        expect(page.locator("#refusal")).to_contain_text("12o")
        snap(page, "numbers")
        page.locator("#numbers input").first.fill("120,5")
        page.keyboard.press("Enter")
        saved(page, 1)
        assert card_on(page) == "2"
        page.click("#to-watch")
        drawn(page)
        expect(page.locator("#domain")).to_contain_text(SCRIPT)
        assert page.evaluate("window.ran") is None
    assert s2learn.load("c.db").history_.iloc[0, 2:].tolist() == [120.5, 2e4, True]


def test_markup_stays_text_and_many_classes_are_searched(visit):
    classes = [SCRIPT, *(f"{a} {b}" for a in ("card", "cash", "loan") for b in range(10))]
    table = pd.DataFrame({SCRIPT: [f"{SCRIPT} {n} is here" for n in range(60)]})
    table.index = [f"<b>{n}" for n in range(60)]
    TableActiveClassifier(table, classes=classes, journal="c.db").close()
    with serving("c.db") as server:
        page = visit(server)
        assert card_on(page).startswith("<b>")
        expect(page.locator(".prose")).to_contain_text(SCRIPT)
        page.keyboard.type("ca 7")
        expect(page.locator("#classes button")).to_have_text(["Entercard 7", "cash 7"])
        snap(page, "search")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        card_on(page)
        page.keyboard.type("onerror\n")
        saved(page, 2)
        page.click("#to-watch")
        drawn(page)
        expect(page.locator("#counts")).to_contain_text(SCRIPT)
        assert page.evaluate("window.ran") is None
        assert page.locator("body script, body img[src=x]").count() == 0
    assert s2learn.load("c.db").history_["label"].tolist() == ["cash 7", SCRIPT]


def test_two_people_label_a_graph_through_a_restart(visit):
    club = nx.karate_club_graph()
    with GraphActiveClassifier(club, journal="c.db", random_state=0) as learner:
        learner.run(lambda node: club.nodes[node]["club"], 12)
    known = dict(learner.history_.to_numpy())
    with serving("c.db") as server:
        ann, bob = visit(server), visit(server)
        left, kept = card_on(ann), int(card_on(bob))
        assert int(left) != kept
        labelled = [str(node) for node in club[kept] if node in known]
        assert sorted(bob.locator("#card dt").all_text_contents()) == sorted(labelled)
        snap(bob, "graph")
        ann.goto("about:blank")
        assert card_on(visit(server)) == left
    bob.keyboard.press("o")
    expect(bob.locator("#trouble")).to_contain_text("Not yet saved: 1")
    with serving("c.db", "--port", server.port, f"--token={server.token}"):
        wait_until(lambda: len(s2learn.load("c.db").history_) == 13)
        expect(bob.locator("#trouble")).to_be_hidden()
    assert s2learn.load("c.db").history_.iloc[-1].tolist() == [kept, "Officer"]


def test_typing_means_the_same_however_fast_and_whatever_others_add(visit):
    with TableActiveClassifier(tickets()[0], journal="c.db") as learner:
        learner.tell([f"T{n}" for n in range(20)], ["card", "cash", *(f"k{n}" for n in range(18))])
    with serving("c.db") as server:
        page = visit(server)
        card_on(page)
        page.keyboard.type("/card\n/cash")
        card_on(page)
        page.keyboard.press("Enter")
        saved(page, 22)
        expect(page.locator("#suggestion")).to_contain_text("Suggested")
        page.keyboard.type("z\n")
        expect(page.locator("#refusal")).to_have_text("No class has the key z.")
        server.call("/api/tell", [{"id": server.call("/api/ask", {})[0]["id"], "label": "new"}])
        saved(page, 23)
        page.keyboard.press("a")
        card_on(page)
        page.keyboard.type("/card\n")
        saved(page, 25)
    labels = s2learn.load("c.db").history_["label"][20:]
    assert labels.tolist() == ["card", "cash", "new", "cash", "card"]
