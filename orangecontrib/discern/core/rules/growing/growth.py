"""The loop of both methods: propose rules, keep the enriched ones, add the best of each batch."""

import math
from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import fused_step, lean_kernel, step
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.draws import Draws, refresh_slots
from orangecontrib.discern.core.rules.growing.proposals import (
    Spans,
    draw_rule,
    grow_rule,
    least_covered,
    narrow,
)
from orangecontrib.discern.core.rules.growing.training import Table
from orangecontrib.discern.core.rules.growing.uniformity import best_subset, deviation, tolerance
from orangecontrib.discern.core.rules.growing.workspace import (
    BATCH,
    CLASS,
    COMPLETE,
    COVERED_CLASS,
    COVERED_REST,
    EXHAUSTED,
    GROWING,
    LEARNT,
    REST,
    WAITING,
    WHOLE_CLASS,
    WHOLE_REST,
    Batch,
    Harvest,
    Workspace,
)
from orangecontrib.discern.core.simd.bitsets import (
    BLOCK_BITS,
    BLOCK_WORDS,
    WORD_BITS,
    Span,
    common_counts,
    intersect,
    list_occupied,
    sum_common,
    weigh,
    where_set,
)
from orangecontrib.discern.core.simd.lanes import full_like, get, load32, popcount, store, total

# Shares are stored as float32, in which an enriched rule must still look enriched.
_ENRICHMENT_MARGIN = 1 + 1e-6


class Selection(NamedTuple):
    """How enriched rules are chosen, as in `tolerance`."""

    strategy: int
    threshold: float


class _Move(NamedTuple):
    """Of a rule, from the batch to the harvest."""

    slot: int
    rule: int
    term: int  # where its conditions start


@lean_kernel
def extend(
    table: Table,
    work: Workspace,
    draws: Draws,
    batch: Batch,
    selection: Selection,
    orders: np.ndarray,
    harvest: Harvest,
    n_attempts: int,
) -> tuple[int, int]:
    """Try up to `n_attempts` more rules, and return the numbers of rules and terms harvested.

    The orders are filled one after another. Where the pauses fall does not change the rules.
    """
    index = n_rules = n_terms = np.int64(0)
    while index < len(orders) and n_attempts > 0:
        order = orders[index]
        if order.status > GROWING:
            index += 1
            continue
        if order.status == WAITING:
            _begin(table, work, order)
        n_attempts -= 1
        spans = _spans(order.start, order.stop, len(table.codes))
        anchor = least_covered(work, order.n_class)
        served = order.rules >= order.min_rules and order.goal <= work.served[anchor]
        if (order.guided and served) or order.rules >= order.max_rules:
            order.status = COMPLETE
        elif order.attempts >= order.max_attempts or order.failures >= order.max_failures:
            order.status = EXHAUSTED
        else:
            if order.adaptive and order.attempts >= order.next_refresh:
                refresh_slots(draws, work.chance)
                order.next_refresh += 8 + order.attempts // 4
            rule = batch.terms[order.waiting]
            if order.guided:
                length = grow_rule(table, work, draws, order, spans, anchor, rule)
            else:
                length = draw_rule(table, work, spans, rule)
            order.attempts += 1
            # In a part of the table, the way there is a rule already.
            if (length or table.is_part) and _join_batch(table, work, batch, order, spans):
                batch.lengths[order.waiting] = length
                order.waiting += 1
                order.failures = 0
            else:
                work.served[anchor] += 1
                order.failures += 1

        if order.waiting == len(batch.lengths) or (order.waiting and order.status != GROWING):
            chosen = _choose(selection, batch, order)
            for slot in range(order.waiting):
                if chosen >> slot & 1:
                    _raise_coverage(table, work, slot, spans[0])
                    move = _Move(slot, n_rules, n_terms)
                    _reap(table, work.sets, batch, order, spans, harvest, move)
                    order.rules += 1
                    n_rules += 1
                    n_terms += batch.lengths[slot]
            order.waiting = 0
    return n_rules, n_terms


