"""Folds in which to hold a short list against the full model."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_regressor

from orangecontrib.discern.core.discrimination.base import Request
from orangecontrib.discern.core.discrimination.holdout import hold_out
from orangecontrib.discern.core.inputs import training_data
from orangecontrib.discern.core.parameters import generator
from orangecontrib.discern.core.progress import stage
from orangecontrib.discern.core.rows.folds import deal_folds
from orangecontrib.discern.core.rows.labels import Labels
from orangecontrib.discern.core.rows.structure import Dependence, Structure, find_structure

N_FOLDS = 5


class Folds(NamedTuple):
    """The cases that `fit` uses: rows, or those that a table of counts stands for."""

    rows: np.ndarray  # of each case, among the rows given
    folds: np.ndarray
    counts: np.ndarray | None  # each case's part of its row's count; None unless weights are counts
    dependence: Dependence | None


def folds_for(estimator: Any, X: Any, y: Any, sample_weight: Any, labels: Labels) -> Folds:
    """Counts are written out as the learner does it, and rows that belong together stay so."""
    numeric, rng = is_regressor(estimator), generator(estimator.random_state)
    data = training_data(clone(estimator), X, y, sample_weight, numeric_target=numeric)
    if sample_weight is not None:
        cases = hold_out(Request(data, None, labels, rng, stage(None))).data
        if len(cases.rows) > len(data.rows):
            folds = deal_folds(cases, Structure(None), N_FOLDS, rng)
            return Folds(cases.rows, folds, cases.weights, None)
    structure = find_structure(data, labels=labels)
    return Folds(data.rows, deal_folds(data, structure, N_FOLDS, rng), None, structure.dependence)
