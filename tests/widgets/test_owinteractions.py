from xml.etree import ElementTree

import numpy as np
import pytest
from AnyQt.QtGui import QTextDocumentFragment
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable
from Orange.widgets.tests.base import WidgetTest
from orangewidget.io import SvgFormat

from orangecontrib.discern.interactions import find_interactions
from orangecontrib.discern.widgets.owinteractions import OWInteractions
from orangecontrib.discern.widgets.pairplot import PairPlot
from orangecontrib.discern.widgets.plots import PlotView
from tools.workflows import application

LONG = 120_000  # milliseconds; the first run compiles
TYPED = "<b>a</b> & b"


def table(target_of, n_rows=600):
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, 5))
    features = [ContinuousVariable(name) for name in (TYPED, "c", "d", "e", "f")]
    y = target_of(*X.T) + random.normal(0, 0.3, n_rows)
    return Table.from_numpy(Domain(features, ContinuousVariable("y")), X, y)


TWO_PAIRS = table(lambda a, c, d, e, f: 2 * a * d + c * f + e)


class TestInteractions(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(OWInteractions)

    def send(self, data):
        self.send_signal(self.widget.Inputs.data, data, widget=self.widget)
        self.process_events(lambda: self.widget.task is None, timeout=LONG)

    def features(self):
        features = self.get_output(self.widget.Outputs.features, widget=self.widget)
        return features and [feature.name for feature in features]

    def test_it_lists_what_a_script_finds_and_sends_the_strongest(self):
        self.send(TWO_PAIRS)
        pairs, expected = self.get_output(self.widget.Outputs.pairs), find_interactions(TWO_PAIRS)
        np.testing.assert_array_equal(pairs.X, expected.to_table().X)
        assert pairs.metas[:2].tolist() == [[TYPED, "d"], ["c", "f"]]
        assert pairs.get_column("Beats noise").sum() == 2
        assert self.features() == [TYPED, "d"]
        assert self.widget.summary.text().startswith("2 pairs act together on “y”")
        assert self.widget.footnote.isHidden()

    def test_a_picked_pair_is_drawn_sent_and_saved(self):
        self.send(TWO_PAIRS)
        self.widget.view.selectRow(1)
        assert self.features() == ["c", "f"]
        assert self.widget.plot.getAxis("left").labelText == "f"
        settings = self.widget.settingsHandler.pack_data(self.widget)
        self.widget = self.create_widget(OWInteractions, stored_settings=settings)
        self.send(TWO_PAIRS)
        assert self.features() == ["c", "f"]

    def test_nothing_is_sent_for_an_additive_table(self):
        self.send(table(lambda a, c, d, e, f: a + c**2))
        assert self.features() is None
        assert self.widget.summary.text().startswith("No pair is seen")
        assert self.widget.printed_page is None
        assert self.widget.footnote.isHidden()

    def test_a_hint_stands_in_for_the_plot_until_a_near_miss_is_picked(self):
        self.send(table(lambda a, c, d, e, f: a + c**2))
        assert self.widget.picture.currentWidget().text().startswith("No pair beats noise")
        self.widget.view.selectRow(0)
        assert isinstance(self.widget.picture.currentWidget(), PlotView)

    def test_it_says_when_three_act_together(self):
        self.send(table(lambda a, c, d, e, f: np.sign(c * d * f) + 0.5 * e))
        assert not self.widget.footnote.isHidden()
        names = self.widget.footnote.text().partition(": ")[2].rstrip(".").split(", ")
        assert sorted(names) == ["c", "d", "f"]

    def test_unusable_data_clears_the_outputs(self):
        for data, message in [
            (None, None),
            (TWO_PAIRS[:, :-1], "no target"),
            (TWO_PAIRS[:0], "no rows"),
            (TWO_PAIRS[:5], "too few rows"),
            (TWO_PAIRS[:, -2:], "the data has 1"),
        ]:
            self.send(TWO_PAIRS)
            self.send(data)
            assert (
                message in str(self.widget.Error.failed)
                if message
                else not self.widget.Error.active
            )
            assert self.features() is None
            assert self.get_output(self.widget.Outputs.pairs) is None
            assert not len(self.widget.view.shown)

    @pytest.fixture(autouse=True)
    def _folder(self, tmp_path):
        self.folder = tmp_path

    def test_names_stay_text_in_the_report_and_the_image(self):
        self.send(TWO_PAIRS)
        self.widget.create_report_html()
        assert TYPED in QTextDocumentFragment.fromHtml(self.widget.report_html).toPlainText()
        SvgFormat.write(str(self.folder / "image.svg"), self.widget.printed_page)
        texts = ElementTree.parse(self.folder / "image.svg").findall(".//{*}text")
        assert {TYPED, f"{TYPED} × d", "c × f", "Mean y"} <= {each.text.strip() for each in texts}


def drawn(variables, columns, weights=None):
    application()
    plot = PairPlot()
    plot.keep_alive = PlotView(plot)
    domain = Domain(variables[:2], variables[2])
    X = np.column_stack(columns).astype(float)
    plot.draw(Table.from_numpy(domain, X[:, :2], X[:, 2], W=weights), variables[:2])
    plot.keep_alive.grab()
    return plot


def ticks(plot, side):
    return [name for _, name in plot.getAxis(side)._tickLevels[0]]


def test_cells_hold_the_weighted_means_between_the_edges_shown():
    random = np.random.default_rng(0)
    x, kind, weights = random.lognormal(size=900), random.integers(2, size=900), random.random(900)
    y = x * kind
    x[:50] = np.nan
    variables = ContinuousVariable("x"), DiscreteVariable("k", ("p", "q")), ContinuousVariable("y")
    plot = drawn(variables, (x, kind, y), weights)
    edges = [0, *map(float, ticks(plot, "bottom")), np.inf]
    assert (len(edges), ticks(plot, "left"), plot.sizes.sum()) == (7, ["p", "q"], 850)
    for row, column, mean in zip(plot.rows, plot.columns, plot.means, strict=True):
        inside = (kind == row) & (edges[column] < x) & (x <= edges[column + 1])
        assert mean == pytest.approx(np.average(y[inside], weights=weights[inside]))


def test_many_classes_share_a_cell_and_dates_are_dates():
    days, counts = np.arange(120) * 86400.0, np.arange(120) % 2
    variables = (
        TimeVariable("day", have_date=True),
        ContinuousVariable("count"),
        DiscreteVariable("y", ("a", "unused", "b", "c")),
    )
    plot = drawn(variables, (days, counts, np.where(counts, 3, np.arange(120) % 4)))
    assert ticks(plot, "bottom")[0].startswith("1970-0")
    assert ticks(plot, "left") == ["0", "1"]
    np.testing.assert_allclose(plot.shares[:, plot.rows == 1].T, [[0, 0, 1]] * 4)
    np.testing.assert_allclose(plot.shares.sum(axis=0), 1)


def test_a_feature_that_is_mostly_its_highest_value_still_has_bands():
    x = np.minimum(np.arange(500.0), 20)
    plot = drawn(tuple(map(ContinuousVariable, "abc")), (x, -x, x))
    assert plot.sizes.sum() == 500
    assert len(set(plot.columns)) == len(set(plot.rows)) == 2
