"""The loop of both methods: propose rules, keep the enriched ones, add the best of each batch."""

import math
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel, step
from orangecontrib.discern.core.discrimination.bitsets import (
    Span,
    count_common,
    intersect,
    list_occupied,
    sum_common,
)
from orangecontrib.discern.core.discrimination.draws import Draws, refresh_slots
from orangecontrib.discern.core.discrimination.proposals import (
    ALL_CLASS,
    ALL_REST,
    CLASS,
    REST,
    Search,
    Sides,
    draw_rule,
    grow_rule,
    least_covered,
)
from orangecontrib.discern.core.discrimination.training import Table
from orangecontrib.discern.core.discrimination.uniformity import best_subset, deviation, tolerance
from orangecontrib.discern.core.discrimination.vectors import BLOCK_WORDS, add_where, sum_where

GROWING, COMPLETE, EXHAUSTED = range(3)

# Shares are stored as float32, in which an enriched rule must still look enriched.
_ENRICHMENT_MARGIN = 1 + 1e-6

COUNTERS = np.dtype(
    [
        ("status", np.int64),
        ("attempts", np.int64),
        ("next_refresh", np.int64),  # the attempt at which features get new chances
        ("failures", np.int64),  # rules in a row that were not enriched
        ("refusals", np.int64),  # rules in a row that the strategy turned down
        ("waiting", np.int64),  # rules in the batch
        ("rules", np.int64),
        ("conditions", np.int64),
        ("weight", np.float64),  # Σw, Σwc and Σwc² over the class, as in uniformity.py
        ("first", np.float64),
        ("second", np.float64),
    ],
    align=True,
)


class Plan(NamedTuple):
    """When a ruleset ends and how it selects. With a goal above 0, rules are guided."""

    goal: float  # rules that should cover each row of the class
    max_rules: int
    max_attempts: int
    max_failures: int
    strategy: int
    threshold: float
    batch_size: int
    max_length: int


class Batch(NamedTuple):
    """The enriched rules that wait to be chosen."""

    conditions: np.ndarray  # (batch size, max length)
    lengths: np.ndarray
    covered: np.ndarray  # bitsets: the rows of the class that each covers
    overlaps: np.ndarray  # as in `best_subset`
    dots: np.ndarray


class Ruleset(NamedTuple):
    """A ruleset as it grows. With the batch, this is all that is needed to resume."""

    counters: np.ndarray  # one record of COUNTERS
    chance: np.ndarray  # the state of its random numbers
    anchors: np.ndarray  # the rows of the class
    served: np.ndarray  # (rows,) the rules that cover a row, plus its failures as an anchor
    weighted_coverage: np.ndarray  # (rows,) wc
    conditions: np.ndarray  # of all its rules, one after another
    lengths: np.ndarray  # (rules,)
    sizes: np.ndarray  # (rules,) rows of the class covered, of those learnt from
    shares: np.ndarray  # (rules, 2) of the class and of the rest, held-out rows included


@lean_kernel
def extend(
    table: Table,
    sides: Sides,
    plan: Plan,
    search: Search,
    draws: Draws,
    batch: Batch,
    ruleset: Ruleset,
    n_attempts: int,
) -> None:
    """Try up to `n_attempts` more rules. The result does not depend on where the pauses fall."""
    state = ruleset.counters[0]
    for _ in range(n_attempts):
        rule = batch.conditions[state.waiting]
        anchor = least_covered(ruleset.anchors, ruleset.served, ruleset.chance)
        if state.rules >= plan.max_rules or 0 < plan.goal <= ruleset.served[anchor]:
            state.status = COMPLETE
        elif state.attempts >= plan.max_attempts or state.failures >= plan.max_failures:
            state.status = EXHAUSTED
        else:
            if search.adaptive and state.attempts >= state.next_refresh:
                refresh_slots(draws)
                state.next_refresh += 8 + state.attempts // 4
            if plan.goal > 0:
                length = grow_rule(table, sides, search, draws, anchor, ruleset.chance, rule)
            else:
                length = draw_rule(table, sides, ruleset.chance, rule)
            state.attempts += 1
            state.failures += 1
            if _join_batch(table, sides, batch, ruleset.weighted_coverage, state.waiting):
                batch.lengths[state.waiting] = length
                state.waiting += 1
                state.failures = 0
            else:
                ruleset.served[anchor] += 1

        if state.waiting == plan.batch_size or (state.waiting and state.status != GROWING):
            chosen = _choose(plan, batch, ruleset.counters)
            for slot in range(state.waiting):
                if chosen >> slot & 1:
                    _add_rule(table, sides, batch, slot, ruleset)
            state.waiting = 0
        if state.status != GROWING:
            return


