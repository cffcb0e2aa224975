"""Round thresholds: each cut gives way to the roundest number or date near it."""

from collections.abc import Collection, Iterator

import numpy as np

from orangecontrib.discern.core.rules.conditions import Conditions, from_levels
from orangecontrib.discern.core.rules.growing.cuts import rounded

_DIGITS = 17
_CALENDAR = {"Y": 31_556_952, "M": 2_629_746, "D": 86_400, "h": 3600, "m": 60, "s": 1}
_FURTHEST_DATE = 1e15


def round_conditions(
    conditions: Conditions, values: np.ndarray, dates: Collection[int]
) -> tuple[Conditions, np.ndarray]:
    """The conditions with round cuts, and each level's digits beyond its feature's roundest cut."""
    levels, digits = [], []
    for feature, column in enumerate(conditions.columns):
        cuts = conditions.values[conditions.starts[feature] : conditions.starts[feature + 1] - 1]
        extra = np.zeros(len(cuts))
        if len(cuts) and not conditions.categorical[feature]:
            cuts, extra = _round_cuts(cuts, np.unique(values[:, column]), column in dates)
        levels += [cuts, [np.inf]]
        digits += [extra, [0]]
    rounder = from_levels(conditions.columns, conditions.categorical, np.concatenate(levels))
    return rounder, np.concatenate(digits)


def _round_cuts(
    cuts: np.ndarray, distinct: np.ndarray, is_date: bool
) -> tuple[np.ndarray, np.ndarray]:
    """A cut may move halfway to its neighbours, and on as far as no row changes sides."""
    distinct = distinct[~np.isnan(distinct)]
    gaps = np.unique(np.searchsorted(distinct, cuts, side="right"))
    gaps = gaps[(gaps > 0) & (gaps < len(distinct))]  # gap g lies just below distinct[g]
    if not len(gaps):
        return np.zeros(0), np.zeros(0)
    borders = (gaps[:-1] + gaps[1:]) // 2  # each ends one range and begins the next: no cuts merge
    low = distinct[np.append(gaps[0] // 2, borders)]
    high = distinct[np.append(borders, (gaps[-1] + len(distinct)) // 2)]
    middle = 0.5001 * low + 0.4999 * high  # a tie goes down, as `low` is allowed and `high` is not
    ladder = np.array([*_rungs(middle, np.abs(distinct[[0, -1]]).max(), is_date), low])
    rung = ((low <= ladder) & (ladder < high)).argmax(axis=0)
    chosen = ladder[rung, np.arange(len(rung))]
    return chosen, (rung - rung.min()) / 2


def _rungs(middle: np.ndarray, size: float, is_date: bool) -> Iterator[np.ndarray]:
    """Ever finer roundings: to the calendar, or to 100, 50, 10, 5, 1, 0.5 and so on."""
    if is_date and size < _FURTHEST_DATE:
        for unit, seconds in _CALENDAR.items():
            moments = (middle + seconds / 2).astype(np.int64).astype("M8[s]")
            yield moments.astype(f"M8[{unit}]").astype("M8[s]").astype(np.int64).astype(np.float64)
        return
    widths = size * 10.0 ** (1 - np.arange(_DIGITS))[:, None]
    with np.errstate(over="ignore"):
        halves = rounded(2 * middle, widths) / 2
    for pair in zip(rounded(middle, widths), halves, strict=True):
        yield from pair
