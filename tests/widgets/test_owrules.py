import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest

from orangecontrib.discern.rules import distinct_rules, explain, rules_table
from orangecontrib.discern.widgets.owrules import RULE_COLUMNS, OWRules
from tests.learning_cases import (
    METHODS,
    TYPED,
    TYPED_CLASS,
    covers,
    mixed,
    mixed_model,
    numeric,
    numeric_model,
    separable,
    small_learner,
    version_1,
)
from tests.widgets.learning import LearningWidgetTest, ViewerCases, cells, label_of, rendered


def listed(model):
    return distinct_rules(rules_table(model))


class TestRules(ViewerCases, LearningWidgetTest):
    WIDGET = OWRules

    def is_blank(self):
        outputs = self.output("rules"), self.output("covered_data")
        return outputs == (None, None) and not self.cells("Rule")

    def check_shows(self, widget, model, data):
        texts = listed(model).get_column("Rule")
        assert np.array_equal(self.output("rules", widget).get_column("Rule"), texts)
        widget.rule_view.selectRow(0)
        covered = covers(cells(widget.rule_view, "Rule")[0], data)
        assert np.array_equal(self.output("covered_data", widget).ids, data.ids[covered])

    def cells(self, name, role=Qt.DisplayRole):
        return cells(self.widget.rule_view, name, role)

    def click(self, row, modifier=Qt.NoModifier):
        view = self.widget.rule_view
        cell = view.visualRect(view.model().index(row, 0))
        QTest.mouseClick(view.viewport(), Qt.LeftButton, modifier, cell.center())

    def sort(self, name, order=Qt.AscendingOrder):
        self.widget.rule_view.sortByColumn([each.name for each in RULE_COLUMNS].index(name), order)

    def highlighted(self):
        rows = self.widget.rule_view.selectionModel().selectedRows(1)
        return sorted(index.data() for index in rows)

    def test_each_line_shows_what_its_printed_rule_covers(self):
        data = mixed()
        for method in METHODS:
            self.send(model=mixed_model(method))
            names = "Rule", "Class", "Class share", "Rest share"
            assert sum(map(int, self.cells("Copies"))) == mixed_model(method).n_rules
            for rule, class_name, *shares in zip(*map(self.cells, names), strict=True):
                covered, own = covers(rule, data), covers(class_name, data)
                shown = [float(share.removesuffix("%")) / 100 for share in shares]
                assert np.allclose(shown, [covered[own].mean(), covered[~own].mean()], atol=6e-4)

    def test_the_most_enriched_come_first_and_sorting_keeps_the_selection(self):
        self.send(model=mixed_model(), data=mixed())
        enrichment = [float(cell.removesuffix("%")) for cell in self.cells("Enrichment")]
        assert enrichment == sorted(enrichment, reverse=True)
        self.click(1)
        self.click(4, Qt.ShiftModifier)
        chosen, covered = self.highlighted(), self.output("covered_data")
        assert len(chosen) == 4
        for name, kind in (("Rule", str), ("Length", int)):
            self.sort(name)
            assert self.cells(name) == sorted(self.cells(name), key=kind)
            assert self.highlighted() == chosen
        assert self.output("covered_data") is covered

    def test_selected_rules_send_the_rows_that_any_or_all_cover(self):
        data = mixed(seed=1)
        self.send(model=mixed_model(), data=data)
        self.choose("class_filter", label_of("high"))
        self.click(0)
        self.click(9, Qt.ControlModifier)
        first, second = (covers(self.cells("Rule")[row], data) for row in (0, 9))
        assert np.array_equal(self.output("covered_data").ids, data.ids[first | second])
        self.widget.controls.require_all.buttons[1].click()
        assert np.array_equal(self.output("covered_data").ids, data.ids[first & second])
        self.widget.rule_view.clearSelection()
        assert self.output("covered_data") is None

    def test_filters_apply_to_the_table_and_the_outputs(self):
        self.send(model=mixed_model(), data=mixed())
        self.choose("class_filter", label_of("low"))
        self.click(0)
        self.choose("class_filter", label_of(TYPED_CLASS))
        self.choose("feature_filter", TYPED)
        expected = [
            rule["Rule"].value
            for rule in listed(mixed_model())
            if rule["Class"] == TYPED_CLASS and TYPED in rule["Rule"].value
        ]
        assert sorted(self.cells("Rule")) == sorted(expected) != []
        assert self.output("rules").get_column("Rule").tolist() == expected
        assert self.output("covered_data") is None

    def test_long_rules_wrap_and_no_column_is_out_of_sight(self):
        widget, view = self.widget, self.widget.rule_view
        widget.show()
        widget.resize(150 * view.fontMetrics().horizontalAdvance("0"), 600)
        self.send(model=mixed_model(), data=mixed()[:1])
        self.sort("Length", Qt.DescendingOrder)
        QTest.qWait(50)
        assert view.rowHeight(0) >= view.sizeHintForRow(0) >= 2 * view.fontMetrics().height()
        for each in view, widget.explanation_view.classes, widget.explanation_view.contributions:
            assert each.horizontalScrollBar().maximum() == 0
        self.send(data=mixed())
        self.sort("Length")
        QTest.qWait(50)  # for the room that the explanation leaves
        view.scrollToBottom()
        last = view.model().index(len(view.shown) - 1, 1)
        self.wait_until(lambda: view.visualRect(last).bottom() <= view.viewport().height())

    def check_contributions(self, expected):
        view, conditions = self.widget.explanation_view.contributions, expected.conditions
        assert cells(view, "Value") == conditions.get_column("Condition").tolist()
        shown = np.array(cells(view, "Contribution"), float)
        assert shown == pytest.approx(conditions.get_column("Contribution"), abs=0.006)
        assert np.array_equal(self.output("contributions").X, conditions.X)
        return float(cells(view, "Total")[-1])

    def test_one_row_is_explained_for_the_predicted_class_or_the_chosen_one(self):
        model, row, view = mixed_model(), mixed(seed=1)[4:5], self.widget.explanation_view
        self.send(model=model, data=row)
        probabilities, names = model(row[0], model.Probs), row.domain.class_var.values
        assert cells(view.classes, "Probability") == [f"{p:.3f}" for p in probabilities]
        for code in probabilities.argmax(), np.argsort(probabilities)[1]:
            if code != probabilities.argmax():
                self.choose("class_filter", label_of(names[code]))
            total = self.check_contributions(explain(model, row, class_name=names[code]))
            assert total == pytest.approx(probabilities[code], abs=6e-4)
            own = listed(model)[listed(model).get_column("Class") == code].get_column("Rule")
            assert sorted(self.cells("Rule")) == sorted(rule for rule in own if covers(rule, row))
            assert f"predicts {label_of(names[probabilities.argmax()])}" in self.report()
        assert self.widget.printed_page is not None
        self.choose("class_filter", "Predicted class")
        self.send(data=mixed())
        assert view.isHidden()
        assert self.output("contributions") is None
        assert len(self.cells("Rule")) == len(listed(model))

    def test_a_model_of_a_number_is_listed_by_its_points_and_explained(self):
        model, data = numeric_model(), numeric(seed=1)
        self.send(model=model, data=data)
        self.check_shows(self.widget, model, data)
        points = np.array(self.cells("Points"), float)
        assert (np.diff(np.abs(points)) <= 0).all()
        assert points.min() < 0 < points.max()
        self.send(data=data[:1], background=numeric())
        total = self.check_contributions(explain(model, data[0], background=numeric()))
        assert total == pytest.approx(model(data[0]), abs=0.006)
        assert f"base rate of {model(numeric()).mean():.2f}" in self.report()

    def test_a_model_of_format_1_asks_for_a_background(self):
        model, rows = version_1()
        self.send(model=model, data=rows[:1])
        assert self.widget.Warning.needs_background.is_shown()
        assert self.cells("Rule")
        assert "The model predicts" in self.report()
        self.send(background=rows)
        assert not self.widget.Warning.active
        self.check_contributions(explain(model, rows[0], background=rows))

    def test_a_single_ruleset_explains_the_other_class_too(self):
        data = separable()
        model = small_learner("classic", target_class="b")(data)
        self.send(model=model, data=data[model(data) == 0][:1])
        assert "predicts y = a" in rendered(self.widget.explanation_view.label.text())
        assert set(self.cells("Class")) == {"y = b"}

    def test_the_state_is_restored_but_the_selection_only_for_the_same_rules(self):
        self.send(model=mixed_model(), data=mixed())
        self.choose("feature_filter", "colour")
        self.sort("Class share", Qt.DescendingOrder)
        self.click(2)
        before = self.cells("Rule"), self.highlighted(), self.output("covered_data").ids.tolist()
        self.reopen()
        self.send(data=mixed())
        self.send(model=small_learner()(mixed()))
        after = self.cells("Rule"), self.highlighted(), self.output("covered_data").ids.tolist()
        assert after == before
        self.send(model=mixed_model("classic"))
        assert not self.highlighted()
        assert self.output("covered_data") is None

    def test_names_show_as_typed(self):
        self.send(model=mixed_model())
        self.choose("class_filter", label_of(TYPED_CLASS))
        self.choose("feature_filter", TYPED)
        rule = self.cells("Rule")[0]
        assert rendered(self.cells("Rule", Qt.ToolTipRole)[0]).split() == rule.split()
        assert rule in self.report()
        assert "<i>" not in self.widget.report_html
