"""Query rows joined to their neighbours, and sums of differences along those edges."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.relief.search.space import Space, code_difference, number_difference
from orangecontrib.discern.core.simd.lanes import (
    convert,
    full_like,
    get,
    load8,
    load32,
    load_like,
    magnitude,
    round_up,
    store,
    where,
)

_STRIP_BYTES = 2048  # of a row, read at a time
_CACHE_BYTES = 2**18
_LONGEST_RUN = 255  # of edges, that a byte can count
_LEAST_EDGES = 32  # of a query row, that are worth a pass of their own


class Graph(NamedTuple):
    """The edges of `queries[q]` are `starts[q]` to `starts[q + 1]`."""

    queries: np.ndarray
    starts: np.ndarray
    neighbours: np.ndarray
    influences: np.ndarray  # they sum to 1 for each query row and class


def sum_differences(space: Space, graph: Graph, weights: np.ndarray) -> np.ndarray:
    """Per feature, the sum over the edges of weight × difference."""
    weighted = graph._replace(influences=weights)
    result = np.zeros(space.n_features)
    for cells, features in (
        (space.numbers, space.number_features),
        (space.codes, space.code_features),
    ):
        if len(features):
            # Long lists of neighbours are in row order, so their like parts share the cache.
            strip_bytes = len(cells) * min(cells.strides[0], _STRIP_BYTES)
            n_parts = min(
                strip_bytes // _CACHE_BYTES, len(weights) // len(graph.queries) // _LEAST_EDGES
            )
            sums = np.zeros(round_up(cells.shape[1], 32))
            gaps, narrow = space.has_gaps or None, cells.shape[1] <= 16 or None
            _add_differences(cells, gaps, narrow, weighted, max(n_parts, 1), sums)
            result[features] += sums[: len(features)]
    return result


def _sum_edges(cells: Any, gaps: Any, graph: Any, edges: Any, at: Any, own: Any, zeros: Any) -> Any:
    """Σ weight × difference from `own` lanes of numbers or of codes, along a range of edges."""


@overload(_sum_edges, strict=False, jit_options={"forceinline": True})
def _by_type(cells: Any, gaps: Any, graph: Any, edges: Any, at: Any, own: Any, zeros: Any) -> Any:
    return _sum_numbers if own.is_float else _sum_codes


def _sum_numbers(
    cells: Any, gaps: Any, graph: Any, edges: Any, at: Any, own: Any, zeros: Any
) -> Any:
    added = zeros
    for edge in range(*edges):
        other = load_like(cells, get(graph.neighbours, edge) * cells.shape[1] + at, zeros)
        if gaps is None:
            added += magnitude(own - other) * get(graph.influences, edge)
        else:
            added += number_difference(own, other) * get(graph.influences, edge)
    return added


def _sum_codes(cells: Any, gaps: Any, graph: Any, edges: Any, at: Any, own: Any, zeros: Any) -> Any:
    """Edges come in runs of one weight, along which it is enough to count, in narrow lanes."""
    added, (edge, end) = zeros, edges
    while edge < end:
        weight, counts = get(graph.influences, edge), full_like(own, 0)
        stop = min(edge + _LONGEST_RUN, end)
        while True:
            other = load_like(cells, get(graph.neighbours, edge) * cells.shape[1] + at, zeros)
            counts = where(code_difference(own, other), counts + 1, counts)
            edge += 1
            if edge == stop or get(graph.influences, edge) != weight:
                break
        added += convert(counts, graph.influences) * weight
    return added


def _first_lanes(sums: np.ndarray, narrow: Any) -> Any:
    """Eight lanes for narrow rows, which more would mostly overshoot, and 32 for the rest."""


@overload(_first_lanes, strict=False)
def _by_width(sums: Any, narrow: Any) -> Any:
    load = load32 if narrow == types.none else load8
    return lambda sums, narrow: load(sums, 0)


@lean_kernel
def _add_differences(
    cells: np.ndarray, gaps: Any, narrow: Any, graph: Graph, n_parts: int, sums: np.ndarray
) -> None:
    """Lanes past the end of a row read the next one; they land in the padding of `sums`.

    `gaps` and `narrow` are True or None, so that numba compiles only the case at hand.
    """
    queries, starts = graph.queries, graph.starts
    width, strip_width = cells.shape[1], _STRIP_BYTES // cells.itemsize
    zeros = full_like(_first_lanes(sums, narrow), 0)
    for strip in range(0, width, strip_width):
        for part in range(n_parts):
            for index in range(len(queries)):
                length = (starts[index + 1] - starts[index] + n_parts - 1) // n_parts
                first = starts[index] + part * length
                end = min(first + length, starts[index + 1])
                for column in range(
                    strip, min(strip + strip_width, width), 32 if narrow is None else 8
                ):
                    own = load_like(cells, queries[index] * width + column, zeros)
                    added = _sum_edges(cells, gaps, graph, (first, end), column, own, zeros)
                    store(sums, column, load_like(sums, column, zeros) + added)
