"""Rules with points. A row's score is the sum of the points of the rules that cover it."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.rules.conditions import Conditions
from orangecontrib.discern.core.simd.bitsets import (
    BLOCK_BITS,
    BLOCK_WORDS,
    WORD_BITS,
    new_bitsets,
)
from orangecontrib.discern.core.simd.lanes import (
    aligned,
    full_like,
    get,
    load8,
    load32,
    round_up,
    store,
    where,
)
from orangecontrib.discern.core.simd.tiles import truths

_RULES_AT_ONCE = 64


class PointRules(NamedTuple):
    """One entry for each rule, but in `conditions` and `terms`.

    A classifier has a ruleset for each class, and its points are positive. For numbers, ruleset 0
    lowers the prediction and ruleset 1 raises it; their "classes" are the rows up to the mean and
    those above it.
    """

    conditions: Conditions
    terms: np.ndarray  # uint32: the conditions of one rule after another
    lengths: np.ndarray  # uint8
    ruleset: np.ndarray  # uint16
    points: np.ndarray  # float64
    class_share: np.ndarray  # float32: covered in training
    rest_share: np.ndarray

    @property
    def n_rules(self) -> int:
        return len(self.points)

    def sums(self, codes: np.ndarray, n_rulesets: int) -> np.ndarray:
        """Each ruleset's points for each row of `conditions.encode`: (rulesets, rows)."""
        sums = np.zeros((n_rulesets, len(codes)))
        met = new_bitsets(self.conditions.n_conditions, BLOCK_BITS)
        covers = new_bitsets(_RULES_AT_ONCE, BLOCK_BITS)
        longest = int(self.lengths.max(initial=0))
        for start in range(0, len(codes) if self.n_rules else 0, BLOCK_BITS):
            rows = np.arange(start, min(start + BLOCK_BITS, len(codes)))
            self.conditions.mark(codes, rows, met)
            block = aligned((n_rulesets, round_up(len(rows), WORD_BITS)), np.float64)
            block[:] = 0
            _add_points(self, longest, met, covers, block)
            sums[:, start : start + BLOCK_BITS] = block[:, : len(rows)]
        return sums

    def take(self, rules: np.ndarray) -> "PointRules":
        """Some rules, by their positions."""
        lengths = self.lengths[rules].astype(np.int64)
        shifts = np.cumsum(self.lengths, dtype=np.int64)[rules] - np.cumsum(lengths)
        terms = self.terms[np.repeat(shifts, lengths) + np.arange(lengths.sum())]
        return PointRules(self.conditions, terms, *(column[rules] for column in self[2:]))

    def trimmed(self) -> "PointRules":
        """With only the conditions in use, which makes the model smaller and quicker."""
        used = np.bincount(self.terms, minlength=self.conditions.n_conditions) > 0
        conditions, numbers = self.conditions.only(used)
        return self._replace(conditions=conditions, terms=numbers[self.terms].astype(np.uint32))

    def times(self, factor: float) -> "PointRules":
        """With all points multiplied. At 0, no rule is left."""
        return self._replace(points=self.points * factor) if factor else joined(self.conditions, [])

    def credit(self, n_columns: int) -> np.ndarray:
        """Each column's part in the squared error that the rules remove, in no particular unit."""
        size = np.abs(self.points).max(initial=0) or 1
        worth = (self.points / size) ** 2 * (self.class_share + self.rest_share)
        each = np.repeat(worth / self.lengths, self.lengths)
        return np.bincount(self.conditions.spelled_out()[0][self.terms], each, n_columns)


_NO_RULES = [np.zeros(0, kind) for kind in ("u4", "u1", "u2", "f8", "f4", "f4")]


def joined(conditions: Conditions, parts: list[PointRules]) -> PointRules:
    """The rules of all parts, which use these conditions."""
    columns = zip(_NO_RULES, *(part[1:] for part in parts), strict=True)
    return PointRules(conditions, *map(np.concatenate, columns))


@lean_kernel
def _add_points(
    rules: PointRules, longest: int, met: np.ndarray, covers: np.ndarray, sums: np.ndarray
) -> None:
    """Add to `sums`, (rulesets, rows in whole words), for a block of rows. `covers` is scratch.

    Every rule takes `longest` steps, repeating its last condition, so that the processor foresees
    where it ends. The sums of 64 rows stay in registers throughout a run of one ruleset's rules.
    """
    first = term = np.int64(0)
    while first < len(rules.points):
        own, count = get(rules.ruleset, first), 0
        most = min(len(covers), len(rules.points) - first)
        while count < most and get(rules.ruleset, first + count) == own:
            length = np.int64(get(rules.lengths, first + count))
            covered = full_like(load8(met, 0), -1)
            for position in range(longest if length else 0):
                condition = get(rules.terms, term + min(position, length - 1))
                covered &= load8(met, condition * BLOCK_WORDS)
            store(covers, count * BLOCK_WORDS, covered)
            term += length
            count += 1
        for word in range(sums.shape[1] // WORD_BITS):
            at = own * sums.shape[1] + word * WORD_BITS
            low, high = load32(sums, at), load32(sums, at + 32)
            for index in range(count):
                flags = get(covers, index * BLOCK_WORDS + word)
                points = get(rules.points, first + index)
                low = where(truths(flags), low + points, low)
                high = where(truths(flags >> 32), high + points, high)
            store(sums, at, low)
            store(sums, at + 32, high)
        first += count
