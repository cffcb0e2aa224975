"""Folds in which to hold a short list against the full model."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor

from orangecontrib.discern.core.inputs import training_data
from orangecontrib.discern.core.parameters import generator
from orangecontrib.discern.core.rows.folds import deal_folds
from orangecontrib.discern.core.rows.labels import Labels
from orangecontrib.discern.core.rows.structure import Dependence, find_structure


def folds_for(
    estimator: Any, X: Any, y: Any, sample_weight: Any, labels: Labels, n_folds: int
) -> tuple[np.ndarray, Dependence | None]:
    """Each row's fold, or −1 if `fit` leaves it out, and how the rows were found to relate."""
    numeric = is_regressor(estimator)
    data = training_data(clone(estimator), X, y, sample_weight, numeric_target=numeric)
    structure = find_structure(data, labels=labels)
    folds = np.full(data.n_given, -1)
    folds[data.rows] = deal_folds(data, structure, n_folds, generator(estimator.random_state))
    return folds, structure.dependence
