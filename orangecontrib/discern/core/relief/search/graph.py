"""Query rows joined to their neighbours, and sums of differences along those edges."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.relief.search.space import Space, code_difference, number_difference
from orangecontrib.discern.core.simd.lanes import (
    full_like,
    get,
    load32,
    magnitude,
    round_up,
    store,
    where,
)

_STRIP_BYTES = 2048  # of a row, read at a time
_CACHE_BYTES = 2**18
_LEAST_EDGES = 32  # of a query row, that are worth a pass of their own


class Graph(NamedTuple):
    """The edges of `queries[q]` are `starts[q]` to `starts[q + 1]`."""

    queries: np.ndarray
    starts: np.ndarray
    neighbours: np.ndarray
    influences: np.ndarray  # they sum to 1 for each query row and class


def sum_differences(space: Space, graph: Graph, weights: np.ndarray) -> np.ndarray:
    """Per feature, the sum over the edges of weight × difference."""
    edges = graph.queries, graph.starts, graph.neighbours, weights
    result = np.zeros(space.n_features)
    for cells, features in (
        (space.numbers, space.number_features),
        (space.codes, space.code_features),
    ):
        if len(features):
            # Long lists of neighbours are in row order, so their like parts share the cache.
            strip_bytes = len(cells) * min(cells.strides[0], _STRIP_BYTES)
            n_parts = min(
                strip_bytes // _CACHE_BYTES, len(weights) // len(edges[0]) // _LEAST_EDGES
            )
            sums = np.zeros(round_up(cells.shape[1], 32))
            _add_differences(cells, space.has_gaps or None, *edges, max(n_parts, 1), sums)
            result[features] += sums[: len(features)]
    return result


def _weighted_difference(left: Any, right: Any, weight: Any, gaps: Any) -> Any:
    """For lanes of numbers or of codes. `gaps` is None if no cell is missing: a shorter way."""


@overload(_weighted_difference, strict=False)
def _by_type(left: Any, right: Any, weight: Any, gaps: Any) -> Any:
    if not left.is_float:
        return lambda left, right, weight, gaps: where(code_difference(left, right), weight, -0.0)
    if gaps == types.none:
        return lambda left, right, weight, gaps: weight * magnitude(left - right)
    return lambda left, right, weight, gaps: weight * number_difference(left, right)


@lean_kernel
def _add_differences(
    cells: np.ndarray,
    gaps: Any,
    queries: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    n_parts: int,
    sums: np.ndarray,
) -> None:
    """Lanes past the end of a row read the next one; they land in the padding of `sums`."""
    width, strip_width = cells.shape[1], _STRIP_BYTES // cells.itemsize
    for strip in range(0, width, strip_width):
        for part in range(n_parts):
            for index in range(len(queries)):
                length = (starts[index + 1] - starts[index] + n_parts - 1) // n_parts
                first = starts[index] + part * length
                end = min(first + length, starts[index + 1])
                for column in range(strip, min(strip + strip_width, width), 32):
                    own = load32(cells, queries[index] * width + column)
                    added = full_like(load32(sums, column), 0)
                    for edge in range(first, end):
                        other = load32(cells, get(neighbours, edge) * width + column)
                        weight = full_like(added, get(weights, edge))
                        added += _weighted_difference(own, other, weight, gaps)
                    store(sums, column, load32(sums, column) + added)
