"""The scikit-learn estimator. It checks what it is given and hands the work on."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.isotonic import isotonic_regression
from sklearn.utils.validation import check_is_fitted, column_or_1d

from orangecontrib.discern.core.discrimination.base import DiscriminationEstimator, Request
from orangecontrib.discern.core.discrimination.model import Model
from orangecontrib.discern.core.discrimination.prediction import Predictor
from orangecontrib.discern.core.discrimination.state import (
    model_from_state,
    model_to_state,
)
from orangecontrib.discern.core.inputs import row_weights
from orangecontrib.discern.core.rules.listing import ListedRules
from orangecontrib.discern.core.rules.replay import (
    Stages,
    replay_on,
)
from orangecontrib.discern.core.rules.storage import State
from orangecontrib.discern.core.scikit import TagsMixin


class StochasticDiscriminationClassifier(TagsMixin, ClassifierMixin, DiscriminationEstimator):
    """Classifies a row by the share of each class's many weak rules that cover it.

    Parameters
    ----------
    method : "guided" or "classic"
        Guided rules grow around rows that few rules cover yet, held-out rows calibrate the
        probabilities, and correcting rules mend what is left. Classic rules are drawn blindly and
        decide at the midpoint.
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
    class_weight : None, "balanced" or {label: factor}
        Multiplies the weights of each class's rows. "balanced" makes the classes weigh the same.

    Attributes
    ----------
    classes_, class_shares_ : (classes,)
    ruleset_classes_ : (rulesets,)
        For each column of `coverage`, its index in `classes_`.
    class_coverage_, rest_coverage_, midpoint_, uniformity_ : (rulesets,)
        The mean coverage of the training rows of the class and of the rest, the middle between
        them, and the standard deviation in the class.
    n_generated_, n_kept_, budget_exhausted_ : (rulesets,)
        Enriched rules tried, those in the model, and whether attempts ran out.
    rules_ : RuleTable
    n_rules_ : int
        Its length: the enriched rules and the correcting ones.
    feature_importances_ : (features,)
    held_out_loss_ : float
        Guided only. The Brier score of the training rows, each under the member that never saw it.
    frequencies_ : Frequencies
        None for a model that was saved in format 1.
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
        class_weight: Any = None,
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
        self.class_weight = class_weight

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities, (rows, classes)."""
        return self.predict_encoded(self.encode(X))

    def predict_encoded(self, values: np.ndarray) -> np.ndarray:
        """`predict_proba` for rows as `encode` gives them."""
        values = self._checked(values)
        return self._predictor.probabilities(values)

    def coverage(self, X: Any) -> np.ndarray:
        """The share of each ruleset's enriched rules that cover each row: (rows, rulesets)."""
        values = self.encode(X)
        return self._predictor.coverage(values)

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
        codes = self._model.rules.conditions.encode(self.encode(X))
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

    def _fit(self, request: Request) -> tuple[Model, np.ndarray]:
        from orangecontrib.discern.core.discrimination.fitting import fit_model
        from orangecontrib.discern.core.discrimination.settings import checked_settings

        return fit_model(request, checked_settings(self, request.data))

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
        findings: Any = model.findings or (
            model.rules.importances(self.n_features_in_),
            None,
            np.nan,
        )
        self.feature_importances_, self.frequencies_, loss = findings
        self.held_out_loss_ = float(loss)
        self.n_rules_ = len(model.rules) + (model.additive.rules.n_rules if model.additive else 0)

    def _list_rules(self) -> ListedRules:
        additive = self._model.additive
        return ListedRules(
            additive.rules if additive else None, self._model.rules, self.ruleset_classes_
        )

    def _model_state(self) -> State:
        return model_to_state(self._model)

    def _model_from(self, state: State) -> Model:
        return model_from_state(state)
