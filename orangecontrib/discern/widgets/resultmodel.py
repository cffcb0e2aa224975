"""Columns of results as a Qt table. It sorts and filters an index, to stay smooth at any length."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import QModelIndex, QSignalBlocker, Qt
from AnyQt.QtGui import QColor, QFont, QIcon, QPalette
from AnyQt.QtWidgets import QApplication
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.utils.itemmodels import AbstractSortTableModel

from orangecontrib.discern.results import CLASS
from orangecontrib.discern.widgets.colours import NEGATIVE, POSITIVE, class_colours, class_icons
from orangecontrib.discern.widgets.common import as_tooltip

COUNT = "{:,.0f}"
PERCENT = "{:.1%}"
COVERAGE = "{:.3g}"  # not in decimals: among 100,000 rules, few cover any one row

BarRole = next(gui.OrangeUserRole)
"""Where a cell's bar starts and ends, as shares of the room for it, and its colour."""

NO_ROWS = np.empty(0, np.intp)
_ROOT = QModelIndex()


def number_text(value: float, number_format: str) -> str:
    if np.isnan(value):
        return "–"
    if number_format == PERCENT and 0 < value < 0.001:
        return f"{value:.3%}"  # most rules of a large table would read 0.0%
    return number_format.format(value)


class Bar(Enum):
    SHARE = auto()  # a line under a number from 0 to 1
    FROM_ZERO = auto()  # beside a number of any sign and size, in the width that the names leave


class Column(NamedTuple):
    """How to show the column of this name."""

    name: str
    tooltip: str = ""
    number_format: str = ""  # none for text
    bar: Bar | None = None
    bar_colour: QColor | None = None  # by default that of the row's class, or of the sign
    centred: bool = False  # for a word or two among columns of numbers


class Content(NamedTuple):
    """What a column holds. Its functions take a row, and are called only for those in sight."""

    values: np.ndarray  # numbers, or text as objects; the column sorts by them
    text: Callable[[int], str] | None = None  # in place of the value
    icon: Callable[[int], QIcon | None] | None = None


class Results(NamedTuple):
    """The contents by the name of their column, and what sets rows apart."""

    contents: Mapping[str, Content]
    colour: Callable[[int], QColor] | None = None  # of a row's bars
    tooltip: Callable[[int], Sequence[str]] | None = None  # plain lines
    greyed: np.ndarray | None = None
    provisional: bool = False  # in italics

    @classmethod
    def of_table(cls, table: Table) -> "Results":
        """An Orange table's columns. One named "Class" lends its colours to the bars."""
        contents, colour = {}, None
        for variable in (*table.domain.variables, *table.domain.metas):
            values = table.get_column(variable)
            contents[variable.name] = Content(
                values, _applied(variable.str_val, values) if variable.is_discrete else None
            )
        if CLASS in contents:
            class_var, name_in = table.domain[CLASS], contents[CLASS].text
            colours, icons = class_colours(class_var), class_icons(class_var)
            assert name_in is not None
            contents[CLASS] = contents[CLASS]._replace(icon=lambda row: icons.get(name_in(row)))
            colour = lambda row: colours.get(name_in(row), POSITIVE)  # noqa: E731
        return cls(contents, colour)


def _applied(function: Callable[[Any], str], values: np.ndarray) -> Callable[[int], str]:
    return lambda row: function(values[row])


