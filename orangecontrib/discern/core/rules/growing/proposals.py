"""Where rules come from: drawn blindly, or grown around a row that few rules cover yet.

Both ways write the rule's conditions, and leave the rows that it covers in the workspace.
`spans` are those of the class and of the rest.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import fused_step, step
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.chance import random_below, random_bits, random_row
from orangecontrib.discern.core.rules.growing.draws import Draws, credit_feature, separation
from orangecontrib.discern.core.rules.growing.training import Table
from orangecontrib.discern.core.rules.growing.workspace import (
    CLASS,
    COVERED_CLASS,
    COVERED_REST,
    REST,
    Workspace,
)
from orangecontrib.discern.core.simd.bitsets import (
    Span,
    common_counts,
    intersect,
    list_occupied,
)
from orangecontrib.discern.core.simd.lanes import get, put, total

Spans = tuple[Span, Span]

# A candidate is ranked as one whole number, with its score above its place, which needs no branch.
_PLACES = 64
_SCORE_STEPS = 1024.0
_UNFIT = -(2**62)


class _Sprout(NamedTuple):
    """A rule while it grows."""

    anchor: int
    n_class: int  # the rows that it still covers
    n_rest: int


@step
def draw_rule(table: Table, work: Workspace, spans: Spans, rule: np.ndarray) -> int:
    """Fill the start of `rule` with random conditions, and return their number."""
    length = 1 + random_below(work.chance, len(rule))
    of_class, of_rest = CLASS, REST
    for position in range(length):
        feature = random_below(work.chance, len(table.categorical))
        first, end = table.starts[feature], table.starts[feature + 1]
        n_levels = end - first - 1 + table.has_missing[feature]
        condition = 2 * first + random_below(work.chance, 2 * n_levels)
        rule[position] = condition
        narrow(work.sets, table.met, condition, spans, of_class, of_rest)
        of_class, of_rest = COVERED_CLASS, COVERED_REST
    return length


@fused_step
def least_covered(work: Workspace, n_class: int) -> int:
    """The row that the fewest rules cover, among a few of the class.

    Rows are shuffled, so a run of them from a random start is a random sample. The key ranks
    by coverage and then by place, and carries the row in its lower half.
    """
    index, least = random_below(work.chance, n_class), 2**62
    for place in range(recipe.ANCHOR_DRAWS):
        row = get(work.anchors, index)
        key = (np.int64(get(work.served, row)) * _PLACES + place << 32) + row
        least = key if key < least else least
        index = index + 1 if index + 1 < n_class else 0
    return least & 0xFFFFFFFF


@fused_step
def grow_rule(
    table: Table,
    work: Workspace,
    draws: Draws,
    order: Any,
    spans: Spans,
    anchor: int,
    rule: np.ndarray,
) -> int:
    """Fill the start of `rule` with conditions that keep the anchor and shut out the rest.

    Returns their number.
    """
    n_class, n_rest = order.n_class, order.n_rest
    sets, width = work.sets, work.sets.shape[1]
    intersect(sets, COVERED_CLASS * width, CLASS * width, sets, CLASS * width, spans[0])
    intersect(sets, COVERED_REST * width, REST * width, sets, REST * width, spans[1])
    length = fruitless = np.int64(0)
    while n_rest > 0 and length < len(rule) and fruitless < recipe.MAX_FRUITLESS_STEPS:
        n_found = _find_rivals(table, work, draws, order, spans[1], anchor)
        sprout = _Sprout(anchor, n_class, n_rest)
        place = _best_candidate(table, work, draws, order, spans, sprout, n_found)
        if place < 0:
            fruitless += 1
            continue
        condition, both = get(work.candidates, 2 * place), get(work.candidates, 2 * place + 1)
        narrow(sets, table.met, condition, spans, COVERED_CLASS, COVERED_REST)
        put(rule, length, condition)
        n_class, n_rest = both >> 32, both & 0xFFFFFFFF
        length += 1
        if n_rest <= order.impurity * n_class:
            break
    return length


@fused_step
def _best_candidate(
    table: Table,
    work: Workspace,
    draws: Draws,
    order: Any,
    spans: Spans,
    sprout: _Sprout,
    n_found: int,
) -> int:
    """The place of the best candidate, or −1 if none will do.

    Each candidate is overwritten with its condition and the rows that this would leave covered:
    those of the class in the upper 32 bits, and those of the rest in the lower.
    """
    anchor, n_class, n_rest = sprout
    met, sets, width = table.met, work.sets, table.met.shape[1]
    least_cover, penalty = order.least_cover, np.float32(order.penalty)
    telling = (n_class >= recipe.LEAST_ROWS_FOR_CREDIT) & (n_rest >= recipe.LEAST_ROWS_FOR_CREDIT)
    best, coins = _UNFIT, random_bits(work.chance)
    for place in range(n_found):
        feature, other = get(work.candidates, 2 * place), get(work.candidates, 2 * place + 1)
        own = get(table.codes, anchor * table.codes.shape[1] + feature)
        condition = separating_condition(
            table, feature, own, other, recipe.WAY_TO_RIVAL, coins >> place & 1
        )
        of_class = common_counts(sets, COVERED_CLASS * width, met, condition * width, spans[0])
        of_rest = common_counts(sets, COVERED_REST * width, met, condition * width, spans[1])
        both = total(of_class * 2**32 + of_rest)
        put(work.candidates, 2 * place, condition)
        put(work.candidates, 2 * place + 1, both)

        in_class, in_rest = both >> 32, both & 0xFFFFFFFF
        if telling:  # the anchor and the rival are left out: any feature separates them
            z = separation(in_class - 1, n_class - 1, in_rest, n_rest - 1)
            credit_feature(draws.credit, feature, z)
        # Gaps that fall at random would score well, merely by shutting out many rows.
        on_gaps = condition >> 1 == get(table.starts, feature + 1) - 1
        if on_gaps and separation(in_class, n_class, in_rest, n_rest) < recipe.LEAST_Z_FOR_GAPS:
            continue
        score = math.sqrt(np.float32(in_class)) - penalty * math.sqrt(np.float32(in_rest))
        key = np.int64(score * np.float32(_SCORE_STEPS)) * _PLACES - place
        key += _UNFIT * (in_class < least_cover)
        best = key if key > best else best
    return -best % _PLACES if best > _UNFIT // 2 else -1


@fused_step
def narrow(
    sets: np.ndarray, met: np.ndarray, condition: int, spans: Spans, of_class: int, of_rest: int
) -> None:
    """Make the covered rows those of two sets that meet the condition."""
    width = met.shape[1]
    class_at, rest_at = of_class * width, of_rest * width
    intersect(sets, COVERED_CLASS * width, class_at, met, condition * width, spans[0])
    intersect(sets, COVERED_REST * width, rest_at, met, condition * width, spans[1])


@fused_step
def _find_rivals(
    table: Table, work: Workspace, draws: Draws, order: Any, span: Span, anchor: int
) -> int:
    """List features in which a rival differs from the anchor, and return their number.

    A rival is a random row of the rest that the rule still covers.
    """
    codes, n_features, wanted = table.codes, table.codes.shape[1], order.n_candidates
    first_slot = n_features if order.adaptive else 0
    n_slots = len(draws.slots) - n_features if order.adaptive else n_features
    rest_at = COVERED_REST * work.sets.shape[1]
    n_words = list_occupied(work.sets, rest_at, span, work.words)
    found = rival = feature = 0
    n_draws = recipe.FEATURE_DRAWS * wanted
    for draw in range(n_draws + n_features):
        if draw < n_draws:
            luck = random_bits(work.chance)
            rival = random_row(work.sets, rest_at, work.words, n_words, luck)
            feature = get(draws.slots, first_slot + ((luck >> 8 & 0xFFFFFFFF) * n_slots >> 32))
        else:  # the rows are nearly alike, as in sparse data: search the last rival's features
            feature = feature + 1 if feature + 1 < n_features else 0
        other = get(codes, rival * n_features + feature)
        put(work.candidates, 2 * found, feature)
        put(work.candidates, 2 * found + 1, other)
        found += other != get(codes, anchor * n_features + feature)
        if found == wanted:
            break
    return found


@step
def separating_condition(
    table: Table, feature: int, own: int, other: int, way: int, coin: int
) -> int:
    """A condition on the feature that the anchor's code meets and the rival's does not.

    A number is cut `way` 256ths (1 to 255) of the way to the rival. Arithmetic chooses, as
    branches would be guessed wrongly half the time: a number shifted by 63 is −1 if it was
    negative and else 0, and x ^ −1 is −x − 1, which turns `<=` further up into `>` further down.
    """
    first = get(table.starts, feature)
    last = get(table.starts, feature + 1) - 1
    own, other = first + own, first + other
    if (own > last) | (other > last):
        return 2 * last + (own > last)
    away = (abs(other - own) * way - coin) >> 8
    cut = 2 * own + (2 * away ^ (other - own) >> 63)
    # Rare categories share the last level and have no conditions. Of two, `==` reads better.
    equal = (own < last) & ((coin == 1) | (other == last) | (last - first == 2))
    category = 2 * other + 1 + equal * (2 * own - 2 * other - 1)
    return cut + (category - cut) * table.categorical[np.uint64(feature)]
