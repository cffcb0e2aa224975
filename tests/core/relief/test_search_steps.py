"""The steps of the search, each beside its plain form."""

import numba
import numpy as np
import pytest

from orangecontrib.discern.core.columns import summarise
from orangecontrib.discern.core.relief.search import boxes, candidates
from orangecontrib.discern.core.relief.search.candidates import FAR, ClassKeys, new_scratch
from orangecontrib.discern.core.relief.search.graph import Graph, sum_differences
from orangecontrib.discern.core.relief.search.ordering import as_points
from orangecontrib.discern.core.relief.search.screen import float_screen, integer_screen
from orangecontrib.discern.core.relief.search.space import build_space
from orangecontrib.discern.core.relief.search.sweep import (
    LEAF,
    new_sweep,
    sweep_codes,
    sweep_numbers,
)
from tests import naive

N_ROWS, N_VALUES = 200, np.array([0] * 35 + [2, 3, 9, 40] * 3)


@pytest.fixture(scope="module")
def table():
    """A space of numbers and categories with gaps, and all its distances by the definition."""
    random = np.random.default_rng(0)
    X = random.random((N_ROWS // 50, len(N_VALUES))).repeat(50, axis=0)
    X = (X + 0.05 * random.random(X.shape)) / 1.05
    X = np.where(N_VALUES, np.floor(X * N_VALUES), X)
    X[random.random(X.shape) < 0.01] = np.nan
    summary = summarise(X)
    usable = np.flatnonzero(summary.low < summary.high)
    from_row = naive.differences(X, N_VALUES)
    distances = np.array([from_row(row).sum(axis=1) for row in range(N_ROWS)])
    return build_space(X, summary, N_VALUES, usable, np.arange(N_ROWS)), distances


@numba.njit
def _sweep_all(screen, queries, sweep):
    sweep_numbers(screen, queries, np.int64(0), len(sweep.leaves), sweep)
    sweep_codes(screen, queries, np.int64(0), len(sweep.leaves), sweep)


@pytest.mark.parametrize(
    ("make", "dtype"), [(integer_screen, np.uint16), (float_screen, np.float32)]
)
def test_keys_misorder_rows_only_within_the_slack_and_bound_the_distance(table, make, dtype):
    space, distances = table
    screen, queries = make(space, dtype), np.arange(3, N_ROWS, 25)
    sweep = new_sweep(screen, np.array([0, N_ROWS]), len(queries))
    _sweep_all(screen, queries, sweep)
    for index, query in enumerate(queries):
        ordinals, exact = sweep.ordinals[index, :N_ROWS], distances[query]
        limits = (ordinals + screen.slack[query]).astype(np.int32)
        assert (exact[:, None] > exact + naive.TIE)[ordinals[:, None] > limits].all()
        reaches = (limits.view(sweep.keys.dtype) - screen.origins[query]) / screen.unit
        own_gaps = -np.minimum(space.numbers[query], 0).sum()
        assert (reaches + own_gaps - exact >= 0).all()
        assert (reaches + own_gaps - exact < 0.02).all()


def test_a_box_is_no_further_than_its_nearest_row(table):
    space, distances = table
    tree = boxes.new_boxes(space, as_points(space))
    within_reach = numba.njit(boxes._within_reach.py_func)
    nearest = np.minimum.reduceat(distances, np.arange(0, N_ROWS, LEAF), axis=1)
    reaches = nearest + np.minimum(space.numbers, 0).sum(axis=1, keepdims=True) + 1e-5
    assert all(
        within_reach(tree, 0, query, reaches[query, leaf]) >> leaf & 1
        for query, leaf in np.ndindex(nearest.shape)
    )
    assert within_reach(tree, 0, 0, 1.0) & 0b1111 == 0b0001


def test_ranges_of_bits():
    for first, end in (0, 64), (-5, 1), (63, 99), (3, 17):
        expected = sum(1 << bit for bit in range(64) if first <= bit < end)
        assert boxes._bit_range(first, end, 64) % 2**64 == expected


@numba.njit
def _choose(swept, leaves, k, scratch):
    limit = candidates.key_limit(swept, k, np.int64(0), scratch.minima)
    count = candidates.mark_candidates(swept, limit, scratch.masks)
    candidates.list_candidates(swept, leaves, count, scratch)
    return limit, count, candidates.kth_smallest(scratch.keys, count, min(k, count))


@pytest.mark.parametrize("k", [1, 10, 40, 300])
@pytest.mark.parametrize("n_values", [3, 10**6])
def test_candidates_are_all_keys_up_to_a_limit_that_takes_in_the_kth(k, n_values):
    random = np.random.default_rng(k)
    keys = random.integers(-1, n_values, 500, np.int32)
    keys[::4] = FAR
    leaves, scratch = np.array([0, 2, 5, 6, 1, 3]) * LEAF, new_scratch(500, k)
    limit, count, kth = _choose(ClassKeys(keys, 9, ((5, 201), (270, 333))), leaves, k, scratch)

    places = np.r_[5:201, 270:333]
    places = places[keys[9 + places] < FAR]
    assert kth == np.sort(keys[9 + places])[:k][-1] <= limit
    places = places[keys[9 + places] <= limit]
    np.testing.assert_array_equal(scratch.rows[:count], leaves[places // LEAF] + places % LEAF)


def test_differences_of_codes_add_up_along_more_edges_than_a_byte_counts():
    X = np.random.default_rng(0).integers(3, size=(700, 20)).astype(float)
    X[0] = 3
    rows, features = np.arange(len(X)), np.arange(X.shape[1])
    space = build_space(X, summarise(X), np.full(len(features), 4), features, rows)
    weights = np.where(rows < 600, 0.5, rows)
    graph = Graph(np.array([0, 1]), np.array([0, 550, 700]), rows.astype(np.int32), weights)
    expected = weights @ (X[(rows >= 550) * 1] != X)
    np.testing.assert_array_equal(sum_differences(space, graph, weights), expected)
