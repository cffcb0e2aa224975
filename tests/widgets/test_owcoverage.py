import tempfile
from pathlib import Path

import numpy as np
import pytest
from AnyQt.QtCore import QEvent, QPointF, Qt
from AnyQt.QtGui import QColor, QImage, QMouseEvent, QPalette
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.data import Domain
from orangewidget.io import PngFormat, SvgFormat

from orangecontrib.discern.rules import find_rules, rules_table
from orangecontrib.discern.widgets.owcoverage import OWCoverage
from tests.learning_cases import (
    METHODS,
    TYPED_CLASS,
    cover_matrix,
    mixed,
    mixed_model,
    numeric,
    numeric_model,
    separable,
    small_learner,
)
from tests.widgets.learning import LearningWidgetTest, ViewerCases, label_of, rendered


class TestCoverage(ViewerCases, LearningWidgetTest):
    WIDGET = OWCoverage

    @property
    def plot(self):
        return self.widget.view.histogram

    def is_blank(self):
        outputs = self.output("selected_data"), self.output("annotated_data")
        return outputs == (None, None) and not self.plot.class_bars.isVisible()

    def check_shows(self, widget, model, data):
        annotated = self.output("annotated_data", widget)
        assert np.array_equal(annotated.ids, data.ids)
        for name, coverage in zip(model.ruleset_classes, model.coverage(data).T, strict=True):
            assert np.array_equal(annotated.get_column(f"Coverage ({name})"), coverage)
        self.check_drawn(widget, model.coverage(data)[:, 0], data.Y == 0)

    def check_drawn(self, widget, coverage, in_class):
        plot = widget.view.histogram
        for bars, mean, values in (
            (plot.class_bars, plot.class_mean, coverage[in_class]),
            (plot.rest_bars, plot.rest_mean, coverage[~in_class]),
        ):
            starts, ends, heights = (bars.opts[name] for name in ("x0", "x1", "height"))
            inside = (starts[:, None] <= values) & ((values < ends[:, None]) | (ends[:, None] == 1))
            assert heights / heights.sum() == pytest.approx(inside.mean(axis=1), abs=2e-3)
            assert mean.value() == pytest.approx(values.mean())
        assert widget.view.uniformity.dot.getData()[1] == pytest.approx(coverage[in_class].std())
        wrong = (coverage > plot.midpoint.value()) != in_class
        assert widget.view.error.dot.getData()[1] == pytest.approx(wrong.mean())
        shown = float(widget.measure_labels["Class mean"].text())
        assert shown == pytest.approx(coverage[in_class].mean(), rel=0.01)

    def point(self, plot, x, y):
        return self.widget.view.mapFromScene(plot.vb.mapViewToScene(QPointF(x, y)))

    def show(self):
        self.widget.show()
        for _ in range(3):  # each painting may change the layout for the next
            QTest.qWait(5)
            self.widget.grab()
        return self.widget.view.viewport()

    def select(self, low, high):
        self.plot.vb.dragged.emit(low, high, True)

    def legend(self):
        return [rendered(label.text) for _, label in self.plot.key.items]

    def test_the_plots_show_the_coverage_of_the_data_or_else_of_the_training_rows(self):
        for method in METHODS:
            model = mixed_model(method)
            for data, rows in ((None, mixed()), (mixed(seed=1), mixed(seed=1))):
                self.send(model=model, data=data)
                self.choose("class_name", label_of("high"))
                self.check_drawn(self.widget, model.coverage(rows)[:, 2], rows.Y == 2)
                assert self.plot.midpoint.value() == pytest.approx(model.estimator.midpoint_[2])
                assert self.plot.probability.isVisible() == (method == "guided")
                assert (self.output("annotated_data") is None) == (data is None)

    def test_the_slider_shows_and_selects_by_the_first_printed_rules(self):
        model, data = mixed_model("classic"), mixed()
        covered = cover_matrix(rules_table(model)[find_rules(model, "low")], data)
        self.send(model=model, data=data)
        self.select(0.3, 1)
        for step in (0, 7, self.widget.slider.maximum()):
            self.widget.slider.setValue(step)
            coverage = covered[: int(self.widget.step_label.text().split()[0])].mean(axis=0)
            self.check_drawn(self.widget, coverage, data.Y == 0)
            assert np.array_equal(
                self.output("annotated_data").get_column("Selected"), coverage >= 0.3
            )

    def test_dragging_selects_a_range_and_clicking_a_bar_or_nothing(self):
        model, data = mixed_model("classic"), mixed()
        coverage = model.coverage(data)[:, 0]
        self.send(model=model, data=data)
        viewport = self.show()
        low, high = np.quantile(coverage, [0.3, 0.8])
        start, end = (self.point(self.plot, x, 0.01) for x in (high, low))
        QTest.mousePress(viewport, Qt.LeftButton, pos=start)
        for position in ((start + end) / 2, end):
            QTest.qWait(20)  # pyqtgraph drops moves that come too fast
            # Qt 5's QTest.mouseMove holds no button down.
            state = Qt.NoButton, Qt.LeftButton, Qt.NoModifier
            places = QPointF(position), QPointF(viewport.mapToGlobal(position))
            QApplication.sendEvent(viewport, QMouseEvent(QEvent.MouseMove, *places, *state))
        QTest.mouseRelease(viewport, Qt.LeftButton, pos=end)
        span = self.plot.region.getRegion()
        assert span == pytest.approx((low, high), abs=0.005)
        inside = (span[0] <= coverage) & (coverage <= span[1])
        assert np.array_equal(self.output("selected_data").ids, data.ids[inside])

        bars = self.plot.class_bars.opts
        left, right, height = (
            bars[name][bars["height"].argmax()] for name in ("x0", "x1", "height")
        )
        middle = (left + right) / 2
        QTest.mouseClick(viewport, Qt.LeftButton, pos=self.point(self.plot, middle, height / 2))
        inside = (left <= coverage) & (coverage < right)
        assert np.array_equal(self.output("selected_data").ids, data.ids[inside])
        assert f"low: {inside[data.Y == 0].mean():.1%}" in rendered(
            self.plot.tooltip_at(QPointF(middle, 0))
        )
        self.plot.vb.clicked.emit(QPointF(middle, 3 * height))
        assert self.output("selected_data") is None

    def test_clicking_a_curve_moves_to_that_number_of_rules(self):
        self.send(model=mixed_model("classic"), data=mixed())
        self.widget.view.error.vb.clicked.emit(QPointF(0, 0))
        assert self.widget.step_label.text().startswith("1 of ")
        assert "Rules: 1\n" in rendered(self.widget.view.error.tooltip_at(QPointF(0, 0)))

    def test_replay_runs_from_the_first_step_to_the_last(self):
        self.send(model=mixed_model("classic"))
        steps = []
        self.widget.slider.valueChanged.connect(steps.append)
        self.widget._player.setInterval(0)
        self.widget.play_button.click()
        self.wait_until(lambda: self.widget.play_button.text() == "Replay")
        assert steps == list(range(self.widget.slider.maximum() + 1))

    def test_the_axes_keep_still_while_the_humps_narrow_and_rise(self):
        for method in METHODS:
            self.send(model=mixed_model(method), data=mixed(seed=1))
            ranges, tallest = [], []
            for step in range(self.widget.slider.maximum() + 1):
                self.widget.slider.setValue(step)
                ranges.append([plot.vb.viewRange() for plot in self.widget.view.plots])
                tallest.append(self.plot.class_bars.opts["height"].max())
            assert all(each == ranges[0] for each in ranges)
            assert tallest[-1] > 2 * tallest[0]
            assert not self.plot.beyond.isVisible()

    def test_the_models_own_error_stands_beside_the_midpoints(self):
        model, data = mixed_model(), mixed(seed=1)
        self.send(model=model, data=data)
        error = np.mean((model(data) == 0) != (data.Y == 0))
        assert self.widget.view.error.level.value() == pytest.approx(error)
        assert f"Model's error: {error:.3g}" in self.report()
        self.send(data=None)
        assert not self.widget.view.error.level.isVisible()

    def test_a_model_of_a_number_is_sent_on_to_rules(self):
        self.send(model=mixed_model(), data=mixed())
        self.send(model=numeric_model(), data=numeric())
        assert "for classes" in str(self.widget.Warning.for_classes)
        assert self.widget.Warning.for_classes.is_shown()
        assert self.is_blank()

    def test_rows_without_a_class_can_be_selected(self):
        self.send(model=mixed_model(), data=mixed().transform(Domain(mixed().domain.attributes)))
        self.select(0, 1)
        assert len(self.output("selected_data")) == len(mixed())
        assert self.legend()[0].startswith("All rows")
        assert not self.widget.view.error.curve.isVisible()

    def test_a_class_without_rules_gets_a_message(self):
        data = separable(classes="abc").copy()
        with data.unlocked():
            data.Y[0] = 2
        self.send(model=small_learner()(data), data=data)
        self.choose("class_name", "y = c")
        assert self.widget.Warning.empty_ruleset.is_shown()
        assert len(self.output("annotated_data")) == len(data)

    def test_class_step_and_selection_are_restored_but_not_for_another_target(self):
        self.send(model=mixed_model(), data=mixed())
        self.choose("class_name", label_of("high"))
        self.widget.slider.setValue(12)
        self.select(0.05, 0.5)
        selected = self.output("selected_data")
        self.reopen()
        self.send(data=mixed())
        self.send(model=mixed_model())
        assert self.widget.slider.value() == 12
        assert np.array_equal(self.output("selected_data").ids, selected.ids)
        self.send(model=small_learner()(separable()), data=separable())
        assert self.output("selected_data") is None
        assert self.widget.slider.value() == self.widget.slider.maximum()

    def test_without_sending_automatically_a_selection_waits(self):
        self.send(model=mixed_model(), data=mixed())
        self.widget.controls.auto_send.click()
        self.select(0, 1)
        assert self.output("selected_data") is None
        self.widget.commit.now()
        assert len(self.output("selected_data")) == len(mixed())

    def test_names_show_as_typed(self):
        self.send(model=mixed_model(), data=mixed())
        self.choose("class_name", label_of(TYPED_CLASS))
        assert self.legend()[0].startswith(label_of(TYPED_CLASS))
        assert TYPED_CLASS in rendered(
            self.plot.tooltip_at(QPointF(self.plot.class_mean.value(), 0))
        )
        assert TYPED_CLASS in self.report()
        assert "<img" in self.widget.report_html

    def test_colours_follow_the_class_and_the_palette(self):
        self.send(model=mixed_model())
        self.choose("class_name", label_of("high"))
        assert (
            self.plot.class_bars.opts["pen"].color() == mixed().domain.class_var.palette.qcolors[2]
        )
        palette = self.widget.palette()
        palette.setColor(QPalette.Text, QColor("white"))
        self.widget.view.setPalette(palette)
        assert self.plot.midpoint.pen.color() == QColor("white")

    def test_saved_images_hold_all_three_plots(self):
        self.send(model=mixed_model())
        self.show()
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        SvgFormat.write(str(folder / "plots.svg"), self.widget.view)
        text = (folder / "plots.svg").read_text("utf-8")
        assert all(title in text for title in ("Density of rows", "Uniformity", "Midpoint's error"))
        PngFormat.write(str(folder / "plots.png"), self.widget.view)
        assert QImage(str(folder / "plots.png")).width() >= self.widget.view.width()
