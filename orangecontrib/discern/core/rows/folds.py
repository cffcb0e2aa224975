"""Folds for testing on rows that tell nothing about each other."""

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.structure import Structure

_LEAST_UNITS = 3  # with fewer, time divides the rows better


def deal_folds(
    data: TrainingData, structure: Structure, n_folds: int, random: np.random.Generator
) -> np.ndarray:
    """Each row's fold, from 0. There are fewer than `n_folds` if there are fewer units.

    A unit stays whole, and a series is cut into stretches. Otherwise each fold gets its share of
    every class, or of the range of a numeric target.
    """
    units, times = structure.units, structure.times
    if times is not None and (units is None or units.max() + 1 < _LEAST_UNITS):
        n_periods = times.max() + 1
        return times * min(n_folds, n_periods) // n_periods
    if units is None:
        units = np.arange(len(data.target))
    sizes = np.bincount(units)
    means = np.bincount(units, data.target) / sizes
    # Dealing in order of the target also takes classes smaller than n_folds.
    order = random.permutation(len(sizes))
    order = order[np.argsort(means[order], kind="stable")]
    places = np.arange(len(sizes))
    if data.classes is None:  # Each round starts anew, or the first fold would always get less.
        places += random.integers(n_folds, size=len(sizes) // n_folds + 1)[places // n_folds] * (
            places < len(sizes) - len(sizes) % n_folds
        )
    folds = np.empty(len(sizes), np.int64)
    folds[order] = places % n_folds
    return folds[units]
