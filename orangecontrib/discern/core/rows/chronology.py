"""The order of periods that are written as text, such as "Feb 2001" or "wave 10"."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.groups import Groups
from orangecontrib.discern.core.rows.keys import Key
from orangecontrib.discern.core.rows.scales import some_features, tamed

_MOST_READ = 5000  # labels; reading more would take seconds


def in_time_order(data: TrainingData, time: Key) -> Key:
    """The key renumbered in that reading of its labels along which the table moves least.

    This also settles whether 01.02.2000 is in January or in February.
    """
    known = time.codes >= 0
    if not time.is_category or time.n_codes < 3:
        return time
    periods = Groups(time.codes[known])
    columns = data.values[:, some_features(data, 16, () if time.column is None else (time.column,))]
    means = periods.means(tamed(np.column_stack([columns, data.target]))[known])
    first_rows = np.unique(time.codes[known], return_index=True)[1]
    seen = time.values[known][first_rows].astype(np.int64)
    labels = [str(time.texts[code]) for code in seen] if len(time.texts) else []
    readings = seen, *_readings(labels), first_rows
    orders = [np.argsort(reading, kind="stable") for reading in readings]
    best = min(orders, key=lambda order: np.nansum(np.abs(np.diff(means[order], axis=0))))
    return replace(time, values=np.where(known, np.argsort(best)[time.codes], np.nan), texts=())


def _readings(labels: list[str]) -> Iterator[np.ndarray]:
    """Things to sort by: the labels with their numbers padded, and the labels as dates."""
    if not 0 < len(labels) <= _MOST_READ:
        return
    yield np.array([re.sub(r"\d+", lambda number: number[0].zfill(12), text) for text in labels])
    for day_first in False, True:
        dates = pd.to_datetime(
            labels, format="mixed", dayfirst=day_first, errors="coerce", utc=True
        )
        if not dates.hasnans:
            yield dates.asi8
