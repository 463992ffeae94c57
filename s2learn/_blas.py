"""Keeps NumPy's and SciPy's linear algebra to one thread."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401 (so that the controller finds its library too)
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
# By process, since a fork may copy a lock that another thread holds.
_locks: dict[int, "threading.RLock"] = {}


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Its sums then do not depend on the machine's cores, and small ones are quicker too.

    The limit is the whole process's, and only the thread that set it can lift it. So threads take
    turns here.
    """
    with (
        _locks.setdefault(os.getpid(), threading.RLock()),
        _controller().limit(limits=1, user_api="blas"),
    ):
        yield
