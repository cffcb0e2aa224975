"""Rounds of correcting rules: each rule is enriched in the rows that are predicted too low.

A *side* is a class or, for numbers, down (0) or up (1). A round grows a few rules for one side,
and a sweep is a round for each. Products are taken with `times`, so that every processor rounds
alike and grows the same rules.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import fused_step, lean_kernel, step
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.chance import random_below, random_bits, random_row
from orangecontrib.discern.core.rules.growing.proposals import separating_condition
from orangecontrib.discern.core.rules.growing.recipe import Tactics
from orangecontrib.discern.core.rules.growing.training import Table
from orangecontrib.discern.core.simd.bitsets import (
    BLOCK_BITS,
    BLOCK_WORDS,
    WORD_BITS,
    Span,
    intersect,
    list_occupied,
    weigh,
    where_set,
)
from orangecontrib.discern.core.simd.lanes import (
    bits,
    convert,
    full_like,
    get,
    greater,
    lesser,
    load8,
    load32,
    magnitude,
    popcount,
    put,
    store,
    total,
    where,
)
from orangecontrib.discern.core.simd.tiles import times

# The sets of a round: the binary digits of the rounded errors (worth 1, 2 and −4) and curvatures
# (1 and 2), the rows LEARNT from, those of them that are too LOW, those of the side's
# CLASS, and those that the current rule has COVERED.
ERROR_1, ERROR_2, ERROR_4, CURVE_1, CURVE_2, LEARNT, LOW, CLASS, COVERED, N_SETS = range(10)
NOISE_SLACK = 4096
_LEAST_CHANCE = 1e-9


class Problem(NamedTuple):
    """What all members aim at. Arrays are padded like the table's weights."""

    target: np.ndarray  # float32: the index of the class, or the number less the mean
    classes: np.ndarray  # (sides, words) the rows of each side's class
    n_classes: int  # 0 for numbers
    noise: np.ndarray  # float32 from 0 to 1; NOISE_SLACK more than there are rows


class Member(NamedTuple):
    """What a member keeps between calls."""

    chance: np.ndarray
    cursors: np.ndarray  # (sides,) the last level that was looked at alone
    merit: np.ndarray  # (features,) what conditions on each have gained
    fitted: np.ndarray  # (1, rows) the prediction, or (classes, rows) e to the power of the score
    learnt: np.ndarray  # the weight of each row; 0 if it is held out


class Scratch(NamedTuple):
    """Room to work in."""

    errors: np.ndarray  # (rows,) weight × (truth − prediction), towards the side
    curvatures: np.ndarray  # (rows,) how fast points lower the error
    shifts: np.ndarray  # (rows,) the points of this round
    totals: np.ndarray  # (rows,) of `fitted` over the classes
    sets: np.ndarray
    words: np.ndarray  # int32: a list of words
    slots: np.ndarray  # features, each in proportion to its chance of being tried
    candidates: np.ndarray  # (candidates, 2) feature and condition


class Yield(NamedTuple):
    """A place for every rule that a call may grow, by sweep, side and turn."""

    terms: np.ndarray  # (places, max length)
    lengths: np.ndarray  # 0 where no rule was found
    points: np.ndarray
    covered: np.ndarray  # (places, 2) the weight covered in the side's class, and in all
    losses: np.ndarray  # (sweeps,) of the held-out rows, before each sweep


class _Sums(NamedTuple):
    """Over the rows that a member learns from."""

    errors: float  # of their sizes
    squared_errors: float
    curvatures: float
    squared_curvatures: float


class _Search(NamedTuple):
    """How a round judges conditions, by its rounded errors."""

    span: Span  # the rows
    ridge: float
    luck: float  # the gain that chance gives a condition, on average


