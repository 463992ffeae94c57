"""The journal's cost and its survival of kill -9, and how busy parallel workers are kept."""

import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import parser, seconds, show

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


def kills(folder, count=100):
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
    parts = {part.__name__: part for part in (cost, reopening, kills, workers)}
    options = parser(__doc__)
    options.add_argument("parts", nargs="+", choices=parts)
    with tempfile.TemporaryDirectory(dir=".") as folder:
        for name in options.parse_args().parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
