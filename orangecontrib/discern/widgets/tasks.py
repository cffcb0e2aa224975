"""Ties a computation on a worker thread to its widget: progress, status and cancelling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin, TaskState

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
        state.set_progress_value(round(100 * share))  # each new value redraws the window

    state.set_status("")
    try:
        with on_compilation(lambda busy: state.set_status(COMPILING if busy else "")):
            yield callback
    finally:
        state.set_status("")


class TaskMixin(ConcurrentWidgetMixin):
    """Orange's mixin, for tasks that may be held up by the compiler, which cannot be interrupted.

    Removing the widget does not wait for such a task, and a task that is queued behind it says
    what it is waiting for. Initialise it after `OWWidget`, which must have the message
    `Information.compiling`.
    """

    def __init__(self) -> None:
        ConcurrentWidgetMixin.__init__(self)
        self.__worker_status = ""
        self.__removed = False
        self.__then: Callable[[Any], None] | None = None
        self.__results: list[Any] = []
        self.statusMessageChanged.connect(self.__show_compiling)

    def start(self, task: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
        if self.__removed:
            return
        super().start(task, *args, **kwargs)
        # As the widget's child, the state would keep its result for as long as the widget lives,
        # and be destroyed under a worker that still reports to it.
        self.task.setParent(None)
        self.task.status_changed.connect(self.__note_status)
        self.task.watcher.done.connect(self.__hand_over)
        self.setStatusMessage(self.__worker_status)

    def compute(self, function: Callable[..., Any], then: Callable[[Any], None]) -> None:
        """Run `function(callback)` on the worker and pass its result to `then`.

        Unlike `on_done`, `then` may start another task.
        """

        def task(state: TaskState) -> Any:
            with reporting_to(state) as callback:
                return function(callback)

        self.__then = then
        self.start(task)

    def on_partial_result(self, result: Any) -> None:
        pass

    def on_done(self, result: Any) -> None:
        self.__results.append(result)

    def shutdown(self) -> None:
        self.__removed = True
        self.cancel()

    def __hand_over(self) -> None:
        if self.__results and self.__then is not None:
            self.__then(self.__results.pop())

    def __show_compiling(self, status: str) -> None:
        self.Information.compiling(shown=status == COMPILING)

    def __note_status(self, status: str) -> None:
        self.__worker_status = status
        if self.task is not None:
            self.setStatusMessage(status)
