"""Stochastic Discrimination as an Orange learner and model for classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.classification import Learner
from Orange.data import DiscreteVariable, Instance, Table

from orangecontrib.discern import core
from orangecontrib.discern.learning import CONDITIONS_PER_RULE, RuleClassModel, RuleLearner

HIGHEST_COUNTS, HIGHEST_DEVIATION = core.HIGHEST_COUNTS, core.HIGHEST_DEVIATION


class StochasticDiscriminationModel(RuleClassModel):
    """Rulesets that predict a class from those of their rules that cover a row."""

    name = "Stochastic Discrimination"

    @staticmethod
    def estimator_type() -> Any:
        return core.StochasticDiscriminationClassifier

    @property
    def ruleset_codes(self) -> np.ndarray:
        """For each ruleset, the index of its class among the values of the target."""
        return self.estimator.classes_[self.estimator.ruleset_classes_].astype(int)

    @property
    def ruleset_classes(self) -> tuple[str, ...]:
        """The class of each ruleset, and so of each column of `coverage`."""
        return tuple(self.domain.class_var.values[code] for code in self.ruleset_codes)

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


class StochasticDiscriminationLearner(RuleLearner, Learner):
    """Learns a class from many weak rules.

    It takes the parameters of the core's `StochasticDiscriminationClassifier`, except that the
    domain says which features are categorical, and that `target_class` and the keys of
    `class_weight` are names or indices of the target's values.
    """

    __returns__ = StochasticDiscriminationModel
    name = StochasticDiscriminationModel.name
    class_type = DiscreteVariable

    class_weight: Any = None  # also for learners that were pickled without one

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
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        """What the Parameter Fitter widget may vary."""
        size = (
            ("n_rules", "Rules per class")
            if self.method == "classic"
            else ("rules_per_row", "Rules per row")
        )
        return [self.FittedParameter(*size, int, 1, None), CONDITIONS_PER_RULE]

    def estimator_parameters(self, data: Table) -> dict[str, Any]:
        parameters, class_var = super().estimator_parameters(data), data.domain.class_var
        present = np.unique(data.get_column(class_var))
        if self.target_class is not None:
            parameters["target_class"] = code = class_code(class_var, self.target_class)
            if code not in present and len(present) > 1:
                raise ValueError(f"No row has the target class {class_var.values[code]!r}.")
        if isinstance(self.class_weight, Mapping):
            factors = {class_code(class_var, key): by for key, by in self.class_weight.items()}
            # A fold may lack a rare class.
            parameters["class_weight"] = {key: by for key, by in factors.items() if key in present}
        return parameters


def for_classes(model: Model) -> StochasticDiscriminationModel:
    """The model, unless it is of a kind without rulesets."""
    if not isinstance(model, StochasticDiscriminationModel):
        raise ValueError("Only a Stochastic Discrimination model of classes has rulesets.")
    return model


def class_code(class_var: DiscreteVariable, value: str | int) -> int:
    """The index of a class that is given by its name or its index."""
    values = class_var.values
    if value not in values and value not in range(len(values)):
        raise ValueError(f"The class {value!r} is not a value of {class_var.name!r}.")
    return values.index(value) if isinstance(value, str) else int(value)
