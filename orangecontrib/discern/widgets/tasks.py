"""Ties a computation on a worker thread to its widget: progress, status, failure and cancelling."""

from collections.abc import Callable
from functools import partial
from typing import Any

from Orange.data.table import DomainTransformationError
from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin, TaskState

from orangecontrib.discern.compilation import on_compilation

COMPILING = "Compiling for this computer (once)…"
OUT_OF_MEMORY = "There is not enough memory. Use fewer rows or features."


class Cancelled(Exception):
    """The widget no longer wants the result."""


def _run(function: Callable[..., Any], has_partial_results: bool, state: TaskState) -> Any:
    def callback(share: float) -> None:
        if state.is_interruption_requested():
            raise Cancelled
        state.set_progress_value(round(100 * share))  # each new value redraws the window

    options = {"on_partial": state.set_partial_result} if has_partial_results else {}
    state.set_status("")
    try:
        with on_compilation(lambda busy: state.set_status(COMPILING if busy else "")):
            return function(callback, **options)
    finally:
        state.set_status("")


class TaskMixin(ConcurrentWidgetMixin):
    """Gives a widget `compute`, and the messages `Error.failed` and `Information.compiling`.

    List it before `OWWidget`, and initialise it after. The compiler cannot be interrupted, so
    removing the widget does not wait for its task, and a task that is queued behind the compiler
    says what it is waiting for.
    """

    def __init__(self) -> None:
        ConcurrentWidgetMixin.__init__(self)
        self.Error.add_message("failed")
        self.Information.add_message("compiling", COMPILING)
        self.__worker_status = ""
        self.__removed = False
        self.__then: Any = None
        self.__meanwhile: Any = None
        self.__endings: list[Callable[[], None]] = []
        self.statusMessageChanged.connect(self.__show_compiling)

    def compute(
        self,
        function: Callable[..., Any],
        then: Callable[[Any], None],
        meanwhile: Callable[[Any], None] | None = None,
    ) -> None:
        """Run `function(callback)` in place of any running task, and pass its result to `then`.

        With `meanwhile`, the function also gets `on_partial`, whose values arrive there.
        `then` and `on_failed` may start another task.
        """
        if self.__removed:
            return
        self.Error.failed.clear()
        self.__then, self.__meanwhile = then, meanwhile
        self.start(_run, function, meanwhile is not None)
        # As the widget's child, the state would keep its result for as long as the widget lives,
        # and be destroyed under a worker that still reports to it.
        self.task.setParent(None)
        self.task.status_changed.connect(self.__note_status)
        self.task.watcher.done.connect(self.__end)
        self.setStatusMessage(self.__worker_status)

    def on_failed(self) -> None:
        """Clear what the task would have replaced; `Error.failed` already names the cause."""
        raise NotImplementedError

    def cancel(self) -> None:
        """Drop the running task, or the last one's failure."""
        super().cancel()
        self.Error.failed.clear()

    def on_partial_result(self, result: Any) -> None:
        self.__meanwhile(result)

    def on_done(self, result: Any) -> None:
        self.__endings.append(partial(self.__then, result))

    def on_exception(self, ex: Exception) -> None:
        if isinstance(ex, MemoryError):
            self.Error.failed(OUT_OF_MEMORY)
        elif isinstance(ex, ValueError | DomainTransformationError):  # the input is at fault
            self.Error.failed(ex)
        else:
            self.Error.failed(f"{type(ex).__name__}: {ex}", exc_info=ex)
        self.__endings.append(self.on_failed)

    def onDeleteWidget(self) -> None:
        self.__removed = True
        self.cancel()
        super().onDeleteWidget()

    def __end(self) -> None:
        # Only now: Orange forbids starting a task from `on_done` and `on_exception`.
        if self.__endings:
            self.__endings.pop()()

    def __show_compiling(self, status: str) -> None:
        self.Information.compiling(shown=status == COMPILING)

    def __note_status(self, status: str) -> None:
        self.__worker_status = status
        if self.task is not None:
            self.setStatusMessage(status)