class ResultModel(AbstractSortTableModel):
    """Some rows of `Results`. Rows that tie in sorting keep the order in which they were given."""

    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__()
        self.columns = columns
        self.results = Results({})
        self.shown = NO_ROWS  # the results' row in each of the model's
        self._rows = NO_ROWS  # the same, before sorting
        self._keys: dict[int, np.ndarray] = {}  # of all rows, for each column sorted so far
        self._spans: dict[str, tuple[float, float]] = {}  # of bars from zero: lowest, and width

    def set_results(self, results: Results, rows: np.ndarray) -> None:
        if results is not self.results:
            self._keys = {}
            self._spans = {
                column.name: _span(results.contents[column.name].values)
                for column in self.columns
                if column.bar is Bar.FROM_ZERO and column.name in results.contents
            }
        self.results, self._rows = results, rows
        self.sort(self.sortColumn(), self.sortOrder())

    def content(self, column: int) -> Content | None:
        return self.results.contents.get(self.columns[column].name)

    def text(self, row: int, column: int) -> str:
        """What a cell reads, for a row of the results."""
        content = self.results.contents[self.columns[column].name]
        if content.text is not None:
            return content.text(row)
        value = content.values[row]
        if isinstance(value, str):
            return value
        return number_text(value, self.columns[column].number_format)

    def sort(self, column: int, order: Qt.SortOrder = Qt.AscendingOrder) -> None:
        # As a reset: on a change of layout, Qt would track every selected cell.
        self.beginResetModel()
        with QSignalBlocker(self):
            stale = self.persistentIndexList()
            self.changePersistentIndexList(stale, [_ROOT] * len(stale))
            super().sort(-1)
            super().sort(column, order)
        self.shown = self._rows[self.mapToSourceRows(...)]
        self.endResetModel()

    def sortColumnData(self, column: int) -> np.ndarray:
        content = self.content(column)
        if content is None:
            return np.zeros(len(self._rows))
        if column not in self._keys:
            self._keys[column] = _sorting_keys(content.values)
        return self._keys[column][self._rows]

    def _argsortData(self, data: np.ndarray, order: Qt.SortOrder) -> np.ndarray:
        """Unknown values come last, either way."""
        return np.argsort(-data if order == Qt.DescendingOrder else data, kind="stable")

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.DisplayRole
    ) -> Any:
        if orientation != Qt.Horizontal:
            return None
        column = self.columns[section]
        if role == Qt.DisplayRole:
            return column.name.replace(" ", "\n", 1)  # leaves more width to the text
        if role == Qt.InitialSortOrderRole and column.bar:
            return Qt.DescendingOrder
        if role == Qt.TextAlignmentRole:
            return Qt.AlignVCenter | (
                Qt.AlignHCenter if column.number_format or column.centred else Qt.AlignLeft
            )
        return column.tooltip if role == Qt.ToolTipRole else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        results, column = self.results, self.columns[index.column()]
        content = results.contents.get(column.name)
        if content is None:
            return None
        row = int(self.shown[index.row()])
        if role == Qt.DisplayRole:
            return self.text(row, index.column())
        if role == Qt.TextAlignmentRole:
            side = Qt.AlignRight if column.number_format else Qt.AlignLeft
            return Qt.AlignVCenter | (Qt.AlignHCenter if column.centred else side)
        if role == Qt.DecorationRole and content.icon:
            return content.icon(row)
        if role == BarRole and column.bar and not np.isnan(content.values[row]):
            return self._bar(column, row, float(content.values[row]))
        if role == Qt.FontRole and results.provisional:
            font = QFont()
            font.setItalic(True)
            return font
        if role == Qt.ForegroundRole and results.greyed is not None and results.greyed[row]:
            return QApplication.palette().brush(QPalette.Disabled, QPalette.Text)
        if role == Qt.ToolTipRole and results.tooltip:
            return as_tooltip(*results.tooltip(row))
        if role == Qt.ToolTipRole and not column.number_format:
            return as_tooltip(
                *self.text(row, index.column()).replace(" and ", "\nand ").split("\n")
            )
        return None

    def _bar(self, column: Column, row: int, value: float) -> tuple[float, float, QColor]:
        low, width = self._spans.get(column.name, (0.0, 1.0))
        of_sign = POSITIVE if value > 0 else NEGATIVE
        colour = column.bar_colour or (self.results.colour(row) if self.results.colour else of_sign)
        return -low / width, (value - low) / width, colour


def _span(values: np.ndarray) -> tuple[float, float]:
    low, high = float(np.nanmin(values, initial=0)), float(np.nanmax(values, initial=0))
    return low, high - low or 1.0


def _sorting_keys(values: np.ndarray) -> np.ndarray:
    if values.dtype != object:
        return values.astype(float)
    # Python compares bytes much faster than text with signs such as ≤, and in the same order.
    texts = [text.casefold().encode() for text in values]
    places = {text: place for place, text in enumerate(sorted(set(texts)))}
    return np.array([places[text] for text in texts], float)
