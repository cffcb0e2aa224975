"""How much a ranking changes from one part of the data to another."""

from typing import Any

from sklearn.base import clone

from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.relief.selector import ReliefSelector
from orangecontrib.discern.core.relief.study import CrossValidatedRanking


def cross_validated_ranking(
    estimator: ReliefSelector,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    n_folds: int = 10,
    callback: Callback | None = None,
    groups: Any = None,
    times: Any = None,
) -> CrossValidatedRanking:
    """Rank the training part of each fold. Folds follow units or time, or else are stratified.

    A table with fewer rows or units than folds leaves out one at a time.
    """
    study = clone(estimator).study(X, y, sample_weight, groups, times)
    return study.cross_validate(n_folds, callback)
