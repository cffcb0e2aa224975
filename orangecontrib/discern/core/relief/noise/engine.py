"""Which features beat noise: a permutation test that holds for the whole table at once.

Every statistic rests on pairs or groups of rows that are chosen without the target. They stay
fixed while the target is permuted, so the neighbours are not searched for again.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.parallel import run_tasks
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.relief.noise.group_statistics import group_statistics
from orangecontrib.discern.core.relief.noise.pair_statistics import Pairs, pair_statistics
from orangecontrib.discern.core.relief.noise.partners import partner_sets
from orangecontrib.discern.core.relief.noise.targets import N_TARGETS, stand_ins
from orangecontrib.discern.core.relief.search.space import (
    build_space,
    commonness,
    to_ranks,
    to_unit_range,
)
from orangecontrib.discern.core.relief.settings import Settings
from orangecontrib.discern.core.rows.scales import average_ranks
from orangecontrib.discern.core.simd.lanes import round_up

# Of n rows, the pair statistics take at most this many times √n as query rows: all up to 10,000.
# Partners still come from all rows, and the group statistics count all.
_QUERIES_PER_ROOT = 100


class _Evidence:
    """Each feature's best standardised statistic, and each target's best over all features."""

    def __init__(self, n_features: int, real: int) -> None:
        self._real = real
        self.observed = np.full(n_features, -np.inf)
        self.maxima = np.full(N_TARGETS, -np.inf)

    def add(self, first: int, statistics: np.ndarray, least_deviation: Any = 0.0) -> None:
        """Take in `statistics[target, feature]` for the features from `first` on."""
        observed = self.observed[first : first + statistics.shape[1]]
        statistics = statistics[:N_TARGETS, : len(observed)]
        deviation = np.maximum(statistics.std(axis=0), least_deviation)
        centred = statistics - statistics.mean(axis=0)
        standard = centred / np.where(deviation > 1e-6, deviation, np.inf)
        np.maximum(observed, standard[self._real], out=observed)
        np.maximum(self.maxima, standard.max(axis=1), out=self.maxima)

    def p_values(self) -> np.ndarray:
        """The share of targets whose best feature looks as real. Rounding must not break a tie."""
        return (self.maxima[:, None] >= self.observed - 1e-4).mean(axis=0)


def shuffle_test(
    data: TrainingData, settings: Settings, random: np.random.Generator, callback: Callback
) -> np.ndarray:
    """Per feature, the chance that some feature of a table of noise would look as real.

    The rows are independent. Their weights play no part: they are not repeats, so they add no
    evidence.
    """
    n_rows, n_jobs = len(data.target), settings.n_jobs
    result = np.ones(data.values.shape[1])
    values, summary = to_ranks(data.values, data.n_values, callback)
    features = np.flatnonzero(summary.varies)
    if len(features) == 0 or data.target.min() == data.target.max():
        return result
    order = random.permutation(n_rows)
    space = build_space(values, summary, data.n_values, features, order)
    del values

    n_numeric = len(features) - len(space.code_features)
    cells = np.zeros((n_rows, round_up(len(features), 8)), np.float32)
    cells[:, :n_numeric] = np.abs(space.numbers[:, :n_numeric])
    cells[:, n_numeric : len(features)] = space.codes[:, : len(space.code_features)]
    if data.classes is None:
        target, n_classes = to_unit_range(average_ranks(data.target)), None
    else:
        target = commonness(data.target)
        n_classes = int(target.max()) + 1
    targets = stand_ins(target[order], random)
    evidence = _Evidence(len(features), targets.real)

    n_queries = min(n_rows, settings.n_samples or int(_QUERIES_PER_ROOT * n_rows**0.5))
    sets = partner_sets(space, cells, n_queries, random, n_jobs, stage(callback, 0, 0.4))
    shares = np.cumsum([0, *(partners.size for partners in sets)])
    for partners, (start, end) in zip(sets, pairwise(0.4 + 0.5 * shares / shares[-1]), strict=True):
        pairs = Pairs(cells, len(features), targets, partners)
        pair_statistics(pairs, evidence.add, n_jobs, stage(callback, start, end))
    _add_groups(evidence, pairs, n_numeric, n_classes, n_jobs, stage(callback, 0.9, 1))

    result[np.append(space.number_features[:n_numeric], space.code_features)] = evidence.p_values()
    return result


def _add_groups(
    evidence: _Evidence,
    pairs: Pairs,
    n_numeric: int,
    n_classes: int | None,
    n_jobs: int | None,
    callback: Callback,
) -> None:
    n_features = len(evidence.observed)
    size = max(1, 2**18 // (len(pairs.cells) + 1000 * min(n_classes or 1, 64)))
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
