"""Lesson 3: its workflow bears out the teacher's answers, and its script gives the same."""

import pytest
from Orange.evaluation import CA

from orangecontrib.discern.tutorials import (
    leakage,
)
from tests.lessons.outputs import results_of
from tools.workflows import Workflow, example


def test_leakage(assert_prints):
    with Workflow.open(example("03-leakage")) as flow:
        assert list(flow.messages()) == ["Relief"]
        assert flow.widget("Relief").Warning.nothing_beats_noise.is_shown()
        (wrong,) = CA(results_of(flow, "Selected Before"))
        (right,) = CA(results_of(flow, "Selected Inside"))
    assert wrong > 0.75
    assert right == pytest.approx(0.5, abs=0.1)
    assert_prints(leakage, wrong, right)
