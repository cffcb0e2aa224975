"""What ReliefF, RReliefF and TuRF have in common as scikit-learn selectors."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.relief.noise.verdict import p_values
from orangecontrib.discern.core.relief.scoring import OnPartial, usable_features
from orangecontrib.discern.core.relief.selection import check_selection, select_features
from orangecontrib.discern.core.scikit import TagsMixin


class ReliefSelector(TagsMixin, SelectorMixin, BaseEstimator):
    """Fits by ranking the features and, for "auto", testing them against noise."""

    n_features_to_select: Any
    threshold: float | None = None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        callback: Callback | None = None,
        on_partial: OnPartial | None = None,
    ) -> Self:
        """Score and rank the features.

        Rows without a target or with weight 0 are left out, and infinite values count as missing.
        `callback` gets the share done and cancels by raising. `on_partial` gets provisional scores.
        """
        check_selection(self.n_features_to_select, self.threshold)
        scorer, data = self._prepare(X, y, sample_weight)
        tested = self.n_features_to_select == "auto"
        split = 0.25 if tested else 1.0
        scores, ranking = self._rank(data, stage(callback, 0, split), on_partial)
        if tested:
            self.p_values_ = p_values(scorer, data, stage(callback, split, 1))
        else:
            self.__dict__.pop("p_values_", None)
        self.feature_importances_, self.ranking_ = scores, ranking
        self.usable_ = usable_features(data)
        self.n_left_out_, self.n_infinite_ = data.n_left_out, data.n_infinite
        stage(callback)(1.0)
        return self

    def _prepare(self, X: Any, y: Any, sample_weight: Any) -> tuple[Any, TrainingData]:
        """The estimator whose parameters govern the scoring, and the checked data."""
        raise NotImplementedError

    def _rank(
        self, data: TrainingData, callback: Callback, on_partial: OnPartial | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The scores and the ranking."""
        raise NotImplementedError

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "ranking_")
        return select_features(self, self.n_features_to_select, self.threshold)


def noise_test(
    estimator: ReliefSelector,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    callback: Callback | None = None,
) -> np.ndarray:
    """The p-values that `n_features_to_select="auto"` would give, without scoring."""
    scorer, data = clone(estimator)._prepare(X, y, sample_weight)
    return p_values(scorer, data, stage(callback))
