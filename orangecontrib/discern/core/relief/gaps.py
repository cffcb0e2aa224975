"""Scores in which gaps have no say.

The published rule counts a gap as a large difference. Rows with gaps tend to be odd rows, which
differ in the target too, so that any column with gaps in the right places would score high.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from orangecontrib.discern.core.columns import read_only
from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.relief.scores import ClassSums, RegressionSums
from orangecontrib.discern.core.relief.search.graph import Graph
from orangecontrib.discern.core.relief.search.space import Space
from orangecontrib.discern.core.rows.scales import centred_ranks, indicators
from orangecontrib.discern.core.simd.lanes import (
    aligned,
    full_like,
    get,
    lesser,
    load8,
    magnitude,
    round_up,
    store,
    where,
)


def with_draws(
    data: TrainingData, telling: np.ndarray, random: np.random.Generator
) -> TrainingData:
    """With draws from their known values in the gaps of the features that `telling_gaps` names.

    One value for all of them would make the feature go with the target too.
    """
    if len(telling) == 0:
        return data
    values = data.values.copy()
    for column in (values[:, index] for index in telling):
        gaps = np.isnan(column)
        column[gaps] = random.choice(column[~gaps], gaps.sum())
    return data.holding(values)


def telling_gaps(data: TrainingData) -> np.ndarray:
    """The features whose gaps lie two standard deviations from an even spread over the target."""
    n_missing = data.summary.n_missing
    gappy = np.flatnonzero((n_missing > 0) & data.summary.varies)
    if len(gappy) == 0:
        return gappy
    n_rows = len(data.target)
    if data.classes is None:
        ranks = centred_ranks(data.target[:, None])
        targets = np.hstack([ranks, np.abs(ranks)])
    else:
        targets = indicators(data.target)
    targets = (targets - targets.mean(axis=0)) / (targets.std(axis=0) + 1e-300)
    sums = targets.T @ np.isnan(data.values[:, gappy])
    variance = n_missing[gappy] * (1 - n_missing[gappy] / n_rows)
    return gappy[(sums**2).max(axis=0) > 4 * variance]


def filled(data: TrainingData) -> TrainingData:
    """With each gap as its column's median or commonest category, for finding neighbours."""
    n_missing, n_values = data.summary.n_missing, data.n_values
    gappy = np.flatnonzero((n_missing > 0) & (n_missing < len(data.target)))
    columns = np.ascontiguousarray(data.values[:, gappy].T)
    columns.sort(axis=1)
    last = len(data.target) - 1 - n_missing[gappy].astype(np.int64)
    middles = (columns[np.arange(len(gappy)), place] for place in (last // 2, (last + 1) // 2))
    usual = np.zeros(len(n_missing))
    usual[gappy] = sum(middle / 2 for middle in middles)
    for index in np.flatnonzero(n_values[gappy]):
        usual[gappy[index]] = np.bincount(columns[index, : last[index] + 1].astype(int)).argmax()
    values = read_only(np.where(np.isnan(data.values), usual, data.values))
    return replace(data, values=values, summary=data.summary._replace(n_missing=0 * n_missing))


def known_cells(space: Space, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A filled space's numbers and codes side by side with NaN in `gaps`, and their features."""
    features = np.concatenate([space.number_features, space.code_features])
    n_numbers = len(space.number_features)
    cells = aligned((len(space), round_up(len(features), 8)), np.float64)
    cells[:, :n_numbers] = space.numbers[:, :n_numbers]
    cells[:, n_numbers : len(features)] = space.codes[:, : len(space.code_features)]
    cells[:, len(features) :] = 0
    np.copyto(cells[:, : len(features)], np.nan, where=gaps[:, features])
    return cells, features


@dataclass(frozen=True)
class KnownSums:
    """A feature's mean differences run over the pairs in which it is known on both sides."""

    complete: ClassSums | RegressionSums
    cells: np.ndarray
    features: np.ndarray
    known_shares: np.ndarray  # of every feature

    def __call__(self, _: Space, graph: Graph) -> np.ndarray:
        """For an unlike and a like target: differences, known weights, and two totals."""
        sides = self.complete.sides(graph)
        sums = np.zeros((2, 2, self.cells.shape[1]))
        _add_known(self.cells, graph, sides.unlike, sides.like, sums)
        totals = [[sides.unlike.sum(), sides.unlike_norm], [sides.like.sum(), sides.like_norm]]
        return np.concatenate([sums, np.reshape(totals, (2, 2, 1))], axis=2)

    def scores(self, sums: np.ndarray) -> np.ndarray:
        """Shrunk by the root of the known share, lest a nearly empty column win by luck."""
        ratios = sums[:, 0] / np.where(sums[:, 1] > 0, sums[:, 1], np.inf)
        unlike, like = ratios[:, : len(self.features)] * ratios[:, -1:]
        # A feature whose known pairs are all of one kind cannot be judged.
        judged = ((sums[:, 1, : len(self.features)] > 0) | (sums[:, 0, -1:] == 0)).all(axis=0)
        scores = np.zeros(len(self.known_shares))
        scores[self.features] = (unlike - like) * judged
        return scores * np.sqrt(self.known_shares)


@lean_kernel
def _add_known(
    cells: np.ndarray, graph: Graph, unlike: np.ndarray, like: np.ndarray, sums: np.ndarray
) -> None:
    """Numbers run from 0 to 1 and codes are whole, so min(|x − y|, 1) is any difference."""
    width = cells.shape[1]
    zeros: Any = full_like(load8(sums, 0), 0)
    ones = zeros + 1
    for index in range(len(graph.queries)):
        for column in range(0, width, 8):
            own = load8(cells, graph.queries[index] * width + column)
            unlike_sum = unlike_weight = like_sum = like_weight = zeros
            for edge in range(graph.starts[index], graph.starts[index + 1]):
                gap = magnitude(own - load8(cells, get(graph.neighbours, edge) * width + column))
                known = where(gap <= gap, ones, 0)  # NaN is not even equal to itself
                difference = lesser(gap, 1) * known
                unlike_sum += difference * get(unlike, edge)
                unlike_weight += known * get(unlike, edge)
                like_sum += difference * get(like, edge)
                like_weight += known * get(like, edge)
            for row, added in enumerate((unlike_sum, unlike_weight, like_sum, like_weight)):
                store(sums, row * width + column, load8(sums, row * width + column) + added)
