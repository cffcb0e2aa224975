"""Random numbers for kernels. Each job has its own state, so no thread disturbs another."""

import numpy as np

from orangecontrib.discern.core.compilation import step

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
