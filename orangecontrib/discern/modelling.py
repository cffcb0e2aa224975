"""Orange learners that take either kind of target."""

from typing import ClassVar

from Orange.base import Learner

from orangecontrib.discern import classification, regression, short_rules
from orangecontrib.discern.learning import RuleFitter, RuleLearner


class StochasticDiscriminationLearner(RuleFitter):
    """Learns a class or a number from many weak rules."""

    name = classification.StochasticDiscriminationLearner.name

    __fits__: ClassVar[dict[str, type[RuleLearner]]] = {
        "classification": classification.StochasticDiscriminationLearner,
        "regression": regression.StochasticDiscriminationRegressionLearner,
    }

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        """What the Parameter Fitter widget may vary. It asks before it knows the target."""
        size, length = self.get_learner(self.CLASSIFICATION).fitted_parameters
        return [size._replace(label=f"{size.label} (for classes)"), length]


class ShortRulesLearner(RuleFitter):
    """Learns a class or a number as a base score and a few short rules with points."""

    name = short_rules.ShortRulesModel.name

    __returns__ = short_rules.ShortRulesModel
    __fits__: ClassVar[dict[str, type[RuleLearner]]] = {
        "classification": short_rules.ShortRulesClassificationLearner,
        "regression": short_rules.ShortRulesRegressionLearner,
    }

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        """What the Parameter Fitter widget may vary."""
        return self.get_learner(self.CLASSIFICATION).fitted_parameters
