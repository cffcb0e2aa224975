"""The table of features: bars that grow from zero, and a selection that outlives sorting."""

import numpy as np
from AnyQt.QtCore import QModelIndex, QRectF, Qt, Signal
from AnyQt.QtGui import QColor, QPainter, QPalette, QResizeEvent
from AnyQt.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from orangecontrib.discern.ranking import Ranking
from orangecontrib.discern.widgets.rankingmodel import (
    FEATURE,
    RANK,
    SCORE,
    BarRole,
    RankingModel,
)
from orangecontrib.discern.widgets.rowview import RowView

POSITIVE, NEGATIVE = QColor("#2f8fdd"), QColor("#ec7f45")
NARROWEST_NAME, WIDEST_NAME, NARROWEST_SCORE = 120, 240, 110  # pixels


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


class RankingView(RowView):
    """Shows a ranking, and marks the features in a mask as its selected rows."""

    picked = Signal(object)
    """The user changed the selection; the mask includes features that the filter hides."""

    def __init__(self, parent: QWidget | None = None) -> None:
        model = RankingModel()
        super().__init__(model, parent)
        self._model = model
        self._marked: np.ndarray | None = None
        self._name_width = 0  # what the names would like
        self.setItemDelegate(_RowDelegate(self))
        self.horizontalHeader().setSortIndicator(RANK, Qt.AscendingOrder)
        self.setSortingEnabled(True)
        model.modelReset.connect(self._mark_rows)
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
        """Scores get the spare width. If there is none, names give way before a column hides."""
        others = self.horizontalHeader().length() - sum(map(self.columnWidth, (FEATURE, SCORE)))
        room = self.viewport().width() - others
        names = min(self._name_width, max(room - NARROWEST_SCORE, NARROWEST_NAME))
        self.setColumnWidth(FEATURE, names)
        self.setColumnWidth(SCORE, max(room - names, NARROWEST_SCORE))

    def _fit_column(self, column: int) -> None:
        # Only the rows in sight are measured, so ranks get room for the last one.
        ranking = self._model.ranking
        if column == RANK and ranking is not None:
            width = self.fontMetrics().horizontalAdvance(str(len(ranking.ranks)))
        else:
            width = self.sizeHintForColumn(column)
        width = max(width + 6, self.title_width(column))
        if column == FEATURE:
            self._name_width = min(width, WIDEST_NAME)
        else:
            self.setColumnWidth(column, width)

    def mark(self, selected: np.ndarray | None) -> None:
        self._marked = selected
        self.setSelectionMode(self.NoSelection if selected is None else self.ExtendedSelection)
        self._mark_rows()

    def _mark_rows(self) -> None:
        marked = self._marked
        self.select_rows(np.empty(0, bool) if marked is None else marked[self._model.shown])

    def on_picked(self, mask: np.ndarray) -> None:
        if self._marked is not None:
            self._marked = self._marked.copy()
            self._marked[self._model.shown] = mask
            self.picked.emit(self._marked)
