"""Short Rules as Orange learners and models. `modelling.ShortRulesLearner` takes either target."""

from typing import Any

from Orange import classification, regression
from Orange.base import Learner
from Orange.data import ContinuousVariable, DiscreteVariable

from orangecontrib.discern import core
from orangecontrib.discern.learning import (
    CONDITIONS_PER_RULE,
    RuleClassModel,
    RuleLearner,
    RuleModel,
)

HIGHEST = core.HIGHEST_FOR_SHORT_RULES


class ShortRulesModel(RuleModel):
    """A base score and a few rules with points. `scorecard.Scorecard` puts it into words."""

    name = "Short Rules"


class ShortRulesClassificationModel(ShortRulesModel, RuleClassModel):
    @staticmethod
    def estimator_type() -> Any:
        return core.ShortRulesClassifier


class ShortRulesRegressionModel(ShortRulesModel, regression.Model):
    @staticmethod
    def estimator_type() -> Any:
        return core.ShortRulesRegressor


class _ShortRulesLearner(RuleLearner):
    """It takes the parameters of the core's estimators; the domain says what is categorical."""

    name = ShortRulesModel.name

    def __init__(
        self,
        n_rules: int = 10,
        max_length: int = 3,
        random_state: int | None = 0,
        preprocessors: Any = None,
    ) -> None:
        super().__init__(preprocessors)
        self.n_rules = n_rules
        self.max_length = max_length
        self.random_state = random_state

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        """What the Parameter Fitter widget may vary."""
        return [
            self.FittedParameter("n_rules", "Rules", int, 1, HIGHEST["n_rules"]),
            CONDITIONS_PER_RULE._replace(max=HIGHEST["max_length"]),
        ]


class ShortRulesClassificationLearner(_ShortRulesLearner, classification.Learner):
    __returns__ = ShortRulesClassificationModel
    class_type = DiscreteVariable


class ShortRulesRegressionLearner(_ShortRulesLearner, regression.Learner):
    __returns__ = ShortRulesRegressionModel
    class_type = ContinuousVariable
