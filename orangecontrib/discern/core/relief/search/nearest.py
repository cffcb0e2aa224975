"""The k nearest rows of each class as neighbours."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import inline, lean_kernel
from orangecontrib.discern.core.relief.search.boxes import (
    Boxes,
    Plan,
    new_plan,
    take_wanted,
    want_leaves_of,
    want_within_reach,
)
from orangecontrib.discern.core.relief.search.candidates import (
    FAR,
    Pool,
    Scratch,
    class_keys,
    key_limit,
    kth_smallest,
    leave_out_own_units,
    list_candidates,
    mark_candidates,
    new_scratch,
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
from orangecontrib.discern.core.relief.search.ties import distance, share_influence
from orangecontrib.discern.core.simd.lanes import get, put

PATIENCE = 16
"""Query rows in succession that may defeat a screen before some are no longer tried."""


class _Quota(NamedTuple):
    """The neighbours that a query row gets in each class."""

    sizes: np.ndarray  # of each set of neighbours, the largest last
    cumulative: np.ndarray  # at r, the influence of the first r ranks
    ranked: bool  # whether influence depends on the rank
    retriable: bool  # whether a finer screen could follow this one


class _Work(NamedTuple):
    pool: Pool
    quota: _Quota
    screen: Screen
    sweep: Sweep
    scratch: Scratch
    graph: Graph


@dataclass(frozen=True)
class Nearest:
    """The k nearest rows, with equal influence or, given `sigma`, less with each rank.

    Given `inner`, the edges to the `inner` nearest come first, as a set of their own.
    """

    k: int
    sigma: float | None = None
    inner: int | None = None

    def screen(self, space: Space, retry: bool) -> Screen:
        """The screen for all query rows or, on `retry`, for those that defeated it."""
        return float_screen(space, np.float32) if retry else integer_screen(space, np.uint16)

    def fill(
        self,
        pool: Pool,
        screen: Screen,
        boxes: Boxes | None,
        sweep: Sweep,
        graph: Graph,
        defeated: np.ndarray,
    ) -> int:
        """Return the number of query rows done. Those marked as `defeated` get no edges."""
        k = min(self.k, len(pool.numbers))
        ranks = np.arange(k)
        # Any smaller sigma leaves all to the first rank too, but could overflow.
        influence = (
            np.ones(k) if self.sigma is None else np.exp(-((ranks / max(self.sigma, 0.01)) ** 2))
        )
        quota = _Quota(
            np.array([k] if self.inner is None else [self.inner, k]),
            np.concatenate([[0], np.cumsum(influence)]),
            ranked=self.sigma is not None,
            retriable=bool(screen.tiles.dtype == np.uint16),
        )
        work = _Work(pool, quota, screen, sweep, new_scratch(len(pool.numbers), k), graph)
        plan = None if boxes is None else new_plan(boxes, sweep)
        return _fill_nearest(work, planes_if_any(screen), boxes, plan, defeated)


@lean_kernel
def _fill_nearest(work: _Work, planes: Any, boxes: Any, plan: Any, defeated: np.ndarray) -> int:
    """Sweep a batch of query rows and join each to its neighbours, while the graph has room.

    `planes`, `boxes` and `plan` may be None; numba then leaves out the code that needs them.
    """
    graph, batch_size = work.graph, len(work.sweep.keys)
    most_edges = batch_size * len(work.quota.sizes) * len(work.pool.numbers)
    edge = done = streak = np.int64(0)
    while (
        done < len(graph.queries)
        and edge + most_edges <= len(graph.neighbours)
        and streak < PATIENCE
    ):
        queries, first_edge = graph.queries[done : done + batch_size], edge
        n_leaves = _sweep_batch(work, planes, boxes, plan, queries)
        for index in range(len(queries)):
            after = _join_classes(work, plan, index, queries[index], n_leaves, edge)
            defeated[done] = after < 0
            streak = streak + 1 if after < 0 else 0
            edge = max(edge, after)
            done += 1
            graph.starts[done] = edge
        if boxes is not None:
            # The next query rows lie near these, and so will their neighbours.
            want_leaves_of(graph.neighbours[first_edge:edge], plan)
    return done


@inline
def _sweep_batch(work: _Work, planes: Any, boxes: Any, plan: Any, queries: np.ndarray) -> int:
    """Set the keys, and return the number of leaves swept.

    Without boxes one turn takes all leaves. With them, the first takes the likely ones, whose keys
    limit those of neighbours, and the second those that could hold a key within the limits.
    """
    pool, screen, sweep, n_leaves = work.pool, work.screen, work.sweep, np.int64(0)
    if boxes is not None:
        want_leaves_of(queries, plan)
    for turn in range(1 if boxes is None else 2):
        first_leaf, n_leaves = n_leaves, len(sweep.leaves)
        if boxes is not None:
            n_leaves = take_wanted(pool.bounds, turn, first_leaf, plan, sweep)
        sweep_numbers(screen, queries, first_leaf, n_leaves, sweep)
        if planes is not None:
            sweep_codes(screen, queries, first_leaf, n_leaves, sweep)
        leaves = sweep.leaves[:n_leaves]
        leave_out_own_units(sweep.ordinals, pool.units, queries, leaves, first_leaf)
        if boxes is not None and turn == 0:
            _plan_second_turn(work, boxes, plan, queries)
    return n_leaves


@inline
def _plan_second_turn(work: _Work, boxes: Boxes, plan: Plan, queries: np.ndarray) -> None:
    pool, quota, screen, sweep, scratch, _ = work
    for label in range(len(pool.bounds) - 1):
        for index in range(len(queries)):
            swept, query = class_keys(sweep, index, label, False), queries[index]
            limit = key_limit(swept, quota.sizes[-1], screen.slack[query], scratch.minima)
            plan.limits[label, index] = limit
            key = plan.limit_keys[label, index] if limit < FAR - 1 else np.inf
            plan.reaches[index] = (key - screen.origins[query]) / screen.unit
        want_within_reach(boxes, queries, pool.bounds[label], pool.bounds[label + 1], plan)


@inline
def _join_classes(work: _Work, plan: Any, index: int, query: int, n_leaves: int, edge: int) -> int:
    """Write one query row's edges and return the next free one, or −1 if it defeats the screen."""
    pool, quota, screen, sweep, scratch, _ = work
    k, slack = quota.sizes[-1], screen.slack[query]
    for label in range(len(pool.bounds) - 1):
        swept = class_keys(sweep, index, label, True)
        limit = count = FAR
        if plan is not None:
            limit = plan.limits[label, index]
            count = mark_candidates(swept, limit, scratch.masks)
        if count > 3 * k + 2:  # There is no limit yet, or the second turn may give a lower one.
            lower = key_limit(swept, k, slack, scratch.minima)
            if lower < limit:
                count = mark_candidates(swept, lower, scratch.masks)
        # Past so many exact distances, a second pass in floats is the cheaper way.
        if quota.retriable and slack >= 0 and count > 2 * k + 64 + 2 * n_leaves:
            return -1
        list_candidates(swept, sweep.leaves, count, scratch)
        for number in range(len(quota.sizes) if count else 0):
            edge = _join(work, query, min(quota.sizes[number], count), count, edge)
    return edge


