import csv
import io

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication

from orangecontrib.discern.widgets.resultmodel import COUNT, Bar, Column, Content, Results
from orangecontrib.discern.widgets.resultview import ResultView
from tools.workflows import application

COLUMNS = (
    Column("Name"),
    Column("Score", "", "{:.2f}", Bar.FROM_ZERO),
    Column("Rows", "", COUNT),
    Column("Absent"),
)


def table(names, scores=None):
    application()
    view = ResultView(COLUMNS, "Name")
    contents = {
        "Name": Content(np.array(names, object)),
        "Score": Content(np.array(scores or [-0.5] * len(names))),
        "Rows": Content(np.full(len(names), 1200)),
    }
    view.show_results(Results(contents))
    return view


def copied(view):
    QTest.keyClick(view, Qt.Key_C, Qt.ControlModifier)
    text = QApplication.clipboard().text()
    QApplication.clipboard().clear()
    return list(csv.reader(io.StringIO(text), "excel-tab"))


def test_ctrl_c_copies_the_selected_rows_as_sorted_or_else_all():
    view = table(["b", "C", "a"])
    view.sortByColumn(0, Qt.DescendingOrder)
    assert [row[0] for row in copied(view)] == ["Name", "C", "b", "a"]
    view.select([2, 1])
    assert copied(view) == [
        ["Name", "Score", "Rows"],
        ["C", "-0.50", "1200"],
        ["a", "-0.50", "1200"],
    ]


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@SUM(A1)", " =1", "-1+1"])
def test_a_name_like_a_formula_stays_text(name):
    assert copied(table([name]))[1][0] == f"'{name}"


def test_tabs_and_quotes_stay_in_their_cell():
    names = ["a\t=1+1", 'b"\n=2', "c, d"]
    assert [row[0] for row in copied(table(names))[1:]] == names


def test_unknown_values_sort_last_and_ties_keep_their_order():
    view = table(list("abcd"), [np.nan, 1.0, 2.0, 1.0])
    for order, expected in (Qt.AscendingOrder, [1, 3, 2, 0]), (Qt.DescendingOrder, [2, 1, 3, 0]):
        view.sortByColumn(0, Qt.DescendingOrder)
        view.sortByColumn(1, order)
        assert view.shown.tolist() == expected


def test_names_get_room_before_bars():
    name = "gross_national_income_per_person_at_purchasing_power_parity"
    view = table(["short"] * 500 + [name])
    needed = view.fontMetrics().horizontalAdvance(name)
    view.show()
    bars = []
    for spare in 230, 500:
        view.resize(needed + spare, 200)
        for _ in range(3):  # resizing, laying out, the scroll bar
            QApplication.processEvents()
        assert needed < view.columnWidth(0) < needed + 20
        assert view.horizontalScrollBar().maximum() == 0
        bars.append(view.columnWidth(1))
    assert bars[1] - bars[0] == 270
    view.close()
