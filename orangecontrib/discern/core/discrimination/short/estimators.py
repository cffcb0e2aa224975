"""The scikit-learn estimators. They check what they are given and hand the work on."""

from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import ClassifierMixin, RegressorMixin

from orangecontrib.discern.core.discrimination.base import RuleEstimator
from orangecontrib.discern.core.discrimination.prediction import in_parts
from orangecontrib.discern.core.discrimination.short.model import (
    POINTS_TO_DOUBLE,
    ShortList,
    covers,
)
from orangecontrib.discern.core.parameters import require_count
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rows.labels import Labels
from orangecontrib.discern.core.rules.limits import HIGHEST_FOR_SHORT_RULES
from orangecontrib.discern.core.rules.listing import ListedRules
from orangecontrib.discern.core.rules.storage import State, flattened, restored
from orangecontrib.discern.core.scikit import TagsMixin


class ShortRules(RuleEstimator):
    """What the classifier and the regressor share.

    Parameters
    ----------
    n_rules : int
        The most rules. There are fewer if no more would help.
    max_length : int
        The most conditions in a rule. A range counts as two.
    categorical_features : mask, indices or {index: declared values}, optional
        A data frame's dtypes suffice.
    random_state : int, RandomState or None

    Attributes
    ----------
    rules_ : RuleTable
    n_rules_ : int
    points_ : (rules,), or (rules, classes) with more than two classes
        With two classes, they count for the second and against the first.
    base_score_ : float, or (classes,)
    step_ : float
        Points are multiples of this power of ten; for classes it is 1.
    feature_importances_ : (features,)
    n_left_out_, n_infinite_ : int
        Rows without a target or weight, and infinite cells, which count as missing.
    """

    def __init__(
        self,
        n_rules: int = 10,
        max_length: int = 3,
        categorical_features: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.n_rules = n_rules
        self.max_length = max_length
        self.categorical_features = categorical_features
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        callback: Callback | None = None,
        groups: Any = None,
        labels: Labels | None = None,
    ) -> Self:
        """Choose the rules and their points. The arguments are those of the full model's `fit`."""
        from orangecontrib.discern.core.discrimination.short.fitting import fit_short_list

        self._forget()
        for name, highest in HIGHEST_FOR_SHORT_RULES.items():
            require_count(name, value := getattr(self, name))
            if value > highest:
                raise ValueError(f"{name} can be at most {highest} in a short list, not {value}.")
        request = self._request(X, y, sample_weight, callback, groups, labels)
        model = fit_short_list(request, self.n_rules, self.max_length)
        request.callback(1.0)
        self._describe(request.data)
        self._adopt(model)
        return self

    def covers(self, X: Any) -> np.ndarray:
        """Which rules cover each row: (rows, rules)."""
        values = self.encode(X)
        return covers(self._model.rules, values).T > 0

    def _scores(self, values: np.ndarray) -> np.ndarray:
        values = self._checked(values)
        return _plain(in_parts(self._model.scores, values, self._model.steps.shape[1]))

    def _list_rules(self) -> ListedRules:
        return ListedRules(self._model.rules)

    def _adopt(self, model: ShortList) -> None:
        self._model = model
        points = _plain(model.points)
        self.base_score_, self.points_ = points[0], points[1:]
        self.step_ = 10.0 ** int(model.exponent)
        self.n_rules_ = model.rules.n_rules
        spread = np.ptp(model.points[1:], axis=1) if points.ndim > 1 else self.points_
        credit = model.rules._replace(points=spread).credit(self.n_features_in_)
        self.feature_importances_ = credit / (credit.sum() or 1)

    def _model_state(self) -> State:
        return flattened(self._model)

    def _model_from(self, state: State) -> ShortList:
        model = restored(ShortList, state)
        model.check(self.n_features_in_, len(state.get("classes_", ())))
        return model


def _plain(by_output: np.ndarray) -> np.ndarray:
    return by_output[:, 0] if by_output.shape[1] == 1 else by_output


class ShortRulesClassifier(TagsMixin, ClassifierMixin, ShortRules):
    """Adds up the points of a few short rules. Every 10 points double the odds of a class.

    `ShortRules` describes the parameters and attributes.
    """

    def predict(self, X: Any) -> np.ndarray:
        """The class with the highest score."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def decision_function(self, X: Any) -> np.ndarray:
        """The base score plus the points of the covering rules."""
        return self._scores(self.encode(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities, (rows, classes)."""
        return self.predict_encoded(self.encode(X))

    def predict_encoded(self, values: np.ndarray) -> np.ndarray:
        """`predict_proba` for rows as `encode` gives them."""
        return self.probabilities_of(self._scores(values))

    def probabilities_of(self, scores: np.ndarray) -> np.ndarray:
        """The probabilities for scores as `decision_function` gives them."""
        if scores.ndim == 1:
            scores = np.column_stack([np.zeros(len(scores)), scores])[:, : len(self.classes_)]
        return softmax(scores * (np.log(2) / POINTS_TO_DOUBLE), axis=1)


class ShortRulesRegressor(TagsMixin, RegressorMixin, ShortRules):
    """Predicts a number as a base score plus the points of a few short rules.

    `ShortRules` describes the parameters and attributes.
    """

    def predict(self, X: Any) -> np.ndarray:
        """The number for each row."""
        return self.predict_encoded(self.encode(X))

    def predict_encoded(self, values: np.ndarray) -> np.ndarray:
        """`predict` for rows as `encode` gives them."""
        return self._scores(values)
