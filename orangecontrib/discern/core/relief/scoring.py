"""One run of ReliefF or RReliefF on checked data."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from orangecontrib.discern.core.inputs import TrainingData, rest_weights
from orangecontrib.discern.core.parameters import generator
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.relief.gaps import (
    KnownSums,
    filled,
    known_cells,
    telling_gaps,
    with_draws,
)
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
from orangecontrib.discern.core.relief.settings import Settings
from orangecontrib.discern.core.rows.copies import first_occurrences, hash_rows
from orangecontrib.discern.core.rows.scales import average_ranks

OnPartial = Callable[[np.ndarray], object]

_REPEATS_SAMPLE = 256


def draw_queries(n_rows: int, n_samples: int | None, random_state: Any) -> np.ndarray:
    """The query rows, in order."""
    if n_samples is None or n_samples >= n_rows:
        return np.arange(n_rows)
    return np.sort(check_random_state(random_state).choice(n_rows, n_samples, replace=False))


class Scoring:
    """A table made ready once, for scoring any of its features."""

    def __init__(
        self, data: TrainingData, units: np.ndarray | None, settings: Settings, callback: Callback
    ) -> None:
        if settings.scaling == "rank":
            values, summary = to_ranks(data.values, data.n_values, callback)
            target = average_ranks(data.target) if data.classes is None else data.target
            data = replace(data, values=values, summary=summary, target=target)
        self._settings = settings
        n_rows = len(data.target)
        if data.classes is None:
            self._order, self._bounds = np.arange(n_rows), np.array([0, n_rows])
        else:
            self._order = np.argsort(data.target, kind="stable")
            self._bounds = np.concatenate([[0], np.cumsum(np.bincount(data.target))])
        self._units = None if units is None or units.max() == 0 else units[self._order]
        self._known_shares = 1 - data.summary.n_missing / n_rows
        self._gaps = None
        if not settings.as_weka and data.summary.n_missing.any():
            self._gaps = np.isnan(data.values)[self._order]
            # Neighbours are sought class by class, and would be further where a class has gaps.
            if data.classes is not None:
                data = with_draws(data, telling_gaps(data), generator(settings.random_state))
            data = filled(data)
        self._data = data

    def scores(
        self, features: np.ndarray, callback: Callback, on_partial: OnPartial | None
    ) -> np.ndarray:
        """The scores from these usable features alone; 0 for the rest."""
        data, settings = self._data, self._settings
        if len(features) == 0:
            return np.zeros(data.values.shape[1])
        space = build_space(data.values, data.summary, data.n_values, features, self._order)
        queries, sums = self._queries_and_sums(space, features)
        total: Any = 0.0

        def collect(part: np.ndarray) -> None:
            nonlocal total
            total = total + part
            if on_partial is not None:
                on_partial(sums.scores(total))

        k = settings.n_neighbors
        near = Adaptive() if k == "adaptive" else Nearest(k, settings.sigma)
        n_jobs = settings.n_jobs
        search(space, self._bounds, queries, near, sums, collect, n_jobs, callback, self._units)
        return sums.scores(total)

    def _queries_and_sums(
        self, space: Space, features: np.ndarray
    ) -> tuple[np.ndarray, ClassSums | RegressionSums | KnownSums]:
        data, settings = self._data, self._settings
        target, weights = data.target[self._order], data.weights / data.weights.max()
        queried = draw_queries(len(target), settings.n_samples, settings.random_state)
        query_weights = np.zeros(len(target))
        query_weights[queried] = weights[queried]
        query_weights = query_weights[self._order]
        gaps = self._gaps if (self._known_shares[features] < 1).any() else None
        if gaps is None and self._units is None:
            query_weights = _merge_repeats(space, target, query_weights)
        queries = _interleave(np.flatnonzero(query_weights))

        sums: ClassSums | RegressionSums
        if data.classes is None:
            sums = RegressionSums(to_unit_range(target), query_weights)
        else:
            shares = np.bincount(data.target, weights)
            sums = ClassSums(target, shares, rest_weights(shares), query_weights)
        if gaps is None:
            return queries, sums
        return queries, KnownSums(sums, *known_cells(space, gaps), self._known_shares)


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
