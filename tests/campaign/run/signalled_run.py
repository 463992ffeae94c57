"""A run for the tests to signal: python signalled_run.py WORKERS ORACLE SECONDS.

Each call leaves a file in `started`. Every true label is True.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import s2learn

CALLS = 2


def oracle(kind, seconds, x):
    # Each waits for the test's word, so that the signal is sure to come while it is in flight.
    mark = f"started/{x[0]}"
    script = f"touch {mark}; while [ ! -e go ]; do sleep 0.02; done; sleep {seconds}"
    if kind == "python":
        Path(mark).touch()
        while not Path("go").exists():
            time.sleep(0.02)
        time.sleep(float(seconds))
        return True
    if kind == "caught":
        script = f"trap 'exit 1' TERM; {script}"
    if kind == "system":
        return os.system(script) == 0
    if kind == "nested":
        with ThreadPoolExecutor(1) as inner:
            return inner.submit(subprocess.call, script, shell=True).result() == 0
    return subprocess.run(script, shell=True, check=kind == "checked").returncode == 0


def executor(workers):
    if workers == "serial":
        return nullcontext()
    if workers == "threads":
        return ThreadPoolExecutor(CALLS)
    # One worker more than there are calls, and already running, so that the signal finds it idle.
    pool = ProcessPoolExecutor(CALLS + 1, get_context(workers))
    list(pool.map(time.sleep, [0.1] * (CALLS + 1)))
    return pool


if __name__ == "__main__":
    workers, kind, seconds = sys.argv[1:]
    with s2learn.LatticeActiveClassifier(2, journal="run.db") as learner, executor(workers) as pool:
        call = partial(oracle, kind, seconds)
        learner.run(call, 100, executor=pool, batch_size=CALLS, on_error="skip")
