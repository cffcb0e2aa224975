import ast
import json
import threading
from unittest.mock import patch

import numpy as np
import pytest
from AnyQt.QtCore import QEvent, QItemSelectionModel, QModelIndex, Qt
from AnyQt.QtGui import QTextDocumentFragment
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.classification import KNNLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.evaluation import CA
from Orange.regression import MeanLearner
from Orange.widgets.data.owfile import OWFile
from Orange.widgets.data.owrank import OWRank
from Orange.widgets.evaluate.owtestandscore import OWTestAndScore
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.tests.utils import simulate
from Orange.widgets.utils.filedialogs import RecentPath

from orangecontrib.discern import ranker
from orangecontrib.discern.ranking import Ranking
from orangecontrib.discern.score import ReliefScorer
from orangecontrib.discern.tutorials.simulate import emissions
from orangecontrib.discern.widgets import owrelief
from orangecontrib.discern.widgets.colours import NEGATIVE, POSITIVE
from orangecontrib.discern.widgets.owrelief import OWRelief
from orangecontrib.discern.widgets.rankingtable import COLUMNS
from orangecontrib.discern.widgets.reliefcontrols import BEATS_NOISE as AUTOMATIC
from orangecontrib.discern.widgets.reliefcontrols import BEST_N, COMPACT, MANUAL, THRESHOLD
from orangecontrib.discern.widgets.resultmodel import BarRole
from tests.scoring_cases import ScoringCases, by_feature, noise, same, xor

FEATURE, SCORE, DIRECTION, GAPS, BEATS_NOISE, MATTERS, P_VALUE, STAND_IN, _, MEAN_RANK = range(
    1, len(COLUMNS)
)
LONG = 60_000  # milliseconds; the first fit compiles


def rendered(html):
    return QTextDocumentFragment.fromHtml(html).toPlainText()


