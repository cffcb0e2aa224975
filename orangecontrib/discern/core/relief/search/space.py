"""The table in the form in which rows are compared."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from orangecontrib.discern.core.columns import ColumnSummary, read_only, summarise
from orangecontrib.discern.core.compilation import inline, lean_kernel
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rows.scales import average_ranks
from orangecontrib.discern.core.simd.lanes import (
    aligned,
    aligned_copy,
    lesser,
    load8,
    magnitude,
    round_up,
    store,
    where,
)

TIE = 1e-10
"""Distances that differ by no more than this are equal."""


@dataclass(frozen=True)
class Space:
    """Rows whose distance is the sum of `number_difference` and `code_difference`.

    A negative number −h marks a missing cell. It sits at h and adds h to every difference, so
    −0.5 gives max(z, 1 − z) against a known z, and 1 against another missing cell. A categorical
    feature with missing cells gets a column of numbers too: 0, or −(1 − 1/V)/2 where missing.
    Both matrices are padded with zeros to a multiple of 8 columns.
    """

    numbers: np.ndarray  # (rows, columns) float64; known values scaled to 0 … 1
    codes: np.ndarray  # (rows, columns) int8, or int32 if they need it; −1 where missing
    number_features: np.ndarray  # the feature behind each column of numbers
    code_features: np.ndarray  # the same for codes, fewest values first
    code_limits: np.ndarray  # the highest code in each column
    has_gaps: bool
    has_missing_codes: bool
    n_features: int

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: np.ndarray) -> Self:
        """The space with its rows in another order."""
        numbers, codes = aligned_copy(self.numbers, rows), aligned_copy(self.codes, rows)
        return replace(self, numbers=numbers, codes=codes)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """On another machine, too, the matrices need room to read lanes past their end."""
        self.__dict__.update(state)
        for name in "numbers", "codes":
            self.__dict__[name] = aligned_copy(state[name])


@inline
def number_difference(left: Any, right: Any) -> Any:
    """The difference in each lane of `Space.numbers`."""
    return magnitude(magnitude(left) - magnitude(right)) - (lesser(left, 0) + lesser(right, 0))


@inline
def code_difference(left: Any, right: Any) -> Any:
    """Whether each lane of `Space.codes` is known on both sides and differs."""
    return (left != right) & (lesser(left, right) != -1)


def build_space(
    values: np.ndarray,
    summary: ColumnSummary,
    n_values: np.ndarray,
    features: np.ndarray,
    rows: np.ndarray,
) -> Space:
    """The space of some features (none of them constant), with the rows in the given order."""
    numeric = features[n_values[features] == 0]
    categorical = features[n_values[features] > 0]
    categorical = categorical[np.argsort(summary.high[categorical], kind="stable")]
    gappy = categorical[summary.n_missing[categorical] > 0]
    number_features = np.concatenate([numeric, gappy])

    width = round_up(len(number_features), 8)
    factor, low, span, blank = np.zeros(width), np.zeros(width), np.ones(width), np.zeros(width)
    part = slice(len(numeric))
    factor[part], low[part], span[part] = _scales(summary.low[numeric], summary.high[numeric])
    blank[part] = -0.5
    blank[len(numeric) : len(number_features)] = -(1 - 1 / n_values[gappy]) / 2

    values = read_only(values)
    numbers = aligned((len(rows), width), np.float64)
    _copy_numbers(values, rows, number_features, factor, low, span, blank, numbers)
    limits = summary.high[categorical].astype(np.int64)
    code_type = np.int8 if limits.max(initial=0) < 128 else np.int32
    codes = aligned((len(rows), round_up(len(categorical), 8)), code_type)
    if len(categorical):
        _copy_codes(values, rows, categorical, codes)
    gaps = bool(summary.n_missing[features].any()), len(gappy) > 0
    return Space(numbers, codes, number_features, categorical, limits, *gaps, len(n_values))


def commonness(codes: np.ndarray) -> np.ndarray:
    """The codes renumbered from 0, the commonest first."""
    return np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes]


def to_unit_range(target: np.ndarray) -> np.ndarray:
    """A numeric target scaled to 0 … 1."""
    factor, low, span = _scales(target.min(), target.max())
    return (target * factor - low) / span


def to_ranks(
    values: np.ndarray, n_values: np.ndarray, callback: Callback
) -> tuple[np.ndarray, ColumnSummary]:
    """The table with average ranks in its numeric features, and its summary."""
    ranked = values.copy()
    numeric = np.flatnonzero(n_values == 0)
    # A few columns at a time, as ranking takes several times their memory.
    step = max(1, 2**20 // len(values))
    for start in range(0, len(numeric), step):
        callback(0.0)  # a chance to cancel
        columns = numeric[start : start + step]
        part = values.T[columns]
        missing = np.isnan(part)
        part[missing] = np.inf
        ranked.T[columns] = np.where(missing, np.nan, average_ranks(part))
    return ranked, summarise(ranked)


def _scales(low: Any, high: Any) -> tuple[Any, Any, Any]:
    """z = (x · factor − low) / span. The factor keeps the widest ranges from overflowing."""
    factor = np.where(np.maximum(high, -low) > 1e307, 0.25, 1.0)
    return factor, low * factor, high * factor - low * factor


@lean_kernel
def _copy_numbers(
    values: np.ndarray,
    rows: np.ndarray,
    features: np.ndarray,
    factor: np.ndarray,
    low: np.ndarray,
    span: np.ndarray,
    blank: np.ndarray,
    numbers: np.ndarray,
) -> None:
    width = numbers.shape[1]
    for row in range(len(rows)):
        source = np.uint64(rows[row])
        for column in range(len(features)):
            numbers[row, column] = values[source, np.uint64(features[column])]
        for column in range(len(features), width):
            numbers[row, column] = 0.0
        for column in range(0, width, 8):
            value = load8(numbers, row * width + column) * load8(factor, column)
            scaled = (value - load8(low, column)) / load8(span, column)
            store(
                numbers, row * width + column, where(value <= value, scaled, load8(blank, column))
            )


@lean_kernel
def _copy_codes(
    values: np.ndarray, rows: np.ndarray, features: np.ndarray, codes: np.ndarray
) -> None:
    for row in range(len(rows)):
        source = np.uint64(rows[row])
        for column in range(len(features)):
            value = values[source, np.uint64(features[column])]
            codes[row, column] = np.int32(value if value > -1.0 else -1.0)
        for column in range(len(features), codes.shape[1]):
            codes[row, column] = 0
