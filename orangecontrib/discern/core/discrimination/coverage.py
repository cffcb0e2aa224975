"""Counting the rules that cover each row, 512 rows at a time."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel, step
from orangecontrib.discern.core.discrimination.bitsets import new_bitsets
from orangecontrib.discern.core.discrimination.cells import Router
from orangecontrib.discern.core.discrimination.conditions import mark_rows
from orangecontrib.discern.core.discrimination.rules import Rules, Segment
from orangecontrib.discern.core.discrimination.vectors import (
    BLOCK_BITS,
    BLOCK_WORDS,
    add_where,
    empty_block,
    full_block,
    load,
    store,
)
from orangecontrib.discern.core.progress import Callback

_RULES_AT_ONCE = 255


class Scheme(NamedTuple):
    """What to count. Each rule has a slot and a grade.

    A slot has one sum for each column of `factors`, to which a covering rule adds the factor of
    its grade. With `near_misses` one more sum counts the rules that fail in at most one condition.
    """

    n_slots: int
    place: Callable[[Segment], tuple[np.ndarray | int, np.ndarray | int]]  # slots and grades
    factors: np.ndarray = np.ones((1, 1), np.float32)  # (grades, sums)
    near_misses: bool = False

    @property
    def n_sums(self) -> int:
        return self.factors.shape[1] + self.near_misses


class _CellRules(NamedTuple):
    """A cell's rules in runs of the same slot and grade."""

    conditions: np.ndarray
    offsets: np.ndarray  # (rules + 1,) into `conditions`
    order: np.ndarray  # (rules,)
    runs: np.ndarray  # (runs, 3) slot, grade and end in `order`


class Counter:
    """Counts by a scheme. It arranges a cell's rules when a row first falls in it."""

    def __init__(self, rules: Rules, scheme: Scheme, remember: bool = False) -> None:
        self._conditions = rules.conditions
        self._router = Router(rules.cells, rules.conditions)
        self._scheme = scheme
        self._remember = remember
        self._arranged: dict[int, _CellRules] = {}
        self._segments = defaultdict(list)
        for segment in rules.segments:
            if len(segment.lengths):
                self._segments[segment.cell].append(segment)

    def count(self, codes: np.ndarray, callback: Callback | None = None) -> np.ndarray:
        """The sums of each row, as float32 of shape (slots, sums, rows)."""
        scheme = self._scheme
        sums = np.zeros((scheme.n_slots, scheme.n_sums, len(codes)), np.float32)
        met = new_bitsets(self._conditions.n_conditions, BLOCK_BITS)
        covers = new_bitsets(2 * _RULES_AT_ONCE, BLOCK_BITS)
        scratch = np.zeros((scheme.n_sums + 1, BLOCK_BITS), np.float32)
        for cell, rows in self._router.visits(codes):
            if cell not in self._segments:
                continue
            rules = self._arranged.get(cell) or self._arrange(cell)
            for start in range(0, len(rows), BLOCK_BITS):
                if callback:
                    callback((cell + start / len(rows)) / self._router.n_nodes)
                block = rows[start : start + BLOCK_BITS]
                mark_rows(self._conditions, codes, block, met)
                _count_block(met, rules, scheme.factors, block, covers, scratch, sums)
        return sums

    def _arrange(self, cell: int) -> _CellRules:
        segments = self._segments[cell]
        n_grades = len(self._scheme.factors)
        lengths = np.concatenate([segment.lengths for segment in segments])
        groups = np.empty(len(lengths), np.int64)
        start = 0
        for segment in segments:
            slots, grades = self._scheme.place(segment)
            groups[start : start + len(segment.lengths)] = np.int64(n_grades) * slots + grades
            start += len(segment.lengths)
        # Among rules of one length, the processor foresees where each ends.
        keys = groups * 16 + np.minimum(lengths, 15)
        order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
        counts = np.bincount(groups)
        present = counts.nonzero()[0]
        rules = _CellRules(
            np.concatenate([segment.conditions for segment in segments], dtype=np.uint32),
            np.concatenate([[0], lengths]).cumsum(dtype=np.uint32),
            order.astype(np.uint32),
            np.column_stack([*np.divmod(present, n_grades), counts[present].cumsum()]),
        )
        if self._remember:
            self._arranged[cell] = rules
        return rules


@lean_kernel
def _count_block(
    met: np.ndarray,
    rules: _CellRules,
    factors: np.ndarray,
    rows: np.ndarray,
    covers: np.ndarray,
    scratch: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to `sums` for up to 512 rows. `scratch`, (sums + 1, 512), is zero before and after."""
    n_sums, n_factors = sums.shape[1], factors.shape[1]
    start = 0
    for run in range(len(rules.runs)):
        slot, grade, end = rules.runs[run, 0], rules.runs[run, 1], rules.runs[run, 2]
        while start < end:
            count = end - start if end - start < _RULES_AT_ONCE else _RULES_AT_ONCE
            _apply_rules(met, rules, start, count, covers)
            for near in range(1 + n_sums - n_factors):
                _add_up(covers, near * _RULES_AT_ONCE, count, scratch[n_sums - near])
            start += count
        for index in range(n_factors):
            factor = factors[grade, index]
            for position in range(len(rows)):
                scratch[index, position] += factor * scratch[n_sums, position]
        for position in range(BLOCK_BITS):
            scratch[n_sums, position] = 0
        if run + 1 == len(rules.runs) or rules.runs[run + 1, 0] != slot:
            for index in range(n_sums):
                for position in range(len(rows)):
                    sums[slot, index, np.uint64(rows[position])] += scratch[index, position]
                    scratch[index, position] = 0


@step
def _apply_rules(
    met: np.ndarray, rules: _CellRules, start: int, count: int, covers: np.ndarray
) -> None:
    """Put the rows that each rule covers in the first half of `covers`.

    The second half gets the rows that fail at most one of its conditions.
    """
    for index in range(count):
        rule = rules.order[start + index]
        covered = near = full_block()
        for position in range(rules.offsets[rule], rules.offsets[rule + 1]):
            meeting = load(met, rules.conditions[position], 0)
            near = near & meeting | covered
            covered = covered & meeting
        store(covers, index, 0, covered)
        store(covers, _RULES_AT_ONCE + index, 0, near)


@step
def _add_up(covers: np.ndarray, first: int, count: int, totals: np.ndarray) -> None:
    """Add to each row's total the number of the sets from `covers[first]` on that hold it.

    Adding the sets two at a time leaves the lowest binary digit of all 512 numbers, and half as
    many sets of carries, which overwrite the sets and give the next digit in the same way.
    """
    value = 1.0
    while count:
        digit = load(covers, first + count - 1, 0) if count & 1 else empty_block()
        count >>= 1
        for pair in range(count):
            left, right = load(covers, first + 2 * pair, 0), load(covers, first + 2 * pair + 1, 0)
            either = left ^ right
            store(covers, first + pair, 0, left & right | either & digit)
            digit = digit ^ either
        store(covers, first + count, 0, digit)
        for word in range(BLOCK_WORDS):
            add_where(covers[first + count, word], totals, word, value)
        value *= 2
