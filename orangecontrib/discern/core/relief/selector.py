"""What ReliefF, RReliefF and TuRF have in common as scikit-learn selectors."""

import copy
import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.relief.scoring import OnPartial
from orangecontrib.discern.core.relief.selection import (
    NONE_SELECTED,
    check_selection,
    needs_test,
    select_features,
)
from orangecontrib.discern.core.relief.study import Study
from orangecontrib.discern.core.rows.labels import Labels
from orangecontrib.discern.core.scikit import TagsMixin

_ON_REQUEST = "p_values_", "p_between_", "p_within_", "compact_", "stand_ins_"


class ReliefSelector(TagsMixin, SelectorMixin, BaseEstimator):
    """Fits by ranking the features and, if it selects any, testing them against noise."""

    n_features_to_select: Any
    threshold: float | None = None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        callback: Callback | None = None,
        on_partial: OnPartial | None = None,
        groups: Any = None,
        times: Any = None,
    ) -> Self:
        """Score and rank the features.

        Rows without a target or with weight 0 are left out, and infinite values count as missing.
        `callback` gets the share done and cancels by raising. `on_partial` gets provisional scores.
        `groups` and `times` give each row's unit and time, where they are not columns of X.
        """
        check_selection(self.n_features_to_select, self.threshold)
        study = self.study(X, y, sample_weight, groups, times)
        tested = needs_test(self.n_features_to_select, self.threshold, study.settings.as_weka)
        compact = self.n_features_to_select == "compact"
        ends = np.cumsum([1, 3 * tested, 8 * compact]) / (1 + 3 * tested + 8 * compact)
        scores = study.score(stage(callback, 0, ends[0]), on_partial)
        verdict = study.test(stage(callback, *ends[:2])) if tested else None
        chosen = verdict and compact and study.compact(scores, verdict, stage(callback, *ends[1:]))
        for name in _ON_REQUEST:
            self.__dict__.pop(name, None)
        if verdict is not None:
            self.p_values_, self.p_between_, self.p_within_ = verdict
        if chosen:
            self.compact_, self.stand_ins_ = chosen
        self.feature_importances_, self.usable_ = scores.scores, scores.usable
        self.ranking_ = study.ranks(scores, verdict)
        self.dependence_, self.gap_shares_ = study.structure.dependence, study.gap_shares
        self.n_left_out_, self.n_infinite_ = study.data.n_left_out, study.data.n_infinite
        stage(callback)(1.0)
        return self

    def study(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        times: Any = None,
        labels: Labels | None = None,
    ) -> Study:
        """Check the data, record its features and find its units and time, but score nothing."""
        raise NotImplementedError

    def transform(self, X: Any) -> Any:
        """The selected columns or else the best one, as most models fail without any."""
        passing = self._passing()
        if passing is not self:
            warnings.warn(NONE_SELECTED, stacklevel=3)
        return SelectorMixin.transform(passing, X)

    def inverse_transform(self, X: Any) -> Any:
        return SelectorMixin.inverse_transform(self._passing(), X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the columns that `transform` gives."""
        return SelectorMixin.get_feature_names_out(self._passing(), input_features)

    def _passing(self) -> Self:
        if self.get_support().any():
            return self
        best = copy.copy(self)
        best.n_features_to_select, best.threshold = 1, None
        best.usable_ = self.usable_ if self.usable_.any() else self.ranking_ == 1
        return best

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
    return clone(estimator).study(X, y, sample_weight).test(callback).p_values
