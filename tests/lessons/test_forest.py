"""Lesson 6: its workflow bears out the teacher's answers, and its script gives the same."""

import numpy as np
import pytest
from Orange.evaluation import AUC, CA
from sklearn.calibration import calibration_curve

from orangecontrib.discern.rules import covered_data
from orangecontrib.discern.tutorials import forest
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
        why = flow.widget("Rules").explanation
    for measure, expected in (AUC, 0.9), (CA, 0.8):
        assert measure(results) == pytest.approx([expected] * 2, abs=0.06)
        assert np.ptp(measure(results)) < 0.05
    for probabilities in results.probabilities[:, :, 1]:
        assert calibration_gap(results.actual, probabilities) < 0.1
    assert why.prediction == model.domain.class_var.values[int(model(patient)[0])]
    assert len(why.conditions) > 0
    assert len(covered_data(model, patient, why.rules.get_column("Index"), require_all=True)) == 1
    assert_prints(forest, *CA(results), why.probability)
