"""How kernels are compiled, and how to learn that the user is waiting for it."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from numba.core import event

from orangecontrib.discern.core.cache import KernelCache

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Compiling makes so many objects that the collector would take an eighth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that Python calls: without the GIL, and cached on disk."""
    compiled = numba.njit(**_OPTIONS, **options)(function)
    compiled._cache = KernelCache(compiled)
    compiled.compile = _without_garbage_collection()(compiled.compile)
    return compiled


def lean_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that allocates nothing, nor do its steps. Without reference counts it is faster."""
    return kernel(function, _nrt=False)


def inline(function: Callable[..., Any]) -> Any:
    """Mark a formula of a line or two, to be compiled as part of each kernel that uses it."""
    return numba.njit(inline="always")(function)


def step(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. Having no Python wrapper, it compiles sooner."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def fused_step(function: Callable[..., Any]) -> Any:
    """A short step that is merged into its callers, as a call passes seven words for each array."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


class _CompilationListener(event.Listener):
    def __init__(self, notify: Callable[[bool], None]) -> None:
        self._notify = notify
        self._depth = 0

    def on_start(self, _: event.Event) -> None:
        self._depth += 1
        if self._depth == 1:
            self._notify(True)

    def on_end(self, _: event.Event) -> None:
        # A listener can arrive while another thread is already compiling.
        self._depth = max(self._depth - 1, 0)
        if self._depth == 0:
            self._notify(False)


@contextmanager
def on_compilation(notify: Callable[[bool], None]) -> Iterator[None]:
    """Call `notify(True)` when any thread starts to compile, and `notify(False)` after."""
    with event.install_listener("numba:compile", _CompilationListener(notify)):
        yield
