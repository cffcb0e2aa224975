"""Where rules come from: drawn blindly, or grown around a row that few rules cover yet."""

import math
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import step
from orangecontrib.discern.core.discrimination import recipe
from orangecontrib.discern.core.discrimination.bitsets import (
    Span,
    count_common,
    intersect,
    list_occupied,
    random_row,
)
from orangecontrib.discern.core.discrimination.draws import Draws, credit_feature
from orangecontrib.discern.core.discrimination.training import Table
from orangecontrib.discern.core.discrimination.vectors import random_below

# As plain numbers, these would make numba compile a callee anew for each of them.
CLASS, REST, ALL_CLASS, ALL_REST = np.arange(4)


class Sides(NamedTuple):
    """A cell's rows, divided into the class that rules are for and the rest."""

    rows: np.ndarray  # bitsets: the CLASS and REST to learn from; with held-out rows, ALL_…
    covered: np.ndarray  # bitsets: the rows of CLASS and of REST that the current rule covers
    class_span: Span
    rest_span: Span
    n_class: int
    n_rest: int
    class_weight: float  # in the whole table
    rest_weight: float
    words: np.ndarray  # room for a list of words


class Search(NamedTuple):
    """How a guided rule grows."""

    n_candidates: int
    penalty: float
    least_cover: int
    adaptive: bool


@step
def draw_rule(table: Table, sides: Sides, chance: np.ndarray, rule: np.ndarray) -> int:
    """Fill the start of `rule` with random conditions, and return their number."""
    length = 1 + random_below(chance, len(rule))
    for position in range(length):
        feature = random_below(chance, len(table.categorical))
        first, end = table.starts[feature], table.starts[feature + 1]
        n_levels = end - first - 1 + table.has_missing[feature]
        rule[position] = 2 * first + random_below(chance, 2 * n_levels)
        _narrow(table.met, sides, rule[position] + 0, position == 0)
    return length


@step
def least_covered(anchors: np.ndarray, served: np.ndarray, chance: np.ndarray) -> int:
    """The row that the fewest rules cover, among a few random ones of `anchors`."""
    best, fewest = 0, math.inf
    for _ in range(recipe.ANCHOR_DRAWS):
        row = anchors[random_below(chance, len(anchors))]
        best = row if served[row] < fewest else best
        fewest = served[row] if served[row] < fewest else fewest
    return best


@step
def grow_rule(
    table: Table,
    sides: Sides,
    search: Search,
    draws: Draws,
    anchor: int,
    chance: np.ndarray,
    rule: np.ndarray,
) -> int:
    """Fill the start of `rule` with conditions that keep the anchor and shut out the rest.

    Returns their number. Each candidate condition shuts out one rival: a row of the rest that
    the rule still covers.
    """
    met, covered = table.met, sides.covered
    intersect(covered, CLASS, sides.rows, CLASS, sides.rows, CLASS, sides.class_span)
    intersect(covered, REST, sides.rows, REST, sides.rows, REST, sides.rest_span)
    n_class, n_rest = sides.n_class, sides.n_rest
    length = fruitless = 0
    while n_rest > 0 and length < len(rule) and fruitless < recipe.MAX_FRUITLESS_STEPS:
        n_words = list_occupied(covered, REST, sides.rest_span, sides.words)
        telling = n_class >= recipe.LEAST_ROWS_FOR_CREDIT <= n_rest
        best_score, best, best_class, best_rest = -math.inf, -1, 0, 0
        for _ in range(search.n_candidates):
            word = sides.words[random_below(chance, n_words)]
            rival = random_row(covered[REST, word], word, chance)
            feature = _differing_feature(table.codes, anchor, rival, search.adaptive, draws, chance)
            if feature < 0:
                continue
            condition = _separating_condition(table, feature, anchor, rival, chance)
            in_class = count_common(covered, CLASS, met, condition, sides.class_span)
            in_rest = count_common(covered, REST, met, condition, sides.rest_span)
            if telling:  # the anchor and the rival are left out: any feature separates them
                credit_feature(draws, feature, in_class - 1, n_class - 1, in_rest, n_rest - 1)
            score = math.sqrt(in_class) - search.penalty * math.sqrt(in_rest)
            if (in_class >= search.least_cover) & (score > best_score):
                best_score, best, best_class, best_rest = score, condition, in_class, in_rest
        if best < 0:
            fruitless += 1
            continue
        _narrow(met, sides, best, length < 0)
        rule[length] = best
        n_class, n_rest = best_class, best_rest
        length += 1
    return length


@step
def _narrow(met: np.ndarray, sides: Sides, condition: int, afresh: bool) -> None:
    """Keep, of the covered rows or else of all, those that meet the condition."""
    before = sides.rows if afresh else sides.covered
    intersect(sides.covered, CLASS, before, CLASS, met, condition, sides.class_span)
    intersect(sides.covered, REST, before, REST, met, condition, sides.rest_span)


@step
def _differing_feature(
    codes: np.ndarray, anchor: int, rival: int, adaptive: bool, draws: Draws, chance: np.ndarray
) -> int:
    """A random feature in which two rows differ; −1 if there is none."""
    n_features = codes.shape[1]
    feature = 0
    for _ in range(recipe.FEATURE_DRAWS):
        if adaptive:
            feature = draws.slots[random_below(chance, len(draws.slots))]
        else:
            feature = random_below(chance, n_features)
        if codes[anchor, feature] != codes[rival, feature]:
            return feature
    for _ in range(n_features):  # the rows are nearly alike, as in sparse data
        feature = feature + 1 if feature + 1 < n_features else 0
        if codes[anchor, feature] != codes[rival, feature]:
            return feature
    return -1


@step
def _separating_condition(
    table: Table, feature: int, anchor: int, rival: int, chance: np.ndarray
) -> int:
    """A condition on the feature that the anchor meets and the rival does not."""
    first, last = table.starts[feature], table.starts[feature + 1] - 1
    own, other = first + table.codes[anchor, feature], first + table.codes[rival, feature]
    coin = random_below(chance, 2)
    if own > last or other > last:
        return 2 * last + (own > last)
    if not table.categorical[feature]:
        return 2 * ((own + other - coin) >> 1) + (own > other)
    # Rare categories share the last level and have no conditions. Of two, `==` reads better.
    equal = (own < last) & ((coin == 1) | (other == last) | (last - first == 2))
    return 2 * own if equal else 2 * other + 1
