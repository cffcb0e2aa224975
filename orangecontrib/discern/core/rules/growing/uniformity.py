"""Which enriched rules join a ruleset, so that it covers the rows of its class evenly.

No choice needs a pass over the rows. With c the number of rules that cover a row, w its weight
and x a rule's 0 or 1 for it, adding the rule raises Σwc by Σwx and Σwc² by 2Σwcx + Σwx.
"""

import math

import numpy as np

from orangecontrib.discern.core.compilation import step
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.limits import HIGHEST_DEVIATION
from orangecontrib.discern.core.simd.lanes import lowest_bit

STRATEGIES = ("batch", "fixed", "annealing", "decreasing", "increasing", "none")
BATCH, FIXED, ANNEALING, DECREASING, INCREASING, NONE = range(6)


@step
def deviation(weight: float, first: float, second: float, n_rules: int) -> float:
    """The uniformity of a ruleset, from Σw, Σwc and Σwc²."""
    variance = second / weight - (first / weight) * (first / weight)
    return math.sqrt(variance) / n_rules if variance > 0 else 0.0


@step
def best_subset(
    overlaps: np.ndarray,
    dots: np.ndarray,
    size: int,
    room: int,
    moments: tuple[float, float, float],
    n_rules: int,
    guided: bool,
    goal: float,
) -> tuple[int, float, float]:
    """The best non-empty subset of a batch of `size` rules as a mask, with its Σwc and Σwc².

    `overlaps[i, j]` is Σw over the rows that rules i and j cover, and `dots[i]` is Σwcx. The
    best subset of at most `room` rules has the least deviation or, if `guided`, the
    least Σw(c − goal)². In Gray-code order, each subset differs from the last in one rule.
    """
    weight, first, second = moments
    best, least = (0, first, second), math.inf
    subset = count = 0
    for turn in range(1, 1 << size):
        rule = lowest_bit(turn)
        subset ^= 1 << rule
        sign = 1 if subset >> rule & 1 else -1
        shared = dots[rule]
        for other in range(size):
            shared += overlaps[rule, other] * ((subset >> other & 1) * (other != rule))
        first += sign * overlaps[rule, rule]
        second += sign * (2 * shared + overlaps[rule, rule])
        count += sign
        if guided:
            cost = second - 2 * goal * first
        else:
            cost = deviation(weight, first, second, n_rules + count)
        if cost < least and count <= room:
            best, least = (subset, first, second), cost
    return best


@step
def tolerance(strategy: int, threshold: float, now: float, done: float, n_refused: int) -> float:
    """The deviation that a ruleset must stay under to accept a rule.

    `now` is its present deviation, `done` the share of it that is built, and `n_refused` the
    number of rules turned down since the last one accepted.
    """
    if strategy == FIXED:
        return threshold
    if strategy == ANNEALING:
        ratio = threshold / HIGHEST_DEVIATION
        return HIGHEST_DEVIATION * math.pow(ratio, done) if done < 1 else threshold
    if strategy == DECREASING and done > 0:
        return now + 1e-12  # no worse, so equal will do
    if strategy == INCREASING:
        return threshold + recipe.THRESHOLD_RISE * n_refused
    return math.inf
