"""The page and the calls, beside the same ask and tell in Python, with the same journal.

It needs the extra `test`, and Chromium.
"""

import shutil
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from common import parser, seconds, show
from playwright.sync_api import sync_playwright
from sklearn.datasets import make_classification

from s2learn import LatticeActiveClassifier, TableActiveClassifier
from s2learn.experiments import BOUNDARIES

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import serving

READING = 0.3  # seconds that a very quick person spends on an item
KEY_TO_CARD = """key => new Promise(resolve => {
  const card = document.getElementById("card"), start = performance.now();
  dispatchEvent(new KeyboardEvent("keydown", {key}));
  const look = () =>
    card.dataset.id ? resolve(performance.now() - start) : requestAnimationFrame(look);
  requestAnimationFrame(look);
})"""


@contextmanager
def drawing(server):
    """As a page on Watch does, but with no pause between pictures."""
    over = threading.Event()

    def watch():
        while not over.is_set():
            for name in ("judgement", "classes.png", "progress.png"):
                server.client.get(f"/page/{name}", timeout=None).raise_for_status()

    (watcher := threading.Thread(target=watch)).start()
    yield
    over.set()
    watcher.join()


def summary(name, milliseconds, baseline):
    row = {"what": name, "mean, ms": np.mean(milliseconds)}
    row |= {f"{q}%": np.percentile(milliseconds, q) for q in (50, 95, 100)}
    return row | {"Python, ms": 1000 * baseline}


def keys(folder, size, count):
    rows, labels = make_classification(size, 64, n_informative=16, n_classes=10, random_state=0)
    options = {"table": pd.DataFrame(rows), "classes": range(10), "random_state": 0}
    with TableActiveClassifier(**options, journal=folder / f"own {size}.db") as own:
        baseline = seconds(own.run(labels.__getitem__, 10).run, labels.__getitem__, 10 + count)
    with TableActiveClassifier(**options, journal=(journal := folder / f"{size}.db")) as learner:
        learner.run(labels.__getitem__, 10)
    with serving(journal) as server, sync_playwright() as playwright, drawing(server):
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(server.url)
        page.wait_for_selector("#tally:has-text('2 pending')", timeout=120_000)
        waits = []
        for _ in range(count):
            time.sleep(READING)
            row = int(page.inner_text("#card h2").split()[1])
            waits.append(page.evaluate(KEY_TO_CARD, str(labels[row])))
    return summary(f"key to next item, {size:,} rows", waits, baseline / count)


def calls(folder, held, count):
    wavy, journal = BOUNDARIES["wavy"], folder / f"box {held}.db"
    with LatticeActiveClassifier(2, random_state=0, journal=journal) as learner:
        learner.run(wavy, held)
        shutil.copy(journal, served := journal.with_suffix(".served"))
        baseline = seconds(learner.run, wavy, held + count)

    def ask_and_tell():
        [ask] = server.call("/api/ask", {})
        server.call("/api/tell", [ask | {"label": bool(wavy(np.array([ask["x0"], ask["x1"]])))}])

    with serving(served) as server, drawing(server):
        ask_and_tell()
        waits = [1000 * seconds(ask_and_tell) for _ in range(count)]
    return summary(f"ask and tell, after {held:,} answers", waits, baseline / count)


def main():
    options = parser(__doc__)
    options.add_argument("part", choices=["keys", "calls"])
    with tempfile.TemporaryDirectory() as name:
        if options.parse_args().part == "keys":
            show([keys(Path(name), size, 100) for size in (10_000, 100_000)])
        else:
            show([calls(Path(name), held, 500) for held in (100, 3000)])


if __name__ == "__main__":
    main()
