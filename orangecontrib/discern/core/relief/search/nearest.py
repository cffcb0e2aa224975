"""The k nearest rows as neighbours.

`fill` writes a graph for as many of the query rows as fit, class by class: the rows of class c are
`bounds[c]` to `bounds[c + 1]`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel, step
from orangecontrib.discern.core.relief.search.candidates import (
    FAR,
    Scratch,
    distance,
    gather_candidates,
    kth_smallest,
    leave_out_own_unit,
    new_scratch,
    share_influence,
)
from orangecontrib.discern.core.relief.search.graph import Graph
from orangecontrib.discern.core.relief.search.screen import Screen, float_screen, integer_screen
from orangecontrib.discern.core.relief.search.space import Space
from orangecontrib.discern.core.relief.search.sweep import (
    Sweep,
    planes_if_any,
    sweep_codes,
    sweep_numbers,
)
from orangecontrib.discern.core.simd.lanes import (
    get,
    put,
)

_PATIENCE = 16  # query rows in succession that defeat a screen before a block gives it up


@dataclass(frozen=True)
class Nearest:
    """The k nearest rows, with equal influence or, given `sigma`, less with each rank."""

    k: int
    sigma: float | None = None

    def screen(self, space: Space, retry: bool) -> Screen:
        """The screen for all query rows or, on `retry`, for those that defeated it."""
        return float_screen(space, np.float32) if retry else integer_screen(space, np.uint16)

    def fill(
        self,
        space: Space,
        screen: Screen,
        sweep: Sweep,
        bounds: np.ndarray,
        units: np.ndarray,
        graph: Graph,
        defeated: np.ndarray,
    ) -> int:
        """Return the number of query rows done. Those marked as `defeated` get no edges."""
        k = min(self.k, len(space))
        ranks = np.arange(k)
        # Any smaller sigma leaves all to the first rank too, but could overflow.
        influence = (
            np.ones(k) if self.sigma is None else np.exp(-((ranks / max(self.sigma, 0.01)) ** 2))
        )
        cumulative = np.concatenate([[0], np.cumsum(influence)])
        # Past this many exact distances, a second pass in floats is the cheaper way.
        retriable = screen.tiles.dtype == np.uint16 and screen.slack[0] >= 0
        affordable = 64 + len(space) // 32 if retriable else len(space)
        return _fill_nearest(
            *(screen, planes_if_any(screen), sweep, sweep.keys.view(np.int32)),
            *(space.numbers, space.codes, bounds, units),
            *(cumulative, self.sigma is not None, affordable),
            *(new_scratch(len(space), k), graph, defeated),
        )


@lean_kernel
def _fill_nearest(
    screen: Screen,
    planes: Any,
    sweep: Sweep,
    keys: np.ndarray,
    numbers: np.ndarray,
    codes: np.ndarray,
    bounds: np.ndarray,
    units: np.ndarray,
    cumulative: np.ndarray,
    ranked: bool,
    affordable: int,
    scratch: Scratch,
    graph: Graph,
    defeated: np.ndarray,
) -> int:
    edge = done = streak = np.int64(0)
    while done < len(graph.queries) and edge + len(keys) * len(numbers) <= len(graph.neighbours):
        queries = graph.queries[done : done + len(keys)]
        if streak < _PATIENCE:
            sweep_numbers(screen, queries, sweep)
            if planes is not None:
                sweep_codes(screen, queries, sweep)
        for index in range(len(queries)):
            query, after = queries[index], -1
            if streak < _PATIENCE:
                after = _join_nearest(
                    keys, index * keys.shape[1], query, screen.slack[query], numbers, codes,
                    bounds, units, cumulative, ranked, affordable, scratch, graph, edge,
                )  # fmt: skip
            defeated[done] = after < 0
            streak = streak + 1 if after < 0 else 0
            edge = max(edge, after)
            done += 1
            graph.starts[done] = edge
    return done


@step
def _join_nearest(
    keys: np.ndarray,
    origin: int,
    query: int,
    slack: int,
    numbers: np.ndarray,
    codes: np.ndarray,
    bounds: np.ndarray,
    units: np.ndarray,
    cumulative: np.ndarray,
    ranked: bool,
    affordable: int,
    scratch: Scratch,
    graph: Graph,
    edge: int,
) -> int:
    """Write one query row's edges and return the next free one, or −1 if it defeats the screen.

    A row whose key is more than the slack below the k-th is a neighbour, and one more than the
    slack above it is not. Only those between need exact distances, unless ranks matter.
    """
    exact, slack = slack < 0, max(slack, 0)
    for label in range(len(bounds) - 1):
        first, end = bounds[label], bounds[label + 1]
        n_others = leave_out_own_unit(keys, origin, first, end, query, units, FAR)
        k = min(len(cumulative) - 1, n_others)
        if k == 0:
            continue
        count = gather_candidates(keys, origin, first, end, k, slack, scratch)
        kth = kth_smallest(scratch.keys, count, k)
        certain = -FAR if ranked else kth - slack
        n_nearer = n_open = np.int64(0)
        equal_share = 1 / k
        for index in range(count):
            key, row = get(scratch.keys, index), get(scratch.rows, index)
            put(graph.neighbours, edge + n_nearer, row)
            put(graph.influences, edge + n_nearer, equal_share)
            put(scratch.rows, n_open, row)
            put(scratch.distances, n_open, key)
            n_nearer += key < certain
            n_open += (key >= certain) & (key <= kth + slack)
        if not exact and (ranked or n_nearer + n_open > k):
            affordable -= n_nearer + n_open - k
            if affordable < 0:
                return -1
            for index in range(n_open):
                row = np.int64(get(scratch.rows, index))
                put(scratch.distances, index, distance(numbers, codes, query, row))
        edge = share_influence(
            scratch.distances, scratch.rows, n_open, n_nearer, k, cumulative,
            graph.neighbours, graph.influences, edge + n_nearer,
        )  # fmt: skip
    return edge
