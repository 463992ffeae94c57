"""The user's program as an oracle."""

import re
import shutil
import subprocess
import threading
from collections.abc import Iterable, Mapping
from typing import Any

import click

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
        try:
            result = subprocess.run(
                [self._program, *words],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=self._timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise RuntimeError(
                f"{self._program} took over {self._timeout:g} s at {where}"
            ) from None
        if result.returncode != 0:
            said = _last_line(result.stderr)
            raise RuntimeError(
                f"{self._program} exited with status {result.returncode} at {where}"
                + (said and f": {said}")
            )
        if not (text := _last_line(result.stdout)):
            raise RuntimeError(f"{self._program} printed no label at {where}")
        with self._lock:
            try:
                return self._read_label(text)
            except ValueError as error:
                raise RuntimeError(f"{self._program} at {where}: {error}") from None


def _last_line(output: str) -> str:
    return click.unstyle(output).strip().rpartition("\n")[2].strip()
