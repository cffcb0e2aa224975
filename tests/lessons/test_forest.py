"""Lesson 6: its workflow bears out the teacher's answers, and its script gives the same."""

import numpy as np
import pytest
from Orange.evaluation import AUC, CA
from sklearn.calibration import calibration_curve

from orangecontrib.discern.comparison import compare
from orangecontrib.discern.modelling import ShortRulesLearner
from orangecontrib.discern.tutorials import forest
from tests.learning_cases import covers
from tests.lessons.outputs import results_of
from tools.example import SD
from tools.workflows import Workflow, example


def calibration_gap(actual, probabilities):
    """The mean distance of stated from observed shares, over four groups of equal size."""
    observed, stated = calibration_curve(actual, probabilities, n_bins=4, strategy="quantile")
    return np.abs(observed - stated).mean()


def test_forest(assert_prints):
    with Workflow.open(example("06-forest")) as flow:
        assert flow.messages() == {}
        results = results_of(flow)
        assert flow.widget("Calibration Plot").results is results
        patient, model = flow.output("Hold One Out", "Data Sample"), flow.output(SD, "Model")
        card = flow.widget("Short Rules").card
        (stated,) = flow.output("Predictions", "Evaluation Results").probabilities[0, :, 1]
        why = flow.widget("Rules").explanation
        cost = flow.widget("Short Rules").comparison.table[0]["Difference"]
        others = flow.output("Hold One Out", "Remaining Data")
    assert -0.04 < cost.value < 0.04
    assert compare(ShortRulesLearner(n_rules=1), others).table[0]["Difference"] < -0.1
    for measure, expected in (AUC, 0.9), (CA, 0.8):
        assert measure(results) == pytest.approx([expected] * 3, abs=0.06)
        assert np.ptp(measure(results)) < 0.05
    for probabilities in results.probabilities[:, :, 1]:
        assert calibration_gap(results.actual, probabilities) < 0.1
    applies = [True, *(covers(rule, patient)[0] for rule in card.rules[1:])]
    odds = 2 ** (card.points[applies].sum() / 10)
    assert stated == pytest.approx(odds / (1 + odds))
    assert why.prediction == model.domain.class_var.values[int(model(patient)[0])]
    contributions = why.conditions.get_column("Contribution")
    assert why.base_rate + contributions.sum() == pytest.approx(why.probability)
    assert why.conditions[0]["Condition"] == "major vessels colored = 3"
    assert (why.prediction, contributions[0] < 0) == ("0", True)
    assert_prints(forest, *CA(results), stated, why.probability)
