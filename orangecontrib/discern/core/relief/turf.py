"""TuRF: score, drop the worst features, and score again."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from sklearn.base import clone

from orangecontrib.discern.core.relief.estimators import ReliefF, RReliefF
from orangecontrib.discern.core.relief.selector import ReliefSelector
from orangecontrib.discern.core.relief.study import Study
from orangecontrib.discern.core.rows.labels import Labels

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
    n_features_to_select : int, "auto", "compact" or None
        Rounds go on until so many features remain. The others end at 10 and then select as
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

    def study(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        times: Any = None,
        labels: Labels | None = None,
    ) -> Study:
        if not (isinstance(self.step, Real) and 0 < self.step < 1):
            raise ValueError(f"step must be a share between 0 and 1, not {self.step!r}.")
        if not isinstance(self.estimator, ReliefF | RReliefF | None):
            raise ValueError(f"estimator must be a ReliefF or RReliefF, not {self.estimator!r}.")
        self.estimator_: Any = ReliefF() if self.estimator is None else clone(self.estimator)
        study = self.estimator_.study(X, y, sample_weight, groups, times, labels)
        self.__dict__.pop("feature_names_in_", None)
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        wanted = self.n_features_to_select
        keep = int(wanted) if isinstance(wanted, Integral) else _FINALISTS
        return replace(study, settings=replace(study.settings, turf_keep=keep, turf_step=self.step))
