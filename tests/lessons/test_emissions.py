"""Lesson 1: its workflow bears out the teacher's answers, and its script gives the same."""

import pytest
from Orange.evaluation import R2

from orangecontrib.discern.tutorials import emissions
from orangecontrib.discern.widgets.reliefcontrols import COMPACT
from tests.lessons.outputs import beating_noise, results_of
from tests.scoring_cases import by_feature
from tools.workflows import Workflow, example

SIZES = {"population (thousands)", "labour force (thousands)", "households (thousands)"}


def test_emissions(assert_prints):
    with Workflow.open(example("01-emissions")) as flow:
        relief = flow.widget("Relief")
        assert flow.messages() == {}
        assert "40 countries over 20 years" in relief.summary.text()
        assert beating_noise(flow) == {*SIZES, "GDP (billions)", "income per person", "fuel price"}
        scores = by_feature(flow.output("Relief", "Scores"), "Score")
        assert len(scores) == 18
        assert abs(scores["fuel price"]) < 0.005
        assert scores["forest (%)"] > scores["population (thousands)"]
        [easy], [honest] = (
            R2(results_of(flow, each)) for each in ("Random Rows", "Unseen Countries")
        )
        flow.remove("Random Rows")

        relief.controls.as_weka.click()
        flow.wait()
        best = flow.output("Relief", "Scores").get_column("Feature")[:2]
        assert best.tolist() == ["military spending (% GDP)", "year"]

        relief.controls.as_weka.click()
        relief.controls.selection.buttons[COMPACT].click()
        flow.wait()
        kept = {feature.name for feature in flow.output("Relief", "Features")}
        assert kept - {*SIZES} == {"GDP (billions)", "income per person", "fuel price"}
        assert kept & {*SIZES} == {"labour force (thousands)"}
        [compact] = R2(results_of(flow, "Unseen Countries"))
    assert [easy, honest, compact] == pytest.approx([0.95, 0.65, 0.65], abs=0.05)
    assert_prints(emissions, easy, honest, compact)
