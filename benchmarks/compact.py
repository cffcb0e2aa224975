"""The compact set beside Boruta and RFECV: python -m benchmarks.compact TABLES [--cache FOLDER]

TABLES holds .npz files (X, y, categorical) in `classification/` and `regression/`, each with
`tuning/` and `report/`. Those with a dozen features or more are split into training and test rows.
Each method selects on the training rows, and a forest learns from what it kept. Its error on the
test rows (root mean square; of the probabilities, for classes) is given as a multiple of its error
with all features. Our time includes Relief and its noise test.

The peers are slow, so beside them training rows are capped at 1,500. They use forests of 100 trees
that try the root of the features at each split, of depth 5 for Boruta. RFECV drops a tenth of the
features at a time, over five folds. Both get medians in the gaps.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Memory
from scipy.stats import gmean
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV
from sklearn.impute import SimpleImputer

from benchmarks.measure import print_header, print_row
from benchmarks.relief_tables import Problem

ROWS_BESIDE_PEERS, MOST_ROWS, TEST_ROWS = 1500, 8000, 5000
FEW_ROWS = 1000  # a table with fewer is split five times


def load(path: Path) -> Problem:
    with np.load(path) as file:
        y = file["y"]
        if "classification" in path.parts:
            y = np.unique(y, return_inverse=True)[1]
        categorical = file["categorical"]
        if categorical.dtype == bool:
            categorical = np.flatnonzero(categorical)
        return Problem(file["X"], y, tuple(categorical.tolist()))


def split(table: Problem, seed: int, most: int = ROWS_BESIDE_PEERS) -> tuple[Problem, Problem]:
    order = np.random.default_rng(seed).permutation(len(table.y))
    size = min(most, len(order) * 3 // 4)
    training, test = order[:size], order[size : size + TEST_ROWS]
    return tuple(Problem(table.X[at], table.y[at], table.categorical) for at in (training, test))


def forest(table: Problem, **parameters: Any) -> Any:
    kind = RandomForestRegressor if table.numeric_target else RandomForestClassifier
    return kind(random_state=0, **parameters)


def filled(table: Problem) -> np.ndarray:
    return SimpleImputer(strategy="median", keep_empty_features=True).fit_transform(table.X)


def compact(table: Problem) -> np.ndarray:
    return table.estimator(n_features_to_select="compact").fit(table.X, table.y).get_support()


def beating_noise(table: Problem) -> np.ndarray:
    return table.estimator(n_features_to_select="auto").fit(table.X, table.y).get_support()


def boruta(table: Problem) -> np.ndarray:
    from boruta import BorutaPy

    trees = forest(table, max_depth=5, max_features="sqrt")
    return BorutaPy(trees, n_estimators=100, random_state=0).fit(filled(table), table.y).support_


def rfecv(table: Problem) -> np.ndarray:
    scoring = "neg_mean_squared_error" if table.numeric_target else "neg_brier_score"
    trees = forest(table, max_features="sqrt")
    return RFECV(trees, step=0.1, scoring=scoring).fit(filled(table), table.y).support_


def timed(method: Callable[[Problem], np.ndarray], table: Problem) -> tuple[np.ndarray, float]:
    start = time.process_time()
    return method(table), time.process_time() - start


def error(training: Problem, test: Problem, kept: np.ndarray) -> float:
    """With no feature kept, the forest gets a constant one."""
    known, new = (
        part.X[:, kept] if kept.any() else 0 * part.y[:, None] for part in (training, test)
    )
    if training.numeric_target:
        model = forest(training, max_features=0.5).fit(known, training.y)
        return float(np.sqrt(np.mean((model.predict(new) - test.y) ** 2)))
    model = forest(training).fit(known, training.y)
    misses = model.predict_proba(new) - (test.y[:, None] == model.classes_)
    return float(np.sqrt(np.mean(misses**2)))


def tables_in(folder: Path, part: str) -> dict[str, Problem]:
    tables = {path.stem: load(path) for path in sorted(folder.glob(f"*/{part}/*.npz"))}
    return {name: table for name, table in tables.items() if table.X.shape[1] >= 12}


def beside_peers(tables: dict[str, Problem], memory: Memory) -> None:
    methods = {"Compact": compact, "Boruta": boruta, "RFECV": rfecv}
    print("\nShare of the features kept, error, seconds")
    print_header("Table", "Features", *methods)
    results = []
    for name, table in tables.items():
        training, test = split(table, 0)
        compact(training)  # loads the kernels
        runs = [timed(compact, training)]
        runs += [memory.cache(timed)(peer, training) for peer in (boruta, rfecv)]
        results.append([[*measured(training, test, kept, memory), spent] for kept, spent in runs])
        print_row([name, table.X.shape[1], *map(cell, results[-1])])
    print_row(["Geometric mean", "", *map(cell, gmean(results))])


def beside_the_cut(tables: dict[str, Problem], memory: Memory) -> None:
    print(f"\nUp to {MOST_ROWS:,} training rows. Share of the features kept, error, seconds")
    print_header("Table", "Features", "Compact", "All that beat noise")
    results = []
    for name, table in tables.items():
        splits = []
        for seed in range(5 if len(table.y) < FEW_ROWS else 1):
            training, test = split(table, seed, MOST_ROWS)
            runs = timed(compact, training), timed(beating_noise, training)
            splits.append(
                [[*measured(training, test, kept, memory), spent] for kept, spent in runs]
            )
        results.append(gmean(splits))
        print_row([name, table.X.shape[1], *map(cell, results[-1])])
    print_row(["Geometric mean", "", *map(cell, gmean(results))])


def measured(
    training: Problem, test: Problem, kept: np.ndarray, memory: Memory
) -> tuple[float, float]:
    """An empty set counts as one feature, to keep the geometric mean above 0."""
    own, whole = (memory.cache(error)(training, test, mask) for mask in (kept, kept | True))
    return max(kept.sum(), 1) / len(kept), own / whole


def cell(result: np.ndarray) -> str:
    return "{:.0%}, {:.3f}×, {:.2f} s".format(*result)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--cache", help="a folder that keeps the peers' results and the forests'")
    arguments = parser.parse_args()
    memory = Memory(arguments.cache, verbose=0)
    beside_peers(tables_in(arguments.tables, "report"), memory)
    for part in "report", "tuning":
        beside_the_cut(tables_in(arguments.tables, part), memory)
