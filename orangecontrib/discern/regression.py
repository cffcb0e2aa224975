"""Stochastic Discrimination as an Orange learner and model for numbers."""

from typing import Any

from Orange.data import ContinuousVariable
from Orange.regression import Learner, Model

from orangecontrib.discern import core
from orangecontrib.discern.learning import CONDITIONS_PER_RULE, RuleLearner, RuleModel


class StochasticDiscriminationRegressionModel(RuleModel, Model):
    """Predicts a number as a trend plus the points of the rules that cover a row."""

    name = "Stochastic Discrimination"

    @staticmethod
    def estimator_type() -> Any:
        return core.StochasticDiscriminationRegressor


class StochasticDiscriminationRegressionLearner(RuleLearner, Learner):
    """Learns a number from many weak rules.

    It takes the parameters of the core's `StochasticDiscriminationRegressor`, except that the
    domain says which features are categorical.
    """

    __returns__ = StochasticDiscriminationRegressionModel
    name = StochasticDiscriminationRegressionModel.name
    class_type = ContinuousVariable

    def __init__(
        self,
        random_state: int | None = 0,
        n_jobs: int | None = -1,
        max_length: int | None = None,
        preprocessors: Any = None,
    ) -> None:
        super().__init__(preprocessors)
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.max_length = max_length

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        """What the Parameter Fitter widget may vary."""
        return [CONDITIONS_PER_RULE]
