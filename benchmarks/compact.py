"""The compact set beside Boruta and RFECV: python -m benchmarks.compact TABLES [--cache FOLDER]

TABLES holds .npz files (X, y, categorical) under `classification/` and `regression/`. Those with a
dozen features or more are split into training and test rows. Each method selects on the training
rows, and a forest learns from what it kept. Its error on the test rows (root mean square, of the
probabilities for classes) is given as a multiple of its error with all features.

The peers are slow, so training rows are capped, and they see only the first split. They use forests
of 100 trees, of depth 5 for Boruta as its manual advises; RFECV drops a tenth of the features at a
time, over five folds. They get medians in the gaps.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV
from sklearn.impute import SimpleImputer

from benchmarks.relief_tables import Problem

TRAINING_ROWS, TEST_ROWS = 1500, 5000


def load(path: Path) -> Problem:
    with np.load(path) as file:
        y = file["y"]
        if "classification" in path.parts:
            y = np.unique(y, return_inverse=True)[1]
        categorical = file["categorical"]
        if categorical.dtype == bool:
            categorical = np.flatnonzero(categorical)
        return Problem(file["X"], y, tuple(categorical.tolist()))


def split(table: Problem, seed: int) -> tuple[Problem, Problem]:
    order = np.random.default_rng(seed).permutation(len(table.y))
    size = min(TRAINING_ROWS, len(order) * 3 // 4)
    training, test = order[:size], order[size : size + TEST_ROWS]
    return tuple(Problem(table.X[at], table.y[at], table.categorical) for at in (training, test))


def forest(table: Problem, **parameters: Any) -> Any:
    kind = RandomForestRegressor if table.numeric_target else RandomForestClassifier
    return kind(random_state=0, **parameters)


def filled(table: Problem) -> np.ndarray:
    return SimpleImputer(strategy="median", keep_empty_features=True).fit_transform(table.X)


def compact(table: Problem) -> np.ndarray:
    return table.estimator(n_features_to_select="compact").fit(table.X, table.y).get_support()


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
