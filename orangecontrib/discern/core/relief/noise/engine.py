"""Which features beat noise: a permutation test that holds for the whole table at once.

Every statistic rests on pairs or groups of rows that are chosen without the target. They stay
fixed while the target is permuted, so the neighbours are not searched for again.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import rankdata

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.parallel import run_tasks
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.relief.noise.group_statistics import group_statistics
from orangecontrib.discern.core.relief.noise.pair_statistics import Pairs, pair_statistics
from orangecontrib.discern.core.relief.search.blocks import search
from orangecontrib.discern.core.relief.search.graph import Graph
from orangecontrib.discern.core.relief.search.nearest import Nearest
from orangecontrib.discern.core.relief.search.space import (
    Space,
    build_space,
    commonness,
    to_ranks,
    to_unit_range,
)
from orangecontrib.discern.core.relief.settings import Settings
from orangecontrib.discern.core.simd.lanes import aligned, round_up

N_TARGETS = 200  # the real one and its permutations
_FEW, _MANY = 10, 200  # partners of a row, for local and for weak interactions


class _Evidence:
    """Each feature's best standardised statistic, and each target's best over all features."""

    def __init__(self, n_features: int) -> None:
        self.observed = np.full(n_features, -np.inf)
        self.maxima = np.full(N_TARGETS, -np.inf)

    def add(self, first: int, statistics: np.ndarray, least_deviation: Any = 0.0) -> None:
        """Take in `statistics[target, feature]` for the features from `first` on."""
        observed = self.observed[first : first + statistics.shape[1]]
        statistics = statistics[:N_TARGETS, : len(observed)]
        deviation = np.maximum(statistics.std(axis=0), least_deviation)
        centred = statistics - statistics.mean(axis=0)
        standard = centred / np.where(deviation > 1e-6, deviation, np.inf)
        np.maximum(observed, standard[0], out=observed)
        np.maximum(self.maxima, standard.max(axis=1), out=self.maxima)

    def p_values(self) -> np.ndarray:
        """The share of targets whose best feature looks as real. Rounding must not break a tie."""
        return (self.maxima[:, None] >= self.observed - 1e-4).mean(axis=0)


def shuffle_test(
    data: TrainingData, settings: Settings, random: np.random.Generator, callback: Callback
) -> np.ndarray:
    """Per feature, the chance that some feature of a table of noise would look as real.

    The rows are independent and in random order. Their weights play no part: they are not
    repeats, so they add no evidence.
    """
    result = np.ones(data.values.shape[1])
    rows = np.arange(len(data.target))
    values, summary = to_ranks(data.values, data.n_values, callback)
    features = np.flatnonzero(summary.low < summary.high)
    if len(features) == 0 or data.target[rows].min() == data.target[rows].max():
        return result
    space = build_space(values, summary, data.n_values, features, np.arange(len(rows)))
    del values

    n_numeric = len(features) - len(space.code_features)
    cells = np.zeros((len(rows), round_up(len(features), 32)), np.float32)
    cells[:, :n_numeric] = np.abs(space.numbers[:, :n_numeric])
    cells[:, n_numeric : len(features)] = space.codes[:, : len(space.code_features)]
    targets, n_classes = _permuted_targets(data, rows, random, callback)
    evidence = _Evidence(len(features))
    n_queries = min(len(rows), settings.n_samples or len(rows))
    n_jobs = settings.n_jobs

    few, many = min(_FEW, len(rows) - 1), min(_MANY, len(rows) // 10)
    for k, start, end in (few, 0.0, 0.2), (many, 0.2, 0.8):
        if k > 0:
            middle = (start + end) / 2
            thin = _Thin(k, random.random(n_queries))
            partners = _nearest_partners(space, thin, n_jobs, stage(callback, start, middle))
            progress = stage(callback, middle, end)
            pair_statistics(Pairs(cells, targets, partners), evidence.add, n_jobs, progress)
    steps = random.integers(1, len(rows), (n_queries, _FEW))
    partners = ((np.arange(n_queries)[:, None] + steps) % len(rows)).astype(np.int32)
    pairs = Pairs(cells, targets, partners)
    pair_statistics(pairs, evidence.add, n_jobs, stage(callback, 0.8, 0.9))
    _add_groups(evidence, pairs, n_numeric, n_classes, n_jobs, stage(callback, 0.9, 1))

    result[np.append(space.number_features[:n_numeric], space.code_features)] = evidence.p_values()
    return result


def _permuted_targets(
    data: TrainingData, rows: np.ndarray, random: np.random.Generator, callback: Callback
) -> tuple[np.ndarray, int | None]:
    """The real target in column 0 and permutations beside it, and the number of classes."""
    if data.classes is None:
        target, n_classes = to_unit_range(rankdata(data.target[rows])), None
    else:
        target = commonness(data.target[rows])
        n_classes = int(target.max()) + 1
    targets = aligned((len(rows), round_up(N_TARGETS, 16)), np.float32)
    for first in range(0, targets.shape[1], 16):
        callback(0.0)  # a chance to cancel
        targets[:, first : first + 16] = random.permuted(np.tile(target, (16, 1)), axis=1).T
    targets[:, 0] = target
    return targets, n_classes


@dataclass(frozen=True)
class _Thin:
    """Exactly k partners a row: the nearest, with the last places drawn evenly among tied rows."""

    k: int
    phases: np.ndarray  # for each query row, from 0 to 1

    def __call__(self, _: Space, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
        # Each row's influences sum to 1, so evenly spaced marks on their running total pick k.
        marks = (np.arange(self.k) + 0.01 + 0.98 * self.phases[graph.queries, None]) / self.k
        marks += np.arange(len(graph.queries))[:, None]
        return graph.queries, graph.neighbours[np.searchsorted(np.cumsum(graph.influences), marks)]


def _nearest_partners(
    space: Space, thin: _Thin, n_jobs: int | None, callback: Callback
) -> np.ndarray:
    partners = np.empty((len(thin.phases), thin.k), np.int32)

    def collect(piece: tuple[np.ndarray, np.ndarray]) -> None:
        partners[piece[0]] = piece[1]

    bounds, queries = np.array([0, len(space)]), np.arange(len(partners))
    search(space, bounds, queries, Nearest(thin.k), thin, collect, n_jobs, callback)
    return partners


def _add_groups(
    evidence: _Evidence,
    pairs: Pairs,
    n_numeric: int,
    n_classes: int | None,
    n_jobs: int | None,
    callback: Callback,
) -> None:
    n_features = len(evidence.observed)
    size = max(1, 2**18 // (len(pairs.cells) + 200))
    strips = [range(first, min(first + size, n_features)) for first in range(0, n_features, size)]

    def collect(index: int, result: tuple[np.ndarray, np.ndarray]) -> None:
        evidence.add(strips[index].start, *result)
        callback((index + 1) / len(strips))

    tasks = [(pairs, strip, n_numeric, n_classes) for strip in strips]
    run_tasks(_strip_groups, tasks, collect, n_jobs)


def _strip_groups(
    pairs: Pairs, strip: range, n_numeric: int, n_classes: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The deviation in theory is a floor: over rare values the permutations understate it."""
    cells = pairs.cells[:, strip.start : strip.stop]
    return group_statistics(cells, max(n_numeric - strip.start, 0), pairs.targets, n_classes)
