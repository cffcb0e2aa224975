"""The table of every widget. It selects whole rows, without ever visiting each of them."""

import heapq
from collections.abc import Sequence

import numpy as np
from AnyQt.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QLocale,
    QModelIndex,
    QRectF,
    Qt,
    QTimer,
    Signal,
)
from AnyQt.QtGui import QKeyEvent, QKeySequence, QPainter, QPalette
from AnyQt.QtWidgets import (
    QAction,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)
from numpy.typing import ArrayLike
from Orange.data import Table

from orangecontrib.discern.widgets.clipboard import copy_rows
from orangecontrib.discern.widgets.common import as_html
from orangecontrib.discern.widgets.resultmodel import (
    NO_ROWS,
    Bar,
    BarRole,
    Column,
    ResultModel,
    Results,
)

_WIDEST_LABEL, _NARROWEST_TEXT, _ICON = 140, 90, 24  # pixels
_MEASURED_TEXTS = 20
_REPORTED_LINE = 32  # characters


class _CellDelegate(QStyledItemDelegate):
    """Draws bars, and only tints the selected rows: the full highlight would drown their bars."""

    def displayText(self, value: str, locale: QLocale) -> str:
        """Let a name_like_this wrap."""
        return super().displayText(value, locale).replace("_", "_\N{ZERO WIDTH SPACE}")

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        plain = QStyleOptionViewItem(option)
        plain.state &= ~(QStyle.State_Selected | QStyle.State_HasFocus)
        if option.state & QStyle.State_Selected:
            tint = option.palette.color(QPalette.Active, QPalette.Highlight)
            tint.setAlphaF(0.24)
            painter.fillRect(option.rect, option.palette.base())
            painter.fillRect(option.rect, tint)
            plain.features &= ~QStyleOptionViewItem.Alternate
        super().paint(painter, plain, index)
        if (bar := index.data(BarRole)) is None:
            return
        zero, end, colour = bar
        cell, line = QRectF(option.rect).adjusted(5, 0, -3, 0), option.fontMetrics.height()
        if index.model().columns[index.column()].bar is Bar.SHARE:
            top = round(cell.center().y() + line / 2)
            painter.fillRect(QRectF(cell.left(), top, max(end, 0) * cell.width(), 3), colour)
            return
        room = cell.width() - self.parent().wanted_widths[index.column()]
        if room <= 0:
            return
        axis, top = round(cell.left() + zero * room), cell.center().y() - 0.4 * line
        painter.fillRect(QRectF(axis, top, (end - zero) * room, 0.8 * line).normalized(), colour)
        ink = option.palette.color(QPalette.Text)
        ink.setAlphaF(0.5)
        painter.fillRect(QRectF(axis - 1, cell.top(), 1, cell.height()), ink)