class ReliefTest(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(OWRelief)

    def start_with(self, **settings):
        self.widget = self.create_widget(OWRelief, stored_settings=settings)

    def send(self, data):
        self.send_signal(self.widget.Inputs.data, data)
        self.finish()

    def finish(self):
        self.wait_until_finished(timeout=LONG)

    def output(self, name):
        return self.get_output(getattr(self.widget.Outputs, name), wait=LONG)

    def results(self):
        """The outputs that depend on the data, as they stand at this moment."""
        sent = self.signal_manager.outputs
        return [
            sent.get((self.widget, name))
            for name in ("Reduced Data", "Data with Folds", "Scores", "Features")
        ]

    def selected(self):
        return [feature.name for feature in self.output("features") or ()]

    def report(self):
        self.widget.create_report_html()
        return rendered(self.widget.report_html)

    def choose(self, selection):
        self.widget.controls.selection.buttons[selection].click()

    def cells(self, column, role=Qt.DisplayRole):
        model = self.widget.view.model()
        return [model.index(row, column).data(role) for row in range(model.rowCount())]

    def highlighted(self):
        rows = self.widget.view.selectionModel().selectedRows(FEATURE)
        return sorted(index.data() for index in rows)

    def click(self, name, modifier=Qt.NoModifier):
        view = self.widget.view
        cell = view.visualRect(view.model().index(self.cells(FEATURE).index(name), FEATURE))
        QTest.mouseClick(view.viewport(), Qt.LeftButton, modifier, cell.center())


class TestEdgeCases(ScoringCases, ReliefTest):
    def scores_table(self, data, n_neighbors=10):
        self.choose(BEST_N)
        self.widget.controls.n_best.setValue(99)
        self.widget.controls.n_neighbors.setValue(n_neighbors)
        self.send(data)
        return self.output("scores")

    def refusal(self, data):
        self.send(xor())
        assert not self.widget.Error.active
        self.send(data)
        assert self.results() == [None] * 4
        assert self.cells(FEATURE) == []
        return str(self.widget.Error.failed)

    def test_left_out_rows_and_infinite_values_are_counted(self):
        data = noise(8)
        with data.unlocked():
            data.X[0, :3] = np.inf
            data.Y[6:] = np.nan
        self.send(data)
        assert str(self.widget.Warning.left_out).startswith("2 rows left out")
        assert str(self.widget.Warning.infinite).startswith("3 infinite values")
        assert "6 rows (2 left out)" in self.widget.summary.text()
        self.send(xor())
        assert not self.widget.Warning.active


class TestSelecting(ReliefTest):
    def test_by_default_it_keeps_what_beats_noise(self):
        data = xor()
        self.send(data)
        assert sorted(self.selected()) == self.highlighted() == ["x0", "x1"]
        assert self.cells(BEATS_NOISE) == ["yes"] * 2 + ["no"] * 3
        reduced = self.output("reduced_data")
        assert [feature.name for feature in reduced.domain.attributes] == self.selected()
        assert reduced.domain.class_var == data.domain.class_var
        script = ReliefScorer(n_features_to_select="auto").score_table(data)
        assert self.output("scores").domain == script.domain
        same(self.output("scores").X, script.X)

    def test_it_names_the_algorithm(self):
        self.send(Table("iris"))
        assert self.widget.summary.text().startswith("ReliefF for the categorical target “iris”")
        self.send(Table("housing"))
        assert self.widget.summary.text().startswith("RReliefF for the numeric target “MEDV”")

    def test_it_says_when_nothing_beats_noise(self):
        self.send(noise())
        assert self.widget.Warning.nothing_beats_noise.is_shown()
        assert self.output("reduced_data") is None
        assert len(self.output("scores")) == 8
        assert "no Reduced Data" in str(self.widget.Warning.nothing_selected)
        assert self.output("data_with_folds").X.shape[1] == 8

    def test_the_best_ranked_are_real_features_first(self):
        data = xor(300, columns=6)
        with data.unlocked():
            data.X[0, :2] = 1e9
        self.start_with(selection=BEST_N, n_best=2, test_noise=False)
        self.send(data)
        assert sorted(self.selected()) == sorted(self.cells(FEATURE)[:2]) == ["x0", "x1"]
        assert self.cells(BEATS_NOISE) == ["yes"] * 2 + ["no"] * 4

    def test_a_compact_set_names_what_stands_in_for_a_dropped_copy(self):
        data = xor(1000, columns=4)
        data = data.add_column(ContinuousVariable("mirror"), 1 - data.X[:, 0])
        self.send(data)
        assert self.widget.view.isColumnHidden(STAND_IN)
        self.choose(COMPACT)
        [kept] = set(self.selected()) - {"x1"}
        [dropped] = {"x0", "mirror"} - {kept}
        stand_ins = dict(zip(self.cells(FEATURE), self.cells(STAND_IN), strict=True))
        assert {name: other for name, other in stand_ins.items() if other} == {dropped: kept}
        assert self.output("preprocessor").n_features_to_select == "compact"
        assert "a compact set" in self.report()

    def test_changing_the_selection_does_not_score_again(self):
        self.send(xor())
        ranked, scorer = self.cells(FEATURE), self.output("scorer")
        with patch.object(self.widget, "start") as start:
            self.widget.controls.n_best.setValue(3)
            assert self.selected() == ranked[:3]
            self.widget.controls.threshold.setValue(0.05)
            assert self.widget.selection == THRESHOLD
            assert self.selected() == ranked[:2]
            self.widget.controls.threshold.setValue(0.9)
            assert self.widget.Warning.nothing_selected.is_shown()
            self.click(ranked[4])
            assert self.selected() == ranked[4:]
            self.choose(AUTOMATIC)
            assert self.selected() == ranked[:2]
        start.assert_not_called()
        assert self.output("scorer") is scorer

    def test_the_checks_run_when_asked_for_and_keep_the_scores(self):
        self.start_with(selection=MANUAL, test_noise=False)
        self.send(xor())
        scores = self.widget.ranking.scores
        assert self.widget.view.isColumnHidden(P_VALUE)
        assert "p-value" not in self.output("scores").domain
        self.choose(AUTOMATIC)
        assert sorted(self.selected()) == ["x0", "x1"]
        self.widget.controls.cross_validate.click()
        self.widget.controls.n_folds.setValue(3)
        script = ReliefScorer(n_features_to_select="auto").score_table(xor(), n_folds=3)
        same(self.output("scores").X, script.X)
        assert not self.widget.view.isColumnHidden(MEAN_RANK)
        self.widget.controls.cross_validate.click()
        assert "Mean rank" not in self.output("scores").domain
        assert self.widget.ranking.scores is scores

    def test_every_scoring_control_reaches_the_scores_and_the_scorer(self):
        data, controls, parameters = xor(columns=12), self.widget.controls, {}
        self.send(data)
        for change, effect in (
            (lambda: controls.n_neighbors.setValue(4), {"n_neighbors": 4}),
            (controls.weight_by_rank.click, {"sigma": 2}),
            (lambda: controls.sigma.setValue(1.5), {"sigma": 1.5}),
            (controls.rank_scaling.click, {"scaling": "rank"}),
            (controls.sample_rows.click, {"n_samples": 1000}),
            (lambda: controls.n_samples.setValue(50), {"n_samples": 50}),
            (lambda: controls.seed.setValue(7), {"random_state": 7}),
            (controls.use_turf.click, {"turf_keep": 10}),
            (lambda: controls.turf_keep.setValue(3), {"turf_keep": 3}),
            (controls.adaptive.click, {"n_neighbors": "adaptive", "sigma": None}),
        ):
            change()
            parameters |= effect
            expected = ReliefScorer(**parameters)(data)
            same(self.output("scorer")(data), expected)
            same(np.sort(self.output("scores").get_column("Score")), np.sort(expected))

    def test_sorting_and_filtering_leave_the_selection_alone(self):
        self.send(xor(columns=12))
        sent = self.output("reduced_data")
        self.widget.view.sortByColumn(SCORE, Qt.AscendingOrder)
        assert sorted(self.cells(FEATURE)[-2:]) == self.highlighted() == ["x0", "x1"]
        self.widget.view.sortByColumn(FEATURE, Qt.DescendingOrder)
        self.widget.panel.name_filter.setText("X1")
        assert self.cells(FEATURE) == ["x11", "x10", "x1"]
        assert self.highlighted() == ["x1"]
        self.widget.panel.name_filter.setText("no such name")
        assert self.cells(FEATURE) == []
        assert self.output("reduced_data") is sent
        assert self.widget.selection == AUTOMATIC

    def test_picking_among_filtered_rows_keeps_the_hidden_ones(self):
        self.send(xor(columns=12))
        self.widget.panel.name_filter.setText("x1")
        self.click("x11", Qt.ControlModifier)
        assert sorted(self.selected()) == ["x0", "x1", "x11"]
        assert self.output("preprocessor").n_features_to_select == 3
        assert self.widget.Information.manual_preprocessor.is_shown()

    def test_a_hand_made_selection_is_saved_in_plain_types_and_outlives_other_data(self):
        self.send(xor())
        self.click("x3")
        self.click("x0", Qt.ControlModifier)
        self.send(Table("iris"))
        assert self.selected() == []
        saved = ast.literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget)))
        assert saved["__version__"] == 2
        self.start_with(**saved)
        self.send(xor(columns=7))
        assert self.widget.selection == MANUAL
        assert self.selected() == self.highlighted() == ["x0", "x3"]

    def test_without_automatic_apply_only_new_data_is_sent_at_once(self):
        self.start_with(auto_apply=False)
        self.send(xor())
        sent = self.output("scores")
        self.widget.controls.n_best.setValue(4)
        self.widget.controls.n_neighbors.setValue(3)
        assert self.output("scores") is sent
        self.widget.controls.n_neighbors.setValue(5)
        self.widget.commit.now()  # while it is still scoring
        assert len(self.selected()) == 4
        assert self.output("scorer").n_neighbors == 5

    def test_removing_the_data_clears_all_but_the_methods(self):
        self.send(noise())
        self.send(None)
        assert self.results() == [None] * 4
        assert not self.widget.Warning.active
        assert self.output("preprocessor").n_features_to_select == "auto"
        assert "Settings" in self.report()


