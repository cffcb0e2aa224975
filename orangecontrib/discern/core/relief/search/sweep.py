"""The distance pass: the keys from a few query rows to the rows of some leaves."""

from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import inline, step
from orangecontrib.discern.core.relief.search.screen import Screen
from orangecontrib.discern.core.simd.lanes import (
    GROUP,
    aligned,
    convert,
    excess,
    get,
    load_block,
    popcount,
    put,
    round_up,
    row_length,
    same_columns,
    same_rows,
    store_block,
    tile_height,
    tile_rows,
    zero_block,
)

LEAF = 64  # successive rows that are swept, or skipped, together

_STRIP = 256  # columns of a tile that stay in the first-level cache while all queries meet them
_OCTETS_PER_BYTE = 31  # counts of up to 8 that a byte can add up


class Sweep(NamedTuple):
    """Working memory. Query cells are laid out as [group][column][query], filling whole words."""

    keys: np.ndarray  # (queries, padded rows)
    ordinals: np.ndarray  # the same memory as int32, in which positive float32 keep their order
    cells: np.ndarray
    planes: np.ndarray
    offsets: np.ndarray
    leaves: np.ndarray  # the first row of each; the i-th has its keys at places from i · LEAF
    spans: np.ndarray  # [class][turn]: the first place and the end of the keys that the turn added


