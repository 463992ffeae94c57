"""The slowest jobs, beside an earlier release, each in a process of its own.

`--release` is the Python of an environment in which that release is installed.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import load, parser, planted_communities, seconds, show

import s2learn
from s2learn import GraphActiveClassifier, LatticeActiveClassifier
from s2learn.experiments import BOUNDARIES


def first_ask(folder, data):
    graph, labels = planted_communities(10**6)
    learner = GraphActiveClassifier(graph, random_state=0)
    return seconds(learner.ask), 1 - learner.release().run(labels.take, 100).score(y=labels)


def basis(folder, data, name):
    return seconds(s2learn.spectral_basis, load(data / name)[0], 100), None


def labels_on_a_graph(folder, data):
    graph, labels = load(data / "coauthor_cs")
    learner = GraphActiveClassifier(graph, random_state=0).run(labels.get, 1)
    return seconds(learner.run, labels.get, 400), 1 - learner.score(y=labels)


def many_classes(folder, data):
    graph, labels = planted_communities(20_000, 800)
    told = np.random.default_rng(0).permutation(20_000)[:3000]
    learner = GraphActiveClassifier(graph, random_state=0).tell(told, labels[told])
    learner.run(labels.take, 3001)
    return seconds(learner.run, labels.take, 3011) / 10, 1 - learner.score(y=labels)


def flipping(shape, noise, seed):
    random = np.random.default_rng(seed)
    return lambda x: shape(x) ^ (random.random(np.shape(x)[:-1]) < noise)


def box(folder, data, name, budget, noise, with_oracle=True):
    """The mean of three seeds."""
    shape, times, errors = BOUNDARIES[name], [], []
    points = np.random.default_rng(0).random((10**5, shape.dimension))
    for seed in range(3):
        learner = LatticeActiveClassifier(shape.dimension, random_state=seed)
        times.append(seconds(learner.run, flipping(shape, noise, seed), budget))
        if not with_oracle:
            asked = learner.history_.drop(columns="label").to_numpy()
            times[-1] -= seconds(list, map(shape, asked))
        errors.append(1 - learner.score(points, shape(points)))
    return np.mean(times), np.mean(errors)


def reopening(folder, data):
    wavy, journal = BOUNDARIES["wavy"], folder / f"{os.getpid()}.db"
    with LatticeActiveClassifier(2, journal=journal, random_state=0) as learner:
        learner.run(flipping(wavy, 0.1, 0), 20_000, batch_size=50, vectorized=True)
    points, reopened = np.random.default_rng(0).random((10**5, 2)), []
    took = seconds(lambda: reopened.append(s2learn.load(journal)) or reopened[0].ask())
    return took, 1 - reopened[0].score(points, wavy(points))


def write_edges(folder, data):
    edges = planted_communities(10**6)[0]
    pd.DataFrame({"source": edges.row, "target": edges.col}).to_csv(
        folder / "edges.csv", index=False
    )
    return 0, None


def reading(folder, data):
    return seconds(s2learn.read_graph, folder / "edges.csv"), None


JOBS = {
    "first ask, 10⁶ nodes": (first_ask,),
    "basis, pubmed": (basis, "pubmed"),
    "basis, coauthor_cs": (basis, "coauthor_cs"),
    "basis, amazon_photo": (basis, "amazon_photo"),
    "400 labels, coauthor_cs": (labels_on_a_graph,),
    "an ask, 800 classes": (many_classes,),
    "box, ball6": (box, "ball6", 1000, 0),
    "box, ball6, noisy": (box, "ball6", 1000, 0.1),
    "box, wavy": (box, "wavy", 3000, 0),
    "box, mandelbrot": (box, "mandelbrot", 3000, 0),
    "box, mandelbrot, less the oracle": (box, "mandelbrot", 3000, 0, False),
    "reopening 20,000 noisy answers": (reopening,),
    "read_graph, 5·10⁶ edges": (reading,),
}
STEPS = JOBS | {"write edges": (write_edges,)}


def measured(python, job, folder, data):
    command = [python, __file__, "--data", data, "--job", job, "--folder", folder]
    return json.loads(subprocess.check_output(command))


def compared(job, folder, options):
    """The versions take turns, since a machine's pace drifts."""
    row = measured(sys.executable, job, folder, options.data)
    if options.release:
        old = measured(options.release, job, folder, options.data)
        row |= {f"release {name}": value for name, value in old.items()}
        row["speed-up"] = old["s"] / row["s"]
    return row


def main():
    options = parser(__doc__, data=True)
    options.add_argument("--release", help="without it, only this version is timed")
    options.add_argument("--only", nargs="*", default=[""], help="words in the jobs' names")
    options.add_argument("--rounds", type=int, default=5, help="figures are their medians")
    options.add_argument("--job", help="run one in this process")
    options.add_argument("--folder", type=Path)
    options = options.parse_args()
    if options.job:
        function, *arguments = STEPS[options.job]
        took, error = function(options.folder, options.data, *arguments)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(json.dumps({"s": took, "GB": peak, "error": error}))
        return
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for job in [job for job in JOBS if any(word in job for word in options.only)]:
            if JOBS[job][0] is reading:
                measured(sys.executable, "write edges", folder, options.data)
            rounds = pd.DataFrame([compared(job, folder, options) for _ in range(options.rounds)])
            rows.append({"job": job, **rounds.astype(float).median()})
            if options.release:
                rows[-1] |= {"least": rounds["speed-up"].min(), "most": rounds["speed-up"].max()}
    show(rows)


if __name__ == "__main__":
    main()
