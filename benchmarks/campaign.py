"""The cost of the journal and of forgetting, survival of kill -9, and how busy workers are."""

import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from common import grid_with_disc, parser, planted_communities, seconds, show

import s2learn
from s2learn.experiments import BOUNDARIES, VolumeSample

WAVY = BOUNDARIES["wavy"]
VICTIM = """
import sys, s2learn
learner = s2learn.LatticeActiveClassifier(2, journal=sys.argv[1], random_state=0)
while len(learner.history_) < int(sys.argv[2]):
    learner.run(lambda x: x[0] > x[1] ** 2, len(learner.history_) + 1)
    print(learner.history_["x0"].iloc[-1], flush=True)
"""
MIGRANT = "import sys, time, s2learn; s2learn.load(sys.argv[1]).release(); time.sleep(5)"


def box(seed=0, **options):
    return s2learn.LatticeActiveClassifier(2, random_state=seed, **options)


def cost(folder):
    plain = seconds(box(method="random").run, WAVY, 2000)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:  # where a sync costs nothing
        for place, path in {"memory": Path(memory), "disk": folder}.items():
            with box(method="random", journal=path / "cost.db") as learner:
                added = (seconds(learner.run, WAVY, 2000) - plain) / 2
            show([{"journal in": place, "ms added to an answer": added}])


def reopening(folder):
    for name in ("wavy", "mandelbrot"):
        for answers in (10**4, 10**5):
            path = folder / f"{name}{answers}.db"
            with box(journal=path) as learner:
                first = seconds(
                    learner.run, BOUNDARIES[name], answers, batch_size=200, vectorized=True
                )
            again = seconds(lambda path=path: s2learn.load(path).ask())
            show([{"shape": name, "answers": answers, "run s": first, "reopen and ask s": again}])


def kills(folder, count=200):
    path, acknowledged = folder / "killed.db", set()
    for _ in range(count):
        command = [sys.executable, "-c", VICTIM, path, "1000000"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as victim:
            first = victim.stdout.readline()
            time.sleep(random.uniform(0, 0.04))
            victim.kill()
            acknowledged |= {float(line) for line in (first, *victim.stdout) if line.endswith("\n")}
    budget = len(s2learn.load(path).history_) + 50
    subprocess.run([*command[:-1], str(budget)], stdout=subprocess.DEVNULL, check=True)
    held = s2learn.load(path).history_["x0"]
    show(
        [
            {
                "kills": count,
                "acknowledged": len(acknowledged),
                "lost": len(acknowledged - set(held)),
                "finished": len(held) == budget,
            }
        ]
    )


def migration_kills(folder, count=100):
    """Kill the first write to a journal of format 1, at a random moment after it has begun."""
    original, path = folder / "old.db", folder / "migrating.db"
    shutil.copy(Path(__file__).parents[1] / "tests/journals/v1-bench.db", original)
    with closing(sqlite3.connect(original)) as db, db:
        rows = [(f"[{random.uniform(300, 900)}, 1]",) for _ in range(50_000)]
        db.executemany("""INSERT INTO answers (site, label) VALUES (?, '"melt"')""", rows)
    history, writing = s2learn.load(original).history_, Path(f"{path}-journal")
    midway = damaged = 0
    for _ in range(count):
        shutil.copy(original, path)
        with subprocess.Popen([sys.executable, "-c", MIGRANT, path]) as victim:
            while not writing.exists() and victim.poll() is None:
                time.sleep(0.001)
            time.sleep(random.uniform(0, 0.12))
            victim.kill()
        midway += writing.exists()
        with s2learn.load(path) as learner:
            damaged += not learner.release().history_.equals(history)
    show([{"kills": count, "in mid-transaction": midway, "journals that differ": damaged}])


def forgetting(_):
    graphs = {"communities": planted_communities(10**5), "grid": grid_with_disc(317)}
    for name, (graph, labels) in graphs.items():
        learner = s2learn.GraphActiveClassifier(graph, random_state=0)
        first = seconds(learner.ask)
        learner.run(labels.take, 200).forget(learner.history_[:1])
        ratio = seconds(learner.ask) / first
        show([{"10⁵ nodes": name, "first ask s": first, "ask after forget ÷ that": ratio}])


def workers(_, seeds=3):
    sample, naps = VolumeSample(WAVY, 2), []

    def oracle(x):
        naps.append(seconds(time.sleep, random.uniform(0.05, 0.5)))
        return WAVY(x)

    learners = [box(seed) for seed in range(seeds)]
    with ThreadPoolExecutor(8) as pool:
        wall = sum(seconds(each.run, oracle, 300, executor=pool, batch_size=8) for each in learners)
    serial = sum(sample.error(box(seed).run(WAVY, 300)) for seed in range(seeds))
    show(
        [
            {
                "busy": sum(naps) / (8 * wall),
                "error ÷ serial": sum(map(sample.error, learners)) / serial,
            }
        ]
    )


def main():
    parts = {
        part.__name__: part
        for part in (cost, reopening, kills, migration_kills, forgetting, workers)
    }
    options = parser(__doc__)
    options.add_argument("parts", nargs="+", choices=parts)
    with tempfile.TemporaryDirectory(dir=".") as folder:
        for name in options.parse_args().parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
