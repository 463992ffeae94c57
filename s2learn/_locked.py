"""A lock that does not stand in the way of pickling."""

import threading
from typing import Any


class Locked:
    """The core runs without the GIL, so two threads must not enter one object together."""

    def __init__(self) -> None:
        self.lock = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, lock=threading.RLock())
