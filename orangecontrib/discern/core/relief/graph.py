"""Query rows joined to their neighbours, and sums of differences along those edges."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.relief.lanes import full_like, get, load8, store, where
from orangecontrib.discern.core.relief.space import Space, code_difference, number_difference

_STRIP = 256


class Graph(NamedTuple):
    """The edges of `queries[q]` are `starts[q]` to `starts[q + 1]`."""

    queries: np.ndarray
    starts: np.ndarray
    neighbours: np.ndarray
    influences: np.ndarray  # they sum to 1 for each query row and class


def sum_differences(space: Space, graph: Graph, weights: np.ndarray) -> np.ndarray:
    """Per feature, the sum over the edges of weight × difference."""
    width = space.numbers.shape[1]
    sums = np.zeros(width + space.codes.shape[1])
    edges = graph.queries, graph.starts, graph.neighbours, weights
    if width:
        _sum_numbers(space.numbers, *edges, sums)
    if space.codes.shape[1]:
        _sum_codes(space.codes, *edges, sums[width:])
    return space.by_feature(sums)


@lean_kernel
def _sum_numbers(
    numbers: np.ndarray,
    queries: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> None:
    width = numbers.shape[1]
    for strip in range(0, width, _STRIP):
        for index in range(len(queries)):
            for column in range(strip, min(strip + _STRIP, width), 8):
                own = load8(numbers, queries[index] * width + column)
                part = full_like(own, 0)
                for edge in range(starts[index], starts[index + 1]):
                    other = load8(numbers, get(neighbours, edge) * width + column)
                    part += number_difference(own, other) * get(weights, edge)
                store(sums, column, load8(sums, column) + part)


@lean_kernel
def _sum_codes(
    codes: np.ndarray,
    queries: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> None:
    width = codes.shape[1]
    for strip in range(0, width, _STRIP):
        for index in range(len(queries)):
            for column in range(strip, min(strip + _STRIP, width), 8):
                own = load8(codes, queries[index] * width + column)
                part = full_like(load8(sums, column), 0)
                for edge in range(starts[index], starts[index + 1]):
                    other = load8(codes, get(neighbours, edge) * width + column)
                    weight = full_like(part, get(weights, edge))
                    part += where(code_difference(own, other), weight, 0)
                store(sums, column, load8(sums, column) + part)
