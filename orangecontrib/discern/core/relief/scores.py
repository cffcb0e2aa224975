"""The scores of ReliefF and RReliefF, as sums over the neighbour graph."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.relief.search.graph import Graph, sum_differences
from orangecontrib.discern.core.relief.search.space import Space
from orangecontrib.discern.core.simd.lanes import get, put


class Sides(NamedTuple):
    """Each edge's weight as one between unlike and between like targets, and their divisors."""

    unlike: np.ndarray
    like: np.ndarray
    unlike_norm: float
    like_norm: float


@dataclass(frozen=True)
class ClassSums:
    """ReliefF: differences to misses count for a feature, and those to hits against it."""

    labels: np.ndarray
    shares: np.ndarray
    rests: np.ndarray  # for each class, the shares of the others
    weights: np.ndarray  # of each row as a query row

    def sides(self, graph: Graph) -> Sides:
        _weigh_by_class(graph, self.labels, self.shares, self.rests, self.weights)
        weight = self.weights[graph.queries].sum()
        return Sides(graph.influences.clip(0), (-graph.influences).clip(0), weight, weight)

    def __call__(self, space: Space, graph: Graph) -> np.ndarray:
        """The sum for each feature, then the weight of the query rows.

        Both sides have one divisor, so one pass with signed weights gives their difference.
        """
        _weigh_by_class(graph, self.labels, self.shares, self.rests, self.weights)
        sums = sum_differences(space, graph, graph.influences)
        return np.append(sums, self.weights[graph.queries].sum())

    @staticmethod
    def scores(sums: np.ndarray) -> np.ndarray:
        """The scores from the total over all pieces of the graph."""
        return sums[:-1] / sums[-1]


@dataclass(frozen=True)
class RegressionSums:
    """RReliefF: a feature's difference where the target differs, less that where it does not."""

    target: np.ndarray  # scaled to 0 … 1
    weights: np.ndarray

    def sides(self, graph: Graph) -> Sides:
        unlike, like = np.empty_like(graph.influences), graph.influences
        _weigh_by_target(graph, self.target, self.weights, unlike)
        # The published divisor is all query rows less the unlike side, neighbours or none.
        alone = graph.queries[graph.starts[1:] == graph.starts[:-1]]
        return Sides(unlike, like, unlike.sum(), like.sum() + self.weights[alone].sum())

    def __call__(self, space: Space, graph: Graph) -> np.ndarray:
        """Two rows, for a differing and a like target: each feature's sum, then their weight."""
        sides = self.sides(graph)
        return np.array(
            [
                np.append(sum_differences(space, graph, sides.unlike), sides.unlike_norm),
                np.append(sum_differences(space, graph, sides.like), sides.like_norm),
            ]
        )

    @staticmethod
    def scores(sums: np.ndarray) -> np.ndarray:
        """The scores from the total over all pieces of the graph."""
        unlike, like = (row[:-1] / row[-1] if row[-1] else np.zeros(len(row) - 1) for row in sums)
        return unlike - like


@lean_kernel
def _weigh_by_class(
    graph: Graph, labels: np.ndarray, shares: np.ndarray, rests: np.ndarray, weights: np.ndarray
) -> None:
    """Turn the graph's influences into each edge's factor in the score."""
    for index in range(len(graph.queries)):
        weight, own = weights[graph.queries[index]], labels[graph.queries[index]]
        per_share = weight / rests[own]
        for edge in range(graph.starts[index], graph.starts[index + 1]):
            label = get(labels, np.int64(get(graph.neighbours, edge)))
            factor = -weight if label == own else per_share * get(shares, label)
            put(graph.influences, edge, factor * get(graph.influences, edge))


@lean_kernel
def _weigh_by_target(
    graph: Graph, target: np.ndarray, weights: np.ndarray, unlike: np.ndarray
) -> None:
    """Split each influence by the target's difference t: t goes to `unlike` and 1 − t stays."""
    for index in range(len(graph.queries)):
        weight, own = weights[graph.queries[index]], target[graph.queries[index]]
        for edge in range(graph.starts[index], graph.starts[index + 1]):
            difference = abs(own - get(target, np.int64(get(graph.neighbours, edge))))
            influence = weight * get(graph.influences, edge)
            put(unlike, edge, influence * difference)
            put(graph.influences, edge, influence * (1 - difference))
