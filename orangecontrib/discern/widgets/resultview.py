"""Shows a table of results. It sorts and filters an index, to stay smooth at 100,000 rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    Qt,
    Signal,
)
from AnyQt.QtGui import QColor, QIcon
from AnyQt.QtWidgets import QHeaderView, QTableView
from Orange.data import Table
from orangewidget.utils.itemdelegates import BarItemDataDelegate

from orangecontrib.discern.results import CLASS
from orangecontrib.discern.widgets.colours import class_colours, class_icons
from orangecontrib.discern.widgets.common import as_html, as_tooltip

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
_WIDEST_CLASS = 160  # pixels

COUNT = "{:,.0f}"
COVERAGE = "{:.3g}"  # not in decimals: among 100,000 rules, few cover any one row


class Column(NamedTuple):
    """How to show the table's column of this name."""

    name: str
    tooltip: str = ""
    number_format: str = ""  # none for text
    bar: bool = False  # for shares from 0 to 1
    bar_colour: QColor | None = None  # by default, that of the row's class


class ResultModel(QAbstractTableModel):
    """Some rows of an Orange table that has a "Class" column."""

    def __init__(self, columns: Sequence[Column], parent: QObject | None = None) -> None:
        super().__init__(parent)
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
            return column.name
        if role == Qt.InitialSortOrderRole and column.bar:
            return Qt.DescendingOrder
        if role == Qt.TextAlignmentRole and not column.number_format:
            return Qt.AlignVCenter | Qt.AlignLeft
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
            return cell if isinstance(cell, str) else column.number_format.format(cell)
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


class ResultView(QTableView):
    """Its selection is a set of the table's rows, which outlives sorting."""

    picked = Signal()
    """The user changed the selection."""

    def __init__(self, columns: Sequence[Column], selectable: bool = False) -> None:
        super().__init__(
            selectionBehavior=QTableView.SelectRows,
            selectionMode=QTableView.ExtendedSelection if selectable else QTableView.NoSelection,
            horizontalScrollMode=QTableView.ScrollPerPixel,
            showGrid=False,
            wordWrap=False,
            tabKeyNavigation=False,
        )
        self.selected = _NO_ROWS
        self._marking = False
        self._model = ResultModel(columns, self)
        self.setModel(self._model)
        for position, column in enumerate(columns):
            if column.bar:
                delegate = BarItemDataDelegate(
                    self, penWidth=3, barFillRatioRole=_BAR_LENGTH, barColorRole=_BAR_COLOUR
                )
                self.setItemDelegateForColumn(position, delegate)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)

        header = self.horizontalHeader()
        # With the view's own selection, the header asks every selected row whenever it paints.
        header.setSelectionModel(QItemSelectionModel(self._model, header))
        header.setResizeContentsPrecision(30)
        header.setSortIndicator(-1, Qt.AscendingOrder)
        self.setSortingEnabled(True)
        self._fit_columns()

        self._model.modelReset.connect(self._mark_rows)
        self._model.modelReset.connect(self._widen_last_column)
        self.verticalScrollBar().valueChanged.connect(self._widen_last_column)
        self.selectionModel().selectionChanged.connect(self._on_selection_changed)

    @property
    def shown(self) -> np.ndarray:
        """The table's rows in the order of the view."""
        return self._model.shown

    def stretch(self, name: str) -> None:
        """Give the spare width to this column."""
        position = [column.name for column in self._model.columns].index(name)
        self.horizontalHeader().setSectionResizeMode(position, QHeaderView.Stretch)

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
        return [[column.name for column in model.columns], *cells]

    def _fit_columns(self) -> None:
        header = self.horizontalHeader()
        for position, column in enumerate(self._model.columns):
            if header.sectionResizeMode(position) == QHeaderView.Stretch:
                continue
            width = max(self.sizeHintForColumn(position) + 8, header.sectionSizeHint(position))
            self.setColumnWidth(
                position, min(width, _WIDEST_CLASS) if column.name == CLASS else width
            )

    def _widen_last_column(self) -> None:
        """Make room for the longest text in sight; measuring every row would take seconds."""
        header = self.horizontalHeader()
        if header.stretchLastSection():
            last = header.count() - 1
            self.setColumnWidth(last, max(self.sizeHintForColumn(last) + 8, self.columnWidth(last)))

    def _mark_rows(self) -> None:
        marked = np.isin(self.shown, self.selected)
        self.selected = np.sort(self.shown[marked])
        self._marking = True
        select_rows(self, marked)
        self._marking = False

    def _on_selection_changed(self) -> None:
        if not self._marking:
            self.selected = np.sort(self.shown[selected_rows(self)])
            self.picked.emit()


def select_rows(view: QTableView, mask: np.ndarray) -> None:
    """Select the rows in a mask, a run of them at a time."""
    model, selection = view.model(), QItemSelection()
    last_column = model.columnCount() - 1
    edges = np.diff(mask, prepend=False, append=False)
    for start, end in np.flatnonzero(edges).reshape(-1, 2).tolist():
        selection.select(model.index(start, 0), model.index(end - 1, last_column))
    # Clearing first spares Qt from comparing each old range with each new one.
    view.clearSelection()
    view.selectionModel().select(selection, QItemSelectionModel.Select)


def selected_rows(view: QTableView) -> np.ndarray:
    """The mask of the selected rows."""
    mask = np.zeros(view.model().rowCount(), bool)
    for rows in view.selectionModel().selection():
        mask[rows.top() : rows.bottom() + 1] = True
    return mask
