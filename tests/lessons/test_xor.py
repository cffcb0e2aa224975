"""Lesson 2: its workflow bears out the teacher's answers, and its script gives the same."""

from orangecontrib.discern.tutorials import xor
from tests.lessons.outputs import beating_noise
from tests.scoring_cases import by_feature
from tools.workflows import Workflow, example


def test_xor(assert_prints):
    with Workflow.open(example("02-xor")) as flow:
        assert flow.messages() == {}
        assert beating_noise(flow) == {"dial C", "dial H", "dial E"}
        pairs = flow.output("Interactions", "Pairs")
        assert pairs.metas[pairs.get_column("Beats noise") == 1].tolist() == [["dial C", "dial H"]]
        assert flow.widget("Interactions").footnote.isHidden()
        plot = flow.widget("Scatter Plot")
        assert {plot.attr_x.name, plot.attr_y.name} == {"dial C", "dial H"}
        flow.widget("Interactions").view.selectRow(1)
        flow.wait()
        assert [plot.attr_x.name, plot.attr_y.name] == pairs.metas[1].tolist()
        ranked = flow.output("Rank", "Scores")
    gain, relief = by_feature(ranked, "Info. gain"), by_feature(ranked, "Relief")
    assert max(gain, key=gain.get) == "dial E"
    assert max(gain["dial C"], gain["dial H"]) <= gain["dial I"], "no better than a random dial"
    assert min(relief["dial C"], relief["dial H"]) > 5 * sorted(relief.values())[-3]
    assert_prints(xor, *gain.values(), *relief.values(), pairs[0]["Strength"].value)
