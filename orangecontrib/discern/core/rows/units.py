"""Finding the unit that rows belong to, such as a country or a patient, and the time beside it.

Many an ordinary category groups rows with like targets. What marks a unit is that the other
features are alike within it too, and that it is laid out as only an identifier is: a time column
tells its rows apart, or its groups are many and of like size, or its name or role says so.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.keys import Grouping, Key, groupings
from orangecontrib.discern.core.rows.labels import Trust, names_unit
from orangecontrib.discern.core.rows.scales import centred_ranks, evenly, some_features

_SURPRISE = 3.5  # standard deviations from chance
_FINALISTS = 4  # candidates that get the costlier checks
_SAMPLE_ROWS, _SAMPLE_FEATURES = 600, 12
_LEAST_UNITS = {Trust.NONE: 15, Trust.SOME: 8, Trust.MUCH: 5}  # where no time column bears them out
_MOST_IMBALANCE = {Trust.NONE: 0.55, Trust.SOME: 0.65, Trust.MUCH: np.inf}
_LEAST_LIKENESS = {Trust.NONE: 0.25, Trust.SOME: 0.15, Trust.MUCH: 0.05}


class Found(NamedTuple):
    unit: Key
    time: Key | None


def find_unit(data: TrainingData, keys: list[Key], times: list[Key]) -> Found | None:
    """The unit among `keys`, and its time among `times`."""
    n_rows = len(data.target)
    if not keys or n_rows < 8:
        return None
    scores = np.ascontiguousarray(centred_ranks(data.target[:, None] * 1.0)[:, 0])
    grouped = dict(zip(keys, groupings(keys, scores), strict=True))
    candidates = [
        key
        for key, grouping in grouped.items()
        if 2 <= grouping.size <= n_rows / 1.2
        and (key.trust or (grouping.surprise > _SURPRISE and not key.is_time))
    ]
    candidates.sort(
        key=lambda key: (not key.trust, -round(grouped[key].likeness, 9), not key.is_category)
    )
    for unit in candidates[:_FINALISTS]:
        others = [time for time in times if time is not unit]
        time = _crossing(unit, others, grouped)
        if time is not None and _is_panel(data, unit, time):
            return Found(unit, time)
    for unit in candidates[:_FINALISTS]:
        if _is_identifier(data, unit, grouped[unit]):
            return Found(unit, time_within(unit, times))
    return None


def find_runs(data: TrainingData, times: list[Key]) -> Found | None:
    """The units of a panel that has lost its unit column: time starts again with each."""
    for time in times:
        if time.is_time and not time.is_category:
            steps = np.diff(time.values)
            restarts = steps * np.sign((steps > 0).sum() - (steps < 0).sum()) < 0
            if 1 <= restarts.sum() <= len(steps) / 2 and (steps == 0).mean() <= 0.05:
                unit = Key(np.cumsum(np.append(0.0, restarts)), is_category=True)
                if _tells_apart(unit, time) and _breaks_at(data, restarts):
                    return Found(unit, time)
    return None


def _breaks_at(data: TrainingData, restarts: np.ndarray) -> bool:
    """Whether the features jump where time starts again. From one day to the next they do not."""
    steps = np.append(np.flatnonzero(restarts)[:100], np.flatnonzero(~restarts)[:300])
    columns = some_features(data, _SAMPLE_FEATURES)
    ranks = centred_ranks(data.values[np.append(steps, steps + 1)[:, None], columns])
    jumps = np.abs(ranks[: len(steps)] - ranks[len(steps) :])
    across, along = jumps[restarts[steps]].mean(axis=0), jumps[~restarts[steps]].mean(axis=0)
    return bool((across > 1.25 * along).mean() > 0.6)


def time_within(unit: Key, times: list[Key]) -> Key | None:
    """The column that best tells a unit's rows apart, of those that are a time or act as one."""
    best, most = None, 1.5 * unit.n_codes
    for time in sorted(times, key=lambda key: not key.is_time):
        if time is unit or (best is not None and best.is_time and not time.is_time):
            continue
        # Units share their times, so a few rows show more repeats than measurements would.
        sample = time.values[evenly(len(time.values), 8 * int(len(time.values) ** 0.5))]
        if not time.is_time and len(set(sample.tolist())) == len(sample):
            continue
        count = _n_pairs(unit, time)
        if count > most and (time.is_time or _tells_apart(unit, time)):
            best, most = time, count
    return best


def other_names(unit: Key, others: list[Key]) -> list[Key]:
    """The keys that identify the same units, as a country's code does.

    A country's area also has one value for each country, but is an indicator.
    """
    same = (other for other in others if _same_groups(unit, other))
    return [other for other in same if other.is_category or other.trust or other.counts_up]


def other_clocks(time: Key, others: list[Key]) -> list[Key]:
    """The keys that count the same periods. A population that grows each year is an indicator."""
    same = (other for other in others if _same_groups(time, other))
    return [
        other
        for other in same
        if other.is_category
        or ((other.is_time or other.counts_up) and np.array_equal(other.codes, time.codes))
    ]


def _same_groups(one: Key, other: Key) -> bool:
    # A few pairs of rows rule out most columns at no cost.
    rows = evenly(len(one.values) - 1, 12)
    rows = np.append(rows, rows + 1)
    cells = np.array([one.values[rows], other.values[rows]])
    cells = cells[:, (cells == cells).all(axis=0)]
    if ((cells[0, :, None] == cells[0]) != (cells[1, :, None] == cells[1])).sum() > 8:
        return False
    known = (one.codes >= 0) & (other.codes >= 0)
    counts = [len(pd.unique(codes[known])) for codes in (one.codes, other.codes)]
    return min(counts) >= 0.95 * len(pd.unique((one.codes * other.n_codes + other.codes)[known]))


