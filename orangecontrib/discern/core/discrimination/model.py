"""All that a classifier's fit leaves behind. No training row is kept."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.discrimination.evidence import Calibrator
from orangecontrib.discern.core.rules.replay import Spread, Stages
from orangecontrib.discern.core.rules.rules import Effort, Rules


class Model(NamedTuple):
    rules: Rules
    effort: Effort
    class_shares: np.ndarray  # (classes,)
    ruleset_classes: np.ndarray  # (rulesets,)
    spread: Spread
    summaries: list[Stages]  # of each ruleset on the training rows
    calibrator: Calibrator | None  # guided models with rules have one
    curves: np.ndarray  # (rulesets, 2, points) from `probability_curves`
