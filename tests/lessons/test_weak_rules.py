"""Lesson 4: its workflow bears out the teacher's answers, and its script gives the same."""

import numpy as np
import pytest

from orangecontrib.discern.tutorials import (
    weak_rules,
)
from tools.workflows import Workflow, example


def test_weak_rules(assert_prints):
    with Workflow.open(example("04-weak-rules")) as flow:
        assert flow.messages() == {}
        listed = flow.output("Rules", "Rules").get_column
        enrichment = np.repeat(listed("Enrichment"), listed("Copies").astype(int))
        assert "with copies: 500" in flow.widget("Rules").info_label.text()
        curves = flow.widget("Coverage").replay.curves
    assert len(enrichment) == 500
    assert enrichment.min() > 0
    assert np.median(enrichment) < 0.1
    first, last = curves[0], curves[-1]
    assert first["Rules"] == 1
    assert last["Class mean"] - last["Rest mean"] == pytest.approx(enrichment.mean())
    assert last["Uniformity"] < first["Uniformity"] / 5
    assert first["Error"] > 0.3
    assert last["Error"] < 0.2
    assert_prints(weak_rules, np.median(enrichment), last["Uniformity"].value)
