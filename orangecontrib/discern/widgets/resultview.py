"""Shows a table of results. It sorts and filters an index, to stay smooth at 100,000 rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import QAbstractTableModel, QModelIndex, QRectF, Qt, QTimer, Signal
from AnyQt.QtGui import QColor, QIcon, QPainter
from AnyQt.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem
from Orange.data import Table

from orangecontrib.discern.results import CLASS
from orangecontrib.discern.widgets.colours import class_colours, class_icons
from orangecontrib.discern.widgets.common import as_html, as_tooltip
from orangecontrib.discern.widgets.rowview import RowView

_BAR_LENGTH, _BAR_COLOUR = Qt.UserRole + 1, Qt.UserRole + 2
_ROLES = {
    Qt.DisplayRole,
    Qt.DecorationRole,
    Qt.ToolTipRole,
    Qt.TextAlignmentRole,
    _BAR_LENGTH,
    _BAR_COLOUR,
}
_ROOT = QModelIndex()
_NO_ROWS = np.empty(0, np.intp)
_WIDEST_CLASS, _NARROWEST_TEXT = 140, 60  # pixels
_REPORTED_LINE = 32  # characters

COUNT = "{:,.0f}"
PERCENT = "{:.1%}"
COVERAGE = "{:.3g}"  # not in decimals: among 100,000 rules, few cover any one row


def number_text(value: float, number_format: str) -> str:
    if np.isnan(value):
        return "–"
    if number_format == PERCENT and 0 < value < 0.001:
        return f"{value:.3%}"  # most rules of a large table would read 0.0%
    return number_format.format(value)


class Column(NamedTuple):
    """How to show the table's column of this name."""

    name: str
    tooltip: str = ""
    number_format: str = ""  # none for text
    bar: bool = False  # for shares from 0 to 1
    bar_colour: QColor | None = None  # by default, that of the row's class


class ResultModel(QAbstractTableModel):
    """Some rows of an Orange table that has a "Class" column."""

    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__()
        self.columns = columns
        self.shown = _NO_ROWS  # the table's row in each of the model's
        self._table: Table | None = None
        self._cells: list[np.ndarray] = []
        self._orders: dict[int, np.ndarray] = {}  # of all rows, by each column sorted so far
        self._classes = _NO_ROWS
        self._class_names: Sequence[str] = ()
        self._colours: dict[str, QColor] = {}
        self._icons: dict[str, QIcon] = {}
        self._sorting = -1, Qt.AscendingOrder

    def set_table(self, table: Table | None, rows: np.ndarray | None = None) -> None:
        """Show these rows of the table, by default all."""
        self.beginResetModel()
        if table is not self._table:
            self._orders = {}
        if table is None:
            self._cells, rows = [], _NO_ROWS
        elif table is not self._table:
            self._cells = [table.get_column(column.name) for column in self.columns]
            self._classes = table.get_column(CLASS).astype(int)
            self._class_names = table.domain[CLASS].values
            self._colours = class_colours(table.domain[CLASS])
            self._icons = class_icons(table.domain[CLASS])
        self._table = table
        self.shown = self._sorted(np.arange(len(self._classes)) if rows is None else rows)
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.AscendingOrder) -> None:
        self.beginResetModel()
        self._sorting = column, order
        self.shown = self._sorted(self.shown)
        self.endResetModel()

    def _sorted(self, rows: np.ndarray) -> np.ndarray:
        column, direction = self._sorting
        if column < 0 or not len(rows):
            return rows
        if column not in self._orders:
            self._orders[column] = _order_of(self._cells[column])
        order = self._orders[column][:: -1 if direction == Qt.DescendingOrder else 1]
        return order[np.isin(order, rows)]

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
            return column.name.replace(" ", "\n")  # leaves more width to the text
        if role == Qt.InitialSortOrderRole and column.bar:
            return Qt.DescendingOrder
        if role == Qt.TextAlignmentRole:
            return Qt.AlignVCenter | (Qt.AlignHCenter if column.number_format else Qt.AlignLeft)
        return column.tooltip if role == Qt.ToolTipRole else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if role not in _ROLES or self._table is None:
            return None
        row, column = self.shown[index.row()], self.columns[index.column()]
        cell = self._cells[index.column()][row]
        class_name = self._class_names[self._classes[row]]
        if column.name == CLASS:
            cell = class_name
            if role == Qt.DecorationRole:
                return self._icons[class_name]
        if role == Qt.DisplayRole:
            return cell if isinstance(cell, str) else number_text(cell, column.number_format)
        if role == Qt.ToolTipRole and isinstance(cell, str):
            return as_tooltip(*cell.replace(" and ", "\nand ").splitlines())
        if role == Qt.TextAlignmentRole:
            return Qt.AlignVCenter | (Qt.AlignLeft if isinstance(cell, str) else Qt.AlignRight)
        if role == _BAR_LENGTH and column.bar:
            return float(cell)
        if role == _BAR_COLOUR and column.bar:
            return column.bar_colour or self._colours[class_name]
        return None


