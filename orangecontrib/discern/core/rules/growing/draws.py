"""Adaptive draws: features whose conditions have separated the classes are tried more often."""

import math
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import step
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.chance import random_bits
from orangecontrib.discern.core.simd.lanes import get, put

_SLOTS_PER_FEATURE = 16
_ENOUGH_SLOTS = 4096


class Draws(NamedTuple):
    """What the rulesets of one job have learnt about the features."""

    credit: np.ndarray  # (features, 2) the sum over the trials, and their number
    favour: np.ndarray  # (features,) the share of draws that the pair screen reserves for each
    slots: np.ndarray  # each feature once; after that, each in proportion to its chance


def new_draws(favour: np.ndarray) -> Draws:
    count = len(favour)
    n_slots = count + min(_SLOTS_PER_FEATURE * count, _ENOUGH_SLOTS)
    return Draws(np.zeros((count, 2)), favour, np.arange(n_slots, dtype=np.int32))


@step
def separation(in_class: int, n_class: int, in_rest: int, n_rest: int) -> float:
    """The z of a condition that keeps `in_class` of `n_class` rows and `in_rest` of `n_rest`."""
    kept, rows = in_class + in_rest, n_class + n_rest
    spread = np.float32(kept * (rows - kept)) * np.float32(n_class * n_rest) + np.float32(1e-9)
    return (in_class * n_rest - in_rest * n_class) * math.sqrt(np.float32(rows) / spread)


@step
def credit_feature(credit: np.ndarray, feature: int, z: float) -> None:
    put(credit, 2 * feature, get(credit, 2 * feature) + recipe.CREDIT_PER_Z * abs(z))
    put(credit, 2 * feature + 1, get(credit, 2 * feature + 1) + 1)


@step
def _merit(credit: float, trials: float, usual: float) -> float:
    """How far a feature's mean credit, shrunk to the usual one, exceeds that of noise."""
    excess = (credit + recipe.PSEUDO_TRIALS * usual) / (trials + recipe.PSEUDO_TRIALS) - 1
    return excess if excess > recipe.LEAST_MERIT else recipe.LEAST_MERIT


@step
def refresh_slots(draws: Draws, chance: np.ndarray) -> None:
    """Share out the slots by merit. A share of less than one slot is a chance of getting one."""
    credit, favour, slots = draws
    count = len(favour)
    all_credit, all_trials, unreserved = 1.0, 1.0, 1.0
    for feature in range(count):
        all_credit += credit[feature, 0]
        all_trials += credit[feature, 1]
        unreserved -= favour[feature]
    usual, all_merit = all_credit / all_trials, 0.0
    for feature in range(count):
        all_merit += _merit(credit[feature, 0], credit[feature, 1], usual)

    slot, reached = count, count - 0.001 - 0.998 * (random_bits(chance) & 255) / 255
    for feature in range(count):
        earned = _merit(credit[feature, 0], credit[feature, 1], usual) / all_merit
        share = recipe.UNIFORM_DRAWS / count + (1 - recipe.UNIFORM_DRAWS) * earned
        reached += (favour[feature] + unreserved * share) * (len(slots) - count)
        while slot < reached:
            slots[slot] = feature
            slot += 1
