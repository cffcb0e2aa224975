"""The cut on rows that are not independent: python -m benchmarks.panels [PANELS] [--count N]"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks import panel_tables as tables
from benchmarks.measure import print_header, print_row
from orangecontrib.discern.core import SIGNIFICANCE, ReliefF, RReliefF, noise_test


def outcomes(make: tables.Maker, count: int) -> np.ndarray:
    """The share of tables with a false selection, then the recall of each real feature."""
    results = []
    for seed in range(count):
        X, y, real = make(np.random.default_rng(seed))
        estimator = (RReliefF if y.dtype.kind == "f" else ReliefF)(random_state=seed)
        selected = noise_test(estimator, X, y) <= SIGNIFICANCE
        is_real = X.columns.isin(real)
        results.append([selected[~is_real].any(), *selected[is_real]])
    return np.mean(results, axis=0)


def rates(makers: dict[str, tables.Maker], count: int) -> None:
    for name, make in makers.items():
        false, *recalls = outcomes(make, count)
        print_row([name, f"{false:.1%}", ", ".join(f"{recall:.0%}" for recall in recalls)])


def rankings(folder: Path, count: int) -> None:
    """The best features, and how high a column climbs whose values are shuffled around its gaps."""
    print_header("Panel", "Scores", "Best three", "Best rank of a shuffled column")
    for name in "road-emissions", "world-transport":
        X, y, _ = tables.real_panel(folder, name)
        gappy = X.columns[X.isna().any()]
        for label, as_weka in ("Default", False), ("As in WEKA", True):
            estimator, ranks = RReliefF(as_weka=as_weka), []
            best = X.columns[np.argsort(estimator.fit(X, y).ranking_)[:3]]
            for seed in range(count):
                values = X[gappy[seed % len(gappy)]].to_numpy(copy=True)
                known = values == values
                values[known] = np.random.default_rng(seed).permutation(values[known])
                ranks.append(estimator.fit(X.assign(shuffled=values), y).ranking_[-1])
            print_row([name, label, ", ".join(best), min(ranks)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panels", nargs="?", type=Path, help="a folder of the real panels")
    parser.add_argument("--count", type=int, default=400, help="tables for each rate")
    arguments = parser.parse_args()
    print_header("Tables", "With a false selection", "Recall")
    rates(tables.NOISE, arguments.count)
    if arguments.panels:
        rates(tables.real_noise(arguments.panels), arguments.count)
    rates(tables.SIGNAL, arguments.count // 2)
    if arguments.panels:
        rankings(arguments.panels, arguments.count // 8)
