"""Ending the programs that an oracle has started."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

import psutil


def kill_tree(pid: int) -> None:
    """Kill a process and its descendants, with the process groups that they lead."""
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            _kill_group(process.pid)
            with suppress(psutil.Error):
                process.kill()


def kill_program(program: "subprocess.Popen[Any]") -> None:
    """Kill a program, and whatever it has left running."""
    if program.returncode is None:
        kill_tree(program.pid)
    elif not psutil.pid_exists(program.pid):  # or else its number has gone to a stranger
        _kill_group(program.pid)


def _kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
