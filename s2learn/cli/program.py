"""The user's program as an oracle."""

import re
import shutil
import subprocess
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import click
import psutil

from s2learn._labels import Label
from s2learn.campaign.cells import LabelReader

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class Program:
    """Runs a command for a point or node, with no shell. Its last line of output is the label."""

    def __init__(
        self,
        command: tuple[str, ...],
        names: list[str],
        classes: Iterable[Label],
        timeout: float | None,
    ) -> None:
        if shutil.which(command[0]) is None:
            raise ValueError(f"the program {command[0]!r} was not found, or may not be run")
        used = {name for word in command[1:] for name in PLACEHOLDER.findall(word)}
        for word in command[1:]:
            stray = re.fullmatch(r"(-[\w-]+=)?\{(\w+)\}", word)
            if stray and stray[2] not in names:
                raise ValueError(f"{word} names none of {', '.join(names)}")
        appended = [] if used & set(names) else [f"{{{name}}}" for name in names]
        self._program, self._arguments = command[0], [*command[1:], *appended]
        self._names = names
        self._timeout = timeout
        self._read_label = LabelReader(classes)
        self._lock = threading.Lock()
        self._running: set[int] = set()

    def __call__(self, site: Any) -> Label | None:
        row = (
            site.values()
            if isinstance(site, Mapping)
            else [site]
            if self._names == ["node"]
            else site.tolist()
        )
        values = dict(zip(self._names, map(str, row), strict=True))
        words = [
            PLACEHOLDER.sub(lambda m: values.get(m[1], m[0]), word) for word in self._arguments
        ]
        where = ", ".join(f"{name}={value}" for name, value in values.items())
        status, output, complaints = self._execute(words)
        if status is None:
            raise RuntimeError(f"{self._program} took over {self._timeout:g} s at {where}")
        if status != 0:
            said = _last_line(complaints)
            raise RuntimeError(
                f"{self._program} exited with status {status} at {where}" + (said and f": {said}")
            )
        if not (text := _last_line(output)):
            raise RuntimeError(f"{self._program} printed no label at {where}")
        with self._lock:
            try:
                return self._read_label(text)
            except ValueError as error:
                raise RuntimeError(f"{self._program} at {where}: {error}") from None

    def _execute(self, words: list[str]) -> tuple[int | None, str, str]:
        # In a session of its own, it is spared the Ctrl-C that asks the run to finish its calls.
        with subprocess.Popen(
            [self._program, *words],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            self._running.add(process.pid)
            try:
                output, complaints = process.communicate(timeout=self._timeout)
            except subprocess.TimeoutExpired:
                _kill(process.pid)
                return None, "", ""
            finally:
                self._running.discard(process.pid)
            return process.returncode, output, complaints

    def close(self) -> None:
        """Stop the calls that the run has abandoned."""
        for pid in list(self._running):
            _kill(pid)


def _kill(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            process.kill()


def _last_line(output: str) -> str:
    return click.unstyle(output).strip().rpartition("\n")[2].strip()
