"""Timing and printing that all benchmarks share."""

import time
from collections.abc import Callable, Iterable


def seconds(
    job: Callable[[], object],
    budget: float = 1.0,
    clock: Callable[[], float] = time.process_time,
) -> float:
    """The best time of up to 20 runs of `job`, repeated until `budget` seconds are spent.

    The default clock is processor time, which other programs disturb least.
    """
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < 20):
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def print_header(*titles: str) -> None:
    """Start a Markdown table."""
    print()
    print_row(titles)
    print_row(["---"] * len(titles))


def print_row(cells: Iterable[object]) -> None:
    """Print a row of a Markdown table as soon as it is known."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
