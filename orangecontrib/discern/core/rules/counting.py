"""Counting the rules that cover each row, 512 rows at a time."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel, step
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rules.rules import Rules
from orangecontrib.discern.core.simd.bitsets import (
    BLOCK_BITS,
    BLOCK_WORDS,
    new_bitsets,
    where_set,
)
from orangecontrib.discern.core.simd.lanes import (
    aligned,
    convert,
    full_like,
    get,
    load8,
    load16,
    load32,
    store,
)
from orangecontrib.discern.core.simd.tiles import TILE, prefetch, transpose

_RULES_AT_ONCE = 255
_RULES_AHEAD = 16
_DIGIT_VALUES = (1 << np.arange(8, dtype=np.int16)).repeat(32)
_STRIDE = BLOCK_BITS + TILE  # rows a power of two apart would compete for the same cache lines


class Scheme(NamedTuple):
    """What to count. Each rule has a slot, and perhaps a grade.

    A slot has one sum for each column of `factors`, to which a covering rule adds the factor of
    its grade. With `near_misses` one more sum counts the rules that fail in at most one condition.
    The number of sums must divide `TILE`.
    """

    n_slots: int
    slots: np.ndarray  # (rules,)
    grades: np.ndarray | None = None
    factors: np.ndarray = np.ones((1, 1), np.float32)  # (grades, sums)
    near_misses: bool = False

    @property
    def n_sums(self) -> int:
        return self.factors.shape[1] + self.near_misses


class _Runs(NamedTuple):
    """A cell's rules in runs of the same slot and grade."""

    order: np.ndarray  # (rules,)
    groups: np.ndarray  # (runs,) slot × grades + grade
    ends: np.ndarray  # (runs,) in `order`


class _Sheet(NamedTuple):
    """What the kernel needs of the rules and the scheme."""

    terms: np.ndarray
    offsets: np.ndarray
    factors: np.ndarray
    n_sums: int


class _Room(NamedTuple):
    """For one block of rows."""

    met: np.ndarray  # the rows that meet each condition
    covers: np.ndarray  # those that some rules cover, and then those that they nearly do
    scratch: np.ndarray  # one tile's sums, each in a row; zero before and after