class ResultView(QTableView):
    """Shows those of its columns that the results have.

    The columns named in `wide` hold the user's names. They get room first, and wrap if it runs
    out; what they leave goes to a bar from zero. `selected` holds rows of the results, and so
    outlives sorting and filtering.
    """

    picked = Signal()
    """The user changed the selection."""

    def __init__(self, columns: Sequence[Column], *wide: str) -> None:
        super().__init__(
            selectionBehavior=QTableView.SelectRows,
            horizontalScrollMode=QTableView.ScrollPerPixel,
            verticalScrollMode=QTableView.ScrollPerItem,
            contextMenuPolicy=Qt.ActionsContextMenu,
            alternatingRowColors=True,
            showGrid=False,
            tabKeyNavigation=False,
        )
        self.selected = NO_ROWS
        self.wanted_widths: dict[int, int] = {}  # of the text in each column on show
        self._model = model = ResultModel(columns)
        self._wide = [[column.name for column in columns].index(name) for name in wide]
        self._table: Table | None = None
        self._marking = False
        model.setParent(self)
        self.setModel(model)
        self.setItemDelegate(_CellDelegate(self))
        self.addAction(QAction("Copy", self, triggered=self.copy))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        # With the view's own selection, the header asks every selected row whenever it paints.
        header.setSelectionModel(QItemSelectionModel(model, header))
        header.setResizeContentsPrecision(40)
        header.setSortIndicator(-1, Qt.AscendingOrder)
        for position, column in enumerate(columns):
            if position in self._wide or column.bar is Bar.FROM_ZERO:
                header.setSectionResizeMode(position, QHeaderView.Fixed)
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
        self.selectionModel().selectionChanged.connect(self._on_selection_changed)
        self._fit_columns()

    @property
    def shown(self) -> np.ndarray:
        """The results' rows in the order of the view."""
        return self._model.shown

    @property
    def current(self) -> int | None:
        """The results' row that the user last moved to."""
        index = self.currentIndex()
        return int(self.shown[index.row()]) if index.isValid() else None

    def show_results(
        self, results: Results | None, rows: np.ndarray | None = None, selected: ArrayLike = ()
    ) -> None:
        """Show these rows, by default all. Without results, the columns stay as they were."""
        results = results or Results({})
        if rows is None:
            rows = np.arange(
                max((len(each.values) for each in results.contents.values()), default=0)
            )
        is_new = results is not self._model.results
        self.selected = np.unique(np.asarray(selected, np.intp))
        self._model.set_results(results, rows)
        if is_new and results.contents:
            self._fit_columns()

    def show_table(
        self, table: Table | None, rows: np.ndarray | None = None, selected: ArrayLike = ()
    ) -> None:
        """As `show_results`, for the columns of an Orange table."""
        results = self._model.results
        if table is not self._table:
            results = Results({}) if table is None else Results.of_table(table)
        self._table = table
        self.show_results(results, rows, selected)

    def select(self, rows: ArrayLike) -> None:
        """Select these rows of the results, without emitting `picked`."""
        self.selected = np.unique(np.asarray(rows, np.intp))
        self._mark_rows()

    def as_texts(self, rows: np.ndarray) -> list[list[str]]:
        """The titles, and these rows of the results as they read."""
        model, columns = self._model, list(self.wanted_widths)
        cells = [[model.text(row, column) for column in columns] for row in rows.tolist()]
        return [[model.columns[column].name for column in columns], *cells]

    def as_html_rows(self, limit: int = 50, rows: np.ndarray | None = None) -> list[list[str]]:
        """The titles and the first rows, by default of those shown, for a report."""
        titles, *texts = self.as_texts((self.shown if rows is None else rows)[:limit])
        wrapping = f"<div style='white-space: normal; min-width: {_REPORTED_LINE}ch'>{{}}</div>"
        cells = [
            [
                (wrapping if len(text) > _REPORTED_LINE else "{}").format(as_html(text))
                for text in row
            ]
            for row in texts
        ]
        return [[title.replace(" ", "<br>", 1) for title in titles], *cells]

    def copy(self) -> None:
        """Copy the selected rows, or all if none is, under their titles."""
        marked = np.isin(self.shown, self.selected)
        titles, *rows = self.as_texts(self.shown[marked] if marked.any() else self.shown)
        numeric = [self._model.columns[column].number_format for column in self.wanted_widths]
        # In much of the world, a spreadsheet would take 1,234 for a fraction.
        ungrouped = [
            [
                cell.replace(",", "") if kind else cell
                for cell, kind in zip(row, numeric, strict=True)
            ]
            for row in rows
        ]
        copy_rows([titles, *ungrouped])

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.ShortcutOverride and event.matches(QKeySequence.Copy):
            event.accept()  # or the widget would copy its image
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def _fit_columns(self) -> None:
        model, self.wanted_widths = self._model, {}
        for position, column in enumerate(model.columns):
            is_absent = bool(model.results.contents) and model.content(position) is None
            self.setColumnHidden(position, is_absent)
            if is_absent:
                continue
            title = model.headerData(position, Qt.Horizontal).splitlines()
            # With room for the mark of sorting.
            width = max(map(self.fontMetrics().horizontalAdvance, title)) + 20
            width = max(width, self._text_width(position))
            if not column.number_format and position not in self._wide:
                width = min(width, _WIDEST_LABEL)
            self.wanted_widths[position] = width
            self.setColumnWidth(position, width)
        self._share_width()

    def _text_width(self, column: int) -> int:
        """That of the cells likely to be widest; measuring them all would take minutes."""
        content = self._model.content(column)
        if content is None or not len(values := content.values):
            return 0
        if values.dtype == object:
            lengths = list(map(len, values))
            rows = heapq.nlargest(_MEASURED_TEXTS, range(len(values)), lengths.__getitem__)
        else:
            order = np.argsort(values)[: max(np.count_nonzero(~np.isnan(values)), 1)]
            rows = order[np.linspace(0, len(order) - 1, _MEASURED_TEXTS).astype(int)].tolist()
        texts = (self._model.text(row, column) for row in rows)
        return (
            max(map(self.fontMetrics().horizontalAdvance, texts)) + 12 + _ICON * bool(content.icon)
        )

    def _share_width(self) -> None:
        wanted = self.wanted_widths
        wide = sorted((column for column in self._wide if column in wanted), key=wanted.__getitem__)
        bars = [column for column in wanted if self._model.columns[column].bar is Bar.FROM_ZERO]
        widths = {column: wanted[column] for column in bars}
        fixed = sum(self.columnWidth(column) for column in wanted if column not in wide + bars)
        room = self.viewport().width() - fixed - sum(widths.values())
        for done, column in enumerate(wide):  # the narrowest first: others get what it leaves
            widths[column] = min(wanted[column], max(room // (len(wide) - done), _NARROWEST_TEXT))
            room -= widths[column]
        for column in bars or wide:
            widths[column] += max(room, 0) // len(bars or wide)
        for column, width in widths.items():
            self.setColumnWidth(column, width)

    def _schedule_layout(self) -> None:
        self._layout_timer.start()

    def _lay_out(self) -> None:
        """Fit the columns to the view, and the rows in sight to their text."""
        self._share_width()
        wraps = any(
            self.columnWidth(column) < width for column, width in self.wanted_widths.items()
        )
        bar = self.verticalScrollBar()
        at_end = 0 < bar.value() == bar.maximum()
        lowest = self.verticalHeader().defaultSectionSize()
        row, room = max(self.rowAt(0), 0), self.viewport().height()
        while room > 0 and row < len(self.shown):
            height = max(self.sizeHintForRow(row) + 4, lowest) if wraps else lowest
            self.setRowHeight(row, height)
            row, room = row + 1, room - height
        if at_end:
            self.updateGeometries()
            bar.setValue(bar.maximum())

    def _mark_rows(self) -> None:
        """Highlight the selected rows, a run of them at a time."""
        model, selection = self._model, QItemSelection()
        edges = np.diff(np.isin(self.shown, self.selected), prepend=False, append=False)
        for start, end in np.flatnonzero(edges).reshape(-1, 2).tolist():
            selection.select(model.index(start, 0), model.index(end - 1, model.columnCount() - 1))
        self._marking = True
        # Clearing first spares Qt from comparing each old range with each new one.
        self.clearSelection()
        self.selectionModel().select(selection, QItemSelectionModel.Select)
        self._marking = False

    def _on_selection_changed(self) -> None:
        if self._marking:
            return
        marked = np.zeros(len(self.shown), bool)
        for rows in self.selectionModel().selection():
            marked[rows.top() : rows.bottom() + 1] = True
        self.selected = np.union1d(np.setdiff1d(self.selected, self.shown), self.shown[marked])
        self.picked.emit()