class TestShowing(ReliefTest):
    def test_long_names_give_way_before_a_column_is_out_of_sight(self):
        self.start_with(cross_validate=True, n_folds=2)
        self.widget.show()
        self.widget.resize(128 * self.widget.fontMetrics().horizontalAdvance("0"), 500)
        data = xor()
        features = [feature.renamed(feature.name * 30) for feature in data.domain.attributes]
        self.send(Table.from_numpy(Domain(features, data.domain.class_var), data.X, data.Y))
        QTest.qWait(20)
        assert not self.widget.view.isColumnHidden(MEAN_RANK)
        assert self.widget.view.horizontalScrollBar().maximum() == 0

    def test_bars_grow_from_zero_in_proportion(self):
        self.send(xor(40, columns=8))
        scores = self.output("scores").get_column("Score")
        zero, ends = np.transpose([bar[:2] for bar in self.cells(SCORE, BarRole)])
        same((ends - zero) * np.ptp(scores), scores)
        self.widget.resize(900, 540)
        image = self.widget.view.grab().toImage()
        drawn = {
            image.pixelColor(x, y).name()
            for x in range(0, image.width(), 2)
            for y in range(0, image.height(), 5)
        }
        assert {POSITIVE.name(), NEGATIVE.name()} <= drawn

    def test_names_show_as_typed(self):
        data, typed = xor(columns=2), "<b>x</b> &amp; y"
        features = [ContinuousVariable(typed), ContinuousVariable("Score")]
        domain = Domain(features, DiscreteVariable("<i>y</i>", ("a", "b")))
        self.send(Table.from_numpy(domain, data.X, data.Y))
        assert typed in self.cells(FEATURE)
        assert any(typed in rendered(tip) for tip in self.cells(SCORE, Qt.ToolTipRole))
        assert self.widget.summary.textFormat() == Qt.PlainText
        report = self.report()
        assert typed in report
        assert "<i>y</i>" in report

    def test_the_report_holds_every_column_and_warning(self):
        self.start_with(cross_validate=True, n_folds=3)
        self.send(noise(columns=120))
        report = self.report()
        for column in self.widget.view.wanted_widths:
            assert self.cells(column)[0] in report
        assert "No feature beats noise" in report
        assert "The best 100" in report

    def test_twenty_thousand_features_are_selected_sorted_and_picked(self):
        self.start_with(selection=BEST_N, n_best=10_000, test_noise=False, as_weka=True)
        self.send(noise(20, 20_000))
        self.widget.view.sortByColumn(FEATURE, Qt.AscendingOrder)
        best = set(self.selected())
        first = self.widget.view.model().index(0, FEATURE)
        self.widget.view.selectionModel().select(
            first, QItemSelectionModel.Toggle | QItemSelectionModel.Rows
        )
        assert set(self.selected()) == best ^ {"x0"}


