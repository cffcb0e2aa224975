"""The scikit-learn estimator. It checks what it is given and hands the work on."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.isotonic import isotonic_regression
from sklearn.utils.validation import check_is_fitted, column_or_1d

from orangecontrib.discern.core.discrimination.model import Model
from orangecontrib.discern.core.discrimination.prediction import Predictor
from orangecontrib.discern.core.discrimination.state import (
    State,
    check_version,
    model_from_state,
    model_to_state,
)
from orangecontrib.discern.core.inputs import prediction_values, row_weights, training_data
from orangecontrib.discern.core.parameters import generator
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.rules.listing import (
    ListedRules,
    Recurring,
    RuleTable,
)
from orangecontrib.discern.core.rules.replay import (
    Stages,
    replay_on,
)
from orangecontrib.discern.core.scikit import TagsMixin

_ABOUT_THE_DATA = (
    "classes_",
    "categories_",
    "n_features_in_",
    "feature_names_in_",
    "n_left_out_",
    "n_infinite_",
)


class StochasticDiscriminationClassifier(TagsMixin, ClassifierMixin, BaseEstimator):
    """Classifies a row by the share of each class's many weak rules that cover it.

    Parameters
    ----------
    method : "guided" or "classic"
        Guided rules grow around rows that few rules cover yet, and held-out rows calibrate the
        probabilities. Classic rules are drawn blindly and decide at the midpoint.
    uniformity : "batch", "fixed", "annealing", "decreasing", "increasing" or "none"
        How enriched rules are chosen so that they cover their class evenly.
    target_class : label, optional
        Classic only. With two classes, grow a single ruleset, for this one.
    categorical_features : mask, indices or {index: declared values}, optional
        A data frame's dtypes suffice.
    random_state : int, RandomState or None
    n_jobs : int, optional
        As in joblib. The model does not depend on it.
    n_rules : int
        Classic only. The rules in each ruleset.
    rules_per_row : int
        Guided only. How many of each member's rules should cover a training row, at least.
    max_length : int, optional
        The most conditions in a rule: by default 24 if guided and 4 if classic.
    batch_size : int, optional
        The enriched rules in a batch: by default 2 if guided and 6 if classic.
    uniformity_threshold : float
        The threshold of "fixed", where that of "annealing" ends and that of "increasing" starts.

    Attributes
    ----------
    classes_, class_shares_ : (classes,)
    ruleset_classes_ : (rulesets,)
        For each column of `coverage`, its index in `classes_`.
    class_coverage_, rest_coverage_, midpoint_, uniformity_ : (rulesets,)
        The mean coverage of the training rows of the class and of the rest, the middle between
        them, and the standard deviation in the class.
    n_generated_, n_kept_, budget_exhausted_ : (rulesets,)
        Rules tried, rules in the model, and whether attempts ran out before it was complete.
    rules_ : RuleTable
    feature_importances_ : (features,)
    n_left_out_, n_infinite_ : int
        Rows without a target or weight, and infinite cells, which count as missing.
    """

    def __init__(
        self,
        method: str = "guided",
        uniformity: str = "batch",
        target_class: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        n_rules: int = 500,
        rules_per_row: int = 28,
        max_length: int | None = None,
        batch_size: int | None = None,
        uniformity_threshold: float = 0.1,
    ) -> None:
        self.method = method
        self.uniformity = uniformity
        self.target_class = target_class
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.n_rules = n_rules
        self.rules_per_row = rules_per_row
        self.max_length = max_length
        self.batch_size = batch_size
        self.uniformity_threshold = uniformity_threshold

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, callback: Callback | None = None
    ) -> Self:
        """Grow the rules. `callback` gets the share done, and cancels by raising."""
        # Imported here, so that opening and using a model loads nothing that fits one.
        from orangecontrib.discern.core.discrimination.fitting import fit_model
        from orangecontrib.discern.core.discrimination.settings import MAX_CLASSES, checked_settings

        settings = checked_settings(self)
        # A fit that fails must not leave the old rules beside the new features.
        for name in ("_model", "_predictor", "_listing"):
            self.__dict__.pop(name, None)
        data = training_data(self, X, y, sample_weight)
        assert data.classes is not None
        if len(data.classes) > MAX_CLASSES:
            raise ValueError(
                f"The target has {len(data.classes):,} classes, and the limit is {MAX_CLASSES:,}. "
                "Is it an identifier or a quantity?"
            )
        rng = generator(self.random_state)
        model = fit_model(data, self._classes_with_rules(data.classes), settings, rng, callback)
        stage(callback)(1.0)
        self.classes_ = data.classes
        self.categories_ = data.categories
        self.n_left_out_ = data.n_left_out
        self.n_infinite_ = data.n_infinite
        self._adopt(model)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities, (rows, classes)."""
        values = self._values(X)
        return self._predictor.probabilities(values)

    def coverage(self, X: Any) -> np.ndarray:
        """The share of each ruleset's rules that cover each row: (rows, rulesets)."""
        values = self._values(X)
        return self._predictor.coverage(values)

    @property
    def feature_importances_(self) -> np.ndarray:
        check_is_fitted(self)
        return self._model.rules.importances(self.n_features_in_)

    @property
    def rules_(self) -> RuleTable:
        check_is_fitted(self)
        return self._listing.table

    def covered_rows(self, X: Any, rules: Any) -> np.ndarray:
        """For each row, how many of these rules, given as positions in `rules_`, cover it."""
        values = self._values(X)
        return self._listing.count_covering(values, np.asarray(rules, np.int64))

    def covering_rules(self, x: Any) -> np.ndarray:
        """The positions in `rules_` of the rules that cover a table's only row."""
        row = self._only_row(x)
        return self.rules_.covering(row)

    def recurring_conditions(self, x: Any, ruleset: int) -> Recurring:
        """The conditions that recur among a ruleset's rules that cover a table's only row."""
        row = self._only_row(x)
        return self.rules_.recurring(row, ruleset)

    def replay(
        self,
        ruleset: int,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        steps: Any = None,
    ) -> Stages:
        """Coverage under the first rules of a ruleset, for each number of rules in `steps`.

        Without rows, this is the summary of the training rows. Histograms and curves leave out
        the rows that have no label in `y`.
        """
        check_is_fitted(self)
        if X is None:
            if steps is not None:
                raise ValueError("The training summary has fixed steps; give rows to choose them.")
            return self._model.summaries[ruleset]
        codes = self._codes(X)
        labels = pd.Series(np.nan, range(len(codes))) if y is None else pd.Series(column_or_1d(y))
        if len(labels) != len(codes):
            raise ValueError(f"There are {len(codes)} rows but {len(labels)} targets.")
        weights = row_weights(sample_weight, len(codes))
        own_class = self.ruleset_classes_[ruleset]
        in_class = labels.isin([self.classes_[own_class]]).to_numpy()
        weights = weights * labels.notna().to_numpy()
        return replay_on(self._model.rules, own_class, steps, codes, in_class, weights)

    def probability_curve(self, ruleset: int) -> tuple[np.ndarray, np.ndarray]:
        """Coverages, and the mean probability that held-out rows with each got for the class.

        Only the guided method has such a curve.
        """
        check_is_fitted(self)
        coverage, probability = self._model.curves[ruleset].astype(np.float64)
        seen = ~np.isnan(coverage)
        if not seen.any():
            return coverage[seen], probability[seen]
        return coverage[seen], isotonic_regression(probability[seen])

    def export_state(self) -> State:
        """The fitted estimator as a dictionary of arrays and plain values, without any rows."""
        check_is_fitted(self)
        about = {name: vars(self)[name] for name in _ABOUT_THE_DATA if name in vars(self)}
        return {"parameters": self.get_params(deep=False), **about, **model_to_state(self._model)}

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
        fitted = "format_version" in state
        if fitted:
            check_version(state)
        self.__dict__.update(type(self)().get_params(), **state["parameters"])
        if fitted:
            self.__dict__.update({name: state[name] for name in _ABOUT_THE_DATA if name in state})
            self._adopt(model_from_state(state))

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    @cached_property
    def _listing(self) -> ListedRules:
        return ListedRules(self._model.rules, self.ruleset_classes_)

    def _classes_with_rules(self, classes: np.ndarray) -> np.ndarray:
        if self.target_class is None or len(classes) == 1:
            return np.arange(len(classes))
        labels = classes.tolist()
        if self.target_class not in labels:
            raise ValueError(f"target_class is {self.target_class!r}, but no row has that class.")
        if len(classes) > 2:
            return np.arange(len(classes))
        return np.array([labels.index(self.target_class)])

    def _adopt(self, model: Model) -> None:
        classes = model.ruleset_classes
        self._model = model
        self._predictor = Predictor(model)
        self.class_shares_ = model.class_shares
        self.ruleset_classes_ = classes
        self.class_coverage_, self.rest_coverage_, self.uniformity_, _ = model.spread
        self.midpoint_ = model.spread.midpoint
        self.n_kept_ = self._predictor.n_rules
        self.n_generated_ = model.effort.n_generated[classes]
        self.budget_exhausted_ = model.effort.exhausted[classes]

    def _values(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return prediction_values(self, X, self.categories_)

    def _only_row(self, x: Any) -> np.ndarray:
        values = self._values(x)
        if len(values) != 1:
            raise ValueError(f"Rules are listed for one row at a time, not for {len(values)}.")
        return values[0]

    def _codes(self, X: Any) -> np.ndarray:
        values = self._values(X)
        return self._model.rules.conditions.encode(values)
