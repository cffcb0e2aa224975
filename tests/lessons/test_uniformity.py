"""Lesson 5: its workflow bears out the teacher's answers, and its script gives the same."""

import numpy as np
import pytest
from Orange.evaluation import CA

from orangecontrib.discern.rules import rulesets_table
from orangecontrib.discern.tutorials import uniformity
from tests.lessons.outputs import results_of
from tools.workflows import Workflow, example


def small_island_found(flow, strategy):
    points = flow.widget("Map").data
    small = (points.Y == 1) & (np.hypot(*(points.X - 19).T) < 20)
    return points.get_column(strategy)[small].mean()


def test_uniformity(assert_prints):
    with Workflow.open(example("05-uniformity")) as flow:
        assert flow.messages() == {}
        results = results_of(flow)
        accuracy = dict(zip(results.learner_names, CA(results), strict=True))
        rulesets = {name: rulesets_table(flow.output(name, "Model"))[0] for name in accuracy}
        spread = {name: ruleset["Uniformity"].value for name, ruleset in rulesets.items()}
        assert small_island_found(flow, "Batch") > 0.9
        for lax in "None", "Fixed", "Annealing", "Increasing":
            assert small_island_found(flow, lax) < 0.1

        fixed = flow.widget("Fixed")
        fixed.controls.uniformity_threshold.setValue(0.02)
        flow.wait()
        assert small_island_found(flow, "Fixed") > 0.5
        fixed.controls.uniformity_threshold.setValue(0)
        flow.wait()
        assert fixed.Warning.no_rules.is_shown()
    assert spread["Batch"] < spread["None"] / 5
    assert accuracy["Batch"] == pytest.approx(accuracy["None"], abs=0.05)
    assert min(spread, key=spread.get) == min(accuracy, key=accuracy.get) == "Decreasing"
    assert max(rulesets, key=lambda name: rulesets[name]["Generated"].value) == "Decreasing"
    assert_prints(uniformity, *accuracy.values(), *spread.values())
