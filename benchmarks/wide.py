"""Every public feature, at a usual size and at ten times that. A ratio far above 10 is a gap.

The inputs are used nowhere else. It needs the extra `test`.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import parser, seconds, show
from matplotlib.figure import Figure
from sklearn.datasets import make_blobs

import s2learn
from s2learn import plot

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import serving


def drawn(draw, learner):
    draw(learner, (figure := Figure()).subplots())
    figure.draw_without_rendering()


def shared(learner, oracle, budget, X, journal):
    """Each job is a name, a function and its arguments. They run in order."""
    yield "first ask", lambda: learner.release(learner.ask())
    yield "run", learner.run, oracle, budget
    yield "predict one", learner.predict, X[:1]
    yield "predict_proba", learner.predict_proba, X
    yield "estimate_error", learner.estimate_error
    yield "suspects", learner.suspects
    yield "error_history", learner.error_history, 4
    yield "ask a tenth more", learner.ask_table, budget // 10
    yield "forget and ask", lambda: learner.forget(learner.history_[:1]).ask()
    learner.close()
    yield "load", s2learn.load, journal
    for verb, *options in (["status"], ["predict", "-o", journal.with_suffix(".csv")]):
        command = [sys.executable, "-m", "s2learn", verb, journal, *options]
        yield f"command: {verb}", subprocess.check_output, command
    with serving(journal) as server:
        yield "page: first ask", server.call, "/api/ask", {}
        yield "page: first picture", server.client.get, "/page/classes.png"


def box(scale, journal):
    def phase(x):
        return int(x[0] + 0.3 * np.sin(5 * x[1]) > 0.6) + int(x[1] * x[2] > 0.4)

    learner = s2learn.LatticeActiveClassifier(3, journal=journal, random_state=0)
    yield from shared(
        learner, phase, 200 * scale, np.random.default_rng(0).random((20_000 * scale, 3)), journal
    )
    yield "volumes", learner.volumes
    yield "importances_", lambda: learner.importances_
    yield "crossings", learner.crossings, "x0", {"x1": 0.5, "x2": 0.5}
    yield "boundary", learner.boundary
    yield "largest_gap", learner.largest_gap
    yield "plot.probability", drawn, plot.probability, learner


def graph(scale, journal):
    rows, labels = make_blobs(5000 * scale, 6, centers=12, cluster_std=2.5, random_state=0)
    yield "knn_graph", s2learn.knn_graph, rows
    network = s2learn.knn_graph(rows)
    learner = s2learn.GraphActiveClassifier(network, journal=journal, random_state=0)
    yield from shared(learner, labels.take, 200, network.nodes, journal)
    yield "cut_complexity", s2learn.cut_complexity, network, labels
    yield "spectral_basis", s2learn.spectral_basis, network, 30
    sampler = s2learn.SelectiveSampler(network, query_rate=0.05, random_state=0)
    yield "SelectiveSampler.run", sampler.run, network.nodes, labels


def table(scale, journal):
    rows, labels = make_blobs(5000 * scale, 12, centers=5, cluster_std=6, random_state=0)
    frame = pd.DataFrame(rows).assign(site=(rows[:, 0] // 6).astype(int).astype(str))
    frame["site"] += " street"
    learner = s2learn.TableActiveClassifier(frame, journal=journal, random_state=0)
    yield from shared(learner, labels.take, 100, frame.index, journal)
    yield "predict new rows", learner.predict, frame


def main():
    options = parser(__doc__)
    options.add_argument("kind", choices=["box", "graph", "table"])
    jobs, times = globals()[options.parse_args().kind], {}
    with tempfile.TemporaryDirectory() as folder:
        for scale in (1, 10):
            for name, *job in jobs(scale, Path(folder) / f"{scale}.db"):
                times.setdefault(name, []).append(seconds(*job))
    show(
        {"job": n, "usual, s": a, "ten times, s": b, "ratio": b / a} for n, (a, b) in times.items()
    )


if __name__ == "__main__":
    main()
