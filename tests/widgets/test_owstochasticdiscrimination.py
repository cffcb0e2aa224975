import pickle
import tempfile
from pathlib import Path

import numpy as np
import pytest
from AnyQt.QtTest import QTest
from Orange.data import Table
from Orange.evaluation import AUC, R2
from Orange.preprocess import Normalize
from Orange.widgets.data.owrank import OWRank
from Orange.widgets.evaluate.owcalibrationplot import OWCalibrationPlot
from Orange.widgets.evaluate.owparameterfitter import OWParameterFitter
from Orange.widgets.evaluate.owpredictions import OWPredictions
from Orange.widgets.evaluate.owrocanalysis import OWROCAnalysis
from Orange.widgets.evaluate.owtestandscore import OWTestAndScore
from Orange.widgets.model.owloadmodel import OWLoadModel
from Orange.widgets.model.owsavemodel import OWSaveModel
from Orange.widgets.tests.base import ParameterMapping, WidgetLearnerTestMixin
from Orange.widgets.tests.utils import simulate

from orangecontrib.discern.modelling import StochasticDiscriminationLearner
from orangecontrib.discern.widgets.owstochasticdiscrimination import (
    METHODS,
    STRATEGIES,
    OWStochasticDiscrimination,
)
from orangecontrib.discern.widgets.tasks import COMPILING, Cancelled
from tests.learning_cases import (
    TYPED,
    TYPED_CLASS,
    LearningCases,
    mixed,
    numeric,
    numeric_model,
    ruleless,
    separable,
    table,
    with_values_reversed,
)
from tests.widgets.learning import LONG, LearningWidgetTest, cells, newer_model
from tools.workflows import Workflow


class LearnerTest(LearningWidgetTest):
    WIDGET = OWStochasticDiscrimination

    def fit(self, data, method="guided"):
        self.choose("method", METHODS[method])
        self.send(data=data)
        return self.output("model")


class TestAsOrangesLearners(LearnerTest, WidgetLearnerTestMixin):
    def setUp(self):
        super().setUp()
        self.init()
        controls = self.widget.controls
        self.parameters = [
            ParameterMapping(
                "rules_per_row", controls.rules_per_row, [1, 20], problem_type="classification"
            ),
            ParameterMapping("random_state", controls.random_state),
        ]

    def wait_until_stop_blocking(self, widget=None, wait=None):
        self.finish(widget)  # it never blocks


class TestEdgeCases(LearningCases, LearnerTest):
    def refusal(self, data):
        assert self.fit(separable()) is not None
        assert not self.widget.Error.active
        assert self.fit(data) is None
        assert not cells(self.widget.ruleset_view, "Class")
        [error] = self.widget.Error.active
        return str(error)


