"""The scikit-learn estimator for numbers. It checks what it is given and hands the work on."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from orangecontrib.discern.core.discrimination.base import DiscriminationEstimator, Request
from orangecontrib.discern.core.discrimination.model import RegressionModel
from orangecontrib.discern.core.discrimination.prediction import in_parts
from orangecontrib.discern.core.rules.listing import ListedRules
from orangecontrib.discern.core.rules.storage import (
    State,
    check_additive,
    flattened,
    require,
    restored,
)
from orangecontrib.discern.core.scikit import TagsMixin


class StochasticDiscriminationRegressor(TagsMixin, RegressorMixin, DiscriminationEstimator):
    """Predicts a number as a trend plus the points of the rules that cover a row.

    A prediction stops at 0 if no training target lies beyond it.

    Parameters
    ----------
    categorical_features : mask, indices or {index: declared values}, optional
        A data frame's dtypes suffice.
    random_state : int, RandomState or None
    n_jobs : int, optional
        As in joblib. The model does not depend on it.
    max_length : int, optional
        The most conditions in a rule.

    Attributes
    ----------
    rules_ : RuleTable
    n_rules_ : int
    feature_importances_ : (features,)
    held_out_loss_ : float
        The mean squared error of the training rows, each under the member that never saw it.
    frequencies_ : Frequencies
    n_left_out_, n_infinite_ : int
        Rows without a target or weight, and infinite cells, which count as missing.
    """

    def __init__(
        self,
        categorical_features: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        max_length: int | None = None,
    ) -> None:
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.max_length = max_length

    def predict(self, X: Any) -> np.ndarray:
        """The number for each row."""
        return self.predict_encoded(self.encode(X))

    def predict_encoded(self, values: np.ndarray) -> np.ndarray:
        """`predict` for rows as `encode` gives them."""
        sums = in_parts(self._model.additive.scores, self._checked(values), 1)[:, 0]
        return sums.clip(*self._model.bounds)

    def trend(self, X: Any) -> np.ndarray:
        """The part of each prediction to which the rules add their points."""
        values = self.encode(X)
        return self._model.additive.trend.scores(values)[0]

    def _fit(self, request: Request) -> tuple[RegressionModel, np.ndarray]:
        from orangecontrib.discern.core.discrimination.regression import fit_regression

        return fit_regression(request, self)

    def _list_rules(self) -> ListedRules:
        return ListedRules(self._model.additive.rules)

    def _adopt(self, model: RegressionModel) -> None:
        self._model = model
        self.feature_importances_, self.frequencies_, loss = model.findings
        self.held_out_loss_ = float(loss)
        self.n_rules_ = model.additive.rules.n_rules

    def _model_state(self) -> State:
        return flattened(self._model)

    def _model_from(self, state: State) -> RegressionModel:
        model = restored(RegressionModel, state)
        check_additive(model.additive, self.n_features_in_, n_outputs=1)
        require(model.bounds.shape == (2,), "the bounds")
        return model
