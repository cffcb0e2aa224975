"""Lets a caller tell its user that a fit is waiting for the compiler."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from orangecontrib.discern import core


def on_compilation(notify: Callable[[bool], None]) -> AbstractContextManager[None]:
    """A context that calls `notify(True)` as compiling starts and `notify(False)` after."""
    return core.on_compilation(notify)
