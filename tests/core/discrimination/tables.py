"""Small simulated tables for the tests of the classifier and the regressor."""

import numpy as np

from orangecontrib.discern.core import (
    StochasticDiscriminationClassifier,
    StochasticDiscriminationRegressor,
)

METHODS = ["guided", "classic"]
MODELS = [*METHODS, "regressor"]
MIXED_CATEGORIES = {3: 3, 4: 6}


def mixed(n_rows, n_classes=2, seed=0):
    """Three numeric and two categorical columns with gaps. Columns 0 and 3 decide the class."""
    rng = np.random.default_rng(seed)
    X = np.column_stack(
        [rng.normal(size=(n_rows, 3)), rng.integers(3, size=n_rows), rng.integers(6, size=n_rows)]
    )
    score = X[:, 0] + (X[:, 3] == 1) + 0.3 * rng.normal(size=n_rows)
    y = np.argsort(np.argsort(score)) * n_classes // n_rows
    X[rng.random(X.shape) < 0.05] = np.nan
    return X, y


def mixed_numbers(n_rows, seed=0):
    """The columns of `mixed`, of which 0, 1 and 3 decide a number."""
    X, _ = mixed(n_rows, seed=seed)
    known, noise = np.nan_to_num(X), np.random.default_rng([seed, 1]).normal(size=n_rows)
    return X, known[:, 0] + np.abs(known[:, 1]) * (1 + (known[:, 3] == 1)) + 0.3 * noise


def for_mixed(method="guided", **parameters):
    """A classifier with few rules, which knows the columns of `mixed`. Or the "regressor"."""
    if method == "regressor":
        return StochasticDiscriminationRegressor(MIXED_CATEGORIES, **parameters)
    parameters = {"n_rules": 100, "rules_per_row": 4} | parameters
    return StochasticDiscriminationClassifier(
        method, categorical_features=MIXED_CATEGORIES, **parameters
    )