class Counter:
    """Counts all rules, or those in the mask `chosen`, by a scheme."""

    def __init__(self, rules: Rules, scheme: Scheme, chosen: np.ndarray | None = None) -> None:
        self._rules = rules
        self._scheme = scheme
        self._chosen = chosen
        self._arranged: dict[int, _Runs] = {}

    def count(self, codes: np.ndarray, callback: Callback | None = None) -> np.ndarray:
        """The sums of each row, as float32 of shape (slots, sums, rows)."""
        rules, scheme = self._rules, self._scheme
        if len(rules.cells.parent) > 1:  # a cell's rows lie far apart, so each is read whole
            codes = np.ascontiguousarray(codes)
        n_sums = scheme.n_slots * scheme.n_sums
        # A cell's rows lie anywhere, so a row keeps a tile's width of its sums side by side.
        sums = aligned((-(-n_sums // TILE), len(codes), TILE), np.float32)
        scratch = aligned((TILE, _STRIDE), np.float32)
        sums[:] = scratch[:] = 0
        met = new_bitsets(rules.conditions.n_conditions, BLOCK_BITS)
        room = _Room(met, new_bitsets(2 * _RULES_AT_ONCE, BLOCK_BITS), scratch)
        sheet = _Sheet(rules.terms, rules.offsets, scheme.factors, scheme.n_sums)
        for cell, rows in rules.router.visits(codes, self._has_rules):
            runs = self._runs(cell)
            for start in range(0, len(rows) if len(runs.order) else 0, BLOCK_BITS):
                if callback:
                    callback((cell + start / len(rows)) / len(rules.cells.parent))
                block = rows[start : start + BLOCK_BITS]
                rules.conditions.mark(codes, block, met)
                _count_block(sheet, runs, block, room, sums)
        by_sum = sums[:, :, :n_sums].transpose(0, 2, 1).copy()
        by_sum = by_sum.reshape(len(by_sum) * by_sum.shape[1], len(codes))[:n_sums]
        return by_sum.reshape(scheme.n_slots, scheme.n_sums, len(codes))

    def _has_rules(self, first_node: int, end_node: int) -> bool:
        start, stop = self._rules.cell_starts[[first_node, end_node]]
        return start < stop and (self._chosen is None or bool(self._chosen[start:stop].any()))

    def _runs(self, cell: int) -> _Runs:
        """Arranged when a row first falls in the cell."""
        if cell not in self._arranged:
            start, stop = self._rules.cell_starts[cell : cell + 2]
            scheme, n_grades = self._scheme, len(self._scheme.factors)
            own: slice | np.ndarray = slice(start, stop)
            numbers = np.arange(start, stop, dtype=np.uint32)
            if self._chosen is not None and not self._chosen[own].all():
                own = start + self._chosen[own].nonzero()[0]
                numbers = own.astype(np.uint32)
            # Narrow keys sort fastest.
            groups = scheme.slots[own].astype(np.min_scalar_type(scheme.n_slots * n_grades * 16))
            if scheme.grades is not None:
                groups = groups * n_grades + scheme.grades[own]
            # Among rules of one length, the processor foresees where each ends.
            keys = groups * 16 + (self._rules.labels.length[own] & 15)
            counts = np.bincount(groups)
            present = counts.nonzero()[0]
            order = numbers.take(keys.argsort(kind="stable"))
            self._arranged[cell] = _Runs(order, present, counts[present].cumsum())
        return self._arranged[cell]


def class_counter(rules: Rules, n_classes: int) -> Counter:
    """Counts each class's rules that cover a row."""
    return Counter(rules, Scheme(n_classes, rules.labels.target_class))


@lean_kernel
def _count_block(
    sheet: _Sheet, runs: _Runs, rows: np.ndarray, room: _Room, sums: np.ndarray
) -> None:
    """Add to `sums`, (tiles, rows, TILE), for up to 512 rows."""
    order, groups, ends = runs
    factors, n_sums, covers, scratch = sheet.factors, sheet.n_sums, room.covers, room.scratch
    n_grades, n_factors = factors.shape
    start = np.int64(0)
    for run in range(len(ends)):
        group, end = get(groups, run), get(ends, run)
        first, grade = group // n_grades * n_sums, group % n_grades
        while start < end:
            count = end - start if end - start < _RULES_AT_ONCE else _RULES_AT_ONCE
            _apply_rules(sheet, order, start, count, room)
            start += count
            for near in range(1 + n_sums - n_factors):
                digits = near * _RULES_AT_ONCE * BLOCK_WORDS
                _add_up(covers, digits, count)
                for row in range(0, len(rows), 32):
                    counts = convert(_numbers(covers, digits, count, row), scratch)
                    at = first % TILE * _STRIDE + row
                    if near:
                        at += n_factors * _STRIDE
                        store(scratch, at, load32(scratch, at) + counts)
                        continue
                    for index in range(grade * n_factors, (grade + 1) * n_factors):
                        store(scratch, at, load32(scratch, at) + counts * get(factors, index))
                        at += _STRIDE
        tile = first // TILE
        if run + 1 == len(ends) or get(groups, run + 1) // n_grades * n_sums // TILE != tile:
            _hand_over(scratch, rows, sums, tile * sums.shape[1])


@step
def _apply_rules(sheet: _Sheet, order: np.ndarray, start: int, count: int, room: _Room) -> None:
    """Put the rows that each rule covers in the first half of `covers`.

    The second half gets the rows that fail at most one of its conditions: after each condition,
    those that had failed at most one and meet it, and those that had failed none.
    """
    terms, offsets, met, covers = sheet.terms, sheet.offsets, room.met, room.covers
    for index in range(count):
        rule = get(order, start + index)
        if start + index + _RULES_AHEAD < len(order):
            prefetch(terms, get(offsets, get(order, start + index + _RULES_AHEAD)))
        covered = near = full_like(load8(met, 0), -1)
        for term in range(get(offsets, rule), get(offsets, rule + 1)):
            meeting = load8(met, get(terms, term) * BLOCK_WORDS)
            near = near & meeting | covered
            covered = covered & meeting
        store(covers, index * BLOCK_WORDS, covered)
        store(covers, (_RULES_AT_ONCE + index) * BLOCK_WORDS, near)


@step
def _add_up(covers: np.ndarray, first: int, count: int) -> None:
    """Count, for all 512 rows, how many of the `count` sets from position `first` on hold them.

    Adding the sets two at a time leaves the lowest binary digit of all 512 numbers, and half as
    many sets of carries, which overwrite the sets and give the next digit in the same way. Each
    digit is left just after its carries.
    """
    while count:
        digit = load8(covers, first + (count - 1) * BLOCK_WORDS) & -(count & 1)
        count >>= 1
        for pair in range(count):
            left = load8(covers, first + 2 * pair * BLOCK_WORDS)
            right = load8(covers, first + (2 * pair + 1) * BLOCK_WORDS)
            either = left ^ right
            store(covers, first + pair * BLOCK_WORDS, left & right | either & digit)
            digit = digit ^ either
        store(covers, first + count * BLOCK_WORDS, digit)


@step
def _numbers(covers: np.ndarray, first: int, count: int, row: int) -> np.ndarray:
    """The numbers of 32 rows, from the digits that `_add_up` left."""
    numbers, digit = full_like(load32(_DIGIT_VALUES, 0), 0), 0
    while count:
        count >>= 1
        flags = get(covers, first + count * BLOCK_WORDS + (row >> 6)) >> (row & 32)
        numbers += where_set(flags, load32(_DIGIT_VALUES, 32 * digit))
        digit += 1
    return numbers


@step
def _hand_over(scratch: np.ndarray, rows: np.ndarray, sums: np.ndarray, first: int) -> None:
    """Move the columns of `scratch` to these rows of `sums`, which count from `first`."""
    for start in range(0, len(rows) + 31 & -32, TILE):  # rows were counted 32 at a time
        transpose(scratch, start, _STRIDE)
        for place in range(TILE):
            if start + place + 4 * TILE < len(rows):
                prefetch(sums, (first + get(rows, start + place + 4 * TILE)) * TILE)
            own = load16(scratch, place * _STRIDE + start)
            store(scratch, place * _STRIDE + start, full_like(own, 0))
            if start + place < len(rows):
                at = (first + get(rows, start + place)) * TILE
                store(sums, at, load16(sums, at) + own)
