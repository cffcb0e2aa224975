"""Sets of rows as bits. A matrix of int64 words holds one set in each of its rows.

Sets are padded to blocks of 512 bits, which kernels handle as one vector. A set is addressed by
the position of its first word in the matrix, and a `span` is the range of its words that can hold
any bits, in whole blocks.
"""

import numpy as np

from orangecontrib.discern.core.compilation import step
from orangecontrib.discern.core.simd.lanes import (
    SET_BITS,
    aligned,
    bits,
    full_like,
    get,
    load8,
    load32,
    popcount,
    round_up,
    store,
    total,
    where,
)
from orangecontrib.discern.core.simd.tiles import truths

WORD_BITS = 64
BLOCK_WORDS = 8
BLOCK_BITS = WORD_BITS * BLOCK_WORDS

Span = tuple[int, int]


def padded(n_rows: int) -> int:
    """The number of rows, rounded up to whole blocks."""
    return round_up(n_rows, BLOCK_BITS)


def new_bitsets(count: int, n_rows: int) -> np.ndarray:
    """Room for `count` sets, not cleared."""
    return aligned((count, padded(n_rows) // WORD_BITS), np.int64)


def pack(flags: np.ndarray) -> np.ndarray:
    """The words of the set that a Boolean vector describes, or of one for each row of a matrix."""
    whole = np.zeros((*flags.shape[:-1], padded(flags.shape[-1])), bool)
    whole[..., : flags.shape[-1]] = flags
    return np.packbits(whole, axis=-1, bitorder="little").view(np.int64)


@step
def common_counts(left: np.ndarray, i: int, right: np.ndarray, j: int, span: Span) -> int:
    """Eight lanes that add up to the number of rows in both sets."""
    counts = full_like(load8(left, i), 0)
    word = span[0]
    while word < span[1]:
        counts += popcount(load8(left, i + word) & load8(right, j + word))
        word += BLOCK_WORDS
    return counts


@step
def intersect(sets: np.ndarray, out: int, i: int, others: np.ndarray, j: int, span: Span) -> None:
    """Overwrite the set at `out` with the rows in both the set at `i` and one of `others`."""
    word = span[0]
    while word < span[1]:
        store(sets, out + word, load8(sets, i + word) & load8(others, j + word))
        word += BLOCK_WORDS


@step
def list_occupied(sets: np.ndarray, i: int, span: Span, words: np.ndarray) -> int:
    """List the words of a set that are not empty, and return their number."""
    count, word = 0, span[0]
    while word < span[1]:
        occupied = bits(load8(sets, i + word) != 0)
        store(words, count, load8(SET_BITS, 8 * occupied) + word)
        count += popcount(occupied)
        word += BLOCK_WORDS
    return count


@step
def where_set(flags: int, values: np.ndarray) -> np.ndarray:
    """32 lanes of values, with 0 in those whose bit in `flags` is not set."""
    return where(truths(flags), values, 0)


@step
def sum_common(sets: np.ndarray, i: int, j: int, span: Span, values: np.ndarray) -> float:
    """The sum of the float32 `values` over the rows in both sets."""
    result = 0.0
    for block in range(span[0], span[1], BLOCK_WORDS):
        sums = full_like(load32(values, 0), 0)
        for word in range(block, block + BLOCK_WORDS):
            flags, row = get(sets, i + word) & get(sets, j + word), word * WORD_BITS
            low = where_set(flags, load32(values, row))
            sums += low + where_set(flags >> 32, load32(values, row + 32))
        result += total(sums)
    return result


@step
def weigh(
    weights: np.ndarray, weighted: bool, sets: np.ndarray, i: int, j: int, span: Span
) -> float:
    """The weight of the rows in both sets."""
    if weighted:
        return sum_common(sets, i, j, span, weights)
    return total(common_counts(sets, i, sets, j, span))