@step
def _weigh(table: Table, left: np.ndarray, i: int, right: np.ndarray, j: int, span: Span) -> float:
    """The weight of the rows in both `left[i]` and `right[j]`."""
    if table.weighted:
        return sum_common(left, i, right, j, span, table.weights)
    return count_common(left, i, right, j, span)


@step
def _join_batch(
    table: Table, sides: Sides, batch: Batch, weighted_coverage: np.ndarray, slot: int
) -> bool:
    """Put the current rule into a slot of the batch, and tell whether it is enriched."""
    covered, span = sides.covered, sides.class_span
    if count_common(covered, CLASS, covered, CLASS, span) < 2:
        return False
    intersect(batch.covered, slot, covered, CLASS, covered, CLASS, span)
    for other in range(slot + 1):
        overlap = _weigh(table, batch.covered, other, covered, CLASS, span)
        batch.overlaps[slot, other] = batch.overlaps[other, slot] = overlap
    class_share = batch.overlaps[slot, slot] / sides.class_weight
    rest_share = _weigh(table, covered, REST, covered, REST, sides.rest_span) / sides.rest_weight
    if class_share <= rest_share * _ENRICHMENT_MARGIN:
        return False
    dot = 0.0
    for index in range(list_occupied(covered, CLASS, span, sides.words)):
        word = sides.words[index]
        dot += sum_where(covered[CLASS, word], weighted_coverage, word)
    batch.dots[slot] = dot
    return True


@step
def _choose(plan: Plan, batch: Batch, counters: np.ndarray) -> int:
    """The mask of the waiting rules to add. Strategies other than batches have just one."""
    state = counters[0]
    moments = state.weight, state.first, state.second
    room = plan.max_rules - state.rules
    chosen, first, second = best_subset(
        batch.overlaps, batch.dots, state.waiting, room, moments, state.rules, plan.goal
    )
    done = state.first / state.weight / plan.goal if plan.goal > 0 else state.rules / plan.max_rules
    now = deviation(state.weight, state.first, state.second, state.rules)
    limit = tolerance(plan.strategy, plan.threshold, now, done if done < 1 else 1.0, state.refusals)
    if limit < math.inf and deviation(state.weight, first, second, state.rules + 1) >= limit:
        state.refusals += 1
        return 0
    state.first, state.second, state.refusals = first, second, 0
    return chosen


@step
def _add_rule(table: Table, sides: Sides, batch: Batch, slot: int, ruleset: Ruleset) -> None:
    """Move a rule from the batch to the ruleset."""
    state = ruleset.counters[0]
    for index in range(list_occupied(batch.covered, slot, sides.class_span, sides.words)):
        word = sides.words[index]
        add_where(batch.covered[slot, word], ruleset.served, word, 1.0)
        add_where(batch.covered[slot, word], ruleset.weighted_coverage, word, table.weights)

    # The shares that users see are of all rows, so the rule is applied to all once more.
    rows, covered = sides.rows, sides.covered
    everywhere = (slot - slot, rows.shape[1] // BLOCK_WORDS)
    for word in range(rows.shape[1]):
        covered[CLASS, word] = -1
    for position in range(batch.lengths[slot]):
        condition = batch.conditions[slot, position]
        intersect(covered, CLASS, covered, CLASS, table.met, condition, everywhere)
        ruleset.conditions[state.conditions + position] = condition
    in_class = _weigh(table, covered, CLASS, rows, ALL_CLASS, sides.class_span)
    in_rest = _weigh(table, covered, CLASS, rows, ALL_REST, sides.rest_span)
    ruleset.shares[state.rules, 0] = in_class / sides.class_weight
    ruleset.shares[state.rules, 1] = in_rest / sides.rest_weight
    ruleset.sizes[state.rules] = count_common(covered, CLASS, rows, CLASS, sides.class_span)
    ruleset.lengths[state.rules] = batch.lengths[slot]
    state.conditions += batch.lengths[slot]
    state.rules += 1