def _order_of(cells: np.ndarray) -> np.ndarray:
    if cells.dtype != object:
        return np.argsort(cells, kind="stable")
    # Python compares bytes much faster than text with signs such as ≤, and in the same order.
    keys = list(map(str.encode, cells))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))


class _BarDelegate(QStyledItemDelegate):
    """Draws a share as a line just under its number, however high the row is."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        cell = QRectF(option.rect).adjusted(5, 0, -3, 0)
        top = round(cell.center().y() + option.fontMetrics.height() / 2)
        bar = QRectF(cell.left(), top, max(index.data(_BAR_LENGTH), 0) * cell.width(), 3)
        painter.fillRect(bar, index.data(_BAR_COLOUR))


class ResultView(RowView):
    """The column named `wide` takes the spare width, and wraps its text.

    The selection is a set of the table's rows, which outlives sorting.
    """

    picked = Signal()
    """The user changed the selection."""

    def __init__(self, columns: Sequence[Column], wide: str, selectable: bool = False) -> None:
        model = ResultModel(columns)
        super().__init__(
            model,
            selectionMode=RowView.ExtendedSelection if selectable else RowView.NoSelection,
            horizontalScrollMode=RowView.ScrollPerPixel,
            verticalScrollMode=RowView.ScrollPerItem,
            alternatingRowColors=True,
        )
        self._model = model
        self._wide = [column.name for column in columns].index(wide)
        self.selected = _NO_ROWS
        self.setWordWrap(True)
        for position, column in enumerate(columns):
            if column.bar:
                self.setItemDelegateForColumn(position, _BarDelegate(self))
        header = self.horizontalHeader()
        header.setSortIndicator(-1, Qt.AscendingOrder)
        header.setSectionResizeMode(self._wide, QHeaderView.Fixed)
        self.setSortingEnabled(True)

        # After the event at hand, as new heights move the scroll bar and so call for it again.
        self._layout_timer = QTimer(self, singleShot=True, interval=0, timeout=self._lay_out)
        for signal in (
            model.modelReset,
            header.sectionResized,
            header.geometriesChanged,
            self.verticalScrollBar().valueChanged,
            self.verticalScrollBar().rangeChanged,
        ):
            signal.connect(self._schedule_layout)
        model.modelReset.connect(self._mark_rows)
        self._fit_columns()

    @property
    def shown(self) -> np.ndarray:
        """The table's rows in the order of the view."""
        return self._model.shown

    def show_table(
        self, table: Table | None, rows: np.ndarray | None = None, selected: Sequence[int] = ()
    ) -> None:
        """Show these rows of the table, with those of `selected` that are among them selected."""
        self.selected = np.asarray(selected, np.intp)
        self._model.set_table(table, rows)
        self._fit_columns()

    def as_html_rows(self, limit: int = 50) -> list[list[str]]:
        """The titles and the first rows, for a report."""
        model = self._model
        cells = [
            [as_html(model.index(row, column).data()) for column in range(model.columnCount())]
            for row in range(min(model.rowCount(), limit))
        ]
        for row in cells:
            if len(text := row[self._wide]) > _REPORTED_LINE:
                style = f"white-space: normal; min-width: {_REPORTED_LINE}ch"
                row[self._wide] = f"<div style='{style}'>{text}</div>"
        return [[column.name.replace(" ", "<br>") for column in model.columns], *cells]

    def _fit_columns(self) -> None:
        for position, column in enumerate(self._model.columns):
            if position != self._wide:
                width = max(self.sizeHintForColumn(position) + 6, self.title_width(position))
                self.setColumnWidth(
                    position, min(width, _WIDEST_CLASS) if column.name == CLASS else width
                )

    def _schedule_layout(self) -> None:
        self._layout_timer.start()

    def _lay_out(self) -> None:
        """Fit the rows in sight to their text; measuring every row would take minutes."""
        others = self.horizontalHeader().length() - self.columnWidth(self._wide)
        self.setColumnWidth(self._wide, max(self.viewport().width() - others, _NARROWEST_TEXT))
        bar = self.verticalScrollBar()
        at_end = 0 < bar.value() == bar.maximum()
        lowest = self.verticalHeader().defaultSectionSize()
        row, room = max(self.rowAt(0), 0), self.viewport().height()
        while room > 0 and row < len(self.shown):
            height = max(self.sizeHintForRow(row) + 4, lowest)
            self.setRowHeight(row, height)
            row, room = row + 1, room - height
        if at_end:
            self.updateGeometries()
            bar.setValue(bar.maximum())

    def _mark_rows(self) -> None:
        marked = np.isin(self.shown, self.selected)
        self.selected = np.sort(self.shown[marked])
        self.select_rows(marked)

    def on_picked(self, mask: np.ndarray) -> None:
        self.selected = np.sort(self.shown[mask])
        self.picked.emit()