@lean_kernel
def run_sweeps(
    table: Table, problem: Problem, tactics: Tactics, member: Member, work: Scratch, found: Yield
) -> None:
    """Fill `found`."""
    n_sides = max(problem.n_classes, 2)
    for sweep in range(len(found.losses)):
        _deal_slots(member, work.slots)
        if problem.n_classes:
            _normalise(member.fitted, work.totals)
        found.losses[sweep] = _held_out_loss(table, problem, member, work)
        for side in range(n_sides):
            sums = _measure(problem, member, work, side)
            for word in range(work.sets.shape[1]):
                work.sets[CLASS, word] = problem.classes[side, word]
            search = _round_to_bits(problem, tactics, member, work, sums)
            place = (sweep * n_sides + side) * recipe.ROUND_SIZE
            end, n_levels = place + recipe.ROUND_SIZE, table.starts[-1]
            for _ in range(min(tactics.scanned, n_levels // 4)):
                member.cursors[side] = level = (member.cursors[side] + 1) % n_levels
                length = _odd_level(table, work, search, level, found.terms[place])
                if length:
                    _award(table, tactics, work, found, place, length, recipe.RATE_FOR_LEVELS)
                    place += 1
                    if place == end:
                        break
            while place < end:
                length = _grow(table, tactics, member, work, search, found.terms[place])
                if length:
                    _award(table, tactics, work, found, place, length, tactics.rate)
                place += 1
            _apply_shifts(problem, member.fitted, work, side)


@step
def _deal_slots(member: Member, slots: np.ndarray) -> None:
    """Share out the slots by the root of merit. Less than one slot is a chance of getting one."""
    merit, all_roots = member.merit, 0.0
    for feature in range(len(merit)):
        all_roots += math.sqrt(merit[feature])
    slot, reached = 0, -0.001 - 0.998 * (random_bits(member.chance) & 255) / 255
    even = recipe.EVEN_DRAWS
    for feature in range(len(merit)):
        share = even / len(merit) + (1 - even) * math.sqrt(merit[feature]) / all_roots
        reached += share * len(slots)
        while slot < reached:
            put(slots, slot, feature)
            slot += 1


@step
def _normalise(fitted: np.ndarray, totals: np.ndarray) -> None:
    """Scale each row's powers to a sum of about 1, as points only ever raise them."""
    n_classes, n_rows = fitted.shape
    for row in range(0, n_rows, 32):
        before = load32(totals, row)
        after = full_like(before, 0)
        for at in range(row, n_classes * n_rows, n_rows):
            chances = greater(load32(fitted, at) / before, _LEAST_CHANCE)
            store(fitted, at, chances)
            after += chances
        store(totals, row, after)


@fused_step
def _residuals(problem: Problem, member: Member, work: Scratch, side: int, row: int) -> Any:
    """How far 32 rows fall short of the truth towards a side, and how fast points mend that."""
    target = load32(problem.target, row)
    if not problem.n_classes:
        return times(target - load32(member.fitted, row), 2 * side - 1), full_like(target, 1)
    chances = load32(member.fitted, side * len(work.totals) + row) / load32(work.totals, row)
    truth = where(target != side, full_like(target, 0), 1)
    return truth - chances, greater(chances - times(chances, chances), 0)


@step
def _held_out_loss(table: Table, problem: Problem, member: Member, work: Scratch) -> float:
    """The weighted sum of squared residuals. Sums of a block at a time keep their precision."""
    loss = 0.0
    for side in range(max(problem.n_classes, 1)):
        for block in range(0, len(work.totals), BLOCK_BITS):
            losses = full_like(load32(work.totals, 0), 0)
            for row in range(block, block + BLOCK_BITS, 32):
                residuals, _ = _residuals(problem, member, work, side, row)
                weights = load32(table.weights, row) - load32(member.learnt, row)
                losses += times(weights, times(residuals, residuals))
            loss += total(losses)
    return loss


@step
def _measure(problem: Problem, member: Member, work: Scratch, side: int) -> _Sums:
    """Begin a round: find each row's error and curvature."""
    sizes = squares = curves = curve_squares = zeros = full_like(load32(work.errors, 0), 0)
    for row in range(0, len(work.errors), 32):
        residuals, slopes = _residuals(problem, member, work, side, row)
        errors = times(residuals, load32(member.learnt, row))
        curvatures = times(slopes, load32(member.learnt, row))
        store(work.errors, row, errors)
        store(work.curvatures, row, curvatures)
        store(work.shifts, row, zeros)
        sizes += magnitude(errors)
        squares += times(errors, errors)
        curves += curvatures
        curve_squares += times(curvatures, curvatures)
    tiny = 1e-30
    return _Sums(
        total(sizes) + tiny,
        total(squares) + tiny,
        total(curves) + tiny,
        total(curve_squares) + tiny,
    )


@step
def _round_to_bits(
    problem: Problem, tactics: Tactics, member: Member, work: Scratch, sums: _Sums
) -> _Search:
    """Round errors to −3 … 3 units and curvatures to 0 … 3, as sets of rows.

    Adding noise from 0 to 1 and rounding down is right on average. The digits of error + 4 are
    those of the error, except that the highest is set where the one worth −4 is not. Units follow
    Σx² / Σ|x|, which the many rows near 0 do not drag down.
    """
    sets, width, noise = work.sets, work.sets.shape[1], problem.noise
    error_unit = recipe.ERROR_UNIT * sums.squared_errors / sums.errors
    curve_unit = sums.squared_curvatures / sums.curvatures / 2
    n_blocks = min(width // BLOCK_WORDS, recipe.SEARCH_ROWS // BLOCK_BITS)
    first = random_below(member.chance, width // BLOCK_WORDS - n_blocks + 1)
    span = first * BLOCK_WORDS, (first + n_blocks) * BLOCK_WORDS
    luck = random_bits(member.chance)
    for_errors, for_curves = luck % NOISE_SLACK, (luck >> 32) % NOISE_SLACK
    for word in range(span[0], span[1]):
        error_1 = error_2 = not_negative = curve_1 = curve_2 = learnt = 0
        for shift in (0, 32):
            row = word * WORD_BITS + shift
            errors = times(load32(work.errors, row), 1 / error_unit) + load32(
                noise, row + for_errors
            )
            digits = convert(lesser(greater(errors + 4, 1), 7), work.words)
            error_1 |= bits(digits & 1 != 0) << shift
            error_2 |= bits(digits & 2 != 0) << shift
            not_negative |= bits(digits & 4 != 0) << shift
            curves = times(load32(work.curvatures, row), 1 / curve_unit) + load32(
                noise, row + for_curves
            )
            digits = convert(lesser(curves, 3), work.words)
            curve_1 |= bits(digits & 1 != 0) << shift
            curve_2 |= bits(digits & 2 != 0) << shift
            learnt |= bits(load32(member.learnt, row) != 0) << shift
        put(sets, ERROR_1 * width + word, error_1)
        put(sets, ERROR_2 * width + word, error_2)
        put(sets, ERROR_4 * width + word, ~not_negative)
        put(sets, CURVE_1 * width + word, curve_1)
        put(sets, CURVE_2 * width + word, curve_2)
        put(sets, LEARNT * width + word, learnt)
        put(sets, LOW * width + word, learnt & not_negative & (error_1 | error_2))
    variance = sums.squared_errors / sums.curvatures * curve_unit / error_unit**2
    return _Search(span, tactics.search_ridge / curve_unit, variance)


@step
def _odd_level(table: Table, work: Scratch, search: _Search, level: int, rule: np.ndarray) -> int:
    """Write the rule for one level of a feature if its rows are too low beyond chance.

    Returns its length, or 0. Growing would seldom hit on both cuts around a single odd value.
    """
    sets, width = work.sets, work.sets.shape[1]
    feature = get(table.feature_of_level, level)
    first, last = get(table.starts, feature), get(table.starts, feature + 1) - 1
    is_number = not table.categorical[feature]
    length = 1 + (is_number and first < level < last)
    if length > len(rule):
        return 0
    # A number's last level stands for the values above every cut; a category's, for gaps.
    condition = 2 * level if level < last else 2 * level + 1 - 2 * (is_number and first < last)
    put(rule, 0, condition)
    put(rule, length - 1, 2 * level - 1 if length == 2 else condition)
    intersect(sets, COVERED * width, LEARNT * width, table.met, condition * width, search.span)
    gain = _gain(table.met, sets, np.int64(get(rule, length - 1)), search)
    return length if gain > recipe.LEAST_ODDS * search.luck else 0


@step
def _grow(
    table: Table, tactics: Tactics, member: Member, work: Scratch, search: _Search, rule: np.ndarray
) -> int:
    """Fill the start of `rule` with conditions that keep an anchor, and return their number."""
    sets, width, span = work.sets, work.sets.shape[1], search.span
    n_words = list_occupied(sets, LOW * width, span, work.words)
    if n_words == 0:
        return 0
    anchor = random_row(sets, LOW * width, work.words, n_words, random_bits(member.chance))
    for _ in range(1, tactics.anchor_draws):
        other = random_row(sets, LOW * width, work.words, n_words, random_bits(member.chance))
        anchor = other if get(work.errors, other) > get(work.errors, anchor) else anchor
    intersect(sets, COVERED * width, LEARNT * width, sets, LEARNT * width, span)
    length = fruitless = np.int64(0)
    gain = 0.0
    while length < len(rule) and fruitless < recipe.MAX_FRUITLESS_STEPS:
        best, feature, condition = gain, -1, -1
        for place in range(_propose(table, member, work, span, anchor)):
            candidate = get(work.candidates, 2 * place + 1)
            own = _gain(table.met, sets, candidate, search)
            if own > best:
                best, feature, condition = own, get(work.candidates, 2 * place), candidate
        if feature < 0:
            fruitless += 1
            continue
        put(member.merit, feature, get(member.merit, feature) + (best - gain))
        intersect(sets, COVERED * width, COVERED * width, table.met, condition * width, span)
        put(rule, length, condition)
        gain = best
        length += 1
    return length


@fused_step
def _propose(table: Table, member: Member, work: Scratch, span: Span, anchor: int) -> int:
    """List conditions that keep the anchor and shut out a covered row; return their number."""
    covered, n_features = COVERED * work.sets.shape[1], table.codes.shape[1]
    n_words = list_occupied(work.sets, covered, span, work.words)
    found = np.int64(0)
    for _ in range(3 * len(work.candidates)):
        luck = random_bits(member.chance)
        rival = random_row(work.sets, covered, work.words, n_words, luck)
        feature = get(work.slots, (luck >> 6 & 0xFFFFF) * len(work.slots) >> 20)
        own = get(table.codes, anchor * n_features + feature)
        other = get(table.codes, rival * n_features + feature)
        put(work.candidates, 2 * found, feature)
        condition = separating_condition(
            table, feature, own, other, luck >> 26 & 255 | 1, luck >> 34 & 1
        )
        put(work.candidates, 2 * found + 1, condition)
        found += own != other
        if found == len(work.candidates):
            break
    return found


@fused_step
def _gain(met: np.ndarray, sets: np.ndarray, condition: int, search: _Search) -> float:
    """(Σ errors)² / (Σ curvatures + ridge) of the covered rows that meet the condition.

    It has the sign of the errors. A sum over rows is that of each digit's worth times the rows
    that have it. Both sums share one number, the errors above the curvatures, which are never
    negative and so borrow nothing.
    """
    width, span = sets.shape[1], search.span
    error_1 = error_2 = error_4 = curve_1 = curve_2 = full_like(load8(sets, 0), 0)
    word = span[0]
    while word < span[1]:
        rows = load8(sets, COVERED * width + word) & load8(met, condition * width + word)
        error_1 += popcount(rows & load8(sets, ERROR_1 * width + word))
        error_2 += popcount(rows & load8(sets, ERROR_2 * width + word))
        error_4 += popcount(rows & load8(sets, ERROR_4 * width + word))
        curve_1 += popcount(rows & load8(sets, CURVE_1 * width + word))
        curve_2 += popcount(rows & load8(sets, CURVE_2 * width + word))
        word += BLOCK_WORDS
    both = total((error_1 + error_2 * 2 - error_4 * 4) * 2**32 + curve_1 + curve_2 * 2)
    errors = both >> 32
    return errors * abs(errors) / ((both & 0xFFFFFFFF) + search.ridge)


@step
def _award(
    table: Table,
    tactics: Tactics,
    work: Scratch,
    found: Yield,
    place: int,
    length: int,
    rate: float,
) -> None:
    """Give a rule part of a Newton step, from the exact errors of all the rows that it covers."""
    sets, width = work.sets, work.sets.shape[1]
    covered, whole, rule = COVERED * width, (0, width), found.terms[place]
    for word in range(0, width, BLOCK_WORDS):
        rows = load8(table.met, get(rule, 0) * width + word)
        for position in range(1, length):
            rows &= load8(table.met, get(rule, position) * width + word)
        store(sets, covered + word, rows)
    n_words = list_occupied(sets, covered, whole, work.words)
    errors = curvatures = full_like(load32(work.errors, 0), 0)
    for index in range(n_words):
        word = get(work.words, index)
        flags, row = get(sets, covered + word), word * WORD_BITS
        errors += where_set(flags, load32(work.errors, row)) + where_set(
            flags >> 32, load32(work.errors, row + 32)
        )
        curvatures += where_set(flags, load32(work.curvatures, row)) + where_set(
            flags >> 32, load32(work.curvatures, row + 32)
        )
    points = rate * min(total(errors) / (total(curvatures) + tactics.ridge), tactics.longest_step)
    if not points > 0:
        return
    added = full_like(errors, points)
    for index in range(n_words):
        word = get(work.words, index)
        for shift in (0, 32):
            row, own = (
                word * WORD_BITS + shift,
                where_set(get(sets, covered + word) >> shift, added),
            )
            store(
                work.errors,
                row,
                load32(work.errors, row) - times(own, load32(work.curvatures, row)),
            )
            store(work.shifts, row, load32(work.shifts, row) + own)
    found.lengths[place], found.points[place] = length, points
    found.covered[place, 0] = weigh(
        table.weights, table.weighted, sets, covered, CLASS * width, whole
    )
    found.covered[place, 1] = weigh(table.weights, table.weighted, sets, covered, covered, whole)


@step
def _apply_shifts(problem: Problem, fitted: np.ndarray, work: Scratch, side: int) -> None:
    """Add the round's points to the scores.

    eˣ is the 16th power of e^(x/16), for which four terms of its series are enough.
    """
    n_rows = len(work.shifts)
    for row in range(0, n_rows, 32):
        shifts = load32(work.shifts, row)
        if not problem.n_classes:
            store(fitted, row, load32(fitted, row) + times(shifts, 2 * side - 1))
            continue
        part = times(shifts, 1 / 16)
        factors = times(part, times(part, times(part, 1 / 6) + 0.5) + 1) + 1
        for _ in range(4):
            factors = times(factors, factors)
        before = load32(fitted, side * n_rows + row)
        after = times(before, factors)
        store(fitted, side * n_rows + row, after)
        store(work.totals, row, load32(work.totals, row) + (after - before))
