"""One call of the oracle, and the programs that it starts.

A terminal sends Ctrl-C to every process in its group. A program killed by it would look to the
oracle like a failure or, if the label is the exit status, like an answer. Blocking the signal would
not do: /bin/sh unblocks it, and a program with SIGTERM blocked cannot be terminated. So programs
that are started during a call get a session of their own.
"""

import copy
import functools
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from s2learn._processes import kill_program
from s2learn.campaign.run.signals import STOP_SIGNALS

Oracle: TypeAlias = Callable[[Any], Any]

# The exit status of a program that a signal killed, as Python and as a shell report it.
KILLED_BY = {status: number for number in STOP_SIGNALS for status in (-number, 128 + number)}


@dataclass(slots=True)
class Outcome:
    """What the oracle returned or raised, and the signals that made any of its programs fail."""

    result: Any = None
    error: Exception | None = None
    signals: tuple[int, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        error, where = self.error, None
        if error is not None:
            where = "".join(traceback.format_exception(error))
            try:
                pickle.dumps((copy.copy(error).args, vars(error)))
            except Exception:
                # An exception that cannot be unpickled would break the whole pool.
                error = RuntimeError(f"{type(error).__name__}: {error}")
        return _unpickled, (self.result, error, self.signals, where)


def _unpickled(
    result: Any, error: Exception | None, signals: tuple[int, ...], where: str | None
) -> Outcome:
    if error is not None:
        error.__cause__ = RuntimeError(f"in the worker:\n{where}")
    return Outcome(result, error, signals)


@dataclass(slots=True)
class _Call:
    token: str
    programs: list["subprocess.Popen[Any]"] = field(default_factory=list)
    # A program may catch a signal and exit as if it had failed. This idle one beside it dies of a
    # signal that is sent to every process, as a scheduler's is, and so shows the cause.
    witness: "subprocess.Popen[Any] | None" = None

    def end(self) -> tuple[int, ...]:
        """The signals that made any of the programs fail."""
        failures = [status for program in self.programs if (status := program.poll())]
        if self.witness is not None:
            with self.witness:
                self.witness.kill()
            failures += [self.witness.returncode] if failures else []
        return tuple(KILLED_BY[status] for status in failures if status in KILLED_BY)


_calls: dict[int, _Call] = {}  # by thread


def call(oracle: Oracle, argument: Any, token: str = "") -> Outcome:
    """Call the oracle. Another thread can kill its programs by `token`."""
    _detach_programs()
    thread, outcome = threading.get_ident(), Outcome()
    outer = _calls.get(thread)  # an oracle may run a learner of its own
    _calls[thread] = own = _Call(token)
    try:
        outcome.result = oracle(argument)
    except Exception as error:
        outcome.error = error
    except BaseException:
        for program in own.programs:
            kill_program(program)
        raise
    finally:
        del _calls[thread]
        if outer:
            _calls[thread] = outer
        if own.programs or own.witness:
            outcome.signals = own.end()
    return outcome


def kill_programs(token: str) -> None:
    for other in list(_calls.values()):
        for program in other.programs if other.token == token else ():
            kill_program(program)


@functools.cache
def _detach_programs() -> None:
    """Wrap the two ways of starting a program. Outside a call, both behave as they always do."""
    start, system = subprocess.Popen.__init__, os.system

    def start_witness() -> "subprocess.Popen[Any] | None":
        if sys.platform == "win32":
            return None
        witness = object.__new__(subprocess.Popen)
        start(witness, "read _", shell=True, stdin=subprocess.PIPE, start_new_session=True)
        return witness

    @functools.wraps(start)
    def start_detached(program: Any, *arguments: Any, **options: Any) -> None:
        # A thread that is in no call may be working for any of them.
        own = _calls.get(threading.get_ident())
        owners = [own] if own else list(_calls.values())
        if owners and sys.platform == "win32":
            options.setdefault("creationflags", subprocess.CREATE_NEW_PROCESS_GROUP)
        elif owners and options.get("process_group") is None and not options.get("preexec_fn"):
            options["start_new_session"] = True
        for owner in owners:
            owner.witness = owner.witness or start_witness()
        start(program, *arguments, **options)
        for owner in owners:
            owner.programs.append(program)

    @functools.wraps(system)
    def system_detached(command: Any) -> int:
        if not _calls:
            return system(command)
        status = subprocess.call(command, shell=True, close_fds=False)
        return status if sys.platform == "win32" else -status if status < 0 else status << 8

    subprocess.Popen.__init__ = start_detached  # type: ignore[method-assign,assignment]
    os.system = system_detached
