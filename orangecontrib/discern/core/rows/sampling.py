"""Part of a long table, in which its units, its time and its rare classes can still be seen."""

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.structure import Structure

_RUN = 100  # consecutive rows, in a sample of dependent ones


def at_most(count: int, data: TrainingData, structure: Structure) -> tuple[TrainingData, Structure]:
    """About `count` rows, the same each time: runs of dependent ones, or classes evened out."""
    n_rows = len(data.target)
    if n_rows <= count:
        return data, structure
    lots = np.random.default_rng(0).random(n_rows)
    if structure.dependence is not None:
        order = np.lexsort([at for at in (structure.times, structure.units) if at is not None])
        lots[order] = lots[np.arange(n_rows) // _RUN]
    elif data.classes is not None:
        lots *= np.bincount(data.target)[data.target]
    rows = np.flatnonzero(lots <= np.partition(lots, count - 1)[count - 1])
    return data.take(rows), structure.take(rows)