class TestDrawing(ReliefTest):
    def drawn(self):
        return self.widget.panel.plot.getAxis("bottom").title

    def test_the_best_feature_is_drawn_until_another_is_clicked_or_chosen(self):
        self.send(Table("housing"))
        assert self.drawn().startswith(self.cells(FEATURE)[0])
        sent = self.output("reduced_data")
        simulate.combobox_activate_item(self.widget.controls.drawn_name, "RM")
        assert self.drawn() == "RM"
        assert "the target rises" in self.widget.panel.findings.text()
        assert self.output("reduced_data") is sent
        self.click("LSTAT")
        assert [self.drawn()] == self.selected() == ["LSTAT"]
        directions = dict(zip(self.cells(FEATURE), self.cells(DIRECTION), strict=True))
        assert (directions["RM"], directions["LSTAT"]) == ("↗ rises", "↘ falls")
        self.send(None)
        assert self.drawn() == ""

    def test_save_image_has_the_names_and_unless_it_is_closed_the_plot(self):
        assert self.widget.printed_page is None
        self.send(Table("iris"))
        bars, plot = self.widget.plots_for_paper()
        assert [name for _, name in bars.getAxis("left")._tickLevels[0]] == self.cells(FEATURE)
        assert plot.getAxis("left").title == "iris"
        self.widget.show()
        self.widget.panel.setSizes([1, 0])
        assert len(self.widget.plots_for_paper()) == 1

    def test_ctrl_c_copies_the_selected_rows_and_not_the_image(self):
        self.send(xor())
        self.widget.show()
        self.widget.activateWindow()
        QTest.qWaitForWindowActive(self.widget)
        QTest.keyClick(self.widget.windowHandle(), Qt.Key_C, Qt.ControlModifier)
        lines = QApplication.clipboard().text().splitlines()
        QApplication.clipboard().clear()
        assert [line.split("\t")[1] for line in lines] == ["Feature", *self.selected()]


