"""For tests that send signals to a real process."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def working_here():
    """The other processes whose working folder is this one."""
    everyone = psutil.process_iter(["cwd"])
    return [p for p in everyone if p.info["cwd"] == str(Path.cwd()) and p.pid != os.getpid()]


@contextmanager
def in_flight(calls, *arguments):
    """Python, leading a process group as in a terminal, once so many calls are in `started`."""
    Path("started").mkdir()
    with subprocess.Popen([sys.executable, *arguments], start_new_session=True) as process:
        try:
            wait_until(lambda: len(list(Path("started").iterdir())) >= calls)
            yield process
        finally:
            for other in working_here():
                with suppress(psutil.NoSuchProcess):
                    other.kill()
