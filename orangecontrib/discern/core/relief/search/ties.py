"""Exact distances to the candidates that keys cannot decide, and influence shared among ties."""

import numpy as np

from orangecontrib.discern.core.compilation import fused_step, inline, step
from orangecontrib.discern.core.relief.search.graph import Graph
from orangecontrib.discern.core.relief.search.space import TIE, code_difference, number_difference
from orangecontrib.discern.core.simd.lanes import (
    bits,
    full_like,
    get,
    load8,
    popcount,
    put,
    store,
    total,
)


@fused_step
def distance(numbers: np.ndarray, codes: np.ndarray, one: int, other: int) -> float:
    """The exact distance between two rows."""
    width = numbers.shape[1]
    sums = full_like(load8(numbers, 0), 0)
    for at in range(0, width, 8):
        sums += number_difference(
            load8(numbers, one * width + at), load8(numbers, other * width + at)
        )
    width = codes.shape[1]
    differing = 0
    for at in range(0, width, 8):
        lanes = code_difference(load8(codes, one * width + at), load8(codes, other * width + at))
        differing += popcount(bits(lanes))
    return total(sums) + differing


@inline
def _sort_nearest(distances: np.ndarray, rows: np.ndarray, count: int, n_sorted: int) -> None:
    """Bring the `n_sorted` nearest to the front, in order. Any number may tie behind them.

    It is Shell's sort; numba's own takes seconds to compile.
    """
    gap = n_sorted + 1
    while gap > 1:
        gap = gap // 3 + 1 if gap > 8 else 1
        for index in range(gap, count if gap == 1 else n_sorted):
            value, row, at = get(distances, index), get(rows, index), index
            if index >= n_sorted:
                at = n_sorted - 1
                if value >= get(distances, at):
                    continue
                put(distances, index, get(distances, at))
                put(rows, index, get(rows, at))
            while at >= gap and get(distances, at - gap) > value:
                put(distances, at, get(distances, at - gap))
                put(rows, at, get(rows, at - gap))
                at -= gap
            put(distances, at, value)
            put(rows, at, row)


@step
def share_influence(
    distances: np.ndarray, rows: np.ndarray, cumulative: np.ndarray, graph: Graph, edge: int
) -> int:
    """Write edges to the nearest of these rows, and return the next free edge.

    They fill the last ranks, before and after each of which the influence so far is `cumulative`.
    Tied rows share that of their ranks.
    """
    count, n_places = len(distances), len(cumulative) - 1
    _sort_nearest(distances, rows, count, n_places)
    kth = get(distances, n_places - 1)
    first = 0
    while first < n_places:
        # The last group is centred on the k-th distance, so it does not depend on nearer rows.
        nearest = get(distances, first)
        last = nearest >= kth - TIE
        limit = kth + TIE if last else min(nearest + TIE, kth - TIE)
        size = 0
        for index in range(first, count):
            tied = get(distances, index) <= limit
            if not (tied or last):
                break
            put(graph.neighbours, edge + size, get(rows, index))
            size += tied
        shared = get(cumulative, min(first + size, n_places)) - get(cumulative, first)
        influence = full_like(
            load8(graph.influences, 0), shared / (get(cumulative, n_places) * size)
        )
        for at in range(edge, edge + size, 8):
            store(graph.influences, at, influence)
        first, edge = first + size, edge + size
    return edge
