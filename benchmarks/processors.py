"""Whether two processors give the same results, on small simulated tables. It needs no Orange.

`python -m benchmarks.processors FILE.npz [PART ...]` writes this computer's results to a new file.
Given that file on another computer, it compares the results there with them.
"""

import platform
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import print_header, print_row
from orangecontrib.discern import core

Results = Iterator[tuple[str, np.ndarray]]


def table(n_rows: int = 300) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Features with ties, gaps and categories; three classes; a quantity."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((n_rows, 6)), columns=[*"abcdef"])
    X["tied"] = rng.integers(8, size=n_rows).astype(float)
    X["kind"] = pd.Categorical(rng.choice([*"xyz"], n_rows))
    quantity = ((X.a > 0.5) ^ (X.b > 0.5)) + X.tied / 8 + (X.kind == "x") / 2 + rng.random(n_rows)
    X.loc[rng.random(n_rows) < 0.1, ["c", "tied"]] = np.nan
    return X, np.digitize(quantity, [1.3, 2]), quantity.to_numpy()


def panel() -> tuple[pd.DataFrame, np.ndarray, np.ndarray, np.ndarray]:
    """Features, a quantity, and the units and times of 20 units over 10 years."""
    rng = np.random.default_rng(1)
    walks = (rng.random((20, 1, 5)) * 4 + rng.random((20, 10, 5)).cumsum(axis=1)).reshape(-1, 5)
    units, times = np.divmod(np.arange(200), 10)
    return pd.DataFrame(walks[:, 1:]), walks[:, 0] + walks[:, 1], units, times


def relief() -> Results:
    X, classes, quantity = table()
    for name, selector, y in (
        ("ReliefF", core.ReliefF(n_features_to_select="auto"), classes),
        ("RReliefF", core.RReliefF(n_features_to_select="auto"), quantity),
        ("TuRF with MultiSURF", core.TuRF(core.ReliefF("adaptive"), 0.5, "auto"), classes),
    ):
        selector.fit(X, y)
        yield f"{name}: scores", selector.feature_importances_
        yield f"{name}: p-values", selector.p_values_

    rows, y, units, times = panel()
    selector = core.RReliefF(n_features_to_select="auto").fit(rows, y, groups=units, times=times)
    yield "RReliefF on a panel: scores", selector.feature_importances_
    yield "RReliefF on a panel: p-values", selector.p_values_


def learner() -> Results:
    X, classes, quantity = table()
    for method in "guided", "classic":
        model = core.StochasticDiscriminationClassifier(method).fit(X, classes)
        yield f"Classifier, {method}: thresholds", model.rules_.value
        yield f"Classifier, {method}: probabilities", model.predict_proba(X)
    model = core.StochasticDiscriminationRegressor().fit(X, quantity)
    yield "Regressor: predictions", model.predict(X)
    yield "Regressor: contributions", model.contributions(X[:5])


def short_rules() -> Results:
    X, classes, quantity = table()
    yield "Short rules: probabilities", core.ShortRulesClassifier().fit(X, classes).predict_proba(X)
    yield "Short rules: predictions", core.ShortRulesRegressor().fit(X, quantity).predict(X)


def interactions() -> Results:
    X, classes, _ = table()
    pairs = core.find_interactions(X, classes)
    yield (
        "Interactions: pairs, strengths and p-values",
        pairs[["first", "second", "strength", "p_value"]].to_numpy(),
    )


PARTS = {part.__name__: part for part in (relief, learner, short_rules, interactions)}


def difference(ours: np.ndarray, theirs: np.ndarray) -> str:
    if ours.shape != theirs.shape:
        return f"{ours.size:,} numbers against {theirs.size:,}"
    if np.array_equal(ours, theirs, equal_nan=True):
        return "none"
    return f"{np.abs(np.nan_to_num(ours) - np.nan_to_num(theirs)).max():.1e}"


def main(file: str, *parts: str) -> None:
    results = (result for part in parts or PARTS for result in PARTS[part]())
    if not Path(file).exists():
        np.savez(file, **dict(results))
        return
    print_header(f"On {platform.machine()}", "Largest difference")
    with np.load(file) as other:
        for name, values in results:
            print_row([name, difference(values, other[name])])


if __name__ == "__main__":
    main(*sys.argv[1:])
