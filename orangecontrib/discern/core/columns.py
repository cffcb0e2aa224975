"""One pass over a table that sums up each column."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import kernel


class ColumnSummary(NamedTuple):
    """Per column. `low` is above `high` when no value is known."""

    low: np.ndarray
    high: np.ndarray
    n_missing: np.ndarray

    @property
    def varies(self) -> np.ndarray:
        """Whether it has two distinct known values."""
        return self.low < self.high


def read_only(array: np.ndarray) -> np.ndarray:
    """A view that cannot be written to. Kernels then compile once for both kinds of input."""
    view = array.view()
    view.flags.writeable = False
    return view


def summarise(values: np.ndarray) -> ColumnSummary:
    """Range and missing cells of each column of a C-ordered float64 matrix."""
    width = values.shape[1]
    summary = ColumnSummary(np.full(width, np.inf), np.full(width, -np.inf), np.zeros(width))
    _summarise(read_only(values), *summary)
    return summary


class Survey:
    """What is asked about a matrix's columns, each found at most once."""

    def __init__(self, values: np.ndarray) -> None:
        self._values = values

    @cached_property
    def summary(self) -> ColumnSummary:
        return summarise(self._values)

    @cached_property
    def n_codes(self) -> np.ndarray:
        """Per column, the distinct whole numbers modulo 31; -1 if it holds any other number."""
        seen = np.zeros(self._values.shape[1], np.uint32)
        _mark_codes(read_only(self._values), seen)
        counts = np.unpackbits(seen.view(np.uint8)).reshape(-1, 32).sum(axis=1, dtype=np.int64)
        return np.where(seen >> 31, -1, counts)


@kernel
def _summarise(
    values: np.ndarray, low: np.ndarray, high: np.ndarray, n_missing: np.ndarray
) -> None:
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            value = values[row, column]
            low[column] = value if value < low[column] else low[column]
            high[column] = value if value > high[column] else high[column]
            n_missing[column] += 1.0 if value != value else 0.0


@kernel
def _mark_codes(values: np.ndarray, seen: np.ndarray) -> None:
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            value = values[row, column]
            whole = np.int32(value + 1023.0 if -1023.0 <= value <= 1e9 else 0.0)
            bit = np.uint32(whole) % np.uint32(31) if whole - 1023.0 == value else np.uint32(31)
            seen[column] |= np.uint32(1 << bit) if value == value else np.uint32(0)
