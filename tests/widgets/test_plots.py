from xml.etree import ElementTree

import numpy as np
import pytest
from AnyQt.QtGui import QColor, QImage, QPalette
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable

from orangecontrib.discern.widgets.plots import PlotView, bar_chart, tick_text
from orangecontrib.discern.widgets.printing import PrintingMixin
from orangecontrib.discern.widgets.targetplot import BOX, MOST_GROUPS, MOST_POINTS, TargetPlot
from tools.workflows import application

NUMBER, TARGET = ContinuousVariable("x"), ContinuousVariable("y")
CATEGORY, CLASS = DiscreteVariable("x", ("a", "unused", "b")), DiscreteVariable("y", ("no", "yes"))


@pytest.fixture(autouse=True)
def _application():
    application()


def drawn(feature, x, target, y):
    plot = TargetPlot()
    view = PlotView(plot)
    plot.draw(Table.from_numpy(Domain([feature], target), np.c_[x], np.asarray(y)), feature)
    view.grab()
    plot.keep_alive = view
    return plot


def names(plot):
    return [name for _, name in plot.getAxis("left")._tickLevels[0]]


def test_numbers_are_points_and_a_running_median_of_all_rows():
    x = np.random.default_rng(0).random(20_000)
    y = 2 * x
    x[:7] = np.nan
    plot = drawn(NUMBER, x, TARGET, y)
    assert len(plot.points.data) == MOST_POINTS
    np.testing.assert_allclose(plot.medians.yData, 2 * plot.medians.xData)
    assert plot.getAxis("bottom").title == "x (7 missing; 3,000 of 19,993 rows drawn)"


def test_skewed_sizes_get_a_log_scale():
    sizes = np.random.default_rng(0).lognormal(10, 2, 200)
    plot = drawn(NUMBER, sizes, TARGET, np.arange(200.0))
    assert plot.getAxis("bottom").title == "x (log scale)"
    assert plot.getAxis("left").title == "y"
    np.testing.assert_allclose(np.sort(plot.points.data["x"]), np.sort(np.log10(sizes)))


def test_a_narrow_log_axis_has_shorter_numbers_and_keeps_the_name_before_the_notes():
    sizes = np.append(np.geomspace(500, 150_000, 4000), np.nan)
    plot = drawn(ContinuousVariable("income"), sizes, TARGET, np.arange(4001.0))
    axis, view = plot.getAxis("bottom"), plot.keep_alive
    view.show()
    for width, ticks, title in [
        (900, ["1000", "10,000", "100,000"], axis.title),
        (260, ["10³", "10⁴", "10⁵"], "income (log)"),
    ]:
        view.resize(width, 200)
        application().processEvents()
        assert [text for _, text in axis._tickLevels[0]] == ticks
        assert axis.label.toPlainText().strip() == title
    assert "1 missing" in axis.toolTip()
    view.close()


def test_a_category_on_either_side_gives_boxes():
    codes, values = np.repeat([0, 2, np.nan], 20), np.arange(60.0)
    plot = drawn(CATEGORY, codes, TARGET, values)
    assert names(plot) == ["a, n = 20", "b, n = 20", "(missing), n = 20"]
    np.testing.assert_allclose(plot.boxes[1], np.quantile(values[20:40], BOX))
    plot = drawn(NUMBER, values, CLASS, codes / 2)
    assert names(plot) == ["no, n = 20", "yes, n = 20"]


def test_two_categories_give_shares_and_rare_values_are_lumped():
    plot = drawn(CATEGORY, [0, 0, 0, 0, 2], CLASS, [0, 1, 1, 1, 0])
    assert plot.shares.tolist() == [[25, 75], [100, 0]]
    many = DiscreteVariable("x", [f"v{code}" for code in range(500)])
    plot = drawn(many, np.arange(1000) % 500, CLASS, np.arange(1000) % 2)
    assert len(names(plot)) == MOST_GROUPS
    assert names(plot)[-1].startswith("(491 others)")


@pytest.mark.parametrize("target", [TARGET, CLASS])
@pytest.mark.parametrize(
    ("feature", "x"),
    [
        (NUMBER, [np.nan] * 4),
        (CATEGORY, [np.nan] * 4),
        (NUMBER, [3] * 4),
        (NUMBER, [1e18] * 4),
        (NUMBER, [1, np.inf, -1e300, 1e300]),
        (NUMBER, [1e-30, 2e-30, 3e-30, 0]),
        (TimeVariable("x", have_date=True), [0, 1e8, 1e9, np.nan]),
    ],
)
def test_odd_columns_are_drawn_without_error(feature, x, target):
    plot = drawn(feature, x, target, [0, 1, 0, 1])
    assert plot.getAxis("bottom").title.startswith("x")


def test_ticks_read_as_in_print():
    values = 1990, 25_000, 2e9, 0.1 + 0.2, -0.0
    assert list(map(tick_text, values)) == ["1990", "25,000", "2×10⁹", "0.3", "0"]
    assert [tick_text(value, beside=1e6) for value in (0, 5e5)] == ["0", "0.5×10⁶"]


def test_saved_images_have_whole_names_in_black_on_white_under_a_dark_theme(tmp_path):
    typed = "<b>a</b> & " + "a long name " * 10 + "end"

    class Widget(PrintingMixin):
        def plots_for_paper(self):
            return [bar_chart([typed, "b"], np.array([0.2, -0.1]), "<i>Score</i>" + 20 * " wide")]

    light = application().palette()
    application().setPalette(QPalette(QColor("#333"), QColor("#333")))
    try:
        for writer in Widget.graph_writers:
            writer.write(str(tmp_path / f"image{writer.EXTENSIONS[0]}"), Widget().printed_page)
    finally:
        application().setPalette(light)
    texts = {
        element.text.strip(): element.get("fill")
        for element in ElementTree.parse(tmp_path / "image.svg").findall(".//{*}text")
    }
    assert texts[typed] == texts["<i>Score</i>" + 20 * " wide"] == "#000000"
    image = QImage(str(tmp_path / "image.png"))
    assert image.pixelColor(100, 100) == QColor("white")
    assert image.dotsPerMeterX() * 0.0254 > 300
    assert (tmp_path / "image.pdf").read_bytes().startswith(b"%PDF")