class TestForm(LearnerTest):
    def test_the_defaults_are_the_learners(self):
        assert self.output("learner").params == StochasticDiscriminationLearner().params

    def test_a_new_widget_does_not_inherit_a_lessons_weak_learner(self):
        self.choose("method", METHODS["classic"])
        self.choose("uniformity", STRATEGIES["none"])
        self.widget.saveSettings()
        fresh = self.create_widget(self.WIDGET, reset_default_settings=False)
        assert self.output("learner", fresh).params == StochasticDiscriminationLearner().params
        self.reopen()
        assert self.output("learner").params["uniformity"] == "none"

    def test_each_strategy_reaches_the_model_and_its_counts_are_shown(self):
        self.widget.controls.n_rules.setValue(40)
        self.fit(mixed(), "classic")
        for strategy, label in STRATEGIES.items():
            self.choose("uniformity", label)
            estimator, view = self.output("model").estimator, self.widget.ruleset_view
            assert estimator.uniformity == strategy
            assert cells(view, "Class") == ["risk = low", f'risk = "{TYPED_CLASS}"', "risk = high"]
            assert cells(view, "Generated") == [f"{count:,}" for count in estimator.n_generated_]
            assert cells(view, "Kept") == [f"{count:,}" for count in estimator.n_kept_]
            shown, has_rules = np.array(cells(view, "Uniformity")), estimator.n_kept_ > 0
            expected = pytest.approx(estimator.uniformity_[has_rules], rel=0.01)
            assert shown[has_rules].astype(float) == expected
            assert self.widget.controls.batch_size.isEnabled() == (strategy == "batch")

    def test_a_number_is_learned_with_the_settings_that_apply(self):
        controls, model = self.widget.controls, self.fit(numeric(), "classic")
        assert np.array_equal(model(numeric()), numeric_model()(numeric()))
        assert controls.max_length.isEnabled()
        assert not controls.method.isEnabled()
        assert f"{model.n_rules:,}" in self.widget.summary_label.text()
        assert "RMSE" in self.report()
        assert "Method" not in self.report()
        self.send(data=separable())
        assert self.output("model").estimator.method == "classic"
        assert controls.method.isEnabled()

    def test_balancing_evens_the_classes_and_is_saved(self):
        self.widget.controls.balance_classes.click()
        self.reopen()
        model = self.fit(ruleless())
        assert model(ruleless()[0], model.Probs) == pytest.approx([0.5, 0.5])
        assert "Balance classes: Yes" in self.report()

    def test_a_threshold_that_is_too_low_ends_with_a_warning(self):
        self.widget.controls.uniformity_threshold.setValue(0.001)
        self.widget.controls.n_rules.setValue(40)
        self.choose("uniformity", STRATEGIES["fixed"])
        assert self.fit(mixed(), "classic").estimator.budget_exhausted_.any()
        assert self.widget.Warning.active

    def test_rows_that_contradict_each_other_are_no_cause_for_a_warning(self):
        self.fit(Table("titanic"))
        assert not self.widget.Warning.active

    def test_no_rules_do_not_pass_for_perfect_uniformity(self):
        self.widget.controls.uniformity_threshold.setValue(0)
        self.widget.controls.n_rules.setValue(5)
        self.choose("uniformity", STRATEGIES["fixed"])
        self.fit(mixed(), "classic")
        kept, uniformity = (
            cells(self.widget.ruleset_view, name) for name in ("Kept", "Uniformity")
        )
        assert uniformity[kept.index("0")] == "–"

    def test_the_target_class_applies_only_to_classic_rules_for_two_classes(self):
        self.fit(separable(), "classic")
        self.choose("target_class", "b")
        assert self.output("model").ruleset_classes == ("b",)
        assert self.fit(separable(), "guided").ruleset_classes == ("a", "b")
        assert self.fit(separable(classes="pq"), "classic").ruleset_classes == ("p", "q")
        assert self.fit(separable(classes="abc"), "classic").ruleset_classes == ("a", "b")
        self.reopen()
        self.send(data=separable())
        assert self.output("model").ruleset_classes == ("b",)

    def test_messages_count_what_was_left_out_and_go_with_the_data(self):
        data = separable().copy()
        with data.unlocked():
            data.Y[:2], data.X[5:8, 1] = np.nan, np.inf
        self.fit(data)
        assert str(self.widget.Information.left_out).endswith(": 2.")
        assert str(self.widget.Warning.infinite).endswith(": 3.")
        self.fit(ruleless())
        assert list(self.widget.Warning.active) == [self.widget.Warning.no_rules]
        assert not list(self.widget.Information.active)

    def test_it_says_when_it_waits_for_the_compiler(self):
        self.widget.setStatusMessage(COMPILING)
        assert self.widget.Information.compiling.is_shown()
        self.fit(separable())
        assert not self.widget.Information.compiling.is_shown()

    def test_a_preprocessor_adds_to_the_default_one(self):
        data = separable().copy()
        with data.unlocked():
            data.Y[0] = np.nan
        self.send(preprocessor=Normalize(), data=data)
        assert self.output("model").domain.attributes[0].compute_value is not None
        assert not self.widget.Information.ignored_preprocessors.is_shown()

    def test_the_report_shows_names_as_typed_and_only_settings_in_use(self):
        self.widget.name_line_edit.setText(TYPED)
        self.fit(mixed())
        report = self.report()
        assert all(text in report for text in (TYPED, TYPED_CLASS, "Rules per row"))
        assert "Rules per class" not in report


