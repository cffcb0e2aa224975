"""Independent tasks on joblib: threads by default, a cluster if one is configured."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import is_dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

_ATTEMPTS = 10


class Shared:
    """A base for the dataclass that all tasks take as an argument.

    joblib sends an argument to a cluster just once if it is large, so this tells its true size.
    """

    def __sizeof__(self) -> int:
        return _size(self)


def _size(item: Any) -> int:
    if isinstance(item, np.ndarray):
        return item.nbytes
    if is_dataclass(item):
        item = tuple(vars(item).values())
    return sum(map(_size, item)) if isinstance(item, tuple | list) else sys.getsizeof(item)


def run_tasks(
    function: Callable[..., Any],
    tasks: Sequence[tuple[Any, ...]],
    collect: Callable[[int, Any], object],
    n_jobs: int | None,
) -> None:
    """Call `collect(i, function(*tasks[i]))` for each task, in order, in the calling thread.

    The fixed order keeps results independent of `n_jobs`. `collect` cancels by raising.
    """
    if len(tasks) < 2 or effective_n_jobs(n_jobs) == 1:
        for index, arguments in enumerate(tasks):
            collect(index, function(*arguments))
        return

    done = 0
    for attempts_left in reversed(range(_ATTEMPTS)):
        parallel = Parallel(n_jobs, prefer="threads", return_as="generator", batch_size=1)
        results = parallel(delayed(function)(*arguments) for arguments in tasks[done:])
        try:
            for result in results:
                try:
                    collect(done, result)
                except BaseException as error:
                    attempts_left = 0
                    results.throw(error)  # joblib drops the waiting tasks and raises it again
                done += 1
            return
        except CancelledError:
            # Dask cancels the tasks whose arguments were on a worker that it has lost.
            if not attempts_left:
                raise
