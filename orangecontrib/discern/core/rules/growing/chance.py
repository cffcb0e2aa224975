"""Random numbers for kernels. Each job has its own state, so no thread disturbs another."""

import numpy as np

from orangecontrib.discern.core.compilation import step
from orangecontrib.discern.core.simd.bitsets import WORD_BITS
from orangecontrib.discern.core.simd.lanes import get, lowest_bit

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX, _SECOND_MIX = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def new_chance(seed: int) -> np.ndarray:
    return np.array([seed], np.uint64)


@step
def random_bits(chance: np.ndarray) -> int:
    """64 random bits, by SplitMix64."""
    chance[0] = mixed = chance[0] + _STRIDE
    mixed = (mixed ^ mixed >> np.uint64(30)) * _FIRST_MIX
    mixed = (mixed ^ mixed >> np.uint64(27)) * _SECOND_MIX
    return np.int64(mixed ^ mixed >> np.uint64(31))


@step
def random_below(chance: np.ndarray, limit: int) -> int:
    """A random whole number under `limit`, itself under 2³¹."""
    return (random_bits(chance) & 0xFFFFFFFF) * limit >> 32


@step
def random_row(sets: np.ndarray, at: int, words: np.ndarray, n_words: int, luck: int) -> int:
    """A row of the set at `at`, whose occupied `words` are listed, from the outer bits of `luck`.

    It is the first in a random word from a random place on, going round: turning the word by
    that place brings this row to its lowest set bit.
    """
    word, place = get(words, (luck >> 40 & 0xFFFFFF) * n_words >> 24), luck & 63
    flags = get(sets, at + word)
    return word * WORD_BITS + (lowest_bit(flags >> place | flags << (-place & 63)) + place & 63)