class TestRealTables(ReliefTest):
    def test_a_panel_is_described_and_its_unit_and_time_are_not_ranked(self):
        self.send(emissions(400))
        assert "400 rows: 20 countries over 20 years." in self.widget.summary.text()
        assert self.widget.controls.unit.currentText() == "Automatic (country)"
        assert "year" not in self.cells(FEATURE)
        assert f"of {len(self.cells(FEATURE))} features" in self.widget.summary.text()
        matters = dict(zip(self.cells(FEATURE), self.cells(MATTERS), strict=True))
        assert (matters["GDP (billions)"], matters["fuel price"]) == ("both", "within")
        gaps = dict(zip(self.cells(FEATURE), self.cells(GAPS), strict=True))
        share = np.isnan(emissions(400).get_column("Gini index")).mean()
        assert (gaps["Gini index"], gaps["median age"]) == (f"{share:.0%}", "")
        assert {meta.name for meta in self.output("reduced_data").domain.metas} >= {"year"}
        assert not self.widget.Warning.active

    def test_unit_and_time_are_corrected_and_kept_by_name(self):
        data = emissions(200)
        self.send(data)
        simulate.combobox_activate_item(self.widget.controls.unit, "country")
        simulate.combobox_activate_item(self.widget.controls.time, "None")
        self.finish()
        assert "year" in self.cells(FEATURE)
        assert "10 countries, each measured repeatedly" in self.widget.summary.text()
        self.send(xor())
        assert not self.widget.Error.active
        assert self.output("scorer").unit == "auto"
        self.start_with(**self.widget.settingsHandler.pack_data(self.widget))
        for method in self.output("scorer"), self.output("preprocessor"):
            assert (method.unit, method.time) == ("country", None)
        self.send(data)
        assert self.widget.controls.unit.currentText() == "country"

    def test_it_says_why_weka_differs_and_gives_its_order_on_request(self):
        self.send(xor())
        assert not self.widget.Information.active
        data = emissions(200)
        self.send(data)
        assert "gaps earn no score" in str(self.widget.Information.unlike_weka)
        self.widget.controls.as_weka.click()
        scores = self.output("scores").get_column("Score")
        same(scores, np.sort(ReliefScorer(as_weka=True)(data))[::-1])
        assert self.output("preprocessor").as_weka
        assert not self.widget.Information.active

    def test_numbers_read_as_text_are_named_even_if_nothing_can_be_scored(self):
        data = xor()
        cells = np.array(["n/a", *data.X[1:, 0].astype(str)], object)
        data = data.add_column(StringVariable("income"), cells, to_metas=True)
        for table in data, data.transform(Domain(data.domain.attributes, None, data.domain.metas)):
            self.send(table)
            assert "“income” as text, because of cells such as “n/a”" in str(
                self.widget.Warning.misread
            )
        self.send(xor())
        assert not self.widget.Warning.active

    def test_settings_of_version_1_open_with_the_new_defaults(self):
        self.start_with(__version__=1, selection=3, picked_names=["fuel price"], n_neighbors=4)
        self.send(emissions(200))
        assert self.selected() == ["fuel price"]
        scorer = self.output("scorer")
        assert (scorer.n_neighbors, scorer.unit, scorer.as_weka) == (4, "auto", False)


