"""From a table to its list of pairs."""

from functools import cache
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from sklearn.base import BaseEstimator

from orangecontrib.discern.core.codings import Codings, column_of
from orangecontrib.discern.core.inputs import training_data
from orangecontrib.discern.core.interactions.additive import Leftover, fit_single_effects
from orangecontrib.discern.core.interactions.screen import promising_pairs
from orangecontrib.discern.core.interactions.verdict import Judge, Verdict
from orangecontrib.discern.core.interactions.views import View, views
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.relief.selection import SIGNIFICANCE
from orangecontrib.discern.core.rows.labels import Labels
from orangecontrib.discern.core.rows.structure import find_structure

MAX_FEATURES = 50_000
_MAX_TESTED = 100
_PATIENCE = 20  # pairs in a row that fail the test, after which the less promising are not tried
_RIVAL = 0.01  # the uncorrected p-value at which a pair may explain others away

Pair = tuple[int, int]


class _Table(BaseEstimator):
    """What `training_data` needs of an estimator."""

    def __init__(self, categorical_features: Any) -> None:
        self.categorical_features = categorical_features


def find_interactions(
    X: Any,
    y: Any,
    categorical_features: Any = None,
    *,
    numeric_target: bool | None = None,
    sample_weight: Any = None,
    unit: Any = "auto",
    time: Any = "auto",
    groups: Any = None,
    times: Any = None,
    labels: Labels | None = None,
    callback: Callback | None = None,
) -> pd.DataFrame:
    """The pairs of features that come nearest to acting together: the real and strong first.

    The columns are `first` and `second` (column indices), `strength` and `p_value`, which holds
    for all pairs at once. `attrs` holds the `dependence` that was respected, and as
    `single_effects` the columns that show some sign of mattering alone.
    """
    if numeric_target is None:
        numeric_target = _holds_numbers(y)
    reader = _Table(categorical_features)
    data = training_data(reader, X, y, sample_weight, numeric_target=numeric_target)
    width = data.values.shape[1]
    if not 2 <= width <= MAX_FEATURES:
        raise ValueError(
            f"Pairs are sought among 2 to {MAX_FEATURES:,} features, and the data has {width:,}."
        )
    if data.target.min() == data.target.max():
        raise ValueError("The target has only one value.")
    structure = find_structure(data, groups, times, unit, time, labels)
    found = views(data, structure)
    if not found:
        raise ValueError("There are too few rows, or too few of each class, to test pairs.")

    best: dict[Pair, Verdict] = {}
    alone: set[int] = set()
    for index, view in enumerate(found):
        progress = stage(callback, index / len(found), (index + 1) / len(found))
        codings = view.codings(stage(progress, 0, 0.1))
        if len(codings.features) < 2:
            continue
        leftover, matter = fit_single_effects(view, codings, stage(progress, 0.1, 0.2))
        alone.update(codings.features[matter].tolist())
        verdicts = _test_pairs(view, codings, leftover, len(found), stage(progress, 0.2))
        for pair, verdict in verdicts.items():
            best[pair] = min(verdict, best.get(pair, verdict), key=_best_first)
    if data.classes is not None and len(data.classes) > 2:
        alone.update(_parting_classes(View(data, structure, np.arange(len(data.target)), None)))
    stage(callback)(1.0)

    rows = [(*pair, verdict.strength, min(verdict.p_value, 1)) for pair, verdict in best.items()]
    rows.sort(key=lambda row: (row[3] > SIGNIFICANCE, -row[2], row[3]))
    types = {"first": int, "second": int, "strength": float, "p_value": float}
    table = pd.DataFrame(rows, columns=list(types)).astype(types)
    table.attrs = {"dependence": structure.dependence, "single_effects": tuple(sorted(alone))}
    return table


def _test_pairs(
    view: View, codings: Codings, leftover: Leftover, n_views: int, callback: Callback
) -> dict[Pair, Verdict]:
    """Bonferroni's correction counts every pair of every view, whether it gets tested or not."""
    n_tests = n_views * comb(len(codings.features), 2)
    candidates = promising_pairs(view, codings, leftover, _MAX_TESTED, stage(callback, 0, 0.9))
    judge = Judge(view, leftover)

    @cache
    def gaps(position: int) -> np.ndarray:
        return np.isnan(view.data.values[view.sources, codings.features[position]])

    def test(pair: Pair) -> tuple[Verdict, np.ndarray]:
        callback(0.9)
        first, second = pair
        either = gaps(first) | gaps(second)
        products = judge.products(codings.of(first), codings.of(second), either)
        p_value, strength = judge.verdict(products, either)
        return Verdict(p_value * n_tests, strength), products

    verdicts: dict[Pair, Verdict] = {}
    gains: dict[Pair, float] = {}
    failures = 0
    for first, second in candidates.tolist():
        verdict, products = test((first, second))
        verdicts[first, second], gains[first, second] = verdict, judge.gain(products)
        failures = 0 if verdict.p_value <= SIGNIFICANCE else failures + 1
        if failures == _PATIENCE:
            break

    # A pair must also add to those that fit better, or features that are alike would share their
    # pairs. The p-value cannot tell which is better: a look-alike's is often the lower, because
    # it misses the extreme rows that make the variance large.
    rival = max(_RIVAL * n_tests, SIGNIFICANCE)
    least = min((gains[pair] for pair in gains if verdicts[pair].p_value < 1), default=np.inf)
    for pair in sorted(gains, key=lambda pair: -gains[pair]):
        if gains[pair] >= least and verdicts[pair].p_value <= rival:
            again, products = test(pair)
            verdicts[pair] = max(verdicts[pair], again, key=_best_first)
            if verdicts[pair].p_value <= rival:
                judge.accept(products)
    features = codings.features.tolist()
    return {(features[a], features[b]): verdict for (a, b), verdict in verdicts.items()}


def _parting_classes(view: View) -> list[int]:
    """The features that differ between any classes, also those that no view set side by side."""
    codings, classes = view.codings(stage(None)), column_of(view.data.target * 1.0, True).codings()
    statistics = codings.totals(((codings.matrix @ classes.T) ** 2).sum(axis=1)) / len(view.rows)
    return codings.features[
        chdtrc(np.diff(codings.bounds) * len(classes), statistics) < 0.01
    ].tolist()


def _best_first(verdict: Verdict) -> tuple[float, float]:
    return verdict.p_value, -verdict.strength


def _holds_numbers(y: Any) -> bool:
    """Whole numbers are classes if they are few, or are codes: in unbroken order and none rare."""
    target = pd.Series(np.ravel(y)).infer_objects()
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype) or target.dtype.kind in "ObUS":
        return False
    if target.dtype.kind in "mM":
        return True
    counts = target[np.isfinite(target)].value_counts().sort_index()
    if (counts.index % 1 != 0).any():
        return True
    return len(counts) > 10 and bool(counts.min() < 5 or (np.diff(counts.index) != 1).any())
