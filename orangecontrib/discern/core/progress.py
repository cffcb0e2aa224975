"""Progress callbacks: they get the share done, from 0 to 1, and cancel by raising."""

from collections.abc import Callable

Callback = Callable[[float], object]


def stage(callback: Callback | None, start: float = 0.0, end: float = 1.0) -> Callback:
    """The callback for a part of the work that spans `start` to `end` of the whole."""
    if callback is None:
        return lambda share: None
    return lambda share: callback(start + (end - start) * share)
