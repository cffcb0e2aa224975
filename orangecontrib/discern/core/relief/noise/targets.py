"""The real target among others that have nothing to do with the rows."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.simd.lanes import aligned_copy, round_up

N_TARGETS = 200
WIDTH = round_up(N_TARGETS, 32)  # the rest is padding

_LEAST_SHIFTED = 1000  # rows; a short table has too few shifts to draw from


class Targets(NamedTuple):
    """Row i has the `WIDTH` targets from `cells[i * stride]` on."""

    cells: np.ndarray  # float32: ranks from 0 to 1, or classes as whole numbers
    stride: int
    real: int  # which of the targets is the real one


def stand_ins(target: np.ndarray, random: np.random.Generator) -> Targets:
    """The target among permutations of it. The rows must be in random order.

    Moving the target some rows along is then a permutation like any other, and successive shifts
    share their memory. Under noise their statistics form a stationary series, so the real one, put
    at a random place among them, is as likely as any to be the largest (Besag and Clifford, 1989).
    """
    target, real = target.astype(np.float32), int(random.integers(N_TARGETS))
    if len(target) >= _LEAST_SHIFTED:
        ring = target.take(np.arange(-real, len(target) + WIDTH - real), mode="wrap")
        return Targets(aligned_copy(ring), 1, real)
    cells = random.permuted(np.tile(target, (WIDTH, 1)), axis=1)
    cells[real] = target
    return Targets(aligned_copy(cells.T.ravel()), WIDTH, real)