class TestWhileBusy(ReliefTest):
    def hold_next_run(self):
        """Send data whose run stands still after its first provisional scores."""
        self.release, self.ended = threading.Event(), threading.Event()
        self.addCleanup(self.release.set)
        rank_features = owrelief.rank_features

        def held(*arguments, on_partial):
            try:
                self.outcome = rank_features(
                    *arguments, lambda partial: (on_partial(partial), self.release.wait(60))
                )
                return self.outcome
            finally:
                self.ended.set()

        self.outcome = None
        with (
            patch.object(owrelief, "rank_features", held),
            patch.object(ranker, "SECONDS_BETWEEN_PARTIALS", 0),
        ):
            self.send_signal(self.widget.Inputs.data, xor(6000))
            self.process_events(lambda: self.widget.ranking is not None, timeout=LONG)

    def assert_cancelled(self):
        self.release.set()
        assert self.ended.wait(60)
        assert self.outcome is None

    def test_provisional_scores_are_marked_and_nothing_is_sent(self):
        self.send(Table("iris"))
        self.hold_next_run()
        assert "Provisional" in self.widget.summary.text()
        assert all(font.italic() for font in self.cells(SCORE, Qt.FontRole))
        self.click("x3")
        self.widget.controls.n_best.setValue(2)
        assert self.widget.isInvalidated()
        assert self.results() == [None] * 4
        self.release.set()
        assert sorted(self.selected()) == ["x0", "x1"]
        assert self.output("scores") is not None
        assert "Provisional" not in self.widget.summary.text()

    def test_new_data_cancels_the_run(self):
        self.hold_next_run()
        self.send_signal(self.widget.Inputs.data, Table("iris"))
        self.assert_cancelled()
        assert "petal width" in self.selected()

    def test_stop_cancels_and_resume_finishes(self):
        self.hold_next_run()
        self.widget.stop_button.click()
        self.assert_cancelled()
        self.widget.controls.n_best.setValue(2)
        assert not self.widget.isInvalidated()
        assert self.widget.Warning.stopped.is_shown()
        assert self.results() == [None] * 4
        self.widget.stop_button.click()
        assert sorted(self.selected()) == ["x0", "x1"]
        assert self.widget.stop_button.isHidden()

    def test_a_busy_widget_is_deleted_without_waiting(self):
        self.hold_next_run()
        self.widgets.remove(self.widget)
        self.widget.onDeleteWidget()
        self.widget.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
        assert not self.ended.is_set()
        self.assert_cancelled()

    def test_after_rapid_changes_in_two_widgets_only_the_last_shows(self):
        generator = np.random.default_rng(0)
        tables = [xor(3000), Table("housing"), None, xor()[:1], Table("zoo")]
        widgets = [self.widget, self.create_widget(OWRelief)]
        for _ in range(40):
            widget = widgets[generator.integers(2)]
            self.send_signal(widget.Inputs.data, tables[generator.integers(5)], widget=widget)
            widget.controls.n_neighbors.setValue(int(generator.integers(1, 9)))
            QTest.qWait(int(generator.integers(8)))
        for widget, data in zip(widgets, tables[1::3], strict=True):
            self.send_signal(widget.Inputs.data, data, widget=widget)
        for self.widget, data in zip(widgets, tables[1::3], strict=True):
            script = ReliefScorer(n_neighbors=self.widget.n_neighbors, n_features_to_select="auto")
            same(self.output("scores").X, script.score_table(data).X)
            assert not self.widget.Error.active


