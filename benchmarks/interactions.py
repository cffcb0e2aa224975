"""False and true pairs, and speed: python -m benchmarks.interactions [SHARED] [--tables N]

SHARED holds `tables/`, `panels/` and `rebate/`; without it only simulated features are used.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import interaction_tables as tables
from benchmarks.compact import load
from benchmarks.interaction_tables import Features, Random
from benchmarks.measure import print_header, print_row, seconds
from benchmarks.selection_tables import rebate
from orangecontrib.discern.core import SIGNIFICANCE, find_interactions

Maker = Callable[[Random], Features]
TARGETS = {
    "Numbers": tables.numbers,
    "Two classes": tables.two_classes,
    "Many classes": tables.many_classes,
}
SIMULATED: dict[str, Maker] = {
    "Independent": tables.plain,
    "Correlated by 0.5 to 0.95": tables.alike,
    "Correlated, skewed, categories, gaps": tables.mixed,
    "100 linked genotypes": tables.genotypes,
    "Panel, 40 × 20": tables.panel,
    "Panel, 5 × 40": partial(tables.panel, n_units=5, n_periods=40),
    "Series of 300": partial(tables.panel, n_units=1, n_periods=300),
}


def named(X: np.ndarray, y: np.ndarray, categorical: tuple[int, ...], **rows: object) -> set:
    pairs = find_interactions(X, y, categorical or None, **rows)
    pairs = pairs[pairs.p_value <= SIGNIFICANCE]
    return set(zip(pairs["first"], pairs["second"], strict=True))


def trial(make: Maker, target: Callable, seed: int, with_pair: bool) -> bool:
    """Whether the pair that was put in is named or, without one, any pair."""
    random = np.random.default_rng(seed)
    while True:
        features = make(random)
        pair, effect = tables.pair_effect(random, features)
        y = target(random, features, effect if with_pair else 0.0)
        if y.dtype.kind == "f" or np.count_nonzero(np.bincount(y) >= 10) >= 2:
            found = named(features.X, y, features.categorical, **features.rows)
            return pair in found if with_pair else bool(found)


def error_rates(makers: dict[str, Maker], count: int) -> None:
    print("\nAdditive tables with a false pair / tables with a pair in which it is named")
    print_header("Features", *TARGETS)
    for name, make in makers.items():
        cells = [
            " / ".join(
                f"{np.mean([trial(make, target, seed, with_pair) for seed in range(size)]):.1%}"
                for with_pair, size in ((False, count), (True, count // 4))
            )
            for target in TARGETS.values()
        ]
        print_row([name, *cells])


def real_features(shared: Path, part: str = "report") -> dict[str, Maker]:
    paths = sorted(shared.glob(f"tables/*/{part}/*.npz"))
    emissions = pd.read_csv(shared / "panels" / "road-emissions.csv")
    return {
        f"{len(paths)} real tables": tables.real([load(path) for path in paths]),
        "Real indicators of 43 countries": tables.real_panel(emissions),
    }


def known_pairs(folder: Path) -> None:
    print_header("File", "Real features", "Pairs named")
    for path in sorted(folder.glob("*.tsv.gz")):
        case = rebate(path)
        pairs = sorted(named(case.X, case.y, case.categorical))
        print_row([path.name.removesuffix(".tsv.gz"), case.real, pairs])


def speed() -> None:
    """interpret gets no `init_score`, so its time leaves out the fitting of single effects."""
    from interpret.utils import measure_interactions

    print_header("Table", "Seconds", "interpret", "Ratio")
    random = np.random.default_rng(0)
    for kind, rows, columns in [
        ("numbers", 300, 10),
        ("numbers", 2000, 20),
        ("numbers", 20_000, 20),
        ("numbers", 2000, 100),
        ("numbers", 10_000, 100),
        ("genotypes", 1600, 100),
        ("genotypes", 1600, 1000),
    ]:
        if kind == "numbers":
            features, target = (
                Features(tables.correlated(random, rows, columns, 0.5)),
                tables.numbers,
            )
        else:
            features, target = tables.genotypes(random, rows, columns), tables.two_classes
        X, y = features.X, target(random, features, tables.pair_effect(random, features)[1])
        ours = seconds(partial(find_interactions, X, y, features.categorical or None))
        peer = seconds(partial(measure_interactions, X, y))
        size = f"{rows:,} × {columns:,} {kind}"
        print_row([size, f"{ours:.3f}", f"{peer:.3f}", f"{peer / ours:.1f}×"])


def many_genotypes() -> None:
    random = np.random.default_rng(0)
    features = tables.genotypes(random, 2000, 10_000)
    pair, effect = tables.pair_effect(random, features)
    X = np.ascontiguousarray(features.X)
    y = (effect * 2 + random.logistic(size=len(X)) > 0).astype(int)
    tracemalloc.start()
    start = time.process_time()
    found = named(X, y, features.categorical)
    spent, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1] + X.nbytes
    print(f"\n2,000 × 10,000 genotypes: {spent:.1f} s, {peak / 1e9:.2f} GB with the table itself")
    print(f"Put in {pair}, named {sorted(found)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path)
    parser.add_argument("--tables", type=int, default=200, help="additive tables of each kind")
    arguments = parser.parse_args()
    shared = arguments.shared
    error_rates(SIMULATED | (real_features(shared) if shared else {}), arguments.tables)
    if shared:
        known_pairs(shared / "rebate")
    speed()
    many_genotypes()
