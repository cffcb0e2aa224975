"""Contributions beside Shapley values by brute force, and the time for one row.

    python -m benchmarks.contributions [TABLE.npz ...]

A table's file holds X, y and the mask `categorical`; a target with over 30 values is a number.
Without files it takes Orange's heart_disease and housing. Simulated wide tables follow.
"""

import sys
from collections.abc import Iterator
from math import comb
from pathlib import Path
from typing import Any

import numpy as np
from Orange.data import Table
from sklearn.datasets import make_classification

from benchmarks.measure import print_header, print_row, seconds
from orangecontrib.discern.core import (
    StochasticDiscriminationClassifier,
    StochasticDiscriminationRegressor,
)
from orangecontrib.discern.tables import declared_values

N_EXPLAINED, N_BACKGROUND = 5, 50
MOST_FOR_ALL_SETS = 14  # features; with more, the reference is a long run of random orders
N_ORDERS = 5000
MOST_CELLS = 2 * 10**8  # that the reference may predict for one row


def by_all_sets(model: Any, row: np.ndarray, background: np.ndarray) -> np.ndarray:
    count = len(row)
    sets = np.arange(2**count)[:, None] >> np.arange(count) & 1 == 1
    worth = np.mean([model.predict_encoded(np.where(sets, row, other)) for other in background], 0)
    weights = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
    return np.array(
        [weights[sets[~has].sum(axis=1)] @ (worth[has] - worth[~has]) for has in sets.T]
    )


def by_orders(model: Any, row: np.ndarray, background: np.ndarray) -> np.ndarray:
    rng, count, found = np.random.default_rng(7), len(row), []
    for _ in range(np.clip(MOST_CELLS // count**2, len(background), N_ORDERS) // len(background)):
        for others in np.array_split(background, min(len(background), count**2 // 10_000 + 1)):
            turns = rng.random(others.shape).argsort(axis=1)
            walks = np.where(turns < np.arange(count + 1)[:, None, None], row, others)
            predicted = model.predict_encoded(walks.reshape(-1, count))
            changes = np.diff(predicted.reshape(count + 1, len(others), -1), axis=0)
            found += [changes[own, walk] for walk, own in enumerate(turns)]
    return np.mean(found, axis=0)


def tables(paths: list[str]) -> Iterator[tuple[str, np.ndarray, np.ndarray, Any]]:
    for path in map(Path, paths):
        with np.load(path) as arrays:
            yield path.stem, arrays["X"], arrays["y"], arrays["categorical"]
    for name in () if paths else ("heart_disease", "housing"):
        data = Table(name)
        yield name, data.X, data.Y, declared_values(data.domain)
    for shape in () if paths else ((20_000, 30), (1000, 2000)):
        yield "simulated", *make_classification(*shape, n_informative=10, random_state=0), None


def main(paths: list[str]) -> None:
    print_header("Table", "Rows × features", "Rules", "Reference", "Lowest correlation", "Row, ms")
    for name, X, y, categorical in tables(paths):
        rows = np.random.default_rng(0).permutation(len(y))
        new, seen = rows[:N_EXPLAINED], rows[N_EXPLAINED:]
        is_number = len(np.unique(y)) > 30
        kind = (
            StochasticDiscriminationRegressor if is_number else StochasticDiscriminationClassifier
        )
        model = kind(categorical_features=categorical).fit(X[seen], y[seen])
        background = X[seen[:N_BACKGROUND]]
        is_exact = X.shape[1] <= MOST_FOR_ALL_SETS
        reference = by_all_sets if is_exact else by_orders
        correlations = [
            np.corrcoef(found.ravel(), reference(model, row, model.encode(background)).ravel())[
                0, 1
            ]
            for row, found in zip(
                model.encode(X[new]), model.contributions(X[new], background), strict=True
            )
        ]
        one_row = seconds(lambda model=model, row=X[new[:1]]: model.contributions(row), 0.3)
        size, method = f"{len(y):,} × {X.shape[1]:,}", "all sets" if is_exact else "random orders"
        figures = f"{min(correlations):.4f}", f"{1000 * one_row:,.0f}"
        print_row([name, size, f"{model.n_rules_:,}", method, *figures])


if __name__ == "__main__":
    main(sys.argv[1:])
