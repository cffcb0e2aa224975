"""TuRF: score, drop the worst features, and score again."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import clone

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.relief.estimators import ReliefF, RReliefF
from orangecontrib.discern.core.relief.scoring import (
    OnPartial,
    scaled,
    score_features,
    usable_features,
)
from orangecontrib.discern.core.relief.selection import rank_features
from orangecontrib.discern.core.relief.selector import ReliefSelector

_FINALISTS = 10


class TuRF(ReliefSelector):
    """Finds interactions among so many features that a single pass would drown them in noise.

    Parameters
    ----------
    estimator : ReliefF, RReliefF or None
        The scorer, with `categorical_features`, `random_state` and `n_jobs`. Its own selection
        is not used. None: `ReliefF()`.
    step : float
        The share of the remaining features to drop in each round, between 0 and 1.
    n_features_to_select : int, "auto" or None
        Rounds go on until so many features remain. "auto" and None end at 10 and then select as
        in `ReliefF`. The noise test sees the whole table: a test of survivors would flatter them.

    The fitted attributes are those of `ReliefF`. A feature keeps the score of its last round and
    ranks below all that outlasted it, so `ranking_` need not follow `feature_importances_`.
    """

    def __init__(
        self,
        estimator: ReliefF | RReliefF | None = None,
        step: float = 0.5,
        n_features_to_select: int | str | None = _FINALISTS,
    ) -> None:
        self.estimator = estimator
        self.step = step
        self.n_features_to_select = n_features_to_select

    def _prepare(self, X: Any, y: Any, sample_weight: Any) -> tuple[Any, TrainingData]:
        if not (isinstance(self.step, Real) and 0 < self.step < 1):
            raise ValueError(f"step must be a share between 0 and 1, not {self.step!r}.")
        if not isinstance(self.estimator, ReliefF | RReliefF | None):
            raise ValueError(f"estimator must be a ReliefF or RReliefF, not {self.estimator!r}.")
        self.estimator_: Any = ReliefF() if self.estimator is None else clone(self.estimator)
        prepared = self.estimator_._prepare(X, y, sample_weight)
        self.__dict__.pop("feature_names_in_", None)
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        return prepared

    def _rank(
        self, data: TrainingData, callback: Callback, on_partial: OnPartial | None
    ) -> tuple[np.ndarray, np.ndarray]:
        usable = usable_features(data)
        data = scaled(self.estimator_, data, callback)
        scores = np.zeros(len(usable))
        best_first = np.argsort(~usable, kind="stable")
        sizes = self._round_sizes(int(usable.sum()))
        shares = np.cumsum([0, *sizes]) / max(sum(sizes), 1)
        for index, size in enumerate(sizes):
            features = np.sort(best_first[:size])
            progress = stage(callback, shares[index], shares[index + 1])
            partial = on_partial if index == 0 else None
            latest = score_features(self.estimator_, data, features, progress, partial)[features]
            scores[features] = latest
            best_first[:size] = features[np.argsort(rank_features(latest, usable[features]))]
            if on_partial is not None:
                on_partial(scores.copy())
        return scores, np.argsort(best_first) + 1

    def _round_sizes(self, n_usable: int) -> list[int]:
        wanted = self.n_features_to_select
        last = int(wanted) if isinstance(wanted, Integral) else _FINALISTS
        sizes = [n_usable]
        while sizes[-1] > last:
            sizes.append(max(last, sizes[-1] - max(1, int(self.step * sizes[-1]))))
        return sizes
