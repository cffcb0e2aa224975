"""One run of ReliefF or RReliefF on checked data."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.utils import check_random_state

from orangecontrib.discern.core.inputs import TrainingData, rest_weights
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.relief.scores import ClassSums, RegressionSums
from orangecontrib.discern.core.relief.search.adaptive import Adaptive
from orangecontrib.discern.core.relief.search.blocks import search
from orangecontrib.discern.core.relief.search.nearest import Nearest
from orangecontrib.discern.core.relief.search.space import (
    Space,
    build_space,
    to_ranks,
    to_unit_range,
)
from orangecontrib.discern.core.rows.copies import first_occurrences, hash_rows

OnPartial = Callable[[np.ndarray], object]

_REPEATS_SAMPLE = 256


def usable_features(data: TrainingData) -> np.ndarray:
    """The mask of features with at least two distinct known values."""
    return data.summary.low < data.summary.high


def draw_queries(n_rows: int, n_samples: int | None, random_state: Any) -> np.ndarray:
    """The query rows, in order."""
    if n_samples is None or n_samples >= n_rows:
        return np.arange(n_rows)
    return np.sort(check_random_state(random_state).choice(n_rows, n_samples, replace=False))


def scaled(estimator: Any, data: TrainingData, callback: Callback) -> TrainingData:
    """The data with ranks for its numbers, if the estimator asks for them."""
    if estimator.scaling != "rank":
        return data
    values, summary = to_ranks(data.values, data.n_values, callback)
    target = rankdata(data.target) if data.classes is None else data.target
    return replace(data, values=values, summary=summary, target=target)


def score_features(
    estimator: Any,
    data: TrainingData,
    features: np.ndarray,
    callback: Callback,
    on_partial: OnPartial | None = None,
) -> np.ndarray:
    """Scores of `scaled` data, from these usable features alone; 0 for the rest."""
    if len(features) == 0:
        return np.zeros(data.values.shape[1])
    target = data.target
    weights = data.weights / data.weights.max()
    queried = draw_queries(len(target), estimator.n_samples, estimator.random_state)
    query_weights = np.zeros(len(target))
    query_weights[queried] = weights[queried]
    if data.classes is None:
        order, bounds = np.arange(len(target)), np.array([0, len(target)])
    else:
        order = np.argsort(target, kind="stable")
        bounds = np.concatenate([[0], np.cumsum(np.bincount(target))])
    space = build_space(data.values, data.summary, data.n_values, features, order)
    target = target[order]
    query_weights = _merge_repeats(space, target, query_weights[order])

    sums: ClassSums | RegressionSums
    if data.classes is None:
        sums = RegressionSums(to_unit_range(target), query_weights)
    else:
        shares = np.bincount(data.target, weights)
        sums = ClassSums(target, shares, rest_weights(shares), query_weights)
    total: Any = 0.0

    def collect(part: np.ndarray) -> None:
        nonlocal total
        total = total + part
        if on_partial is not None:
            on_partial(sums.scores(total))

    k = estimator.n_neighbors
    neighbourhood = Adaptive() if k == "adaptive" else Nearest(k, estimator.sigma)
    queries = _interleave(np.flatnonzero(query_weights))
    search(space, bounds, queries, neighbourhood, sums, collect, estimator.n_jobs, callback)
    return sums.scores(total)


def _merge_repeats(space: Space, target: np.ndarray, query_weights: np.ndarray) -> np.ndarray:
    """Identical query rows contribute alike, so one of them can carry the weight of all."""
    matrices = space.numbers, space.codes, target[:, None]
    if len(space) < 4 * _REPEATS_SAMPLE or space.numbers.shape[1] + space.codes.shape[1] > 64:
        return query_weights
    # Only where repeats abound does the search for them pay.
    sample = np.hstack([matrix[:: len(space) // _REPEATS_SAMPLE] for matrix in matrices])
    if len(np.unique(hash_rows(sample))) > 0.95 * len(sample):
        return query_weights
    return np.bincount(first_occurrences(*matrices), query_weights, len(space))


def _interleave(queries: np.ndarray) -> np.ndarray:
    """Deal the rows out, so that the first blocks' provisional scores reflect every class."""
    stride = int(np.sqrt(len(queries))) + 1
    return queries[np.argsort((np.arange(len(queries)) % stride).astype(np.uint16), kind="stable")]
