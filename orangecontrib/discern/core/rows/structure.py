"""How the rows of a table relate: the one answer that scores, tests and folds all go by."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.chronology import in_time_order
from orangecontrib.discern.core.rows.copies import find_copies
from orangecontrib.discern.core.rows.keys import Key, Keys
from orangecontrib.discern.core.rows.labels import Labels
from orangecontrib.discern.core.rows.series import find_series
from orangecontrib.discern.core.rows.units import (
    find_runs,
    find_unit,
    other_clocks,
    other_names,
    time_within,
)


@dataclass(frozen=True)
class Dependence:
    """Units over time are a "panel", units alone "repeated" measures, and time alone a "series".

    `unit` and `time` are a column's name or, if columns have none, its index. They are None where
    there is no such column, as for `groups` or a series in the order of its rows.
    """

    kind: Literal["panel", "repeated", "series"]
    unit: str | int | None
    time: str | int | None
    n_units: int
    n_periods: int  # 0 without time


@dataclass(frozen=True)
class Structure:
    """Rows of one unit belong together. With units but no `dependence`, they are copies."""

    units: np.ndarray | None = None  # for each row, from 0 without gaps
    times: np.ndarray | None = None  # likewise, in rising order
    columns: tuple[int, ...] = ()  # the features that only name the unit or the time
    dependence: Dependence | None = None

    def usable(self, data: TrainingData) -> np.ndarray:
        """The mask of features that have two distinct known values and name no unit or time."""
        usable = data.summary.varies
        usable[list(self.columns)] = False
        return usable

    def take(self, rows: np.ndarray) -> Self:
        """For some rows, by position or mask."""
        units, times = (
            None if codes is None else np.unique(codes[rows], return_inverse=True)[1]
            for codes in (self.units, self.times)
        )
        return replace(self, units=units, times=times)

    def with_copies(self, data: TrainingData) -> Self:
        """With copies and near-copies of a row as a unit, if rows are independent otherwise."""
        if self.dependence is not None or self.units is not None:
            return self
        return replace(self, units=find_copies(data))


def find_structure(
    data: TrainingData,
    groups: Any = None,
    times: Any = None,
    unit: Any = "auto",
    time: Any = "auto",
    labels: Labels | None = None,
) -> Structure:
    """Units, time and copies.

    `groups` and `times` have a value for each row that `fit` was given. Without them, `unit` and
    `time` name a column, or are "auto" to look for one, or None if there is none.
    """
    return find_dependence(data, groups, times, unit, time, labels).with_copies(data)


def find_dependence(
    data: TrainingData, groups: Any, times: Any, unit: Any, time: Any, labels: Labels | None
) -> Structure:
    """As `find_structure`, but without the search for copies, which scores do not need."""
    keys = Keys(data, labels or Labels())
    unit_key, seek_unit = _chosen(keys, groups, "groups", unit, "unit")
    time_key, seek_time = _chosen(keys, times, "times", time, "time")
    if unit_key and time_key and unit_key.column is not None and unit_key.column == time_key.column:
        raise ValueError(f"The column {_reference(unit_key)!r} cannot be both unit and time.")
    if not (unit_key or time_key or seek_unit or seek_time):
        return Structure()

    taken = {_reference(key) for key in (unit_key, time_key) if key}
    others = [key for key in keys.candidates if _reference(key) not in taken]
    clocks = [replace(time_key, is_date=True)] if time_key else others if seek_time else []
    if seek_unit and (found := find_unit(data, others, clocks)):
        unit_key, time_key = found.unit, time_key or found.time
    elif seek_time:
        time_key = time_within(unit_key, clocks) if unit_key else find_series(data, clocks)
    if seek_unit and unit_key is None and (found := find_runs(data, clocks)):
        unit_key, time_key = found.unit, found.time if seek_time else time_key
    if seek_time and unit_key and time_key is None:
        time_key = time_within(unit_key, keys.fractions())
    return _assemble(unit_key, time_key and in_time_order(data, time_key), others)


def _chosen(
    keys: Keys, cells: Any, argument: str, choice: Any, parameter: str
) -> tuple[Key | None, bool]:
    """The key that the user gave or named, and whether one is to be looked for instead."""
    if cells is not None:
        return keys.given(cells, None, argument), False
    if choice is None or (isinstance(choice, str) and choice == "auto"):
        return None, choice is not None
    return keys.named(choice, parameter), False


def _assemble(unit: Key | None, time: Key | None, others: list[Key]) -> Structure:
    named = [unit, *other_names(unit, others)] if unit else []
    named += [time, *other_clocks(time, others)] if time else []
    columns = tuple(sorted({key.column for key in named if key.column is not None}))
    units = times = None
    if unit is not None and unit.n_codes == len(unit.codes):
        return Structure(columns=columns)
    if unit is not None and unit.n_codes > 1:  # A row without a unit is one of its own.
        units = np.where(unit.codes < 0, unit.n_codes + np.cumsum(unit.codes < 0) - 1, unit.codes)
    if time is not None and time.n_codes > 1:  # A row without a time goes with the row before it.
        times = pd.Series(time.codes).mask(time.codes < 0).ffill().bfill().to_numpy(np.int64)
    if units is None and times is None:
        return Structure(columns=columns)
    dependence = Dependence(
        "series" if units is None else "repeated" if times is None else "panel",
        None if unit is None or units is None else _reference(unit),
        None if time is None or times is None else _reference(time),
        1 if unit is None or units is None else unit.n_codes,
        0 if times is None else int(times.max()) + 1,
    )
    return Structure(units, times, columns, dependence)


def _reference(key: Key) -> str | int | None:
    return key.column if key.name is None else key.name
