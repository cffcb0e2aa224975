"""Each lesson's workflow bears out the answers on its sheet, and its script gives the same."""

from xml.etree import ElementTree

import numpy as np
import pytest
from Orange.evaluation import AUC, CA, R2
from sklearn.calibration import calibration_curve

from orangecontrib.discern.rules import covered_data, rulesets_table
from orangecontrib.discern.tutorials import (
    emissions,
    forest,
    leakage,
    simulate,
    uniformity,
    weak_rules,
    xor,
)
from tests.scoring_cases import by_feature
from tests.workflows import Workflow, example, examples

SD = "Stochastic Discrimination"


@pytest.fixture
def assert_prints(capsys):
    def check(script, *figures):
        script.main()
        printed = capsys.readouterr().out
        assert [figure for figure in figures if f"{figure:.3f}" not in printed] == []

    return check


def results_of(flow, title="Test and Score"):
    return flow.output(title, "Evaluation Results")


def beating_noise(flow):
    verdicts = by_feature(flow.output("Relief", "Scores"), "Beats noise")
    return {name for name, beats in verdicts.items() if beats}


def test_the_menu_lists_the_quick_start_and_six_lessons_with_their_sheets():
    _, *lessons = examples()
    assert len(lessons) == 6
    for path in lessons:
        title = ElementTree.parse(path).getroot().get("title").removeprefix("Discern l")
        assert path.with_suffix(".md").read_text("utf-8").startswith(f"# L{title}\n")


def test_only_the_file_widgets_path_is_pickled():
    for path in examples():
        root = ElementTree.parse(path).getroot()
        names = {node.get("id"): node.get("name") for node in root.iter("node")}
        pickled = [entry for entry in root.iter("properties") if entry.get("format") != "literal"]
        assert {names[entry.get("node_id")] for entry in pickled} == {"File"}


@pytest.mark.parametrize("name", ["emissions", "xor", "noise", "islands"])
def test_the_shipped_tables_are_the_simulated_ones_and_say_so(name):
    shipped, simulated = simulate.load(name), getattr(simulate, name)()
    assert shipped.domain == simulated.domain
    np.testing.assert_allclose(shipped.X, simulated.X)
    np.testing.assert_allclose(shipped.Y, simulated.Y)
    assert shipped.attributes["Name"].startswith("Simulated")


def test_emissions(assert_prints):
    with Workflow.open(example("01-emissions")) as flow:
        assert flow.messages() == {}
        assert beating_noise(flow) == {*simulate.DRIVERS, "cars per 1,000", "income per person"}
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


def test_xor(assert_prints):
    with Workflow.open(example("02-xor")) as flow:
        assert flow.messages() == {}
        assert beating_noise(flow) == {"dial C", "dial H", "dial E"}
        plot = flow.widget("Scatter Plot")
        assert {plot.attr_x.name, plot.attr_y.name} == {"dial C", "dial H"}
        ranked = flow.output("Rank", "Scores")
    gain, relief = by_feature(ranked, "Info. gain"), by_feature(ranked, "Relief")
    assert max(gain, key=gain.get) == "dial E"
    assert max(gain["dial C"], gain["dial H"]) <= gain["dial I"], "no better than a random dial"
    assert min(relief["dial C"], relief["dial H"]) > 5 * sorted(relief.values())[-3]
    assert_prints(xor, *gain.values(), *relief.values())


def test_leakage(assert_prints):
    with Workflow.open(example("03-leakage")) as flow:
        assert list(flow.messages()) == ["Relief"]
        assert flow.widget("Relief").Warning.nothing_beats_noise.is_shown()
        (wrong,) = CA(results_of(flow, "Selected Before"))
        (right,) = CA(results_of(flow, "Selected Inside"))
    assert wrong > 0.75
    assert right == pytest.approx(0.5, abs=0.1)
    assert_prints(leakage, wrong, right)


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