class TestWhileBusy(LearnerTest):
    def start_long_fit(self):
        rng = np.random.default_rng(0)
        self.widget.controls.rules_per_row.setValue(1000)
        self.send(data=table(rng.random((50_000, 10)), rng.integers(2, size=50_000)), wait=False)
        self.wait_until(lambda: self.widget.progressBarValue > 15)
        assert self.widget.isInvalidated()
        return self.widget.task.future

    def test_new_data_cancels_the_fit(self):
        future = self.start_long_fit()
        self.send(data=ruleless())
        assert isinstance(future.exception(), Cancelled)
        assert self.output("model").domain == ruleless().domain

    def test_removing_the_widget_cancels_the_fit(self):
        future = self.start_long_fit()
        self.remove()
        self.wait_until(future.done)
        assert isinstance(future.exception(), Cancelled)

    def test_only_the_last_of_rapidly_swapped_inputs_counts(self):
        for data in [mixed(), None, separable(), Table("housing"), separable(), None] * 3:
            self.send(data=data, wait=False)
            QTest.qWait(2)
        QTest.qWait(100)
        assert self.output("model") is None
        self.send(data=separable(), wait=False)
        self.send(data=mixed())
        assert self.output("model").domain == mixed().domain
        assert not list(self.widget.Error.active)

    def test_two_at_once(self):
        second = self.create_widget(self.WIDGET)
        self.send(data=mixed(), wait=False)
        self.send(second, data=mixed(seed=1))
        for widget, data in ((self.widget, mixed()), (second, mixed(seed=1))):
            expected = StochasticDiscriminationLearner()(data).coverage(data)
            assert np.array_equal(self.output("model", widget).coverage(data), expected)


def test_a_workflow_with_all_three_widgets_reopens_as_it_was_saved(tmp_path):
    def selections(flow):
        outputs = flow.output("Coverage", "Selected Data"), flow.output("Rules", "Covered Data")
        return [rows.X.tolist() for rows in outputs]

    with Workflow() as flow:
        flow.add_file("File", (0, 0), "iris.tab")
        flow.add("Stochastic Discrimination", method="classic", n_rules=50)
        coverage, rules = flow.add("Coverage", class_name="Iris-virginica"), flow.add("Rules")
        for name in ("Stochastic Discrimination", "Coverage", "Rules"):
            flow.link("File", "Data", name, "Data")
        for name in ("Coverage", "Rules"):
            flow.link("Stochastic Discrimination", "Model", name, "Model")
        flow.wait()
        coverage.view.histogram.vb.dragged.emit(coverage.view.histogram.midpoint.value(), 1, True)
        rules.rule_view.selectRow(3)
        flow.save(tmp_path / "flow.ows")
        expected = selections(flow)
    with Workflow.open(tmp_path / "flow.ows") as flow:
        assert selections(flow) == expected
        assert not flow.messages()
        flow.widget("Stochastic Discrimination").controls.n_rules.setValue(100_000)
        future = flow.widget("Stochastic Discrimination").task.future
    assert future.cancelled() or isinstance(future.exception(), Cancelled)


