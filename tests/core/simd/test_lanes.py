"""Each operation on lanes beside NumPy's."""

import numba
import numpy as np
import pytest

from orangecontrib.discern.core.simd import lanes as v

RANDOM = np.random.default_rng(0)


@numba.njit
def _lane_by_lane(left, right, out):
    a, b = v.load8(left, 1), v.load8(right, 0)
    v.store(out, 0, a + b * 3 - 1)
    v.store(out, 8, v.lesser(a, b))
    v.store(out, 16, v.greater(a, b))
    v.store(out, 24, v.where(a <= b, a, 7))
    v.store(out, 32, v.where(a != b, v.lane_numbers(a), v.full_like(a, 9)))
    v.put(out, 40, v.get(left, 8))
    return v.total(b), v.least(b), v.most(b), v.bits(a <= b)


@pytest.mark.parametrize("dtype", [np.int32, np.float64])
def test_operations_lane_by_lane_and_across(dtype):
    left, b = (RANDOM.integers(-3, 3, size).astype(dtype) for size in (9, 8))
    a, out = left[1:], np.zeros(41, dtype)
    across = _lane_by_lane(left, b, out)
    assert across == (b.sum(), b.min(), b.max(), np.packbits(a <= b, bitorder="little")[0])
    chosen = np.where(a <= b, a, 7), np.where(a != b, np.arange(8), 9)
    expected = a + b * 3 - 1, np.minimum(a, b), np.maximum(a, b), *chosen, a[-1:]
    np.testing.assert_array_equal(out, np.concatenate(expected))


def test_floats_and_their_conversions():
    @numba.njit
    def run(numbers, out, whole):
        a = v.load16(numbers, 0)
        v.store(out, 0, v.convert(v.magnitude(a) / 2, out))
        v.store(out, 16, v.convert(v.lesser(a, 1), out))
        v.store(out, 32, v.convert(v.greater(a, 1), out))
        v.store(whole, 0, v.convert(v.greater(a, 0), whole))
        v.store(out, 48, v.convert(v.load_like(whole, 0, a), out))

    a = np.array([np.nan, -2.5, 0.75, 40000.5] * 4, np.float32)
    out, whole = np.zeros(64), np.zeros(16, np.uint16)
    run(a, out, whole)
    expected = np.abs(a) / 2, np.fmin(a, 1), np.fmax(a, 1), np.floor(np.fmax(a, 0))
    np.testing.assert_array_equal(out, np.concatenate(expected))


def test_bits_of_numbers_and_of_bytes():
    @numba.njit
    def run(cells, number):
        v.store(cells, 0, v.popcount((v.load32(cells, 0) ^ 5 | 16) & 119))
        return v.popcount(number), v.lowest_bit(number)

    cells = RANDOM.integers(256, size=32, dtype=np.uint8)
    expected = [((cell ^ 5 | 16) & 119).bit_count() for cell in cells.tolist()]
    assert run(cells, 0b1011 << 40) == (3, 40)
    assert cells.tolist() == expected
    assert v.SET_BITS[0b10010010, :3].tolist() == [1, 4, 7]


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_a_block_pairs_each_query_with_each_row_of_its_tiles(dtype):
    @numba.njit
    def run(tiles, words, offsets, out):
        block, height = v.zero_block(tiles), v.tile_height(tiles)
        block += v.excess(v.same_columns(words, 0, block), v.tile_rows(tiles, 0, 2 * height))
        wide = v.convert(block, out)
        wide += v.same_rows(offsets, 0, wide) + v.load_block(out, 0, out.shape[1], wide)
        v.store_block(out, 0, out.shape[1], wide)
        return v.row_length(block)

    tiles = RANDOM.integers(100, size=(2, 2, v.tile_width(dtype().itemsize))).astype(dtype)
    queries = RANDOM.integers(100, size=(v.GROUP, 1)).astype(dtype)
    words = np.repeat(queries, 4 // queries.itemsize).view(np.uint32)
    offsets, out = np.arange(70.0), np.ones((v.GROUP, 70))
    length = run(tiles, words, offsets, out)
    rows = tiles[:, 0].ravel()[:length]
    excess = np.maximum(queries, rows) - rows * (dtype == np.uint16)
    np.testing.assert_array_equal(out[:, :length], 1 + offsets[:length] + excess)
    assert (out[:, length:] == 1).all()


def test_aligned_arrays_start_on_a_cache_line():
    copy = v.aligned_copy(np.arange(6).reshape(3, 2), np.array([2, 0, 1]))
    assert copy.ctypes.data % 64 == 0
    assert copy.tolist() == [[4, 5], [0, 1], [2, 3]]


def test_the_checked_mode_allows_padding_and_nothing_else(monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    read = numba.njit(lambda array, at: v.bits(v.load8(array, at) != 0))
    write = numba.njit(lambda array, at: v.put(array, at, 1))
    bare, padded = np.zeros(10), v.aligned((10,), np.float64)
    assert read(bare, 2) == 0
    assert read(padded, 9) < 256
    for function, array, at in (
        (read, bare, 3),
        (read, padded, 50),
        (write, bare, -1),
        (write, bare, 10),
    ):
        with pytest.raises(IndexError, match="out of bounds"):
            function(array, at)
