"""The conditions that rules are made of, and which rows meet each."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.discrimination import recipe
from orangecontrib.discern.core.discrimination.bitsets import (
    BLOCK_BITS,
    BLOCK_WORDS,
    WORD_BITS,
    new_bitsets,
)
from orangecontrib.discern.core.discrimination.cuts import numeric_cuts
from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.lanes import (
    bits,
    full_like,
    get,
    load8,
    load16,
    lowest_bit,
    put,
    store,
)
from orangecontrib.discern.core.progress import Callback

OPERATORS = (">", "<=", "==", "!=", "known", "missing")
ABOVE, AT_MOST, EQUAL, UNEQUAL, KNOWN, MISSING = range(6)

_VALUES_AT_ONCE = 2_000_000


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
        """The codes, (rows, features), of a read-only table."""
        codes = np.empty((len(values), len(self.columns)), np.uint16)
        padded = self._replace(values=np.append(self.values, np.zeros(16)))
        n_rows = _VALUES_AT_ONCE // (len(self.columns) + 1) + 1
        for start in range(0, len(values), n_rows):
            if callback:
                callback(start / len(values))
            _encode(padded, values[start : start + n_rows], codes[start : start + n_rows])
        return codes

    def bitsets(self, codes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each condition, the set of the positions in `rows` that meet it."""
        met = new_bitsets(self.n_conditions, len(rows))
        mark_rows(self, codes, rows, met)
        return met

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
        kept = _from_levels(
            self.columns[kept_features], self.categorical[kept_features], values[is_new]
        )
        return kept, (2 * new_level[:, None] + np.arange(2, dtype=np.int32)).ravel()


def learn_conditions(
    data: TrainingData, max_cuts: int, rng: np.random.Generator, callback: Callback
) -> Conditions:
    """The conditions on the features that can tell rows apart."""
    n_rows, n_columns = data.values.shape
    limit = int(
        np.clip(recipe.CUTS_FOR_ONE_FEATURE / np.sqrt(n_columns), recipe.LEAST_CUTS, max_cuts)
    )
    categorical = data.n_values > 0
    rows = np.arange(n_rows)
    if n_rows > recipe.ROWS_FOR_CUTS:
        rows = np.sort(rng.choice(n_rows, recipe.ROWS_FOR_CUTS, replace=False))

    owners, levels = [np.arange(n_columns)], [np.full(n_columns, np.inf)]
    width = _VALUES_AT_ONCE // len(rows)
    for start in range(0, n_columns, width):
        callback(start / n_columns)
        numeric = start + np.flatnonzero(~categorical[start : start + width])
        cuts = numeric_cuts(data.values[np.ix_(rows, numeric)], data.target[rows], limit)
        owners.append(numeric[np.nonzero(~np.isnan(cuts))[0]])
        levels.append(cuts[~np.isnan(cuts)])
        for column in start + np.flatnonzero(categorical[start : start + width]):
            levels.append(_recurring_categories(data.values[rows, column]))
            owners.append(np.full(len(levels[-1]), column))

    owner, level = np.concatenate(owners), np.concatenate(levels)
    low, high, n_missing = data.summary
    usable = (np.bincount(owner) > 1) & (low < high) | (n_missing > 0) & (n_missing < n_rows)
    order = np.argsort(2 * owner + np.isinf(level), kind="stable")
    return _from_levels(
        np.flatnonzero(usable), categorical[usable], level[order[usable[owner[order]]]]
    )


def _recurring_categories(codes: np.ndarray) -> np.ndarray:
    """The commonest categories. One seen once could not make a rule, so an ID column has none."""
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.int64))
    commonest = np.argsort(-counts, kind="stable")[: recipe.MAX_CATEGORIES]
    return np.sort(commonest[counts[commonest] > 1]).astype(np.float64)


def _from_levels(columns: np.ndarray, categorical: np.ndarray, values: np.ndarray) -> Conditions:
    starts = np.concatenate([[0], np.flatnonzero(np.isinf(values)) + 1])
    return Conditions(columns, categorical, starts, values)


@lean_kernel
def _encode(conditions: Conditions, values: np.ndarray, codes: np.ndarray) -> None:
    """Halve each feature's levels down to 16, and compare a value with those at once."""
    columns, categorical, starts, levels = conditions
    for row in range(codes.shape[0]):
        for feature in range(codes.shape[1]):
            value = get(values, row * values.shape[1] + get(columns, feature))
            first, end = get(starts, feature), get(starts, feature + 1)
            level, remaining = first, end - first
            while remaining > 16:
                half = remaining >> 1
                level += half * (get(levels, level + half - 1) < value)
                remaining -= half
            near = load16(levels, level)
            level += lowest_bit(bits(full_like(near, value) <= near) | 1 << 15)
            if categorical[feature] and get(levels, level) != value:
                level = end - 1
            put(codes, row * codes.shape[1] + feature, (level if value == value else end) - first)


@lean_kernel
def mark_rows(conditions: Conditions, codes: np.ndarray, rows: np.ndarray, met: np.ndarray) -> None:
    """Fill `met`, (conditions, words), so that bit i tells whether `rows[i]` meets a condition."""
    starts, n_features, width = conditions.starts, codes.shape[1], met.shape[1]
    for word in range(0, width, BLOCK_WORDS):
        start = word * WORD_BITS
        stop = start + BLOCK_BITS if start + BLOCK_BITS < len(rows) else len(rows)
        for feature in range(n_features):
            first, last = starts[feature], starts[feature + 1] - 1
            known = full_like(load8(met, 0), 0)
            for level in range(first, last + 1):
                store(met, 2 * level * width + word, known)
            store(met, (2 * last + 1) * width + word, known)

            # Each row first goes to the even condition of its own level only, or to `missing`.
            for position in range(start, stop):
                own = 2 * (first + get(codes, get(rows, position) * n_features + feature))
                at = (own - (own > 2 * last)) * width + (position >> 6)
                put(met, at, get(met, at) | 1 << (position & 63))

            for level in range(first, last + 1):
                known |= load8(met, 2 * level * width + word)
                if level == last or not conditions.categorical[feature]:
                    store(met, 2 * level * width + word, known)
            for level in range(first, last):
                even = load8(met, 2 * level * width + word)
                store(met, (2 * level + 1) * width + word, known ^ even)
