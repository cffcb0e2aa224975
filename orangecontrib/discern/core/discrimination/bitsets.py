"""Sets of rows as bits. A matrix of int64 words holds one set in each of its rows.

A `span` is the pair of the first and the past-the-last block that can hold a set's bits.
"""

import numpy as np

from orangecontrib.discern.core.compilation import step
from orangecontrib.discern.core.discrimination.vectors import (
    BLOCK_BITS,
    BLOCK_WORDS,
    WORD_BITS,
    add_counts,
    empty_block,
    load,
    lowest_bit,
    random_below,
    store,
    sum_where,
    total,
)

Span = tuple[int, int]


def padded(n_rows: int) -> int:
    """The number of rows, rounded up to whole blocks."""
    return -(-n_rows // BLOCK_BITS) * BLOCK_BITS


def new_bitsets(count: int, n_rows: int) -> np.ndarray:
    """Room for `count` sets, not cleared, with each block in one cache line."""
    n_words = padded(n_rows) // WORD_BITS
    memory = np.empty(count * n_words + BLOCK_WORDS, np.int64)
    start = -memory.__array_interface__["data"][0] // 8 % BLOCK_WORDS
    return memory[start : start + count * n_words].reshape(count, n_words)


def pack(flags: np.ndarray) -> np.ndarray:
    """The sets that the rows of a Boolean matrix describe; its width is in whole blocks."""
    return np.packbits(flags, axis=1, bitorder="little").view(np.int64)


@step
def count_common(left: np.ndarray, i: int, right: np.ndarray, j: int, span: Span) -> int:
    """The number of rows in both `left[i]` and `right[j]`."""
    counts = empty_block()
    for block in range(span[0], span[1]):
        counts = add_counts(counts, load(left, i, block) & load(right, j, block))
    return total(counts)


@step
def sum_common(
    left: np.ndarray, i: int, right: np.ndarray, j: int, span: Span, values: np.ndarray
) -> float:
    """The sum of `values` over the rows in both `left[i]` and `right[j]`."""
    result = 0.0
    for word in range(span[0] * BLOCK_WORDS, span[1] * BLOCK_WORDS):
        result += sum_where(left[i, word] & right[j, word], values, word)
    return result


@step
def intersect(
    out: np.ndarray, k: int, left: np.ndarray, i: int, right: np.ndarray, j: int, span: Span
) -> None:
    """Set `out[k]` to the rows in both `left[i]` and `right[j]`."""
    for block in range(span[0], span[1]):
        store(out, k, block, load(left, i, block) & load(right, j, block))


@step
def list_occupied(bitsets: np.ndarray, i: int, span: Span, words: np.ndarray) -> int:
    """List the words of `bitsets[i]` that are not empty, and return their number."""
    count = 0
    for word in range(span[0] * BLOCK_WORDS, span[1] * BLOCK_WORDS):
        words[count] = word
        count += bitsets[i, word] != 0
    return count


@step
def random_row(bits: int, word: int, chance: np.ndarray) -> int:
    """One of the rows in a word that is not empty: the next one from a random position."""
    later = bits & (-1 << random_below(chance, WORD_BITS))
    return word * WORD_BITS + lowest_bit(later if later else bits)
