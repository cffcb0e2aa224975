"""What all estimators with rules share: encoding rows, inspecting the rules, and saving."""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from orangecontrib.discern.core.columns import read_only
from orangecontrib.discern.core.encoding import Categories
from orangecontrib.discern.core.inputs import (
    TrainingData,
    prediction_values,
    row_weights,
    training_data,
)
from orangecontrib.discern.core.parameters import generator
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.rows.labels import Labels
from orangecontrib.discern.core.rules.frequencies import Frequencies
from orangecontrib.discern.core.rules.listing import ListedRules, RuleTable
from orangecontrib.discern.core.rules.shapley import Background, shapley_values, stand_ins
from orangecontrib.discern.core.rules.storage import State, opening, sealed

_ABOUT_THE_DATA = (
    "classes_",
    "categories_",
    "n_features_in_",
    "feature_names_in_",
    "n_left_out_",
    "n_infinite_",
    "base_rate_",
)


class Request(NamedTuple):
    """What a fit is given."""

    data: TrainingData
    groups: Any
    labels: Labels | None
    rng: np.random.Generator
    callback: Callback


class RuleEstimator(BaseEstimator):
    """A subclass keeps all that it has fitted in `_model`, and defines the last four methods."""

    categories_: Categories
    n_features_in_: int

    def encode(self, X: Any) -> np.ndarray:
        """Rows as the model reads them: read-only floats, with categories as codes."""
        check_is_fitted(self)
        return prediction_values(self, X, self.categories_)

    @property
    def rules_(self) -> RuleTable:
        check_is_fitted(self)
        return self._listing.table

    def covered_rows(self, X: Any, rules: Any) -> np.ndarray:
        """For each row, how many of these rules, given as positions in `rules_`, cover it."""
        values = self.encode(X)
        return self._listing.count_covering(values, np.asarray(rules, np.int64))

    def covering_rules(self, x: Any) -> np.ndarray:
        """The positions in `rules_` of the rules that cover a table's only row."""
        row = self._only_row(x)
        return self.rules_.covering(row)

    def export_state(self) -> State:
        """The fitted estimator as a dictionary of arrays and plain values, without any rows."""
        check_is_fitted(self)
        about = {name: vars(self)[name] for name in _ABOUT_THE_DATA if name in vars(self)}
        return {"parameters": self.get_params(deep=False), **sealed(about | self._model_state())}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The estimator that `export_state` described."""
        estimator = cls()
        estimator.__setstate__(state)
        return estimator

    def __getstate__(self) -> State:
        if self.__sklearn_is_fitted__():
            return self.export_state()
        return {"parameters": vars(self)}

    def __setstate__(self, state: State) -> None:
        if len(state) > 1:
            with opening(state):
                self.__dict__.update(
                    {name: state[name] for name in _ABOUT_THE_DATA if name in state}
                )
                self._adopt(self._model_from(state))
        self.__dict__.update(type(self)().get_params(), **state["parameters"])

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def _forget(self) -> None:
        """Start a fit. One that fails must not leave the old rules beside the new features."""
        for name in ("_model", "_listing"):
            self.__dict__.pop(name, None)

    def _request(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        callback: Callback | None,
        groups: Any,
        labels: Labels | None,
    ) -> Request:
        """The arguments of `fit`, checked and encoded."""
        data = training_data(
            self, X, y, sample_weight, numeric_target=isinstance(self, RegressorMixin)
        )
        return Request(data, groups, labels, generator(self.random_state), stage(callback))

    def _describe(self, data: TrainingData) -> None:
        """Record what `_ABOUT_THE_DATA` names."""
        if data.classes is not None:
            self.classes_ = data.classes
        self.categories_ = data.categories
        self.n_left_out_ = data.n_left_out
        self.n_infinite_ = data.n_infinite

    def _checked(self, values: np.ndarray) -> np.ndarray:
        """Encoded rows in the form that kernels rely on."""
        check_is_fitted(self)
        if np.ndim(values) != 2 or np.shape(values)[1] != self.n_features_in_:
            raise ValueError(f"Encoded rows need {self.n_features_in_} columns.")
        return read_only(np.ascontiguousarray(values, np.float64))

    def _only_row(self, x: Any) -> np.ndarray:
        values = self.encode(x)
        if len(values) != 1:
            raise ValueError(f"Rules are listed for one row at a time, not for {len(values)}.")
        return values[0]

    @cached_property
    def _listing(self) -> ListedRules:
        return self._list_rules()

    def _list_rules(self) -> ListedRules:
        raise NotImplementedError

    def _adopt(self, model: Any) -> None:
        """Set `_model`, and the attributes that follow from it."""
        raise NotImplementedError

    def _model_state(self) -> State:
        raise NotImplementedError

    def _model_from(self, state: State) -> Any:
        """The reverse of `_model_state`. It checks every index that a kernel will follow."""
        raise NotImplementedError


class DiscriminationEstimator(RuleEstimator):
    """The classifier and the regressor, whose members each hold out some of the rows."""

    categorical_features: Any
    random_state: Any
    n_jobs: int | None
    feature_importances_: np.ndarray
    frequencies_: Frequencies | None
    base_rate_: Any  # the mean held-out prediction; NaN if no rows were held out

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        callback: Callback | None = None,
        groups: Any = None,
        labels: Labels | None = None,
    ) -> Self:
        """Grow the rules. `callback` gets the share done, and cancels by raising.

        Rows with the same value in `groups` are held out together. Without it, copies and the rows
        of one subject are looked for, with the help of any `labels`.
        """
        self.fit_held_out(X, y, sample_weight, callback, groups, labels)
        return self

    def fit_held_out(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        callback: Callback | None = None,
        groups: Any = None,
        labels: Labels | None = None,
    ) -> np.ndarray:
        """Fit, and return each row's number or probabilities by the member that never saw it.

        A row that was left out, or not held out, gets NaN.
        """
        self._forget()
        request = self._request(X, y, sample_weight, callback, groups, labels)
        model, held_out = self._fit(request)
        request.callback(1.0)
        self._describe(request.data)
        self._adopt(model)
        self.base_rate_ = _mean(held_out, row_weights(sample_weight, len(held_out)))
        return held_out

    def contributions(
        self, X: Any, background: Any = None, callback: Callback | None = None
    ) -> np.ndarray:
        """How far each feature moves each row's prediction from the base rate: Shapley values.

        They are (rows, features, classes) in probability, or (rows, features) for numbers. The
        base rate is the mean prediction for the `background` rows. Without any it is `base_rate_`,
        and stand-ins are drawn from the frequencies of values in training.
        """
        values, predict = self.encode(X), self.predict_encoded
        if background is not None:
            others = Background.of(predict, self.encode(background))
        elif self.frequencies_ is not None:
            others = stand_ins(predict, self.frequencies_, self.n_features_in_, self.base_rate_)
        else:
            raise ValueError(
                "This model was saved in format 1, which does not say what values are typical. "
                "Give background rows, such as those that it was fitted on."
            )
        return shapley_values(
            predict, values, others, self.feature_importances_, stage(callback), self.n_jobs
        )

    def predict_encoded(self, values: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _fit(self, request: Request) -> tuple[Any, np.ndarray]:
        """The model and the held-out predictions.

        It imports what it needs, so that opening and using a model loads nothing that fits one.
        """
        raise NotImplementedError


def _mean(held_out: np.ndarray, weights: np.ndarray) -> Any:
    known = ~np.isnan(held_out.reshape(len(held_out), -1)[:, 0])
    if not known.any():
        return np.full(held_out.shape[1:], np.nan)[()]
    return weights[known] / weights[known].sum() @ held_out[known]
