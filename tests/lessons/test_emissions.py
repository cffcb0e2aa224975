"""Lesson 1: its workflow bears out the teacher's answers, and its script gives the same."""

import numpy as np
import pytest
from Orange.evaluation import R2

from orangecontrib.discern.tutorials import (
    emissions,
)
from orangecontrib.discern.tutorials.simulate.regions import DRIVERS
from tests.lessons.outputs import beating_noise, results_of
from tests.scoring_cases import by_feature
from tools.workflows import Workflow, example


def test_emissions(assert_prints):
    with Workflow.open(example("01-emissions")) as flow:
        assert flow.messages() == {}
        assert beating_noise(flow) == {*DRIVERS, "cars per 1,000", "income per person"}
        before = R2(results_of(flow, "All Indicators"))
        after = R2(results_of(flow, "After the Cut"))
        flow.remove("After the Cut")
        flow.widget("Relief").controls.cross_validate.click()
        flow.wait()
        scores = flow.output("Relief", "Scores")
    assert len(scores) == 40
    assert scores[6]["Score"] > 0
    rank, deviation = by_feature(scores, "Mean rank"), by_feature(scores, "Rank deviation")
    close = "km per car", "fuel use (l/100 km)"
    assert np.ptp([rank[name] for name in close]) < min(deviation[name] for name in close)
    assert scores[5]["Mean rank"] <= 6
    assert [*before, *after] == pytest.approx([0.95, 0.8, 0.95, 0.95], abs=0.025)
    assert_prints(emissions, *before, *after)
