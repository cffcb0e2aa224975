"""Small simulated tables for the classifier's tests."""

import numpy as np

from orangecontrib.discern.core import StochasticDiscriminationClassifier

METHODS = ["guided", "classic"]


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


def for_mixed(method="guided", **parameters):
    """A classifier with few rules, which knows the columns of `mixed`."""
    parameters = {"n_rules": 100, "rules_per_row": 4} | parameters
    return StochasticDiscriminationClassifier(
        method, categorical_features={3: 3, 4: 6}, **parameters
    )