def new_sweep(screen: Screen, bounds: np.ndarray, n_queries: int) -> Sweep:
    """Narrow tables take few queries at once, so that their keys stay in the cache."""
    n_rows = len(screen.candidate_offsets)
    columns, planes = screen.tiles.shape[1], screen.planes.shape[1]
    row_bytes = columns * screen.tiles.itemsize + planes
    size = round_up(min(n_queries, max(8, min(row_bytes // 8, 64))), GROUP)
    key_type = screen.candidate_offsets.dtype
    word_type = np.uint32 if key_type == np.int32 else key_type
    # The spare columns let selection read whole vectors past the last row.
    keys = aligned((size, n_rows + LEAF + 48), key_type)
    spans = np.zeros((len(bounds) - 1, 2, 2), np.int64)
    spans[:, 0, 0], spans[:, 0, 1] = bounds[:-1], bounds[1:]
    return Sweep(
        keys,
        keys.view(np.int32),
        np.zeros((size // GROUP, columns, GROUP), word_type),
        np.zeros((size // GROUP, planes, GROUP), np.uint32),
        np.zeros(size, key_type),
        np.arange(0, bounds[-1], LEAF),
        spans,
    )


@inline
def row_at(leaves: np.ndarray, place: int) -> int:
    """The row whose key is at a place."""
    return get(leaves, place // LEAF) + place % LEAF


@inline
def _tile_start(tiles: np.ndarray, row: int) -> int:
    """The position of a row's cell in its tile's first column."""
    height = tile_height(tiles)
    return row // height * tiles.shape[1] * height + row % height


@inline
def _copy_queries(
    tiles: np.ndarray, queries: np.ndarray, first: int, end: int, copies: int, cells: np.ndarray
) -> None:
    """Set some columns of `cells`. Multiplying by `copies` repeats a cell to fill a word."""
    for index in range(len(queries)):
        source = _tile_start(tiles, queries[index])
        target = index // GROUP * tiles.shape[1] * GROUP + index % GROUP
        for column in range(first, end):
            cell = get(tiles, source + column * tile_height(tiles))
            put(cells, target + column * GROUP, cell * copies)


@step
def sweep_numbers(
    screen: Screen, queries: np.ndarray, first_leaf: int, end_leaf: int, sweep: Sweep
) -> None:
    """Set `sweep.keys[q]` to the numeric part of the keys of `queries[q]`, for some of the leaves.

    As |a − b| = 2 max(a − b, 0) − a + b, a column takes one `excess` and one addition; the rest
    depends on one row alone, and is in the screen's offsets.
    """
    tiles, keys, cells = screen.tiles, sweep.keys, sweep.cells
    n_columns, height, stride = tiles.shape[1], tile_height(tiles), keys.shape[1]
    for index in range(len(queries)):
        sweep.offsets[index] = screen.query_offsets[queries[index]]
    for strip in range(0, n_columns, _STRIP):
        strip_end = min(strip + _STRIP, n_columns)
        _copy_queries(tiles, queries, strip, strip_end, 0x10001 if height == 32 else 1, cells)
        for place in range(first_leaf * LEAF, end_leaf * LEAF, row_length(zero_block(tiles))):
            row = row_at(sweep.leaves, place)
            for query in range(0, len(queries), GROUP):
                at, first = query * stride + place, strip
                while first < strip_end:
                    sums, end = zero_block(tiles), min(first + screen.run, strip_end)
                    for column in range(first, end):
                        other = row * n_columns + column * height
                        sums += excess(
                            same_columns(cells, query * n_columns + column * GROUP, sums),
                            tile_rows(tiles, other, other + n_columns * height),
                        )
                    part = convert(sums, keys)
                    if first == 0:
                        part += same_rows(screen.candidate_offsets, row, part)
                        if tiles.itemsize > 2:
                            part += same_columns(sweep.offsets, query, part)
                    else:
                        part += load_block(keys, at, stride, part)
                    store_block(keys, at, stride, part)
                    first = end


@inline
def _differing_bits(
    planes: np.ndarray, one: int, two: int, cells: np.ndarray, own: int, plane: int
) -> Any:
    others = tile_rows(planes, one + plane * LEAF, two + plane * LEAF)
    return same_columns(cells, own + plane * GROUP, others) ^ others


@step
def sweep_codes(
    screen: Screen, queries: np.ndarray, first_leaf: int, end_leaf: int, sweep: Sweep
) -> None:
    """Add the categorical part. Two codes differ where any of their bit planes do.

    A tile of bytes is one leaf. A block may span two; a last, odd one is then taken twice, and
    the second set of its keys lands in places that are not in use.
    """
    planes, starts, keys, cells = screen.planes, screen.plane_starts, sweep.keys, sweep.planes
    n_planes, n_octets, stride = planes.shape[1], len(starts) - 1, keys.shape[1]
    _copy_queries(planes, queries, 0, n_planes, 0x01010101, cells)
    for place in range(first_leaf * LEAF, end_leaf * LEAF, row_length(zero_block(planes))):
        one = get(sweep.leaves, place // LEAF) * n_planes + place % LEAF
        two = get(sweep.leaves, min(place // LEAF + 1, end_leaf - 1)) * n_planes
        for query in range(0, len(queries), GROUP):
            at, own = query * stride + place, query * n_planes
            for first in range(0, n_octets, _OCTETS_PER_BYTE):
                counts = zero_block(planes)
                for octet in range(first, min(first + _OCTETS_PER_BYTE, n_octets)):
                    plane, end = get(starts, octet), get(starts, octet + 1) - screen.masked
                    differing = _differing_bits(planes, one, two, cells, own, plane)
                    if plane + 1 < end:  # Most codes have two bits, and a loop would cost as much.
                        differing |= _differing_bits(planes, one, two, cells, own, plane + 1)
                        for later in range(plane + 2, end):
                            differing |= _differing_bits(planes, one, two, cells, own, later)
                    if screen.masked:
                        differing &= same_columns(cells, own + end * GROUP, counts)
                        differing &= tile_rows(planes, one + end * LEAF, two + end * LEAF)
                    counts += popcount(differing)
                part = convert(counts, keys) * screen.unit
                if first > 0 or screen.tiles.shape[1] > 0:
                    part += load_block(keys, at, stride, part)
                store_block(keys, at, stride, part)


def planes_if_any(screen: Screen) -> np.ndarray | None:
    """None for a table without categories, so that numba does not compile their pass."""
    return screen.planes if screen.planes.shape[1] else None
