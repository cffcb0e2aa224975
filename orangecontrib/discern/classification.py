"""Stochastic Discrimination as an Orange learner and model."""

import inspect
import warnings
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np
from Orange.classification import Learner, Model
from Orange.data import DiscreteVariable, Domain, Instance, Table, Variable
from Orange.data.filter import HasClass
from Orange.data.table import DomainTransformationError
from Orange.preprocess.score import LearnerScorer
from Orange.util import dummy_callback, wrap_callback

from orangecontrib.discern import core
from orangecontrib.discern.preprocess import SelectByRelief
from orangecontrib.discern.tables import as_table, declared_values, fit_arguments, require_table

FORMAT_VERSION = 1
"""Of a saved model. Every version keeps the keys format_version, name and the two domains."""

HIGHEST_COUNTS, HIGHEST_DEVIATION = core.HIGHEST_COUNTS, core.HIGHEST_DEVIATION

NEWER_MODEL = "This model was saved by a newer version of Discern. Update the add-on to use it."


class StochasticDiscriminationModel(Model):
    """Rulesets that predict a class from the share of their rules that cover a row."""

    def __init__(self, estimator: Any, domain: Domain) -> None:
        super().__init__(domain)
        self.name = StochasticDiscriminationLearner.name
        self._estimator = estimator
        self._unreadable_state: dict[str, Any] | None = None

    @property
    def estimator(self) -> Any:
        """The core's fitted `StochasticDiscriminationClassifier`."""
        if self._estimator is None:
            raise ValueError(NEWER_MODEL)
        return self._estimator

    @property
    def ruleset_codes(self) -> np.ndarray:
        """For each ruleset, the index of its class among the values of the target."""
        return self.estimator.classes_[self.estimator.ruleset_classes_].astype(int)

    @property
    def ruleset_classes(self) -> tuple[str, ...]:
        """The class of each ruleset, and so of each column of `coverage`."""
        return tuple(self.domain.class_var.values[code] for code in self.ruleset_codes)

    @property
    def n_rules(self) -> int:
        return self.estimator.n_rules_

    def ruleset_of(self, class_name: str) -> int:
        """The position of a class's ruleset."""
        if class_name not in self.ruleset_classes:
            raise ValueError(
                f"The model has no ruleset for {class_name!r}, "
                f"only for {', '.join(map(repr, self.ruleset_classes))}."
            )
        return self.ruleset_classes.index(class_name)

    def coverage(self, data: Table | Instance) -> np.ndarray:
        """For each row and ruleset, the share of the ruleset's rules that cover the row."""
        return self.estimator.coverage(self.features_of(data))

    def predict(self, X: Any) -> np.ndarray:
        probabilities = np.zeros((X.shape[0], len(self.domain.class_var.values)))
        probabilities[:, self.estimator.classes_.astype(int)] = self.estimator.predict_proba(X)
        return probabilities

    def data_to_model_domain(
        self, data: Table, progress_callback: Callable[..., Any] = dummy_callback
    ) -> Table:
        """Match features and their values by name.

        Orange's own version overlooks values that are listed in another order, and refuses rows
        in which every value is missing or new.
        """
        if data.domain is self.domain:
            return data
        if not self.can_read(data.domain):
            name = self.original_domain.attributes[0].name
            raise DomainTransformationError(
                f"The data has none of the model's features, such as {name!r}."
            )
        return data.transform(self.domain)

    def can_read(self, domain: Domain) -> bool:
        """Whether a domain has any of the model's features, before or after preprocessing."""
        return any(variable in domain for variable in self.domain.attributes) or (
            not all(_is_absent(variable, domain) for variable in self.original_domain.attributes)
            and not all(_is_absent(variable, domain) for variable in self.domain.attributes)
        )

    def absent_features(self, domain: Domain) -> list[Variable]:
        """The model's features that a domain neither has nor has the sources of."""
        return [variable for variable in self.domain.attributes if _is_absent(variable, domain)]

    def features_of(self, data: Table | Instance) -> Any:
        """The data's values of the model's features; absent ones are missing."""
        return self.data_to_model_domain(as_table(data)).X

    def __getstate__(self) -> dict[str, Any]:
        """Only what predicting needs: Orange's widgets attach the training rows to models."""
        if self._unreadable_state is not None:
            return self._unreadable_state
        return {
            "format_version": FORMAT_VERSION,
            "name": self.name,
            "domain": _for_saving(self.domain),
            "original_domain": _for_saving(self.original_domain),
            "estimator": self.estimator.export_state(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Load a model. One from a newer version loads too, and refuses every use with the reason.

        Load Model does not show the text of an exception, only the name of a model that loads.
        """
        Model.__init__(self, state["domain"], state["original_domain"])
        self.name = state["name"]
        self.original_data = None
        self._estimator, self._unreadable_state = None, None
        if state["format_version"] <= FORMAT_VERSION:
            with suppress(ValueError):  # the estimator's own format is newer
                self._estimator = core.StochasticDiscriminationClassifier.from_state(
                    state["estimator"]
                )
        if self._estimator is None:
            self._unreadable_state = state
            self.name = f"{self.name} (needs a newer version of Discern)"
            warnings.warn(NEWER_MODEL, stacklevel=2)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.domain.class_var.name!r}>"


def _for_saving(domain: Domain) -> Domain:
    """Without metas, whose values may be people's names, or the Qt palettes that widgets add."""

    def plain(variable: Variable) -> Variable:
        variable = copy(variable)
        variable.__dict__.pop("_palette", None)
        return variable

    return Domain([*map(plain, domain.attributes)], [*map(plain, domain.class_vars)])


def _is_absent(variable: Variable, domain: Domain) -> bool:
    if variable in domain:
        return False
    if variable.compute_value is None:
        return True
    source = getattr(variable.compute_value, "variable", None)
    return source is not None and _is_absent(source, domain)


class StochasticDiscriminationLearner(Learner, LearnerScorer):
    """Learns a class from many weak rules. In the Rank widget it scores features by their use.

    It takes the parameters of the core's `StochasticDiscriminationClassifier`, except that the
    domain says which features are categorical, and that `target_class` is the name or the index
    of a value of the target.
    """

    __returns__ = StochasticDiscriminationModel
    name = "Stochastic Discrimination"
    preprocessors = (HasClass(),)
    supports_weights = supports_sparse_data = True
    class_type = DiscreteVariable
    feature_type = Variable

    class_weight: Any = None  # also for learners that were pickled without one
    _fit_callback: Callable[[float], object] | None = None

    def __init__(
        self,
        method: str = "guided",
        uniformity: str = "batch",
        target_class: str | int | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = -1,
        n_rules: int = 500,
        rules_per_row: int = 28,
        max_length: int | None = None,
        batch_size: int | None = None,
        uniformity_threshold: float = 0.1,
        preprocessors: Any = None,
        class_weight: Any = None,
    ) -> None:
        super().__init__(preprocessors)
        self.use_default_preprocessors = True
        self.method = method
        self.uniformity = uniformity
        self.target_class = target_class
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.n_rules = n_rules
        self.rules_per_row = rules_per_row
        self.max_length = max_length
        self.batch_size = batch_size
        self.uniformity_threshold = uniformity_threshold
        self.class_weight = class_weight

    @property
    def params(self) -> dict[str, Any]:
        names = inspect.signature(StochasticDiscriminationLearner).parameters
        return {name: getattr(self, name) for name in names if name != "preprocessors"}

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        """What the Parameter Fitter widget may vary."""
        size = (
            ("n_rules", "Rules per class")
            if self.method == "classic"
            else ("rules_per_row", "Rules per row")
        )
        return [
            self.FittedParameter(*size, int, 1, None),
            self.FittedParameter(
                "max_length", "Conditions per rule", int, 1, HIGHEST_COUNTS["max_length"]
            ),
        ]

    def incompatibility_reason(self, domain: Domain) -> str | None:
        if not domain.class_vars:
            return "The data has no target variable."
        return super().incompatibility_reason(domain)

    def __call__(
        self, data: Table, progress_callback: Callable[[float], object] | None = None
    ) -> StochasticDiscriminationModel:
        require_table(data)
        if data.domain.has_discrete_class and len(data) and np.isnan(data.Y).all():
            raise ValueError("All target values are missing.")

        def report(share: float, *_status: str) -> None:
            if progress_callback is not None:
                progress_callback(share)

        # Orange does not pass the callback on, and several threads may be using this learner.
        learner = copy(self)
        learner._fit_callback = wrap_callback(report, start=0.1)
        return Learner.__call__(learner, data, report)

    def preprocess(self, data: Table, progress_callback: Callable[..., Any] | None = None) -> Table:
        """As Orange's, but a selection by Relief reports its progress and can be cancelled."""
        steps = list(self.active_preprocessors)
        for index, step in enumerate(steps):
            if progress_callback is not None and isinstance(step, SelectByRelief):
                span = index / len(steps), (index + 1) / len(steps)
                data = step(data, wrap_callback(progress_callback, *span))
            else:
                data = step(data)
        return data

    def fit_storage(self, data: Table) -> StochasticDiscriminationModel:
        X, y, weights = fit_arguments(data)
        parameters: dict[str, Any] = dict(self.params)
        parameters["target_class"] = self._target_code(data.domain.class_var, y)
        estimator = core.StochasticDiscriminationClassifier(
            categorical_features=declared_values(data.domain), **parameters
        )
        estimator.fit(X, y, weights, callback=self._fit_callback)
        return StochasticDiscriminationModel(estimator, data.domain)

    def score(self, data: Table) -> tuple[np.ndarray, tuple[Variable, ...]]:
        model = self(data)
        return model.estimator.feature_importances_, model.domain.attributes

    def _target_code(self, class_var: DiscreteVariable, y: np.ndarray) -> int | None:
        target, values = self.target_class, class_var.values
        if target is None:
            return None
        if target not in values and target not in range(len(values)):
            raise ValueError(f"The target class {target!r} is not a value of {class_var.name!r}.")
        code = values.index(target) if isinstance(target, str) else int(target)
        if code not in y and len(np.unique(y)) > 1:
            raise ValueError(f"No row has the target class {values[code]!r}.")
        return code
