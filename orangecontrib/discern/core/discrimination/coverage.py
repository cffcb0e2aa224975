"""Counting the rules that cover each row, 512 rows at a time."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel, step
from orangecontrib.discern.core.discrimination.bitsets import (
    BLOCK_BITS,
    BLOCK_WORDS,
    new_bitsets,
    where_set,
)
from orangecontrib.discern.core.discrimination.conditions import mark_rows
from orangecontrib.discern.core.discrimination.rules import Rules
from orangecontrib.discern.core.lanes import full_like, get, load8, load32, put, store
from orangecontrib.discern.core.progress import Callback

_RULES_AT_ONCE = 255


class Scheme(NamedTuple):
    """What to count. Each rule has a slot, and perhaps a grade.

    A slot has one sum for each column of `factors`, to which a covering rule adds the factor of
    its grade. With `near_misses` one more sum counts the rules that fail in at most one condition.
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
    runs: np.ndarray  # (runs, 3) slot, grade and end in `order`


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
        sums = np.zeros((scheme.n_slots, scheme.n_sums, len(codes)), np.float32)
        met = new_bitsets(rules.conditions.n_conditions, BLOCK_BITS)
        covers = new_bitsets(2 * _RULES_AT_ONCE, BLOCK_BITS)
        scratch = np.zeros((scheme.n_sums + 1, BLOCK_BITS), np.float32)
        for cell, rows in rules.router.visits(codes, self._has_rules):
            runs = self._runs(cell)
            for start in range(0, len(rows) if len(runs.order) else 0, BLOCK_BITS):
                if callback:
                    callback((cell + start / len(rows)) / len(rules.cells.parent))
                block = rows[start : start + BLOCK_BITS]
                mark_rows(rules.conditions, codes, block, met)
                arrays = rules.terms, rules.offsets, *runs, scheme.factors
                _count_block(met, *arrays, block, covers, scratch, sums)
        return sums

    def _has_rules(self, first_node: int, end_node: int) -> bool:
        start, stop = self._rules.cell_starts[[first_node, end_node]]
        return start < stop and (self._chosen is None or bool(self._chosen[start:stop].any()))

    def _runs(self, cell: int) -> _Runs:
        """Arranged when a row first falls in the cell."""
        if cell not in self._arranged:
            start, stop = self._rules.cell_starts[cell : cell + 2]
            own = np.arange(start, stop)
            if self._chosen is not None:
                own = start + np.flatnonzero(self._chosen[start:stop])
            n_grades = len(self._scheme.factors)
            groups = self._scheme.slots[own].astype(np.int64) * n_grades
            if self._scheme.grades is not None:
                groups += self._scheme.grades[own]
            # Among rules of one length, the processor foresees where each ends.
            keys = groups * 16 + np.minimum(self._rules.labels.length[own], 15)
            order = np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")
            counts = np.bincount(groups)
            present = counts.nonzero()[0]
            runs = np.column_stack([*np.divmod(present, n_grades), counts[present].cumsum()])
            self._arranged[cell] = _Runs(own[order].astype(np.uint32), runs)
        return self._arranged[cell]


def class_counter(rules: Rules, n_classes: int, chosen: np.ndarray | None = None) -> Counter:
    """Counts each class's rules that cover a row."""
    return Counter(rules, Scheme(n_classes, rules.labels.target_class), chosen)


@lean_kernel
def _count_block(
    met: np.ndarray,
    terms: np.ndarray,
    offsets: np.ndarray,
    order: np.ndarray,
    runs: np.ndarray,
    factors: np.ndarray,
    rows: np.ndarray,
    covers: np.ndarray,
    scratch: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to `sums` for up to 512 rows. `scratch`, (sums + 1, 512), is zero before and after."""
    n_sums, n_factors = sums.shape[1], factors.shape[1]
    plain = n_sums * BLOCK_BITS  # the last row of `scratch` counts a run's covering rules
    start = np.int64(0)
    for run in range(len(runs)):
        slot, grade, end = runs[run, 0], runs[run, 1], runs[run, 2]
        while start < end:
            count = end - start if end - start < _RULES_AT_ONCE else _RULES_AT_ONCE
            _apply_rules(met, terms, offsets, order, start, count, covers)
            for near in range(1 + n_sums - n_factors):
                _add_up(
                    covers,
                    near * _RULES_AT_ONCE,
                    count,
                    scratch,
                    plain - near * BLOCK_BITS,
                    len(rows),
                )
            start += count
        for row in range(0, len(rows), 32):
            counts = load32(scratch, plain + row)
            store(scratch, plain + row, full_like(counts, 0))
            for index in range(n_factors):
                at = index * BLOCK_BITS + row
                store(scratch, at, load32(scratch, at) + counts * factors[grade, index])
        if run + 1 == len(runs) or runs[run + 1, 0] != slot:
            for index in range(n_sums):
                source, first = index * BLOCK_BITS, (slot * n_sums + index) * sums.shape[2]
                for row in range(len(rows)):
                    at = first + get(rows, row)
                    put(sums, at, get(sums, at) + get(scratch, source + row))
                for row in range(0, len(rows), 32):
                    store(scratch, source + row, full_like(load32(scratch, 0), 0))


@step
def _apply_rules(
    met: np.ndarray,
    terms: np.ndarray,
    offsets: np.ndarray,
    order: np.ndarray,
    start: int,
    count: int,
    covers: np.ndarray,
) -> None:
    """Put the rows that each rule covers in the first half of `covers`.

    The second half gets the rows that fail at most one of its conditions.
    """
    for index in range(count):
        rule = get(order, start + index)
        covered = near = full_like(load8(met, 0), -1)
        for term in range(get(offsets, rule), get(offsets, rule + 1)):
            meeting = load8(met, get(terms, term) * BLOCK_WORDS)
            near = near & meeting | covered
            covered = covered & meeting
        store(covers, index * BLOCK_WORDS, covered)
        store(covers, (_RULES_AT_ONCE + index) * BLOCK_WORDS, near)


@step
def _add_up(
    covers: np.ndarray, first: int, count: int, totals: np.ndarray, at: int, n_rows: int
) -> None:
    """Add to each row's total the number of the sets from `covers[first]` on that hold it.

    Adding the sets two at a time leaves the lowest binary digit of all 512 numbers, and half as
    many sets of carries, which overwrite the sets and give the next digit in the same way.
    """
    first *= BLOCK_WORDS
    value = full_like(load32(totals, 0), 1)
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
        for row in range(0, n_rows, 32):
            flags = get(covers, first + count * BLOCK_WORDS + (row >> 6)) >> (row & 32)
            store(totals, at + row, load32(totals, at + row) + where_set(flags, value))
        value += value