class TestWithOrangesWidgets(ReliefTest):
    @pytest.fixture(autouse=True)
    def _keep_request(self, request):
        self.request = request

    def test_rank_shows_the_same_scores(self):
        data, rank = Table("housing"), self.create_widget(OWRank)
        self.widget.controls.n_neighbors.setValue(4)
        self.send(data)
        self.send_signal(rank.Inputs.scorer, self.output("scorer"), 1, widget=rank)
        self.send_signal(rank.Inputs.data, data, widget=rank)
        in_rank = self.get_output(rank.Outputs.scores, widget=rank, wait=LONG)
        assert by_feature(in_rank, "Relief") == by_feature(self.output("scores"), "Score")

    def accuracy(self, data, preprocessor=None):
        tester = self.create_widget(OWTestAndScore)
        self.send_signal(tester.Inputs.preprocessor, preprocessor, widget=tester)
        self.send_signal(tester.Inputs.learner, KNNLearner(), 1, widget=tester)
        self.send_signal(tester.Inputs.train_data, data, widget=tester)
        results = self.get_output(tester.Outputs.evaluations_results, widget=tester, wait=LONG)
        assert not any(results.failed)
        return CA(results)[0]

    def test_on_noise_the_preprocessor_stays_at_chance_where_reduced_data_leaks(self):
        data = noise(60, 1000)
        assert self.accuracy(data, self.output("preprocessor")) < 0.65
        self.widget.controls.n_best.setValue(20)
        self.send(data)
        assert self.accuracy(data, self.output("preprocessor")) < 0.65
        assert self.accuracy(self.output("reduced_data")) > 0.75

    def test_the_preprocessor_finds_real_features_in_each_fold(self):
        data = xor(300, columns=10)
        assert self.accuracy(data, self.output("preprocessor")) > 0.9 > self.accuracy(data)

    def test_test_and_score_holds_out_whole_countries_and_the_preprocessor_sees_them(self):
        self.send(emissions(240))
        data, tester, seen = self.output("data_with_folds"), self.create_widget(OWTestAndScore), []
        reduce = Ranking.reduce

        def watched(ranking, *arguments):
            seen.append(ranking.dependence)
            return reduce(ranking, *arguments)

        self.send_signal(tester.Inputs.train_data, data, widget=tester)
        tester.controls.resampling.buttons[OWTestAndScore.FeatureFold].click()
        self.send_signal(tester.Inputs.preprocessor, self.output("preprocessor"), widget=tester)
        with patch.object(Ranking, "reduce", watched):
            self.send_signal(tester.Inputs.learner, MeanLearner(), 1, widget=tester)
            results = self.get_output(tester.Outputs.evaluations_results, widget=tester, wait=LONG)
        countries = data.get_column("country")[results.row_indices]
        held_out = [set(countries[fold]) for fold in results.folds]
        assert sum(map(len, held_out)) == 12
        assert [(each.unit, each.time, each.n_units) for each in seen] == [
            ("country", "year", 12 - len(fold)) for fold in held_out
        ]
        self.widget.controls.n_best.setValue(2)
        assert self.output("data_with_folds") is data

    def test_the_analyst_opens_her_file_picks_the_target_and_changes_nothing(self):
        path = self.request.getfixturevalue("shared") / "panels" / "road-emissions.csv"
        self.send(self.read_with_file_widget(path, "road_co2_kt"))
        assert "43 countries over 31 years" in self.widget.summary.text()
        assert {"population", "gdp_usd"} <= set(self.selected()[:3])
        assert not self.widget.Warning.active

    def read_with_file_widget(self, path, target):
        file = self.create_widget(OWFile, {"recent_paths": [RecentPath(str(path), None, None)]})
        file.load_data()
        roles = file.domain_editor.model()
        for row in range(roles.rowCount(QModelIndex())):
            if roles.index(row, 0).data() == target:
                roles.setData(roles.index(row, 2), "target", Qt.EditRole)
            elif roles.index(row, 2).data() == "target":
                roles.setData(roles.index(row, 2), "feature", Qt.EditRole)
        file.apply_button.click()
        return self.get_output(file.Outputs.data, widget=file)

    def test_wekas_files_show_wekas_scores(self):
        folder = self.request.getfixturevalue("shared") / "weka-scores"
        cases = json.loads((folder / "expected.json").read_text("utf-8"))["cases"]
        assert len(cases) == 56
        self.start_with(selection=BEST_N, test_noise=False, as_weka=True)
        controls, tables = self.widget.controls, {}
        for case in cases:
            source, options = (folder / case["file"], case["class"]), case["options"]
            if source not in tables:
                data = self.read_with_file_widget(*source)
                # WEKA's figures are for unit weights.
                tables[source] = Table.from_numpy(data.domain, data.X, data.Y, data.metas)
            controls.n_neighbors.setValue(options["k"])
            controls.weight_by_rank.setChecked(options["weight_by_distance"])
            controls.sigma.setValue(options["sigma"] or 2)
            self.send(tables[source])
            scores = by_feature(self.output("scores"), "Score")
            expected = case.get("scores_labelled_only", case["scores"])
            assert scores.keys() == expected.keys()
            gap = max(abs(scores[name] - expected[name]) for name in expected)
            allowed = 0 if case["tie_free"] else case["shared_ties_gap"]
            assert gap == pytest.approx(allowed, rel=0.05, abs=1e-9), source
            assert self.cells(SCORE) == [f"{scores[name]:z.4f}" for name in self.cells(FEATURE)]
