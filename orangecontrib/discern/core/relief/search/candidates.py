"""From one query row's keys to a few candidates, and from those to its neighbours."""

from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import inline, step
from orangecontrib.discern.core.relief.search.space import TIE, code_difference, number_difference
from orangecontrib.discern.core.simd.lanes import (
    bits,
    full_like,
    get,
    greater,
    lane_numbers,
    least,
    lesser,
    load8,
    load32,
    lowest_bit,
    most,
    popcount,
    put,
    round_up,
    store,
    total,
    where,
)

FAR = 2**31 - 1
"""The key of a row that is no candidate."""


class Scratch(NamedTuple):
    """Working memory for one query row at a time."""

    minima: np.ndarray
    masks: np.ndarray
    keys: np.ndarray
    rows: np.ndarray
    distances: np.ndarray


def new_scratch(n_rows: int, k: int) -> Scratch:
    """More than twice as many minima as neighbours let few extra candidates through."""
    return Scratch(
        np.empty(round_up(2 * k + 1, 32), np.int32),
        np.empty(n_rows // 32 + 2, np.int64),
        np.empty(n_rows + 32, np.int32),
        np.empty(n_rows + 1, np.int32),
        np.empty(n_rows),
    )


@inline
def _keys_before(keys: np.ndarray, at: int, end: int) -> np.ndarray:
    lanes = load32(keys, at)
    return where(lane_numbers(lanes) <= end - at - 1, lanes, FAR)


@step
def leave_out_own_unit(
    keys: np.ndarray, origin: int, first: int, end: int, query: int, units: np.ndarray, key: Any
) -> int:
    """Give this key to the rows of the query row's unit, and count the others, `first` to `end`.

    Without `units`, each row is a unit of its own.
    """
    if len(units) == 0:
        if not first <= query < end:
            return end - first
        put(keys, origin + query, key)
        return end - first - 1
    n_others = 0
    for row in range(first, end, 32):
        lanes = load32(units, row)
        stays = (lanes != units[query]) | (lane_numbers(lanes) * -1 <= row - end)
        store(keys, origin + row, where(stays, load32(keys, origin + row), key))
        n_others += popcount(bits(stays))
    return n_others - (first - end) % 32


@step
def kth_smallest(values: np.ndarray, count: int, k: int) -> int:
    """`values[:count]` is padded with FAR to whole vectors, and 1 ≤ k ≤ count."""
    if count <= 32:  # Counting the smaller values for each beats the branches of a bisection.
        lanes = load32(values, 0)
        smaller = full_like(lanes, 0)
        for at in range(count):
            smaller += where(lanes <= get(values, at), full_like(lanes, 0), 1)
        return np.int64(most(where(smaller <= k - 1, lanes, -FAR)))
    lows = full_like(load32(values, 0), FAR)
    highs = full_like(lows, -FAR)
    for at in range(0, count, 32):
        lanes = load32(values, at)
        lows = lesser(lows, lanes)
        highs = greater(highs, where(lanes != FAR, lanes, -FAR))
    low, high = np.int64(least(lows)), np.int64(most(highs))
    while low < high:
        middle = (low + high) >> 1
        below = 0
        for at in range(0, count, 32):
            below += popcount(bits(load32(values, at) <= middle))
        high = middle if below >= k else high
        low = middle + 1 if below < k else (middle if below == k else low)
    highs = full_like(lows, -FAR)
    below = 0
    for at in range(0, count, 32):
        lanes = load32(values, at)
        highs = greater(highs, where(lanes <= high, lanes, -FAR))
        below += popcount(bits(lanes <= high))
    return np.int64(most(highs)) if below >= k else FAR


@step
def gather_candidates(
    keys: np.ndarray, origin: int, first: int, end: int, k: int, slack: int, scratch: Scratch
) -> int:
    """Count the rows from `first` to `end` that may be among the k nearest; list them in scratch.

    Row j's key is at `origin + j`. The minima of disjoint sets of rows are keys of distinct rows,
    so their k-th smallest is no less than the k-th smallest key.
    """
    minima, masks = scratch.minima, scratch.masks
    start, stop = origin + first, origin + end
    for lane in range(0, len(minima), 32):
        lows, at = full_like(load32(minima, 0), FAR), start + lane
        while at + 32 <= stop:
            lows = lesser(lows, load32(keys, at))
            at += len(minima)
        if at < stop:
            lows = lesser(lows, _keys_before(keys, at, stop))
        store(minima, lane, lows)
    limit = min(kth_smallest(minima, len(minima), k) + slack, FAR - 1)

    # Note the vectors that hold candidates first: a branch on each would often be mispredicted.
    n_masks, at = 0, start
    while at < stop:
        mask = bits(load32(keys, at) <= limit)
        put(masks, n_masks, (at - origin) << 32 | mask)
        n_masks += mask != 0
        at += 32
    count = 0
    while n_masks:  # Each round takes one candidate from each vector that has any left.
        n_left = 0
        for index in range(n_masks):
            entry = get(masks, index)
            row = (entry >> 32) + lowest_bit(entry)
            put(scratch.rows, count, row)
            put(scratch.keys, count, get(keys, origin + row))
            count += row < end
            entry &= entry - 1
            put(masks, n_left, entry)
            n_left += entry & 0xFFFFFFFF != 0
        n_masks = n_left
    store(scratch.keys, count, full_like(load32(minima, 0), FAR))
    return count


@step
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


@step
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
    distances: np.ndarray,
    rows: np.ndarray,
    count: int,
    n_nearer: int,
    k: int,
    cumulative: np.ndarray,
    neighbours: np.ndarray,
    influences: np.ndarray,
    edge: int,
) -> int:
    """Write edges to the rows that follow `n_nearer` others, and return the next free edge.

    `cumulative[r]` is the influence of the first r ranks. Tied rows share that of their ranks.
    """
    n_places = k - n_nearer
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
            put(neighbours, edge + size, get(rows, index))
            size += tied
        rank = n_nearer + first
        shared = get(cumulative, min(rank + size, k)) - get(cumulative, rank)
        influence = full_like(load8(influences, 0), shared / (get(cumulative, k) * size))
        for at in range(edge, edge + size, 8):
            store(influences, at, influence)
        first, edge = first + size, edge + size
    return edge
