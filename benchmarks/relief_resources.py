"""Relief's threads, memory, first call and distance pass: python -m benchmarks.relief_resources"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial

import numpy as np

from benchmarks import relief_tables as tables
from benchmarks.measure import print_header, print_row, seconds
from orangecontrib.discern.core.columns import summarise
from orangecontrib.discern.core.compilation import kernel
from orangecontrib.discern.core.relief.search.screen import Screen, integer_screen
from orangecontrib.discern.core.relief.search.space import build_space
from orangecontrib.discern.core.relief.search.sweep import Sweep, new_sweep, sweep_numbers
from orangecontrib.discern.core.simd import lanes

CUT = {"n_features_to_select": "auto"}
FIRST_CALL = """
import time
from benchmarks import relief_tables as tables
problem = tables.{table}
estimator = problem.estimator({parameters})
start = time.process_time()
estimator.fit(problem.X, problem.y)
print(time.process_time() - start)
"""


def threads() -> None:
    print_header("Size", "One thread, s", "Speed on two")
    for shape in (40_000, 20), (15_000, 128), (4000, 2000):
        problem = tables.normal(*shape)
        fits = [partial(problem.estimator(n_jobs=n).fit, problem.X, problem.y) for n in (1, 2)]
        fits[0]()  # compiles
        one, two = (seconds(fit, 3, time.perf_counter) for fit in fits)
        print_row([problem.size, f"{one:.2f}", f"{one / two:.2f}×"])


def memory() -> None:
    print_header("Fit", "Size", "Table, MB", "Extra at the peak, MB", "Seconds")
    for name, problem, parameters in [
        ("Noise columns", tables.normal(60_000, 20), {}),
        ("Noise columns, 10,000 query rows", tables.normal(1_000_000, 20), {"n_samples": 10_000}),
        ("Four factors, with the cut", tables.real_like(100_000), CUT),
        ("Four factors, with the cut", tables.real_like(1_000_000), CUT),
    ]:
        estimator = problem.estimator(**parameters)
        estimator.fit(problem.X[:100_000], problem.y[:100_000])  # Fewer rows use fewer kernels.
        tracemalloc.start()
        time = seconds(partial(estimator.fit, problem.X, problem.y), 0)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        sizes = [f"{size / 1e6:.0f}" for size in (problem.X.nbytes, peak)]
        print_row([name, problem.size, *sizes, f"{time:.1f}"])


def first_call() -> None:
    print_header("First fit", "After installing, s", "In a later process, s")
    for name, table, parameters in [
        ("Numbers", "normal(500, 10)", ""),
        ("Mixed types", "mixed(500, 10)", ""),
        ("Mixed types, with the cut", "mixed(500, 10)", "n_features_to_select='auto'"),
        ("20,000 rows of mixed types, with boxes", "real_like(20_000)", ""),
    ]:
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-c", FIRST_CALL.format(table=table, parameters=parameters)]
            environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
            times = [float(subprocess.check_output(command, env=environment)) for _ in range(2)]
        print_row([name, *(f"{time:.1f}" for time in times)])


@kernel
def _sweep_all(screen: Screen, queries: np.ndarray, sweep: Sweep) -> None:
    for first in range(0, len(queries), len(sweep.keys)):
        sweep_numbers(screen, queries[first : first + len(sweep.keys)], 0, len(sweep.leaves), sweep)


@kernel
def _registers_only(tiles: np.ndarray, turns: int) -> int:
    """The pass's two instructions with nothing to load. Returns the differences taken."""
    zeros = lanes.zero_block(tiles)
    step = lanes.tile_rows(tiles, 0, 512)
    one = lanes.load_block(tiles, 0, 64, zeros)
    other = lanes.load_block(tiles, 256, 64, zeros)
    for _ in range(turns):
        one, other = one + lanes.excess(step, other), other + lanes.excess(step, one)
    lanes.store_block(tiles, 0, 64, one + other)
    return 2 * turns * lanes.GROUP * lanes.row_length(zeros)


def distance_pass() -> None:
    spin = partial(_registers_only, np.ones((2, 16, 32), np.uint16), 10**7)
    limit = spin() / seconds(spin)
    print(f"\nThe processor's limit: {limit / 1e9:.0f} billion 16-bit differences a second")
    print_header("Size", "Billions a second", "Share of the limit")
    for shape in (10_240, 20), (5120, 128), (2048, 2048):
        X = tables.normal(*shape).X
        rows, features = np.arange(shape[0]), np.arange(shape[1])
        space = build_space(X, summarise(X), np.zeros_like(features), features, rows)
        screen = integer_screen(space, np.uint16)
        job = partial(_sweep_all, screen, rows, new_sweep(screen, np.array([0, len(X)]), len(rows)))
        job()
        rate = len(X) * X.size / seconds(job)
        print_row(["{:,} × {:,}".format(*shape), f"{rate / 1e9:.0f}", f"{rate / limit:.0%}"])


if __name__ == "__main__":
    distance_pass()
    threads()
    memory()
    first_call()
