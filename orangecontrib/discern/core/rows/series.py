"""Finding that the rows are one series in time.

Consecutive rows also have like targets in a table that is merely sorted, or laid out as a grid. In
a series the features change too, by a little on nearly every row, and for reasons of their own.
"""

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.keys import Key
from orangecontrib.discern.core.rows.scales import centred_ranks, evenly, some_features

_SAMPLE_STEPS, _SAMPLE_FEATURES = 400, 16


def find_series(data: TrainingData, times: list[Key]) -> Key | None:
    """The time of a series: a column or, failing that, the rows' own order."""
    n_rows = len(data.target)
    if n_rows < 10:
        return None
    for time in sorted(times, key=lambda key: not key.is_date):
        numbers_rows = not time.is_category and np.ptp(time.values[:64]) >= min(n_rows, 64) - 1
        if (time.is_time or (numbers_rows and _could_count(data, time))) and (
            time.n_codes >= 0.9 * n_rows
        ):
            if _persists(data, np.argsort(time.codes, kind="stable"), time):
                return time
    in_order = Key(data.rows * 1.0)
    return in_order if _persists(data, np.arange(n_rows), in_order) else None


def _could_count(data: TrainingData, key: Key) -> bool:
    if key.column is None:
        return False
    span = data.summary.high[key.column] - data.summary.low[key.column] + 1
    return len(data.target) <= span <= 1.5 * len(data.target)


def _persists(data: TrainingData, order: np.ndarray, time: Key) -> bool:
    steps = evenly(len(order) - 1, _SAMPLE_STEPS)
    n_steps = len(steps)
    rows = order[np.concatenate([steps, steps + 1])]
    target = centred_ranks(data.target[rows, None] * 1.0)
    if _step_correlation(target)[0] < max(0.2, 1.3 / n_steps**0.5):
        return False

    columns = some_features(data, _SAMPLE_FEATURES, () if time.column is None else (time.column,))
    cells = data.values[rows[:, None], columns]
    before, after = cells[:n_steps], cells[n_steps:]
    known = (before == before) & (after == after)
    telling = known.sum(axis=0) >= max(5, n_steps / 4)
    if not telling.any():
        return False
    moving = ((before != after) & known).sum(axis=0) >= 0.6 * known.sum(axis=0)
    # Sorting by the target or by a feature makes whatever goes with either look persistent.
    place = np.concatenate([steps, steps + 1]) / len(order)
    if data.classes is not None and len(data.classes) <= n_steps / 5:
        target = data.target[rows, None] == np.arange(len(data.classes))
    givens = np.column_stack([np.ones(len(rows)), place, *([] if time.is_time else [target])])
    ranks = centred_ranks(cells)
    rest = ranks - givens @ np.linalg.lstsq(givens, ranks, rcond=None)[0]
    rest[np.isnan(cells)] = np.nan
    trending = np.nanvar(rest[:, telling], axis=0) < 0.02
    persistence = np.where(trending, 1.0, _step_correlation(rest[:, telling]))
    persistence *= moving[telling]
    typical = np.quantile(persistence, 0.7 if time.is_time else 0.5)
    chance = 1 / (n_steps * telling.sum()) ** 0.5
    return bool(typical >= max(0.25 if time.is_time else 0.4, 3 * chance))


def _step_correlation(columns: np.ndarray) -> np.ndarray:
    """Of each centred column's first half, the rows before a step, with its second half."""
    before, after = np.split(columns, 2)
    products = before * after
    squares = np.where(products == products, before**2 + after**2, 0).sum(axis=0)
    return 2 * np.nansum(products, axis=0) / (squares + 1e-12)
