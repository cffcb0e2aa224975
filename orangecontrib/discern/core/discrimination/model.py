"""All that a fit leaves behind. No training row is kept."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.discrimination.evidence import Calibrator
from orangecontrib.discern.core.rules.additive import Additive
from orangecontrib.discern.core.rules.frequencies import Frequencies
from orangecontrib.discern.core.rules.replay import Spread, Stages
from orangecontrib.discern.core.rules.rules import Effort, Rules


class Findings(NamedTuple):
    """What a fit learnt that predicting does not need."""

    importances: np.ndarray  # (columns,)
    frequencies: Frequencies
    held_out_loss: float  # NaN if no rows were held out

    @classmethod
    def of(
        cls, credits: list[tuple[float, np.ndarray]], frequencies: Frequencies, loss: float
    ) -> "Findings":
        """`credits` has, for each part of a model, what it gained and how columns share that."""
        gains = sum(max(gain, 1e-9) * own / (own.sum() or 1) for gain, own in credits)
        return cls(gains / (np.sum(gains) or 1), frequencies, loss)


class RegressionModel(NamedTuple):
    additive: Additive
    bounds: np.ndarray  # the least and the greatest prediction
    findings: Findings


class Model(NamedTuple):
    """Of a classifier."""

    rules: Rules  # the enriched ones
    effort: Effort
    class_shares: np.ndarray  # (classes,)
    ruleset_classes: np.ndarray  # (rulesets,)
    spread: Spread
    summaries: list[Stages]  # of each ruleset on the training rows
    calibrator: Calibrator | None  # guided models with rules have one
    curves: np.ndarray  # (rulesets, 2, points) from `probability_curves`
    additive: Additive | None  # with a calibrator, from format 2 on
    findings: Findings | None  # from format 2 on
