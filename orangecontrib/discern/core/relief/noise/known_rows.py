"""A plain effect among the rows in which a feature is known.

Draws in the gaps keep these from passing the shuffle test, but drown a feature that has many.
"""

import numpy as np
from scipy.special import ndtr

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.scales import as_numbers, centred_ranks, indicators


def known_rows_test(data: TrainingData, features: np.ndarray) -> np.ndarray:
    """For these features, p-values of rank correlations, which hold for all of them at once."""
    numbers, sources = as_numbers(data.values[:, features], data.n_values[features] > 0)
    known, ranks = numbers == numbers, centred_ranks(numbers)
    target = data.target[:, None] if data.classes is None else indicators(data.target)
    targets, counts = centred_ranks(target).T, known.sum(axis=0)
    strongest = np.zeros(len(features))
    for column in targets:
        centred = (column[:, None] - column @ known / counts) * known
        terms = ranks * centred
        # Either estimate of the variance alone is too small for some rare values.
        pooled = (ranks**2).sum(axis=0) * (centred**2).sum(axis=0) / counts
        variance = np.maximum(pooled, (terms**2).sum(axis=0)) + 1e-12
        np.maximum.at(strongest, sources, np.abs(terms.sum(axis=0)) / np.sqrt(variance))
    return 2 * ndtr(-strongest) * len(sources) * len(targets)