class TestWithOrangesWidgets(LearnerTest):
    def setUp(self):
        super().setUp()
        self.widget.controls.rules_per_row.setValue(10)

    def other(self, kind, **inputs):
        widget = self.create_widget(kind)
        for name, value in inputs.items():
            self.send_signal(getattr(widget.Inputs, name), value, widget=widget)
        self.wait_until_finished(widget, LONG)
        return widget

    def result(self, widget, name):
        assert not list(widget.Error.active)
        return self.get_output(getattr(widget.Outputs, name), widget=widget, wait=LONG)

    def evaluate(self, data, resampling=OWTestAndScore.KFold):
        widget = self.other(OWTestAndScore, learner=self.output("learner"))
        widget.controls.resampling.buttons[resampling].click()
        self.send_signal(widget.Inputs.train_data, data, widget=widget)
        return self.result(widget, "evaluations_results")

    def test_rank_scores_by_the_learner(self):
        for data in separable(), numeric():
            rank = self.other(OWRank, data=data, scorer=self.output("learner"))
            scores = self.result(rank, "scores").get_column("Stochastic Discrimination")
            assert scores == pytest.approx(self.fit(data).estimator.feature_importances_)
            assert scores.argmax() == 0

    def test_a_model_of_a_number_is_tested_saved_loaded_and_used(self):
        assert R2(self.evaluate(numeric()))[0] > 0.5
        model = self.fit(numeric())
        predictions = self.other(OWPredictions, data=numeric(), predictors=self.reloaded(model))
        found = self.result(predictions, "annotated").get_column(model.name)
        assert found == pytest.approx(model(numeric()))

    def test_test_and_score_feeds_roc_analysis(self):
        results = self.evaluate(Table("heart_disease"))
        assert results.failed == [False]
        assert AUC(results)[0] > 0.85
        curve = self.other(OWROCAnalysis, evaluation_results=results).curve_data(1, 0).merged.points
        assert len(curve.fpr) > 20
        assert np.sum(np.diff(curve.fpr) * (curve.tpr[1:] + curve.tpr[:-1]) / 2) > 0.85

    def test_calibration_plot_gives_a_calibrated_model(self):
        data = separable(200)
        results = self.evaluate(data, resampling=OWTestAndScore.TestOnTrain)
        model = self.result(
            self.other(OWCalibrationPlot, evaluation_results=results), "calibrated_model"
        )
        assert np.mean(model(data) == data.Y) > 0.95

    def test_parameter_fitter_varies_each_parameter_and_keeps_the_preprocessor(self):
        sizes = []

        class Noting(Normalize):
            def __call__(self, data):
                sizes.append(len(data))
                return super().__call__(data)

        self.widget.controls.rules_per_row.setValue(2)
        self.send(preprocessor=Noting())
        learner = self.output("learner")
        for data in separable(), numeric(40):
            fitter = self.other(OWParameterFitter, data=data, learner=learner)
            fitter.controls.auto_commit.click()
            for parameter in learner.fitted_parameters:
                simulate.combobox_activate_item(fitter.controls.parameter_index, parameter.label)
                fitter.controls.maximum.setValue(2)
                sizes.clear()
                fitter.commit.now()
                self.finish(fitter)
                assert not list(fitter.Error.active)
                assert fitter.graph.plotItem.items
                assert sizes.count(len(data)) == 2

    def test_a_saved_and_loaded_model_gives_the_same_predictions(self):
        for method in METHODS:
            model = self.fit(mixed(), method)
            predictions = self.other(
                OWPredictions, data=with_values_reversed(mixed()), predictors=self.reloaded(model)
            )
            found = self.result(predictions, "annotated").get_column(f"{model.name} (high)")
            assert found == pytest.approx(model(mixed(), model.Probs)[:, 2])

    def test_predictions_says_that_a_loaded_model_is_newer(self):
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), "model.pkcls")
        path.write_bytes(pickle.dumps(newer_model()))
        with pytest.warns(UserWarning, match="newer version"):
            model = self.load(path)
        predictions = self.other(OWPredictions, data=mixed(), predictors=model)
        assert "newer version" in str(predictions.Error.predictor_failed)

    def reloaded(self, model):
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), "model.pkcls")
        saver = self.other(OWSaveModel, model=model)
        saver.filename = str(path)
        saver.do_save()
        assert b"note 7" not in path.read_bytes()
        return self.load(path)

    def load(self, path):
        loader = self.create_widget(OWLoadModel)
        loader.add_path(str(path))
        loader.open_file()
        return self.result(loader, "model")

    def test_explain_finds_the_decisive_feature(self):
        from orangecontrib.explain.widgets.owexplainmodel import OWExplainModel
        from orangecontrib.explain.widgets.owexplainprediction import OWExplainPrediction
        from orangecontrib.explain.widgets.owpermutationimportance import OWPermutationImportance

        data = separable(30)
        model = self.fit(data)
        for widget in (
            self.other(OWExplainModel, data=data, model=model),
            self.other(OWPermutationImportance, data=data, model=model),
            self.other(OWExplainPrediction, data=data[:1], background_data=data, model=model),
        ):
            scores = self.result(widget, "scores")
            assert scores.metas[np.abs(scores.X[:, 0]).argmax(), 0] == "x0"