def _n_pairs(one: Key, other: Key) -> int:
    return len(pd.unique((one.codes + 1) * (other.n_codes + 1) + other.codes))


def _crossing(unit: Key, times: list[Key], grouped: dict[Key, Grouping]) -> Key | None:
    """A column that, together with the unit, tells the rows apart."""
    n_rows, n_units = len(unit.values), grouped[unit].size
    one_unit = np.flatnonzero(unit.values == unit.values[n_rows // 2])[:200]
    for time in sorted(times, key=lambda key: not key.is_time):
        size = grouped[time].size if time in grouped else 0
        room = n_units * (size or n_rows) / n_rows  # for each row, pairs of values to choose from
        if room < 0.9 or not (time.is_time or (size and room <= 3)):
            continue
        # One unit's rows rule out most columns at no cost.
        distinct = len(set(time.values[one_unit].tolist())) >= 0.9 * len(one_unit) - 0.2
        if distinct and _tells_apart(unit, time):
            return time
    return None


def _tells_apart(unit: Key, time: Key) -> bool:
    """Whether hardly any pair of values repeats, though by chance many would."""
    n_rows = len(unit.codes)
    if unit.n_codes * time.n_codes < 0.9 * n_rows:
        return False
    shares = [(np.bincount(key.codes + 1) ** 2).sum() / n_rows - 1 for key in (unit, time)]
    by_chance = shares[0] * shares[1] / 2  # pairs of rows that would agree in both
    repeats = n_rows - _n_pairs(unit, time)
    least = 2 if time.is_time else 8
    return repeats <= min(0.05 * n_rows, by_chance / 5) and by_chance >= least


def _is_panel(data: TrainingData, unit: Key, time: Key) -> bool:
    """A designed experiment has crossed columns too, but nothing else that drifts within them."""
    if unit.trust and time.is_time:
        return True
    # A rank in each year's league tells that year's rows apart too.
    sparse = unit.n_codes * time.n_codes > 1.3 * len(data.target)
    if sparse and not (unit.is_category or unit.trust) and _has_slope(data, unit):
        return False
    likeness = _likeness_of_features(data, unit, time)
    drifting = (likeness > 0.2) & (likeness < 1 - 1e-9)
    return len(likeness) > 0 and drifting.mean() >= (0.2 if time.is_time else 0.4)


def _is_identifier(data: TrainingData, unit: Key, grouping: Grouping) -> bool:
    # Numbers that merely count are hardly an ordinary feature, as a category may well be.
    least_units = _LEAST_UNITS[unit.trust if unit.is_category else unit.trust or Trust.SOME]
    if names_unit(unit.name or ""):
        least_units = 2
    if (
        grouping.size < least_units
        or (unit.trust < Trust.MUCH and 1.9 * grouping.size > len(data.target))
        or grouping.imbalance > _MOST_IMBALANCE[unit.trust]
        or grouping.likeness < _LEAST_LIKENESS[unit.trust]
        or grouping.surprise < _SURPRISE
        or (data.classes is not None and grouping.size <= len(data.classes))
    ):
        return False
    if not (unit.is_category or unit.trust) and (not unit.counts_up or _has_slope(data, unit)):
        return False
    likeness = _likeness_of_features(data, unit)
    if unit.trust == Trust.MUCH:
        return len(likeness) > 0 and likeness.max() > 0.1
    drifting = (likeness > 0.2) & (likeness < 1 - 1e-9)
    return len(likeness) > 0 and drifting.mean() >= 0.5


def _has_slope(data: TrainingData, key: Key) -> bool:
    """Whether groups with near numbers have like targets, as with ages but not with identifiers."""
    scores = centred_ranks(data.target[:, None] * 1.0)[:, 0]
    means = (np.bincount(key.codes + 1, scores) / np.bincount(key.codes + 1).clip(1))[1:]
    return bool(np.diff(means).var() < means.var())


def _likeness_of_features(data: TrainingData, unit: Key, time: Key | None = None) -> np.ndarray:
    """For some of the other features, the share of the variance that lies between units."""
    without = tuple(key.column for key in (unit, time) if key and key.column is not None)
    columns = some_features(data, _SAMPLE_FEATURES, without)
    rows = np.argsort(unit.codes, kind="stable")
    if len(rows) > _SAMPLE_ROWS:  # Pairs from all over the table, each from one unit.
        firsts = np.arange(_SAMPLE_ROWS // 2) * (len(rows) - 1) // (_SAMPLE_ROWS // 2)
        rows = rows[np.add.outer(firsts, [0, 1]).ravel()]
    cells, codes = data.values[rows[:, None], columns], unit.codes[rows]
    ranks = centred_ranks(cells)
    ranks[np.isnan(cells)] = np.nan
    lags = [1] if len(rows) < 4 else [1, 2, 3]
    steps = np.vstack([(ranks[lag:] - ranks[:-lag])[codes[lag:] == codes[:-lag]] for lag in lags])
    counts = (steps == steps).sum(axis=0)
    within = np.nansum(steps**2, axis=0) / counts.clip(1) / 2
    share_known = (cells == cells).mean(axis=0)
    return (1 - within * share_known)[counts >= 3]
