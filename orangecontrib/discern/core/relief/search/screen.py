"""The table in few bits, for a first pass over all pairs that only rules candidates out.

The pass gives each pair a key, about `levels` times half its distance. A screen's `slack` is the
proven bound on what that can get wrong: of two candidates whose keys differ by more, the one
with the smaller key is nearer to the query row by more than a tie.
"""

from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.relief.search.space import TIE, Space
from orangecontrib.discern.core.simd.lanes import (
    PADDING,
    aligned,
    bits,
    convert,
    full_like,
    get,
    greater,
    lesser,
    load8,
    magnitude,
    put,
    round_up,
    store,
    tile_width,
    total,
)

# Multiples of this put halves, thirds, quarters, fifths and tenths on the grid with no error.
_GRID = 240
_STRIP = 256
_FLOAT32_ROUNDING = 2.0**-24


class Screen(NamedTuple):
    """Tiles are laid out as [tile][column][row], so that one vector holds neighbouring rows."""

    tiles: np.ndarray  # numbers, as uint16, int32, float32 or float64
    run: int  # columns that are summed in the tiles' own type
    planes: np.ndarray  # codes, as uint8: a byte holds one bit of each of 8 features
    plane_starts: np.ndarray  # where the planes of each 8 features start
    masked: bool  # whether the last of those planes marks the known cells
    unit: Any  # the key of one differing category
    candidate_offsets: np.ndarray  # each row's own part of a key, in the keys' type
    query_offsets: np.ndarray
    origins: np.ndarray  # per query row, at most the key at distance 0, its own gaps apart
    slack: np.ndarray  # per query row, for keys read as int32; −1 if the keys are exact


