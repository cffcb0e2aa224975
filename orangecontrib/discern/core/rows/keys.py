"""The columns that might say which unit or period a row belongs to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from orangecontrib.discern.core.columns import read_only
from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.labels import Labels, Trust, names_time, trust_in

_AT_EACH_EDGE = 32  # columns of a wide table that are looked at; identifiers come first or last
_FIRST_YEAR, _LAST_YEAR = 1750, 2100


@dataclass(frozen=True, eq=False)
class Key:
    """A column as numbers, NaN in its gaps. Text is numbered in its sorted order."""

    values: np.ndarray
    column: int | None = None  # among the features
    name: str | None = None
    is_category: bool = False
    is_date: bool = False
    texts: Any = ()  # for a category, the label of each number

    @cached_property
    def codes(self) -> np.ndarray:
        """The values numbered from 0 in rising order, and −1 in gaps."""
        steps = self.values - self.values.min()
        if steps.max() < 4 * len(steps) and (steps == (whole := steps.astype(np.int64))).all():
            return (np.cumsum(np.bincount(whole) > 0) - 1)[whole]  # Counting beats hashing.
        return pd.factorize(self.values, sort=True)[0]

    @cached_property
    def n_codes(self) -> int:
        return int(self.codes.max()) + 1

    @cached_property
    def trust(self) -> Trust:
        if self.is_date or names_time(self.name or ""):
            return Trust.NONE
        if self.column is None and self.is_category:
            return Trust.MUCH
        return trust_in(self.name or "")

    @cached_property
    def is_time(self) -> bool:
        """By its type, by its name, or as it holds what look like years."""
        if self.is_date or names_time(self.name or ""):
            return True
        if not _FIRST_YEAR <= self.values[0] <= _LAST_YEAR or self.is_category:
            return False
        return bool(((self.values >= _FIRST_YEAR) & (self.values <= _LAST_YEAR)).all()) and bool(
            (self.values % 1 == 0).all()
        )

    @cached_property
    def counts_up(self) -> bool:
        """Whether its numbers look handed out rather than measured: most steps are the least."""
        steps = np.diff(np.unique(self.values[self.values == self.values]))
        return len(steps) > 0 and bool((steps == steps.min()).mean() >= 0.7)


class Grouping(NamedTuple):
    """How a key divides the rows. `size` is 0 if it holds fractions, as measurements do."""

    size: int  # the number of groups
    imbalance: float  # the deviation of their sizes, over the mean size
    likeness: float  # the share of the target's variance that lies between them, beyond chance
    surprise: float  # that share in standard deviations of what chance gives


class Keys:
    """The features and metas of a table as keys, made when they are asked for."""

    def __init__(self, data: TrainingData, labels: Labels) -> None:
        self._data, self._labels = data, labels
        self._metas = {**data.index, **labels.metas}
        self._names = labels.names if len(labels.names) else data.names
        self._dates = {*labels.dates, *data.dates}

    def feature(self, column: int) -> Key:
        name = str(self._names[column]) if len(self._names) else None
        kinds = column in self._data.categories, column in self._dates
        texts = self._labels.categories.get(column, self._data.categories.get(column, ()))
        return Key(self._data.values[:, column], column, name, *kinds, texts)

    def given(self, cells: Any, name: str | None, what: str) -> Key:
        """A column that is not a feature, with a cell for each row that `fit` was given."""
        data = self._data
        if np.ndim(cells) != 1 or len(cells) != data.n_given:
            raise ValueError(
                f"There are {data.n_given} rows, but {what} has the shape {np.shape(cells)}."
            )
        series = pd.Series(cells).infer_objects()
        if len(data.rows) < data.n_given:
            series = series.iloc[data.rows]
        if series.dtype.kind in "iuf":
            return Key(series.to_numpy(float, na_value=np.nan), name=name)
        is_date = series.dtype.kind in "mM" or isinstance(series.dtype, pd.PeriodDtype)
        # Dates need their order, but sorting a million names would take seconds.
        in_order = is_date or name is None or series.iloc[:64].nunique() < 60
        codes, texts = pd.factorize(series, sort=in_order)
        return Key(np.where(codes < 0, np.nan, codes), None, name, not is_date, is_date, texts)

    def named(self, choice: Any, parameter: str) -> Key:
        """The feature or meta that the user chose."""
        width = self._data.values.shape[1]
        if isinstance(choice, str) and choice in self._metas:
            return self.given(self._metas[choice], choice, f"meta {choice!r}")
        if isinstance(choice, str) and choice in self._names:
            return self.feature(list(self._names).index(choice))
        is_index = isinstance(choice, int | np.integer) and not isinstance(choice, bool)
        if is_index and -width <= choice < width:
            return self.feature(int(choice) % width)
        raise ValueError(
            f"{parameter} is {choice!r}, but the data has no such column. It takes 'auto', None, "
            f"a column's name, or an index from 0 to {width - 1}."
        )

    @cached_property
    def _near_edges(self) -> tuple[list[int], list[int]]:
        """The varied features with few gaps: those of whole numbers or times, and the others."""
        width = self._data.values.shape[1]
        columns = np.arange(width)
        columns = columns[np.minimum(columns, width - 1 - columns) < _AT_EACH_EDGE]
        low, high, n_missing = (part[columns] for part in self._data.summary)
        n_rows = len(self._data.target)
        varied = (low < high) & (n_missing <= n_rows / 10)
        # A few values make no key, unless another column has enough to tell their rows apart.
        spans = high / 2 - low / 2
        if not len(self._names) and 16 * spans.max(initial=0) < 0.9 * n_rows - 8:
            varied &= spans >= 3.5
        columns = columns[varied]
        first = self._data.values[:8, columns]
        whole = ~(first > np.floor(first)).any(axis=0)
        whole |= np.array([self._is_time(column) for column in columns.tolist()], bool)
        return columns[whole].tolist(), columns[~whole].tolist()

    def fractions(self) -> list[Key]:
        """The features that are no `candidates`. A time such as 2020.25 is among them."""
        return [self.feature(column) for column in self._near_edges[1]]

    @cached_property
    def candidates(self) -> list[Key]:
        """The metas, and the features that hold whole numbers or are named like a time."""
        keys = [self.feature(column) for column in self._near_edges[0]]
        metas = list(self._metas.items())[: 2 * _AT_EACH_EDGE]
        given = [self.given(cells, name, f"meta {name!r}") for name, cells in metas]
        return keys + [key for key in given if np.isnan(key.values).mean() <= 0.1]

    def _is_time(self, column: int) -> bool:
        named = len(self._names) > 0 and names_time(str(self._names[column]))
        return named or column in self._dates


def groupings(keys: list[Key], scores: np.ndarray) -> list[Grouping]:
    """For each key, an analysis of variance of the target's `scores`, which have variance 1."""
    n_rows = len(scores)
    table = np.empty((1 << (2 * n_rows - 1).bit_length(), 3))
    result = []
    for key in keys:
        size, squares, between = _tally(read_only(np.ascontiguousarray(key.values)), scores, table)
        if not 2 <= size < n_rows:
            result.append(Grouping(size, 0.0, 0.0, 0.0))
            continue
        chance = (size - 1) / (n_rows - 1)  # the mean of a Beta variable, whose deviation follows
        excess = between / n_rows - chance
        deviation = (2 * chance * (1 - chance) / (n_rows + 1)) ** 0.5
        imbalance = max(squares * size / n_rows**2 - 1, 0) ** 0.5
        result.append(Grouping(size, imbalance, excess / (1 - chance), excess / deviation))
    return result


