"""Counting the training rows at each level of each feature."""

import numpy as np

from orangecontrib.discern.core.rules.frequencies import OTHER_CATEGORY, Frequencies
from orangecontrib.discern.core.rules.growing.cuts import rounded
from orangecontrib.discern.core.rules.growing.training import Training

_CELLS, _LEAST_ROWS, _MOST_ROWS = 2**15, 256, 4096


def count_levels(training: Training, values: np.ndarray) -> Frequencies:
    """From a sample of `values`, the rows that `training.origin` refers to."""
    conditions = training.conditions
    n_features = len(conditions.columns)
    rows, weights = training.sample(
        int(np.clip(_CELLS // (n_features + 1), _LEAST_ROWS, _MOST_ROWS))
    )
    # Each feature gets a place for missing cells after its levels.
    ends = conditions.starts[1:]
    cuts = np.insert(conditions.values, ends, np.nan)
    feature = np.insert(conditions.feature_of_level, ends, np.arange(n_features))
    places = (training.codes[rows] + (conditions.starts[:-1] + np.arange(n_features))).ravel()
    shares = np.repeat(weights / weights.sum(), n_features)
    cells = values[training.origin[rows, None], conditions.columns].ravel()
    mass, sums = (np.bincount(places, part, len(cuts)) for part in (shares, shares * cells))
    with np.errstate(all="ignore"):
        means = sums / mass
        # As short a decimal as stays well within its level, so that no row's value is saved.
        typical = rounded(means, np.fmin(np.abs(cuts - means), np.abs(means - np.roll(cuts, 1))))
    category = np.where(np.isinf(cuts), OTHER_CATEGORY, cuts)
    typical = np.where(conditions.categorical[feature], category, typical)
    seen = mass > 0
    columns = conditions.columns[feature[seen]].astype(np.int32)
    return Frequencies(columns, typical[seen], mass[seen].astype(np.float32))
