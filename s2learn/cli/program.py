"""The user's program as an oracle."""

import os
import re
import shutil
import subprocess
import threading
import uuid
from collections import deque
from collections.abc import Mapping
from difflib import get_close_matches
from queue import SimpleQueue
from typing import Any

import click

from s2learn._processes import kill_program
from s2learn.cli.replies import Reader

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
PLAIN_ARGUMENT = re.compile(r"[\w\-+./\\:=,@{}]*")  # unlike a script, whose braces are its own


class Program:
    """Runs a command for a point or node, with no shell. Its last line of output is the label."""

    def __init__(
        self, command: tuple[str, ...], names: list[str], reader: Reader, timeout: float | None
    ) -> None:
        if shutil.which(command[0]) is None:
            raise ValueError(f"the program {command[0]!r} was not found, or may not be run")
        self._program, self._arguments = command[0], _with_placeholders(command[1:], names)
        self._names = names
        self._timeout = timeout
        self._reader = reader

    def __call__(self, item: Any) -> Any:
        self._reader.check_progress(self._program)
        if isinstance(item, Mapping):
            row = list(item.values())
        else:
            row = [item] if self._names == ["node"] else item.tolist()
        values = dict(zip(self._names, map(str, row), strict=True))
        words = [PLACEHOLDER.sub(lambda m: values.get(m[1], m[0]), w) for w in self._arguments]
        where = ", ".join(f"{name}={value}" for name, value in values.items())
        status, line, complaint = self._execute(words)
        if status is None:
            raise RuntimeError(f"{self._program} took over {self._timeout:g} s at {where}")
        if status != 0:
            said = complaint.decode(errors="replace")
            raise RuntimeError(
                f"{self._program} exited with status {status} at {where}" + (said and f": {said}")
            )
        if not line:
            raise RuntimeError(f"{self._program} printed no label at {where}")
        try:
            return self._reader(line.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise RuntimeError(
                f"{self._program} at {where}: the label {line!r} is not UTF-8 text"
            ) from None
        except ValueError as error:
            raise RuntimeError(f"{self._program} at {where}: {error}") from None

    def _execute(self, words: list[str]) -> tuple[int | None, bytes, bytes]:
        """The exit status, or None if it timed out, and the last lines of output and of errors."""
        with _Output() as output, _Output() as errors:
            program = subprocess.Popen(
                [self._program, *words],
                stdin=subprocess.DEVNULL,
                stdout=output.descriptor,
                stderr=errors.descriptor,
            )
            try:
                return program.wait(self._timeout), output.last_line(), errors.last_line()
            except subprocess.TimeoutExpired:
                kill_program(program)
                program.wait()
                return None, b"", b""


class _Output:
    """A pipe that can be read to the program's end, though what it left running keeps it open."""

    def __init__(self) -> None:
        source, self.descriptor = os.pipe()
        self._mark = f"{uuid.uuid4()}\n".encode()
        self._tails: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._read, args=[source], daemon=True).start()

    def _read(self, source: int) -> None:
        lines: deque[bytes] = deque(maxlen=4)  # the very last may only reset the colour
        with open(source, "rb") as pipe:
            for line in pipe:
                if line == self._mark:
                    self._tails.put(b"".join(lines))
                elif line.strip():
                    lines.append(line)

    def last_line(self) -> bytes:
        os.write(self.descriptor, b"\n" + self._mark)
        # Latin-1 maps bytes to text one for one, so that only the label need be UTF-8.
        plain = click.unstyle(self._tails.get().decode("latin-1")).encode("latin-1")
        return (plain.strip().splitlines() or [b""])[-1].strip()

    def __enter__(self) -> "_Output":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)


def _with_placeholders(arguments: tuple[str, ...], names: list[str]) -> list[str]:
    """The arguments, checked for misspelt names. If they name none, all are added at the end."""
    for word in arguments:
        for name in re.findall(r"(?<!\$)\{(\w[\w -]*)\}", word):
            alike = get_close_matches(name.lower(), [known.lower() for known in names], cutoff=0.7)
            if name not in names and (alike or PLAIN_ARGUMENT.fullmatch(word)):
                raise ValueError(
                    f"{{{name}}} names none of {', '.join(names)}; if the braces are meant for the "
                    "program, call it from a script"
                )
    used = {name for word in arguments for name in PLACEHOLDER.findall(word)}
    return [*arguments, *([] if used & set(names) else [f"{{{name}}}" for name in names])]