@lean_kernel
def _tally(values: np.ndarray, scores: np.ndarray, table: np.ndarray) -> tuple[int, float, float]:
    """The number of groups, Σ size², and Σ (sum of scores)² / size. Gaps are left out.

    `table` is a hash table of (value, size, sum), at most half full. Values within a span that
    fits in it use only that many slots, each its own, which keeps most columns in the cache.
    """
    low, high = np.inf, -np.inf
    for value in values:
        if value > np.floor(value) or abs(value) > 2.0**53:
            return 0, 0.0, 0.0
        low, high = value if value < low else low, value if value > high else high
    direct = 0 <= high - low < len(table)
    n_slots = np.int64(high - low) + 1 if direct else len(table)
    for slot in range(n_slots):
        table[slot, 1] = table[slot, 2] = 0.0
    for row in range(len(values)):
        value = values[row]
        if value == value:
            slot = np.int64(value - low)
            if not direct:  # Multiplying by a large odd number spreads runs of numbers out.
                slot = (slot * 0x1E3779B97F4A7C15 >> 32) & (n_slots - 1)
                while table[slot, 1] > 0 and table[slot, 0] != value:
                    slot = (slot + 1) & (n_slots - 1)
            table[slot, 0] = value
            table[slot, 1] += 1
            table[slot, 2] += scores[row]
    size, squares, between = 0, 0.0, 0.0
    for slot in range(n_slots):
        count = table[slot, 1]
        size += count > 0
        squares += count * count
        between += table[slot, 2] ** 2 / max(count, 1.0)
    return size, squares, between
