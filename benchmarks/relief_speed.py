"""Whole Relief fits beside the peers, on one thread: python -m benchmarks.relief_speed [TABLES]

TABLES holds real ones as .npz files (X, y, categorical), in `classification/` and `regression/`.
"""

import argparse
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import fast_select
import numpy as np
import skrebate
from Orange.preprocess import score

from benchmarks import relief_tables as tables
from benchmarks.compact import filled, load
from benchmarks.measure import print_header, print_row, seconds
from benchmarks.relief_tables import Problem

NUMERIC = {
    "Small": partial(tables.normal, 1000, 20),
    "Tall": partial(tables.normal, 10_240, 20),
    "Middle": partial(tables.normal, 5120, 128),
    "Square": partial(tables.normal, 2048, 2048),
    "Small square": partial(tables.normal, 1000, 1000),
    "Heavy tails": partial(tables.heavy_tailed, 5120, 30),
    "Ten classes": lambda: tables.with_classes(tables.normal(5000, 40), 10),
}
OTHERS = {
    "Very wide": partial(tables.normal, 200, 20_000),
    "2% extreme outliers": partial(tables.outliers, 5120, 30),
    "Genotypes": partial(tables.categories, 3200, 1000, 3),
    "Few genotypes": partial(tables.categories, 1600, 20, 3),
    "Binary": partial(tables.categories, 10_000, 12, 2),
    "Mixed types": partial(tables.mixed, 5000, 40),
    "150 rows": partial(tables.normal, 150, 4),
}
# The most rows² × columns that the slow peers are given.
ORANGE_WORK, REBATE_WORK = 4e9, 6e7
LEAST_REAL_ROWS = 20_000


def ours(problem: Problem, **parameters: Any) -> float:
    fit = partial(problem.estimator(n_jobs=1, **parameters).fit, problem.X, problem.y)
    fit()
    return seconds(fit)


def fastest_peer(problem: Problem, kind: Callable[..., Any]) -> float:
    """A table of categories is given both as categories and as numbers; the faster one counts."""
    times = []
    for limit in [0, 10] if problem.categorical else [0]:
        peer = kind(n_features_to_select=1, discrete_limit=limit, backend="cpu", n_jobs=1)
        peer.fit(problem.X[:100], problem.y[:100])
        times.append(seconds(partial(peer.fit, problem.X, problem.y)))
    return min(times)


def slow_peers(problem: Problem, our_time: float) -> list[str]:
    work, data = len(problem.X) * problem.X.size, problem.table()
    orange = score.ReliefF(n_iterations=len(data), k_nearest=10, random_state=0)
    jobs = [
        (ORANGE_WORK, partial(orange, data)),
        (REBATE_WORK, partial(skrebate.ReliefF(n_neighbors=10).fit, problem.X, problem.y)),
    ]
    return [f"{seconds(job) / our_time:,.0f}×" if work <= most else "" for most, job in jobs]


def relieff(with_slow_peers: bool) -> None:
    extra = ["Orange", "scikit-rebate"] if with_slow_peers else []
    print_header("Table", "Size", "ReliefF, ms", "fast-select", *extra)
    ratios = {}
    for name, make in (NUMERIC | OTHERS).items():
        problem = make()
        time = ours(problem)
        ratios[name] = fastest_peer(problem, partial(fast_select.ReliefF, n_neighbors=10)) / time
        slow = slow_peers(problem, time) if with_slow_peers else []
        print_row([name, problem.size, f"{1000 * time:.1f}", f"{ratios[name]:.1f}×", *slow])
    mean = geometric_mean(ratios[name] for name in NUMERIC)
    print(f"\nGeometric mean of the first {len(NUMERIC)}: {mean:.1f}×")


def multisurf() -> None:
    print_header("Table", "MultiSURF, ms", "fast-select")
    for name in "Small", "Tall", "Middle", "Square", "Small square", "Very wide", "Genotypes":
        problem = (NUMERIC | OTHERS)[name]()
        time = ours(problem, n_neighbors="adaptive")
        ratio = fastest_peer(problem, fast_select.MultiSURF) / time
        print_row([name, f"{1000 * time:.1f}", f"{ratio:.1f}×"])


def beyond_the_peer() -> None:
    print_header("Table, 5,000 × 40", "ms", "Of the like complete two-class table")
    numbers, mixed = tables.normal(5000, 40), tables.mixed(5000, 40)
    for name, problem, like in [
        ("Numeric target", tables.with_numeric_target(numbers), numbers),
        ("Numbers, 10% missing", tables.with_gaps(numbers), numbers),
        ("Mixed types, 10% missing", tables.with_gaps(mixed), mixed),
    ]:
        time = ours(problem)
        print_row([name, f"{1000 * time:.1f}", f"{time / ours(like):.2f}"])


def noise_cut() -> None:
    print_header("Size", "Fit with the cut, s", "Fits of fast-select")
    for shape in (5000, 100), (10_000, 100), (5000, 200):
        problem = tables.normal(*shape)
        time = ours(problem, n_features_to_select="auto")
        peer = fastest_peer(problem, partial(fast_select.ReliefF, n_neighbors=10))
        print_row([problem.size, f"{time:.2f}", f"{time / peer:.1f}"])


def real_tables(folder: Path) -> None:
    """Rows are shuffled, as those of a series get another and cheaper noise test.

    fast-select gets gaps filled, categories as numbers, and a numeric target cut at its median.
    """
    titles = "Scoring, ms", "fast-select", "With the cut, ms", "fast-select", "Of a tenth's time"
    print_header("Table", "Size", *titles)
    ratios = []
    for path in sorted(folder.rglob("*.npz")):
        table = load(path)
        if len(table.y) < LEAST_REAL_ROWS:
            continue
        order = np.random.default_rng(0).permutation(len(table.y))
        table, tenth = (
            replace(table, X=table.X[rows], y=table.y[rows]) for rows in (order, order[::10])
        )
        classes = (table.y > np.median(table.y)) * 1 if table.numeric_target else table.y
        plain = Problem(filled(table), classes)
        peer = fastest_peer(plain, partial(fast_select.ReliefF, n_neighbors=10))
        scoring = ours(table)
        cut, small_cut = (ours(each, n_features_to_select="auto") for each in (table, tenth))
        ratios.append((peer / scoring, peer / cut))
        cells = [(f"{1000 * time:.0f}", f"{peer / time:.1f}×") for time in (scoring, cut)]
        print_row([path.stem, table.size, *cells[0], *cells[1], f"{cut / small_cut:.0f}×"])
    means = map(geometric_mean, zip(*ratios, strict=True))
    print("\nGeometric means: {:.1f}× for scoring, {:.1f}× with the cut".format(*means))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="ReliefF beside fast-select alone")
    parser.add_argument("tables", nargs="?", type=Path, help="time these, not simulated tables")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="fast_select")
    if arguments.tables:
        real_tables(arguments.tables)
    elif arguments.quick:
        relieff(with_slow_peers=False)
    else:
        relieff(with_slow_peers=True)
        beyond_the_peer()
        multisurf()
        noise_cut()
