"""Ties a computation on a worker thread to its widget: progress, status and cancelling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from Orange.widgets.utils.concurrent import TaskState

from orangecontrib.discern.compilation import on_compilation

COMPILING = "Compiling for this computer (once)…"


class Cancelled(Exception):
    """The widget no longer wants the result."""


@contextmanager
def reporting_to(state: TaskState) -> Iterator[Callable[[float], None]]:
    """Give the progress callback of a task, and tell the user while it waits for the compiler."""

    def callback(share: float) -> None:
        if state.is_interruption_requested():
            raise Cancelled
        state.set_progress_value(100 * share)

    with on_compilation(lambda busy: state.set_status(COMPILING if busy else "")):
        yield callback
