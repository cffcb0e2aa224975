"""The conditions that rules are made of, and which rows meet each."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import fused_step, inline, lean_kernel
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.simd.bitsets import (
    BLOCK_BITS,
    BLOCK_WORDS,
    WORD_BITS,
    new_bitsets,
)
from orangecontrib.discern.core.simd.lanes import (
    aligned,
    bits,
    convert,
    full_like,
    get,
    load8,
    load32,
    put,
    round_up,
    store,
    where,
)
from orangecontrib.discern.core.simd.tiles import prefetch

OPERATORS = (">", "<=", "==", "!=", "known", "missing")
ABOVE, AT_MOST, EQUAL, UNEQUAL, KNOWN, MISSING = range(6)

_VALUES_AT_ONCE = 2_000_000
_ROWS_AT_ONCE = 32
_VALUES_AHEAD = 24
_ROWS_PER_LEVEL = 10  # with fewer, to deal out rows is quicker than to compare them
_NO_ROW = 2**15 - 1  # above every code; lanes compare as signed numbers


class Conditions(NamedTuple):
    """Each feature has a run of levels: its cuts or categories, rising, and a last one for all.

    Level l gives the conditions 2l and 2l + 1: `<=` and `>` for a cut, `==` and `!=` for a
    category, `known` and `missing` for the last level. A value's code counts from its feature's
    first level to the first one whose even condition it meets; a missing value's is one past
    the last.
    """

    columns: np.ndarray  # (features,) the column of the table behind each feature
    categorical: np.ndarray  # (features,)
    starts: np.ndarray  # (features + 1,) each feature's first level
    values: np.ndarray  # (levels,) cut or category code; infinity at a feature's last level

    @property
    def n_conditions(self) -> int:
        return 2 * len(self.values)

    @property
    def feature_of_level(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.columns)), np.diff(self.starts))

    def encode(self, values: np.ndarray, callback: Callback | None = None) -> np.ndarray:
        """The codes, (rows, features) in Fortran order, of a read-only table."""
        by_feature = aligned((len(self.columns), len(values)), np.uint16)
        n_rows = round_up(_VALUES_AT_ONCE // (len(self.columns) + 1) + 1, _ROWS_AT_ONCE)
        for start in range(0, len(values), n_rows):
            if callback:
                callback(start / len(values))
            stop = min(start + n_rows, len(values))
            _encode(self, values, start, stop, np.zeros(_ROWS_AT_ONCE), by_feature)
        return by_feature.T

    def bitsets(self, codes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each condition, the set of the positions in `rows` that meet it."""
        met = new_bitsets(self.n_conditions, len(rows))
        self.mark(codes, rows, met)
        return met

    def mark(self, codes: np.ndarray, rows: np.ndarray, met: np.ndarray) -> None:
        """Fill `met`, (conditions, words), with the `bitsets`."""
        steps = (1, len(codes)) if codes.flags.f_contiguous else (codes.shape[1], 1)
        _mark(self, codes.ravel("A"), steps, rows, np.empty(BLOCK_BITS, np.uint16), met)

    def spelled_out(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The column, operator and value of every condition."""
        feature = np.repeat(self.feature_of_level, 2)
        value = np.repeat(self.values, 2)
        odd = np.arange(self.n_conditions) % 2
        is_last = np.isinf(value)
        operator = np.where(self.categorical[feature], EQUAL + odd, AT_MOST - odd)
        operator = np.where(is_last, KNOWN + odd, operator).astype(np.uint8)
        return self.columns[feature], operator, np.where(is_last, np.nan, value)

    def only(self, used: np.ndarray) -> tuple["Conditions", np.ndarray]:
        """Just what the conditions in the mask `used` need, and their new numbers."""
        feature = self.feature_of_level
        needed = used[::2] | used[1::2]
        kept_features = np.unique(feature[needed])
        needed[self.starts[kept_features + 1] - 1] = True
        levels = np.flatnonzero(needed)
        values = self.values[levels]
        # Rounding can make two cuts equal.
        is_new = np.ones(len(levels), bool)
        is_new[1:] = (values[1:] != values[:-1]) | np.isinf(values[1:])
        new_level = np.zeros(len(needed), np.int32)
        new_level[levels] = np.cumsum(is_new) - 1
        kept = from_levels(
            self.columns[kept_features], self.categorical[kept_features], values[is_new]
        )
        return kept, (2 * new_level[:, None] + np.arange(2, dtype=np.int32)).ravel()


def from_levels(columns: np.ndarray, categorical: np.ndarray, values: np.ndarray) -> Conditions:
    """`values` holds the levels of one feature after another, each ending in infinity."""
    starts = np.concatenate([[0], np.flatnonzero(np.isinf(values)) + 1])
    return Conditions(columns, categorical, starts, values)


@lean_kernel
def _encode(
    conditions: Conditions,
    values: np.ndarray,
    start: int,
    stop: int,
    column: np.ndarray,
    by_feature: np.ndarray,
) -> None:
    """Gather 32 of a feature's values in `column`, and compare them with each level.

    The last 32 rows overlap those before. With fewer in all, codes spill over the next feature's,
    which are written later.
    """
    columns, categorical, starts, levels = conditions
    n_rows, width = values.shape
    count = _ROWS_AT_ONCE if n_rows > _ROWS_AT_ONCE else n_rows
    for block in range(start, stop, _ROWS_AT_ONCE):
        row = block if block + count < n_rows else n_rows - count
        for feature in range(len(columns)):
            at = row * width + get(columns, feature)
            for place in range(count):
                put(column, place, get(values, at + place * width))
            # Too many rows for the processor to read ahead in: each asks once per cache line.
            for place in range(4 * (feature & 7), 4 * (feature & 7) + 4):
                prefetch(values, at + place * width + _VALUES_AHEAD)
            own = load32(column, 0)
            first, last = get(starts, feature), get(starts, feature + 1) - 1
            codes = code = full_like(own, last - first)
            for level in range(last - 1, first - 1, -1):
                code -= 1
                if categorical[feature]:
                    codes = where(own != get(levels, level), codes, code)
                else:
                    codes = where(own <= get(levels, level), code, codes)
            codes = where(own <= own, codes, last + 1 - first)  # false for NaN
            store(by_feature, feature * n_rows + row, convert(codes, by_feature))


@lean_kernel
def _mark(
    conditions: Conditions,
    codes: np.ndarray,
    steps: tuple[int, int],
    rows: np.ndarray,
    column: np.ndarray,
    met: np.ndarray,
) -> None:
    """Gather a block of a feature's codes in `column`, and compare them with each level.

    `steps` lead through the flat `codes` to the next row and to the next feature.
    """
    _, categorical, starts, _ = conditions
    n_features, width = len(categorical), met.shape[1]
    for block in range(0, width, BLOCK_WORDS):
        start = block * WORD_BITS
        count = BLOCK_BITS if start + BLOCK_BITS < len(rows) else len(rows) - start
        for position in range(count, BLOCK_BITS):
            put(column, position, _NO_ROW)
        for feature in range(n_features):
            for position in range(count):
                row = get(rows, start + position)
                put(column, position, get(codes, row * steps[0] + feature * steps[1]))
            for line in range(0, count, 32):
                prefetch(codes, get(rows, start + line) * steps[0] + (feature + 2) * steps[1])

            # The rows up to each code go to its even condition; for `missing`, that is all rows.
            first, last = get(starts, feature), get(starts, feature + 1) - 1
            known_at, missing_at = 2 * last * width + block, (2 * last + 1) * width + block
            first_at, n_levels = 2 * first * width + block, last + 1 - first
            if count < _ROWS_PER_LEVEL * n_levels:
                _deal_rows(column, count, n_levels, met, first_at)
            else:
                for code in range(n_levels + 1):
                    at = first_at + _place(code, n_levels) * width
                    for word in range(BLOCK_WORDS):
                        low = bits(load32(column, word * WORD_BITS) <= code)
                        high = bits(load32(column, word * WORD_BITS + 32) <= code)
                        put(met, at + word, low | high << 32)

            known = load8(met, known_at)
            store(met, missing_at, load8(met, missing_at) ^ known)
            earlier = full_like(known, 0)
            for at in range(first_at, known_at, 2 * width):
                up_to = load8(met, at)
                store(met, at, up_to ^ earlier)
                store(met, at + width, up_to ^ earlier ^ known)
                if categorical[feature]:
                    earlier = up_to


@inline
def _place(code: int, n_levels: int) -> int:
    """Among a feature's conditions: the code's even one or, for a missing value, the last."""
    return 2 * code - (code == n_levels)


@fused_step
def _deal_rows(column: np.ndarray, count: int, n_levels: int, met: np.ndarray, first: int) -> None:
    """Put each row into the set of its code, and then each set into those of higher codes."""
    width, up_to = met.shape[1], full_like(load8(met, first), 0)
    for code in range(n_levels + 1):
        store(met, first + _place(code, n_levels) * width, up_to)
    for position in range(count):
        at = first + _place(np.int64(get(column, position)), n_levels) * width + (position >> 6)
        put(met, at, get(met, at) | 1 << (position & 63))
    for code in range(n_levels + 1):
        at = first + _place(code, n_levels) * width
        up_to |= load8(met, at)
        store(met, at, up_to)
