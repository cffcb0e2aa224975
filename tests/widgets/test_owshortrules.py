"""The Short Rules widget, alone and among Orange's own."""

from unittest.mock import patch

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QImage
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.data import Domain, Table

from orangecontrib.discern.comparison import compare
from orangecontrib.discern.modelling import ShortRulesLearner
from orangecontrib.discern.scorecard import Scorecard
from orangecontrib.discern.widgets.owshortrules import OWShortRules
from orangecontrib.discern.widgets.printing import FinePngFormat
from tests.learning_cases import TYPED, TYPED_CLASS, covers, mixed, numeric, ruleless, separable
from tests.widgets.learning import LearningWidgetTest, cells
from tools.workflows import Workflow


class TestShortRules(LearningWidgetTest):
    WIDGET = OWShortRules

    def setUp(self):
        super().setUp()
        self.widget.wants_cost = False

    @property
    def lines(self):
        return self.widget.card_view.lines

    def test_it_shows_what_a_script_gets(self):
        self.widget.wants_cost = True
        self.widget.controls.n_rules.setValue(4)
        learner = ShortRulesLearner(n_rules=4)
        for data, title in (mixed(), "Points by class"), (numeric(), "Points"):
            self.send(data=data)
            card = Scorecard(learner(data))
            assert cells(self.lines, "Rule") == card.rules
            assert cells(self.lines, title) == card.point_texts
            np.testing.assert_array_equal(self.output("rules").X, card.table(data).X)
        figure = compare(learner, data).table[0]["Full model"].value
        assert cells(self.widget.cost_view.measures, "Full model")[0] == f"{figure:.3f}"

    def test_selected_rules_send_their_rows_also_after_reopening(self):
        self.send(data=mixed())
        assert self.output("selected_data") is None
        self.lines.sortByColumn(0, Qt.DescendingOrder)
        self.lines.selectRow(0)
        rows = covers(cells(self.lines, "Rule")[0], mixed())
        for _ in range(2):
            assert list(self.output("selected_data").ids) == list(mixed().ids[rows])
            assert list(self.output("annotated_data").get_column("Selected")) == list(rows)
            self.reopen()
            self.send(data=mixed())
        self.send(data=None)
        for name in "model", "selected_data", "annotated_data", "rules":
            assert self.output(name) is None
        assert not len(self.lines.shown)

    def test_the_points_can_count_for_the_other_class(self):
        self.send(data=separable())
        model, points = self.output("model"), self.output("rules").get_column("Points")
        self.choose("class_name", "a")
        assert sorted(self.output("rules").get_column("Points")) == sorted(-points)
        assert "Points for y = a" in self.report()
        assert self.output("model") is model

    def test_test_data_adds_held_out_figures_without_training_rows(self):
        data, widget = separable(100), self.widget
        widget.wants_cost = True
        self.send(data=data[:60])
        model = self.output("model")
        assert "Held-out rows" not in self.output("rules").domain
        self.send(test_data=data)
        assert cells(self.lines, "Held-out rows")[0] == "40"
        assert "60" in str(widget.Warning.seen_rows)
        assert "40 held-out rows" in widget.comparison.method
        self.send(test_data=separable(seed=1).transform(Domain(data.domain.attributes[1:])))
        assert "'x0'" in str(widget.Warning.absent_features)
        assert "No held-out row" in widget.cost_view.note.text()
        self.send(test_data=Table("iris"))
        assert list(widget.Warning.active) == [widget.Warning.unrelated_test_data]
        assert self.output("model") is model

    def test_others_need_not_wait_for_the_comparison_and_its_failure_keeps_the_model(self):
        self.send(data=separable())
        with patch("orangecontrib.discern.widgets.owshortrules.compare", side_effect=MemoryError):
            self.widget.controls.wants_cost.setChecked(True)
            assert self.widget.task is not None
            assert not self.widget.isInvalidated()
            self.finish()
        assert "memory" in str(self.widget.Error.failed)
        assert self.output("model") is not None

    def test_a_table_without_rules_says_so(self):
        self.widget.wants_cost = True
        self.send(data=ruleless())
        assert self.widget.Warning.no_rules.is_shown()
        assert cells(self.lines, "Rule") == ["Base score"]
        assert "too few" in self.widget.cost_view.note.text()

    def test_the_report_the_page_and_the_clipboard_hold_the_list_as_typed(self):
        assert self.widget.printed_page is None
        self.widget.wants_cost = True
        self.send(data=mixed())
        card, report = self.widget.card, self.report()
        for text in TYPED, TYPED_CLASS, *card.rules, card.instructions, "Training share", "AUC":
            assert text in report
        QTest.keyClick(self.lines, Qt.Key_C, Qt.ControlModifier)
        assert len(QApplication.clipboard().text().splitlines()) == 1 + len(card.rules)
        assert card.point_texts[1] in QApplication.clipboard().text()


def test_in_test_and_score_predictions_and_a_saved_model(tmp_path):
    with Workflow() as flow:
        for name in "Short Rules", "Test and Score", "Predictions", "Save Model", "Load Model":
            flow.add(name)
        flow.widget("Short Rules").wants_cost = False
        for target in "Test and Score", "Predictions", "Save Model":
            links = flow.scheme.propose_links(flow.node("Short Rules"), flow.node(target))
            assert links[0][0].name in ("Learner", "Model")
            assert all(weight < links[0][2] for *_, weight in links[1:])
        flow.link("Short Rules", "Learner", "Test and Score", "Learner")
        flow.link("Short Rules", "Model", "Save Model", "Model")
        flow.link("Load Model", "Model", "Predictions", "Predictors")
        for file in "iris.tab", "housing.tab":
            flow.add_file("File", (0, 0), file)
            for name in "Short Rules", "Test and Score", "Predictions":
                flow.link("File", "Data", name, "Data")
            flow.wait()
            saver, loader = flow.widget("Save Model"), flow.widget("Load Model")
            saver.filename = str(tmp_path / f"{file}.pkcls")
            saver.do_save()
            loader.add_path(saver.filename)
            loader.open_file()
            flow.wait()
            assert flow.messages("Error") == {}
            data, model = flow.output("File", "Data"), flow.output("Short Rules", "Model")
            predicted = flow.output("Predictions", "Evaluation Results").predicted[0]
            np.testing.assert_array_equal(predicted, model(data))
            results = flow.output("Test and Score", "Evaluation Results")
            assert np.corrcoef(results.predicted[0], results.actual)[0, 1] > 0.8
            FinePngFormat.write(str(tmp_path / "list.png"), flow.widget("Short Rules").printed_page)
            assert not QImage(str(tmp_path / "list.png")).isNull()
            flow.remove("File")
