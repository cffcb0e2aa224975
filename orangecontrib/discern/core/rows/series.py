"""Finding that the rows are one series in time.

Consecutive rows also have like targets in a table that is merely sorted, or laid out as a grid. In
a series the features change too, by a little on nearly every row, and for reasons of their own.
"""

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.chronology import in_time_order
from orangecontrib.discern.core.rows.keys import Key
from orangecontrib.discern.core.rows.scales import centred_ranks, evenly, some_features, tamed

_SAMPLE_STEPS, _SAMPLE_FEATURES = 300, 24


def find_series(data: TrainingData, times: list[Key]) -> Key | None:
    """The time of a series: a column or, failing that, the rows' own order."""
    n_rows = len(data.target)
    if n_rows < 10:
        return None
    for time in sorted(times, key=lambda key: not key.is_date):
        orders_rows = (time.is_time or _could_count(data, time)) and time.n_codes >= 0.9 * n_rows
        if orders_rows:
            order = np.argsort(in_time_order(data, time).codes, kind="stable")
            if _persists(data, order, time):
                return time
    # A date, or its parts, that never go back vouch for the rows' order.
    named = [time for time in times if time.is_time]
    dated = len(named) > 1 or any(time.is_date for time in named)
    dated = dated and any((np.diff(time.values) >= 0).all() for time in named)
    in_order = Key(data.rows * 1.0, is_date=dated)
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
    lasting = _step_correlation(target)[0]
    if lasting < max(0.2, 1.3 / n_steps**0.5):
        return False
    # Along a column that is called a time, a target that clearly persists is sign enough.
    if time.is_time and time.name is not None and lasting > 3 / n_steps**0.5:
        return True

    columns = some_features(data, _SAMPLE_FEATURES, () if time.column is None else (time.column,))
    cells = data.values[rows[:, None], columns]
    before, after = cells[:n_steps], cells[n_steps:]
    known = (before == before) & (after == after)
    telling = known.sum(axis=0) >= max(5, n_steps / 4)
    changing = ((before != after) & known).sum(axis=0) / known.sum(axis=0).clip(1)
    moving = changing >= 0.5
    # A feature that only ever rises, or only falls, may be what the table was sorted by.
    telling &= (before < after).any(axis=0) & (before > after).any(axis=0) | ~moving
    if not telling.any() or moving[telling].mean() < (0.1 if time.is_time else 0.5):
        return False
    # Sorting by the target or by a feature makes whatever goes with either look persistent.
    place = np.concatenate([steps, steps + 1]) / len(order)
    if data.classes is not None and len(data.classes) <= n_steps / 5:
        target = data.target[rows, None] == np.arange(len(data.classes))
    levels = np.nan_to_num(tamed(cells))  # Ranks would hide the wiggles around a trend.
    levels = (levels - levels.mean(axis=0)) / (levels.std(axis=0) + 1e-300)
    givens = np.column_stack([np.ones(len(rows)), place, *([] if time.is_time else [target])])
    # So do batches of like size, if the features all measure that one thing.
    measures = levels[:, moving & (data.n_values[columns] == 0)]
    size = measures @ np.sign(measures.T @ measures[:, :1].sum(axis=1))
    if not time.is_time and measures.shape[1] >= 5 and size.var() > 0.8 * measures.shape[1] ** 2:
        givens = np.column_stack([givens, size])
    rest = levels - givens @ np.linalg.lstsq(givens, levels, rcond=None)[0]
    rest[np.isnan(cells)] = np.nan
    persistence = _step_correlation(rest[:, telling]) * moving[telling]
    if time.is_time:
        typical, least = np.quantile(persistence[moving[telling]], 0.7), 0.25
    else:  # The more features stand still, as in a grid, the clearer the others must be.
        typical, least = np.median(persistence), 1.4 - changing[telling].mean()
    # Taking out the givens lowers the correlation in a short table by about this much.
    typical += givens.shape[1] / n_steps
    least *= n_steps / (n_steps + 25)
    return bool(typical >= max(least, 3 / (n_steps * telling.sum()) ** 0.5))


def _step_correlation(columns: np.ndarray) -> np.ndarray:
    """Of each centred column's first half, the rows before a step, with its second half."""
    before, after = np.split(columns, 2)
    products = before * after
    squares = np.where(products == products, before**2 + after**2, 0).sum(axis=0)
    return 2 * np.nansum(products, axis=0) / (squares + 1e-12)
