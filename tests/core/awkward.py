"""Both methods on tables whose sizes fit no vector: python -m tests.core.awkward FILE

The results go to FILE. Each way of calling a kernel compiles for seconds, so there are few ways
and many sizes.
"""

import sys
from unittest.mock import patch

import numpy as np

from orangecontrib.discern import core
from orangecontrib.discern.core.relief.search import blocks
from orangecontrib.discern.core.rules.growing import recipe

SHAPES = (3, 2), (33, 9), (64, 17), (129, 33), (191, 3), (1025, 5), (65, 530)


def table(n_rows, n_columns):
    """Every other column has categories, and a few cells are missing. Then classes and numbers."""
    random = np.random.default_rng([n_rows, n_columns])
    X = random.random((n_rows, n_columns))
    quantity = X[:, 0] + X[:, 1] + random.random(n_rows)
    X[:, 1::2] = np.floor(5 * X[:, 1::2])
    X[:2, 1::2] = [[0], [1]]
    X[2:][random.random(X[2:].shape) < 0.05] = X[2, 1] = np.nan
    classes = np.argsort(np.argsort(quantity)) * 3 // n_rows
    return X, classes, quantity, {"categorical_features": range(1, n_columns, 2)}


def relief(X, classes, quantity, options):
    units = np.arange(len(X)) // 2
    with patch.object(blocks, "is_worth_ordering", return_value=True):
        yield "boxes", core.ReliefF(**options).fit(X, classes, groups=units).feature_importances_
        yield "cut", core.noise_test(core.ReliefF(**options), X, classes)
    options = options | {"as_weka": True}
    yield "ranks", core.ReliefF(40, 3.0, **options).fit(X, classes).feature_importances_
    yield "MultiSURF", core.RReliefF("adaptive", **options).fit(X, quantity).feature_importances_


def learner(X, classes, quantity, options):
    for method in "guided", "classic":
        model = core.StochasticDiscriminationClassifier(method, **options).fit(X, classes)
        yield method, model.predict_proba(X)
    with patch.object(recipe, "FEW_ROWS", 0):  # single levels are then looked at too
        model = core.StochasticDiscriminationClassifier(rules_per_row=2, **options).fit(X, classes)
    yield "levels", model.predict_proba(X)
    yield "numbers", core.StochasticDiscriminationRegressor(**options).fit(X, quantity).predict(X)


if __name__ == "__main__":
    results = {
        f"{name} {shape}": result
        for shape in SHAPES
        for method in (relief, learner)
        for name, result in method(*table(*shape))
    }
    np.savez(sys.argv[1], **results)
