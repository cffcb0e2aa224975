"""How much a ranking changes from one part of the data to another."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_random_state

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.relief.selector import ReliefSelector


class CrossValidatedRanking(NamedTuple):
    """Per feature, the mean and the population standard deviation over the folds."""

    mean_score: np.ndarray
    score_deviation: np.ndarray
    mean_rank: np.ndarray
    rank_deviation: np.ndarray


def cross_validated_ranking(
    estimator: ReliefSelector,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    n_folds: int = 10,
    callback: Callback | None = None,
) -> CrossValidatedRanking:
    """Rank the training part of each fold. Folds are stratified for a class target.

    A table with fewer rows than folds leaves out one row at a time.
    """
    if not isinstance(n_folds, Integral) or n_folds < 2:
        raise ValueError(f"n_folds must be a whole number from 2, not {n_folds!r}.")
    estimator = clone(estimator)
    scorer, data = estimator._prepare(X, y, sample_weight)
    folds = _deal_folds(data, min(n_folds, len(data.target)), scorer.random_state)
    count = folds.max() + 1
    rankings = []
    for fold in range(count):
        training = data.take(folds != fold)
        # Without its one odd row a target can be constant, and then there is nothing to rank.
        if training.target.min() < training.target.max():
            progress = stage(callback, fold / count, (fold + 1) / count)
            rankings.append(estimator._rank(training, progress, None))
    if len(rankings) < 2:
        raise ValueError("There are too few rows with different targets to cross-validate.")
    scores, ranks = np.array(rankings).transpose(1, 0, 2)
    return CrossValidatedRanking(scores.mean(0), scores.std(0), ranks.mean(0), ranks.std(0))


def _deal_folds(data: TrainingData, n_folds: int, random_state: Any) -> np.ndarray:
    """Each row's fold. Unlike StratifiedKFold, dealing also takes classes smaller than n_folds."""
    order = check_random_state(random_state).permutation(len(data.target))
    if data.classes is not None:
        order = order[np.argsort(data.target[order], kind="stable")]
    return np.argsort(order) % n_folds
