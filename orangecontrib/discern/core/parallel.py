"""Independent tasks on joblib: threads by default, a cluster if one is configured."""

from collections.abc import Callable, Sequence
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs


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

    parallel = Parallel(n_jobs, prefer="threads", return_as="generator", batch_size=1)
    results = parallel(delayed(function)(*arguments) for arguments in tasks)
    for index, result in enumerate(results):
        try:
            collect(index, result)
        except BaseException as error:
            results.throw(error)  # joblib drops the waiting tasks and raises it again
