"""What the widgets' tables share: their look, and a selection of rows as a mask."""

from typing import Any

import numpy as np
from AnyQt.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel
from AnyQt.QtWidgets import QTableView, QWidget


class RowView(QTableView):
    """Sorts by its titles and selects whole rows, without ever visiting each row."""

    def __init__(
        self, model: QAbstractTableModel, parent: QWidget | None = None, **options: Any
    ) -> None:
        super().__init__(
            parent,
            selectionBehavior=QTableView.SelectRows,
            showGrid=False,
            wordWrap=False,
            tabKeyNavigation=False,
            **options,
        )
        self._marking = False
        model.setParent(self)
        self.setModel(model)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        # With the view's own selection, the header asks every selected row whenever it paints.
        header.setSelectionModel(QItemSelectionModel(model, header))
        header.setResizeContentsPrecision(40)
        self.selectionModel().selectionChanged.connect(self._on_selection_changed)

    def on_picked(self, mask: np.ndarray) -> None:
        """The user selected these rows."""
        raise NotImplementedError

    def select_rows(self, mask: np.ndarray) -> None:
        """Select the rows in a mask, a run of them at a time."""
        model, selection = self.model(), QItemSelection()
        last_column = model.columnCount() - 1
        edges = np.diff(mask, prepend=False, append=False)
        for start, end in np.flatnonzero(edges).reshape(-1, 2).tolist():
            selection.select(model.index(start, 0), model.index(end - 1, last_column))
        self._marking = True
        # Clearing first spares Qt from comparing each old range with each new one.
        self.clearSelection()
        self.selectionModel().select(selection, QItemSelectionModel.Select)
        self._marking = False

    def title_width(self, column: int) -> int:
        """The width of a column's title, with room for the mark of sorting."""
        title = self.model().headerData(column, self.horizontalHeader().orientation())
        return max(map(self.fontMetrics().horizontalAdvance, title.splitlines())) + 20

    def _on_selection_changed(self) -> None:
        if not self._marking:
            mask = np.zeros(self.model().rowCount(), bool)
            for rows in self.selectionModel().selection():
                mask[rows.top() : rows.bottom() + 1] = True
            self.on_picked(mask)
