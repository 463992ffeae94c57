"""The longest that Ctrl-C would have to wait, at any moment of a long call. It should be under 1 s.

A timer's signal comes every 20 ms, and the gaps between its handler's turns are measured.
"""

import signal
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import parser, planted_communities, show
from scipy import sparse
from sklearn.datasets import make_blobs

import s2learn
from s2learn import GraphActiveClassifier, LatticeActiveClassifier, TableActiveClassifier
from s2learn.experiments import BOUNDARIES


def listened(function, *arguments):
    turns = [(time.perf_counter(), "")]

    def note(_, frame):
        turns.append(
            (time.perf_counter(), f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}")
        )

    signal.signal(signal.SIGALRM, note)
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    function(*arguments)
    signal.setitimer(signal.ITIMER_REAL, 0)
    times, places = zip(*turns, (time.perf_counter(), "the end"), strict=True)
    gaps = np.diff(times)
    return {"s": gaps.sum(), "longest wait": gaps.max(), "in": places[gaps.argmax() + 1]}


def jobs(folder):
    random = np.random.default_rng(0)
    ball, points = BOUNDARIES["ball6"], random.random((10**6, 6))
    box = LatticeActiveClassifier(6, random_state=0)
    yield "box: tell and ask", lambda: box.tell(points[:5000], ball(points[:5000])).ask(100)
    yield "box: predict_proba", box.predict_proba, points
    yield "box: volumes", box.volumes
    values = LatticeActiveClassifier(6, threshold=1, random_state=0)
    yield "box: values", lambda: values.tell(points[:400], points[:400].sum(axis=1) / 3).ask()

    graph, labels = planted_communities(10**6)
    edges = pd.DataFrame({"source": graph.row, "target": graph.col})
    edges.to_csv(folder / "edges.csv", index=False)
    yield "read_graph", s2learn.read_graph, folder / "edges.csv"
    for method in "auto", "s2":
        learner = GraphActiveClassifier(graph, method=method, random_state=0)
        yield f"{method}: run", learner.run, labels.take, 100
        yield f"{method}: ask", learner.ask, 2000
        yield f"{method}: predict_proba", learner.predict_proba
    yield "SelectiveSampler", lambda: s2learn.SelectiveSampler(graph).run(range(10**6), labels)
    graph, labels = planted_communities(200_000)
    yield "cut_complexity", s2learn.cut_complexity, graph, labels
    yield "spectral_basis, a network", s2learn.spectral_basis, graph, 30
    path = sparse.eye_array(700, k=1)
    yield "spectral_basis, a mesh", s2learn.spectral_basis, sparse.kronsum(path, path), 30

    rows, labels = make_blobs(200_000, 30, centers=5, cluster_std=6, random_state=0)
    yield "knn_graph, 30 columns", s2learn.knn_graph, rows[:100_000]
    yield "knn_graph, 8 columns", s2learn.knn_graph, rows[:, :8]
    table = TableActiveClassifier(rows, random_state=0)
    yield "table: tell and ask", lambda: table.tell(range(5000), labels[:5000]).ask()
    yield "table: predict_proba", table.predict_proba


def main():
    parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        show([{"job": name} | listened(*job) for name, *job in jobs(Path(folder))])


if __name__ == "__main__":
    main()
