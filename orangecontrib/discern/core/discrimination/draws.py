"""Adaptive draws: features whose conditions have separated the classes are tried more often."""

import math
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import step
from orangecontrib.discern.core.discrimination import recipe

_SLOTS_PER_FEATURE = 16


class Draws(NamedTuple):
    """What the rulesets of one job have learnt about the features."""

    credit: np.ndarray  # (features,) summed over the trials
    trials: np.ndarray  # (features,)
    favour: np.ndarray  # (features,) the share of draws that the pair screen reserves for each
    slots: np.ndarray  # features, each in proportion to its chance of being drawn


def new_draws(favour: np.ndarray) -> Draws:
    count = len(favour)
    slots = np.zeros(_SLOTS_PER_FEATURE * count, np.int32)
    return Draws(np.zeros(count), np.zeros(count), favour, slots)


@step
def credit_feature(
    draws: Draws, feature: int, in_class: int, n_class: int, in_rest: int, n_rest: int
) -> None:
    """Credit a condition that keeps `in_class` of `n_class` rows and `in_rest` of `n_rest`."""
    kept, rows = in_class + in_rest, n_class + n_rest
    spread = 1.0 * kept * (rows - kept) * n_class * n_rest
    if spread > 0:
        z = abs(in_class * n_rest - in_rest * n_class) * math.sqrt(rows / spread)
        draws.credit[feature] += recipe.CREDIT_PER_Z * z
    draws.trials[feature] += 1


@step
def _merit(credit: float, trials: float, usual: float) -> float:
    """How far a feature's mean credit, shrunk to the usual one, exceeds that of noise."""
    excess = (credit + recipe.PSEUDO_TRIALS * usual) / (trials + recipe.PSEUDO_TRIALS) - 1
    return excess if excess > recipe.LEAST_MERIT else recipe.LEAST_MERIT


@step
def refresh_slots(draws: Draws) -> None:
    """Share out the slots by merit."""
    credit, trials, favour, slots = draws
    all_credit, all_trials, unreserved = 1.0, 1.0, 1.0
    for feature in range(len(credit)):
        all_credit += credit[feature]
        all_trials += trials[feature]
        unreserved -= favour[feature]
    usual, all_merit = all_credit / all_trials, 0.0
    for feature in range(len(credit)):
        all_merit += _merit(credit[feature], trials[feature], usual)

    slot, reached = 0, 0.0
    for feature in range(len(credit)):
        earned = _merit(credit[feature], trials[feature], usual) / all_merit
        share = recipe.UNIFORM_DRAWS / len(credit) + (1 - recipe.UNIFORM_DRAWS) * earned
        reached += favour[feature] + unreserved * share
        while slot + 0.5 < reached * len(slots):
            slots[slot] = feature
            slot += 1