def integer_screen(space: Space, dtype: Any) -> Screen:
    """Numbers rounded to 16 bits, the fastest screen, or to 32.

    With q = round(levels · z), half a distance is Σ max(qᵢ − qⱼ, 0) − Σqᵢ/2 + Σqⱼ/2. Each row's
    rounding errors sum to e, so a key is off by at most (eᵢ + eⱼ)/2 and two by eᵢ + max e.
    """
    width = space.numbers.shape[1]
    widest = width + space.codes.shape[1]
    if dtype == np.uint16:
        # No run may overflow 16 bits, nor a key 31.
        run = 32 if width <= 1024 else 16
        finest = min((2**16 - 1 - run) / _reach(space, run), 2**29 / widest)
    else:
        # Sums may wrap around, as long as the key that remains fits in 31 bits.
        run = width + 1
        rest = (space.has_gaps * width + space.codes.shape[1]) / 2
        finest = (2**31 - 8 * widest) / (_reach(space, run) + rest)
    levels = int(finest) - int(finest) % (_GRID if finest >= _GRID else 2)

    tiles, (sums, blanks, errors, _) = _round(space, dtype, levels, np.zeros(width))
    signed = sums if dtype == np.uint16 else -sums
    offsets = np.rint((signed + levels * blanks) / 2)
    errors += np.abs(2 * offsets - signed - levels * blanks)
    if errors.max() < levels * TIE / 100:
        slack = np.full(len(space), -1)
    else:
        slack = (errors + errors.max() + levels * TIE + 0.001).astype(np.int64)
    whole, origins = offsets.astype(np.int64), sums / 2 - 1  # less 1, as slack is rounded down
    return _assemble(space, tiles, run, np.int32(levels // 2), (whole, whole, origins), slack)


def float_screen(space: Space, dtype: Any) -> Screen:
    """Numbers as floats, which outliers cannot crowd together.

    Half a distance d is Σ max(zᵢ, zⱼ) − Σzᵢ/2 − Σzⱼ/2. In float64 the keys are d/2. In float32,
    z is measured from its column's median, and keys have the row's size Sᵢ = Σ|zᵢ| added. No term
    or partial sum then exceeds 2.5 Sᵢ + 1.5 Sⱼ + d ≤ 5 · key, as Sⱼ ≤ Sᵢ + d, so the error is a
    fixed share of the key. Positive floats read as integers keep their order, and that share is
    a fixed number of steps.
    """
    width, run = space.numbers.shape[1], 32
    centre = np.zeros(width) if dtype == np.float64 else np.median(_sample(space), axis=0)
    tiles, (sums, blanks, _, sizes) = _round(space, dtype, 1, centre)
    offsets = (blanks - sums) / 2
    if dtype == np.float64:
        exact = np.full(len(space), -1)
        return _assemble(space, tiles, run, dtype(0.5), (offsets, offsets, blanks / 2), exact)

    sizes += 1000 * TIE
    roundings = min(run, width) + width / run + space.codes.shape[1] / 128 + 6
    share = 2 * 5 * roundings * _FLOAT32_ROUNDING + TIE / sizes
    slack = np.ceil(1.01 * share / _FLOAT32_ROUNDING).astype(np.int64)
    shifts = offsets, offsets + sizes, sizes + blanks / 2
    return _assemble(space, tiles, run, dtype(0.5), shifts, slack)


def _sample(space: Space) -> np.ndarray:
    return np.abs(space.numbers[:: max(1, len(space) // 15)])


def _reach(space: Space, run: int) -> float:
    """A bound, from 1, on Σ max(zᵢ − zⱼ, 0) over a run. It is far less than the run's length.

    It is the furthest that any row reaches above a centre plus the furthest below it.
    """
    above, below = np.zeros((2, space.numbers.shape[1] // run + 1))
    _measure_reach(space.numbers, _sample(space).mean(axis=0), run, above, below)
    return max(1, min((above + below).max(), run))


def _round(
    space: Space, dtype: Any, levels: int, origin: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The tiles, and each row's sums of cells, of blanks, of rounding errors and of sizes."""
    height = tile_width(np.dtype(dtype).itemsize)
    n_tiles = round_up(len(space), PADDING) // height
    tiles = aligned((n_tiles, len(space.number_features), height), dtype)
    tiles[len(space) // height :] = 0
    totals = np.zeros((4, len(space)))
    half = 0.0 if tiles.dtype.kind == "f" else 0.5
    _convert(space.numbers, origin, float(levels), half, np.empty(_STRIP, dtype), tiles, totals)
    return tiles, totals


def _assemble(
    space: Space,
    tiles: np.ndarray,
    run: int,
    unit: Any,
    shifts: tuple[np.ndarray, np.ndarray, np.ndarray],
    slack: np.ndarray,
) -> Screen:
    candidate_offsets, query_offsets, origins = shifts
    n_rows = round_up(len(space), PADDING)
    offsets = np.zeros((2, n_rows), unit.dtype)
    offsets[0, : len(space)], offsets[1, : len(space)] = candidate_offsets, query_offsets
    masked = space.has_missing_codes
    # The features come with the fewest values first, so the last of each 8 needs most bits.
    lasts = np.minimum(np.arange(7, space.codes.shape[1], 8), len(space.code_limits) - 1)
    starts = np.zeros(len(lasts) + 1, np.int64)
    np.cumsum(np.frexp(space.code_limits[lasts])[1] + masked, out=starts[1:])
    planes = np.zeros((n_rows, starts[-1]), np.uint8)
    if len(lasts):
        _split_bits(space.codes, starts, masked, planes)
    return Screen(
        tiles, run, _tiled(planes), starts, masked, unit, offsets[0], offsets[1], origins, slack
    )


def _tiled(cells: np.ndarray) -> np.ndarray:
    width = tile_width(cells.itemsize)
    count, columns = len(cells) // width, cells.shape[1]
    tiles = aligned((count, columns, width), cells.dtype)
    tiles[...] = cells.reshape(count, width, columns).transpose(0, 2, 1)
    return tiles


@lean_kernel
def _measure_reach(
    numbers: np.ndarray, centre: np.ndarray, run: int, above: np.ndarray, below: np.ndarray
) -> None:
    width = numbers.shape[1]
    for row in range(len(numbers)):
        for index in range((width + run - 1) // run):
            up = down = full_like(load8(centre, 0), 0)
            for column in range(index * run, min(index * run + run, width), 8):
                shift = magnitude(load8(numbers, row * width + column)) - load8(centre, column)
                up += greater(shift, 0)
                down -= lesser(shift, 0)
            above[index] = max(above[index], total(up))
            below[index] = max(below[index], total(down))


@lean_kernel
def _convert(
    numbers: np.ndarray,
    origin: np.ndarray,
    levels: float,
    half: float,
    cells: np.ndarray,
    tiles: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Strip by strip, so that a tile's part stays in the cache; `cells` holds a row of one."""
    _, n_columns, height = tiles.shape
    width, zeros = numbers.shape[1], full_like(load8(totals, 0), 0)
    for tile in range((len(numbers) + height - 1) // height):
        for strip in range(0, width, _STRIP):
            for row in range(tile * height, min(tile * height + height, len(numbers))):
                row_sum = blank = error = size = zeros
                for column in range(strip, min(strip + _STRIP, width), 8):
                    number = load8(numbers, row * width + column)
                    exact = (magnitude(number) - load8(origin, column)) * levels
                    cell = convert(exact + half, cells)
                    store(cells, column - strip, cell)
                    row_sum += convert(cell, totals)
                    blank -= lesser(number, 0)
                    error += magnitude(convert(cell, totals) - exact)
                    size += magnitude(exact)
                totals[0, row] += total(row_sum)
                totals[1, row] += total(blank)
                totals[2, row] += total(error)
                totals[3, row] += total(size)
                start = (tile * n_columns + strip) * height + (row - tile * height)
                for column in range(min(_STRIP, n_columns - strip)):
                    put(tiles, start + column * height, get(cells, column))


@lean_kernel
def _split_bits(codes: np.ndarray, starts: np.ndarray, masked: bool, planes: np.ndarray) -> None:
    """Bit f of a row's byte in plane p is bit p of its code in the f-th of eight features."""
    for row in range(len(codes)):
        for octet in range(len(starts) - 1):
            code = load8(codes, row * codes.shape[1] + 8 * octet)
            for plane in range(starts[octet], starts[octet + 1]):
                planes[row, plane] = bits((code & (1 << (plane - starts[octet]))) != 0)
            if masked:
                planes[row, starts[octet + 1] - 1] = bits(code != -1)
