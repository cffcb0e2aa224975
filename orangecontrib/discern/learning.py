"""What the add-on's Orange learners and models share, for classes and for numbers."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.classification.base_classification import ModelClassification
from Orange.data import Domain, Instance, Table, Variable
from Orange.data.filter import HasClass
from Orange.data.table import DomainTransformationError
from Orange.modelling import Fitter
from Orange.preprocess.score import LearnerScorer
from Orange.util import dummy_callback, wrap_callback

from orangecontrib.discern import core
from orangecontrib.discern.dependence import labels_of
from orangecontrib.discern.preprocess import SelectByRelief
from orangecontrib.discern.tables import as_table, declared_values, fit_arguments, require_table

FORMAT_VERSION = 2
"""Of a saved model. Every version keeps the keys format_version, name and the two domains."""

NEWER_MODEL = "This model was saved by a newer version of Discern. Update the add-on to use it."

NO_TARGET = "The data has no target variable."

CONDITIONS_PER_RULE = Learner.FittedParameter(
    "max_length", "Conditions per rule", int, 1, core.HIGHEST_COUNTS["max_length"]
)


class RuleModel(Model):
    """A fitted estimator of the core, which reads Orange's tables and is saved without rows."""

    name: str

    def __init__(self, estimator: Any, domain: Domain) -> None:
        super().__init__(domain)
        self._estimator = estimator
        self._unreadable_state: dict[str, Any] | None = None

    @staticmethod
    def estimator_type() -> Any:
        """The core's class. It is a method because naming the class imports numba."""
        raise NotImplementedError

    @property
    def estimator(self) -> Any:
        """The core's fitted estimator."""
        if self._estimator is None:
            raise ValueError(NEWER_MODEL)
        return self._estimator

    @property
    def n_rules(self) -> int:
        return self.estimator.n_rules_

    @property
    def is_constant(self) -> bool:
        """Whether it has neither rules nor a trend, and so predicts the same for every row."""
        return not (self.n_rules or self.estimator.feature_importances_.any())

    def predict(self, X: Any) -> np.ndarray:
        return self.estimator.predict(X)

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
                self._estimator = self.estimator_type().from_state(state["estimator"])
        if self._estimator is None:
            self._unreadable_state = state
            self.name = f"{self.name} (needs a newer version of Discern)"
            warnings.warn(NEWER_MODEL, stacklevel=2)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.domain.class_var.name!r}>"


class RuleClassModel(RuleModel, ModelClassification):
    """One that predicts a class."""

    def predict(self, X: Any) -> np.ndarray:
        return self.by_declared_class(self.estimator.predict_proba(X))

    def by_declared_class(self, figures: np.ndarray) -> np.ndarray:
        """Widen the last axis from the classes that had rows to all; the others get 0."""
        widened = np.zeros((*figures.shape[:-1], len(self.domain.class_var.values)))
        widened[..., self.estimator.classes_.astype(int)] = figures
        return widened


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


class RuleLearner(Learner, LearnerScorer):
    """Fits the estimator of its `__returns__`. In the Rank widget it scores features by their use.

    A subclass also derives from Orange's learner for classes or for numbers, sets `class_type`,
    and keeps each parameter of its `__init__` as an attribute.
    """

    __returns__: type[RuleModel]
    preprocessors = (HasClass(),)
    supports_weights = supports_sparse_data = True
    feature_type = Variable

    _fit_callback: Callable[[float], object] | None = None

    def __init__(self, preprocessors: Any = None) -> None:
        super().__init__(preprocessors)
        self.use_default_preprocessors = True

    @property
    def params(self) -> dict[str, Any]:
        """What makes the same learner anew, as Parameter Fitter does: with any preprocessors."""
        params = {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}
        if self.preprocessors is type(self).preprocessors:
            del params["preprocessors"]
        return params

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return super().incompatibility_reason(domain) if domain.class_vars else NO_TARGET

    def __call__(
        self, data: Table, progress_callback: Callable[[float], object] | None = None
    ) -> Any:
        require_table(data)
        if data.domain.class_var and len(data) and np.isnan(data.Y).all():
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

    def fit_storage(self, data: Table) -> RuleModel:
        arguments = fit_arguments(data)
        estimator = self.__returns__.estimator_type()(**self.estimator_parameters(data))
        estimator.fit(*arguments, callback=self._fit_callback, labels=labels_of(data))
        return self.__returns__(estimator, data.domain)

    def estimator_parameters(self, data: Table) -> dict[str, Any]:
        """The learner's parameters as the core takes them for this table."""
        own = {name: value for name, value in self.params.items() if name != "preprocessors"}
        return own | {"categorical_features": declared_values(data.domain)}

    def score(self, data: Table) -> tuple[np.ndarray, tuple[Variable, ...]]:
        model = self(data)
        return model.estimator.feature_importances_, model.domain.attributes


class RuleFitter(Fitter, LearnerScorer):
    """Hands a table to the learner in `__fits__` for its kind of target.

    It takes the parameters of both learners by name, and each learner gets its own.
    """

    __returns__ = RuleModel
    supports_sparse_data = True
    class_type = feature_type = Variable

    def __init__(self, preprocessors: Any = None, **parameters: Any) -> None:
        if unknown := parameters.keys() - dict(self._reprable_fields()):
            raise TypeError(f"{type(self).__name__} has no parameter {min(unknown)!r}.")
        super().__init__(preprocessors, **parameters)
        self.use_default_preprocessors = True

    @property
    def params(self) -> dict[str, Any]:
        """Those of both learners."""
        for_classes, for_numbers = map(self.get_learner, self.__fits__)
        return for_classes.params | for_numbers.params

    def get_params(self, problem_type: Any) -> dict[str, Any]:
        """All of them: Parameter Fitter offers the same ones for either kind of target."""
        return self.params

    def incompatibility_reason(self, domain: Domain) -> str | None:
        if domain.class_var is None:
            return self.get_learner(self.CLASSIFICATION).incompatibility_reason(domain)
        return self.get_learner(domain).incompatibility_reason(domain)

    def __call__(
        self, data: Table, progress_callback: Callable[[float], object] | None = None
    ) -> Any:
        require_table(data)
        if reason := self.incompatibility_reason(data.domain):
            raise ValueError(reason)
        model = self.get_learner(data)(data, progress_callback)
        model.name = self.name
        return model

    score = RuleLearner.score

    def _reprable_fields(self) -> Iterator[tuple[str, Any]]:
        signatures = map(inspect.signature, self.__fits__.values())
        defaults = {name: each.default for s in signatures for name, each in s.parameters.items()}
        return iter(defaults.items())

    def _reprable_items(self) -> Iterator[tuple[str, Any, Any]]:
        for name, default in self._reprable_fields():
            if not self._reprable_omit_param(name, default, self.kwargs.get(name, default)):
                yield name, default, self.kwargs[name]
