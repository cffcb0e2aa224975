"""The table of features: bars that grow from zero, and a selection that outlives sorting."""

import numpy as np
from AnyQt.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRectF,
    Qt,
    Signal,
)
from AnyQt.QtGui import QColor, QPainter, QPalette, QResizeEvent
from AnyQt.QtWidgets import (
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from orangecontrib.discern.ranking import Ranking
from orangecontrib.discern.widgets.rankingmodel import (
    FEATURE,
    RANK,
    SCORE,
    BarRole,
    RankingModel,
)

POSITIVE, NEGATIVE = QColor("#2f8fdd"), QColor("#ec7f45")
WIDEST_NAME, NARROWEST_SCORE = 240, 130  # pixels


class _RowDelegate(QStyledItemDelegate):
    """Tints the selected rows: the full highlight would drown their bars."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        plain = QStyleOptionViewItem(option)
        plain.state &= ~(QStyle.State_Selected | QStyle.State_HasFocus)
        if option.state & QStyle.State_Selected:
            tint = option.palette.color(QPalette.Active, QPalette.Highlight)
            tint.setAlphaF(0.24)
            painter.fillRect(option.rect, option.palette.base())
            painter.fillRect(option.rect, tint)
        super().paint(painter, plain, index)
        if (bar := index.data(BarRole)) is not None:
            _draw_bar(painter, option, *bar)


def _draw_bar(painter: QPainter, option: QStyleOptionViewItem, zero: float, end: float) -> None:
    """Draw a bar and its axis to the left of the cell's number."""
    number_width = option.fontMetrics.horizontalAdvance("-0.0000") + 10
    area = QRectF(option.rect).adjusted(6, 0, -number_width, 0)
    axis, length = round(area.left() + zero * area.width()), (end - zero) * area.width()
    bar = QRectF(axis, area.top() + area.height() / 4, length, area.height() / 2)
    painter.fillRect(bar.normalized(), POSITIVE if length > 0 else NEGATIVE)
    ink = option.palette.color(QPalette.Text)
    ink.setAlphaF(0.5)
    painter.fillRect(QRectF(axis - 1, area.top(), 1, area.height()), ink)


class RankingView(QTableView):
    """Shows a ranking, and marks the features in a mask as its selected rows."""

    picked = Signal(object)
    """The user changed the selection; the mask includes features that the filter hides."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(
            parent,
            selectionBehavior=QTableView.SelectRows,
            selectionMode=QTableView.ExtendedSelection,
            showGrid=False,
            wordWrap=False,
            tabKeyNavigation=False,
        )
        self._marked: np.ndarray | None = None
        self._marking = False
        self._model = RankingModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_RowDelegate(self))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)

        header = self.horizontalHeader()
        # With the view's own selection, the header asks every selected row whenever it paints.
        header.setSelectionModel(QItemSelectionModel(self._model, header))
        header.setResizeContentsPrecision(40)
        header.setSortIndicator(RANK, Qt.AscendingOrder)
        self.setSortingEnabled(True)

        self._model.modelReset.connect(self._mark_rows)
        self.selectionModel().selectionChanged.connect(self._on_selection_changed)
        self.set_ranking(None)

    def set_ranking(self, ranking: Ranking | None) -> None:
        """Show `ranking` with nothing selected; nothing can be until `mark` is called."""
        self.mark(None)
        earlier, earlier_columns = self._model.ranking, self._model.columns
        self._model.set_ranking(ranking)
        same_features = earlier and ranking and earlier.domain is ranking.domain
        for column in range(self._model.columnCount()):
            self.setColumnHidden(column, column > SCORE and column not in self._model.columns)
            if column != SCORE and not (same_features and column in earlier_columns):
                self._fit_column(column)
        self._stretch_scores()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._stretch_scores()

    def _stretch_scores(self) -> None:
        others = self.horizontalHeader().length() - self.columnWidth(SCORE)
        self.setColumnWidth(SCORE, max(self.viewport().width() - others, NARROWEST_SCORE))

    def _fit_column(self, column: int) -> None:
        # Only the rows in sight are measured, so ranks get room for the last one.
        ranking = self._model.ranking
        if column == RANK and ranking is not None:
            width = self.fontMetrics().horizontalAdvance(str(len(ranking.ranks)))
        else:
            width = self.sizeHintForColumn(column)
        title = self._model.headerData(column, Qt.Horizontal)
        width = max(width + 10, self.fontMetrics().horizontalAdvance(title) + 24)
        self.setColumnWidth(column, min(width, WIDEST_NAME) if column == FEATURE else width)

    def mark(self, selected: np.ndarray | None) -> None:
        self._marked = selected
        self.setSelectionMode(self.NoSelection if selected is None else self.ExtendedSelection)
        self._mark_rows()

    def _mark_rows(self) -> None:
        model, selection = self._model, QItemSelection()
        if self._marked is not None:
            edges = np.diff(self._marked[model.shown], prepend=False, append=False)
            last_column = model.columnCount() - 1
            for start, end in np.flatnonzero(edges).reshape(-1, 2).tolist():
                selection.select(model.index(start, 0), model.index(end - 1, last_column))
        self._marking = True
        # Clearing first spares Qt from comparing each old range with each new one.
        self.clearSelection()
        self.selectionModel().select(selection, QItemSelectionModel.Select)
        self._marking = False

    def _on_selection_changed(self) -> None:
        if self._marking or self._marked is None:
            return
        shown = self._model.shown
        self._marked = self._marked.copy()
        self._marked[shown] = False
        for rows in self.selectionModel().selection():
            self._marked[shown[rows.top() : rows.bottom() + 1]] = True
        self.picked.emit(self._marked)