@step
def _spans(start: int, stop: int, n_rows: int) -> Spans:
    """Of the class, whose rows run from `start` to `stop`, and of the rest."""
    rest_start, rest_stop = 0 if start else stop, n_rows if stop < n_rows else start
    return (
        (start // BLOCK_BITS * BLOCK_WORDS, -(-stop // BLOCK_BITS) * BLOCK_WORDS),
        (rest_start // BLOCK_BITS * BLOCK_WORDS, -(-rest_stop // BLOCK_BITS) * BLOCK_WORDS),
    )


@step
def _first_bits(count: int) -> int:
    return 0 if count <= 0 else -1 if count >= WORD_BITS else ~(-1 << count)


@step
def _begin(table: Table, work: Workspace, order: Any) -> None:
    """Divide the cell's rows into the order's class and the rest."""
    sets = work.sets
    for word in range(sets.shape[1]):
        row = word * WORD_BITS
        in_class = _first_bits(order.stop - row) & ~_first_bits(order.start - row)
        in_rest = _first_bits(len(table.codes) - row) & ~in_class
        sets[WHOLE_CLASS, word], sets[WHOLE_REST, word] = in_class, in_rest
        sets[CLASS, word] = in_class & sets[LEARNT, word]
        sets[REST, word] = in_rest & sets[LEARNT, word]
        order.n_rest += popcount(sets[REST, word])
    for row in range(order.start, order.stop):
        work.served[row] = work.weighted_coverage[row] = 0
        learnt = sets[LEARNT, row >> 6] >> (row & 63) & 1
        work.anchors[order.n_class] = row
        order.n_class += learnt
        order.weight += learnt * table.weights[row]
    order.status = GROWING


@fused_step
def _join_batch(table: Table, work: Workspace, batch: Batch, order: Any, spans: Spans) -> bool:
    """Put the current rule into the next slot of the batch, and tell whether it is enriched."""
    sets, slot, width = work.sets, order.waiting, work.sets.shape[1]
    own, rest = COVERED_CLASS * width, COVERED_REST * width
    if total(common_counts(sets, own, sets, own, spans[0])) < 2:
        return False
    intersect(sets, (BATCH + slot) * width, own, sets, own, spans[0])
    for other in range(slot + 1):
        overlap = weigh(table.weights, table.weighted, sets, (BATCH + other) * width, own, spans[0])
        batch.overlaps[slot, other] = batch.overlaps[other, slot] = overlap
    in_rest = weigh(table.weights, table.weighted, sets, rest, rest, spans[1])
    class_share = batch.overlaps[slot, slot] / order.class_weight
    if class_share <= in_rest / order.rest_weight * _ENRICHMENT_MARGIN:
        return False
    batch.dots[slot] = sum_common(sets, own, own, spans[0], work.weighted_coverage)
    return True


@fused_step
def _choose(selection: Selection, batch: Batch, order: Any) -> int:
    """The mask of the waiting rules to add. Strategies other than batches have just one."""
    moments = order.weight, order.first, order.second
    room, mean = order.max_rules - order.rules, order.first / order.weight
    aim = recipe.BATCH_AIM * (mean if order.goal < mean else order.goal)
    chosen, first, second = best_subset(
        batch.overlaps, batch.dots, order.waiting, room, moments, order.rules, order.guided, aim
    )
    done = mean / order.goal if order.guided else order.rules / order.max_rules
    now = deviation(order.weight, order.first, order.second, order.rules)
    limit = tolerance(selection.strategy, selection.threshold, now, done, order.refusals)
    if limit < math.inf and deviation(order.weight, first, second, order.rules + 1) >= limit:
        order.refusals += 1
        return 0
    order.first, order.second, order.refusals = first, second, 0
    return chosen


@fused_step
def _raise_coverage(table: Table, work: Workspace, slot: int, span: Span) -> None:
    """Count a rule of the batch for each row of the class that it covers."""
    at = (BATCH + slot) * work.sets.shape[1]
    for half in range(2 * list_occupied(work.sets, at, span, work.words)):
        word, shift = get(work.words, half >> 1), 32 * (half & 1)
        flags, row = get(work.sets, at + word) >> shift, word * WORD_BITS + shift
        weights, coverage = load32(table.weights, row), load32(work.weighted_coverage, row)
        store(work.weighted_coverage, row, coverage + where_set(flags, weights))
        store(work.served, row, load32(work.served, row) + where_set(flags, full_like(weights, 1)))


@fused_step
def _reap(
    table: Table,
    sets: np.ndarray,
    batch: Batch,
    order: Any,
    spans: Spans,
    harvest: Harvest,
    move: _Move,
) -> None:
    """Copy a rule from the batch to the harvest, with its shares of all rows, held out or not."""
    slot, rule, term = move
    width = sets.shape[1]
    own, rest, learnt = COVERED_CLASS * width, COVERED_REST * width, (BATCH + slot) * width
    intersect(sets, own, WHOLE_CLASS * width, sets, WHOLE_CLASS * width, spans[0])
    intersect(sets, rest, WHOLE_REST * width, sets, WHOLE_REST * width, spans[1])
    for position in range(batch.lengths[slot]):
        condition = np.int64(batch.terms[slot, position])
        harvest.terms[term + position] = condition
        narrow(sets, table.met, condition, spans, COVERED_CLASS, COVERED_REST)
    in_class = weigh(table.weights, table.weighted, sets, own, own, spans[0])
    in_rest = weigh(table.weights, table.weighted, sets, rest, rest, spans[1])
    harvest.shares[rule, 0] = in_class / order.class_weight
    harvest.shares[rule, 1] = in_rest / order.rest_weight
    harvest.sizes[rule] = total(common_counts(sets, learnt, sets, learnt, spans[0]))
    harvest.lengths[rule] = batch.lengths[slot]
