"""From one query row's keys to a few candidates, among which its neighbours are."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import fused_step, inline, step
from orangecontrib.discern.core.relief.search.sweep import LEAF, Sweep, row_at
from orangecontrib.discern.core.simd.lanes import (
    bits,
    full_like,
    get,
    greater,
    lane_numbers,
    least,
    lesser,
    load32,
    lowest_bit,
    most,
    popcount,
    put,
    round_up,
    store,
    where,
)

FAR = 2**31 - 1
"""The key of a row that is no candidate."""


class Pool(NamedTuple):
    """The rows among which neighbours are sought, with `Space.numbers` and `Space.codes`."""

    numbers: np.ndarray
    codes: np.ndarray
    bounds: np.ndarray  # the rows of class c are `bounds[c]` to `bounds[c + 1]`
    units: np.ndarray  # each row's, padded to whole leaves; empty if each row is its own


class ClassKeys(NamedTuple):
    """One query row's keys for the rows of one class, as far as they are swept."""

    keys: np.ndarray  # read as int32
    origin: int  # where the query row's place 0 is
    spans: tuple[tuple[int, int], tuple[int, int]]  # of places, one for each turn


class Scratch(NamedTuple):
    """Working memory for one query row at a time."""

    minima: np.ndarray
    masks: np.ndarray
    keys: np.ndarray  # of the candidates
    rows: np.ndarray
    open_rows: np.ndarray  # the candidates that keys cannot decide
    distances: np.ndarray


def new_scratch(n_rows: int, k: int) -> Scratch:
    """More than twice as many minima as neighbours let few extra candidates through."""
    keys, rows, open_rows = np.empty((3, n_rows + 32), np.int32)
    minima = np.empty(round_up(2 * k + 1, 32), np.int32)
    masks = np.empty(n_rows // 32 + 4, np.int64)
    return Scratch(minima, masks, keys, rows, open_rows, np.empty(n_rows + 1))


@inline
def class_keys(sweep: Sweep, index: int, label: int, both_turns: bool) -> ClassKeys:
    """For the query row at an index of the batch."""
    spans, at = sweep.spans, 4 * label
    first = get(spans, at), get(spans, at + 1)
    second = get(spans, at + 2), get(spans, at + 3) if both_turns else 0
    return ClassKeys(sweep.ordinals, index * sweep.keys.shape[1], (first, second))


@fused_step
def leave_out_own_units(
    keys: np.ndarray, units: np.ndarray, queries: np.ndarray, leaves: np.ndarray, first_leaf: int
) -> None:
    """In some leaves, make the keys FAR from each query row to itself and to its unit."""
    for index in range(len(queries)):
        origin, query = index * keys.shape[1], queries[index]
        if len(units):
            for place in range(first_leaf * LEAF, len(leaves) * LEAF, 32):
                foreign = load32(units, row_at(leaves, place)) != get(units, query)
                store(keys, origin + place, where(foreign, load32(keys, origin + place), FAR))
        elif first_leaf == 0:  # The first turn sweeps the row's own leaf, among others in order.
            leaf = min(query // LEAF, len(leaves) - 1)
            while get(leaves, leaf) > query:
                leaf -= 1
            put(keys, origin + leaf * LEAF + query % LEAF, FAR)


@step
def kth_smallest(values: np.ndarray, count: int, k: int) -> int:
    """`values[:count]` is padded with FAR to whole vectors, and 1 ≤ k ≤ count.

    It is the largest value with fewer than k below it. Among many, a bisection first looks for a
    number with exactly k values up to it, or failing that for the value with which the k-th ties.
    """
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


@fused_step
def key_limit(swept: ClassKeys, k: int, slack: int, minima: np.ndarray) -> int:
    """A key that none of the k nearest rows exceeds; FAR − 1 if too few are swept to tell.

    The minima of disjoint sets of rows are keys of distinct rows, so their k-th smallest is no
    less than the k-th smallest key.
    """
    keys, origin, spans = swept
    for lane in range(0, len(minima), 32):
        lows = full_like(load32(minima, 0), FAR)
        for first, end in spans:
            at, stop = origin + first + lane, origin + end
            while at + 32 <= stop:
                lows = lesser(lows, load32(keys, at))
                at += len(minima)
            if at < stop:
                lanes = load32(keys, at)
                lows = lesser(lows, where(lane_numbers(lanes) <= stop - at - 1, lanes, FAR))
        store(minima, lane, lows)
    return min(kth_smallest(minima, len(minima), k) + max(slack, 0), FAR - 1)


@fused_step
def mark_candidates(swept: ClassKeys, limit: int, masks: np.ndarray) -> int:
    """Count the keys up to the limit, and note the vectors that hold any.

    A note has the vector's first place in its high half, and a bit for each key in the low. It is
    always written and kept only if it should be, as a branch would often be mispredicted.
    """
    keys, origin, spans = swept
    n_masks = count = 0
    for first, end in spans:
        at = first
        while at < end:
            mask = bits(load32(keys, origin + at) <= limit)
            if at + 32 > end:
                mask &= (1 << (end - at)) - 1
            put(masks, n_masks, at << 32 | mask)
            n_masks += mask != 0
            count += popcount(mask)
            at += 32
    return count


@fused_step
def list_candidates(swept: ClassKeys, leaves: np.ndarray, count: int, scratch: Scratch) -> None:
    """Turn the notes of `mark_candidates` into `scratch.rows` and `scratch.keys`."""
    at = 0
    for index in range(count):
        note = get(scratch.masks, at)
        place = (note >> 32) + lowest_bit(note)
        put(scratch.rows, index, row_at(leaves, place))
        put(scratch.keys, index, get(swept.keys, swept.origin + place))
        note &= note - 1  # clears the lowest set bit
        put(scratch.masks, at, note)
        at += note & 0xFFFFFFFF == 0
    store(scratch.keys, count, full_like(load32(scratch.keys, 0), FAR))