@inline
def _join(work: _Work, query: int, k: int, count: int, edge: int) -> int:
    """Write edges to the k nearest of `count` candidates, and return the next free edge.

    A row whose key is more than the slack below the k-th is a neighbour, and one more than the
    slack above it is not. Only those between need exact distances, unless ranks matter.
    """
    pool, quota, screen, _, scratch, graph = work
    exact, slack = screen.slack[query] < 0, max(screen.slack[query], 0)
    kth = kth_smallest(scratch.keys, count, k)
    certain = -FAR if quota.ranked else kth - slack
    n_nearer = n_open = np.int64(0)
    equal_share = 1 / k
    for index in range(count):  # Write each row to both lists, and keep it where it belongs.
        key, row = get(scratch.keys, index), get(scratch.rows, index)
        put(graph.neighbours, edge + n_nearer, row)
        put(graph.influences, edge + n_nearer, equal_share)
        put(scratch.open_rows, n_open, row)
        put(scratch.distances, n_open, key)
        n_nearer += key < certain
        n_open += (key >= certain) & (key <= kth + slack)
    first = edge + n_nearer
    if not quota.ranked and (exact or n_nearer + n_open == k):  # The open rows all tie, or all fit.
        share = (k - n_nearer) / (k * n_open)
        for index in range(n_open):
            put(graph.neighbours, first + index, get(scratch.open_rows, index))
            put(graph.influences, first + index, share)
        return first + n_open
    for index in range(0 if exact else n_open):
        row = np.int64(get(scratch.open_rows, index))
        put(scratch.distances, index, distance(pool.numbers, pool.codes, query, row))
    ranks = quota.cumulative[n_nearer : k + 1]
    return share_influence(scratch.distances[:n_open], scratch.open_rows, ranks, graph, first)
