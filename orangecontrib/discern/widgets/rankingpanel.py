"""The right side of the Relief widget: the table of features, and one of them drawn."""

from typing import Any

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QGridLayout, QLabel, QLineEdit, QSplitter, QVBoxLayout, QWidget
from Orange.data import Table

from orangecontrib.discern.ranking import Ranking
from orangecontrib.discern.widgets.choice import Choice
from orangecontrib.discern.widgets.colours import POSITIVE, REST_COLOUR
from orangecontrib.discern.widgets.plots import Plot, PlotView, bar_chart
from orangecontrib.discern.widgets.rankingtable import COLUMNS, NAMES, findings, ranking_results
from orangecontrib.discern.widgets.resultmodel import NO_ROWS, Results
from orangecontrib.discern.widgets.resultview import ResultView
from orangecontrib.discern.widgets.targetplot import TargetPlot

PRINTED_FEATURES = 40


class RankingPanel(QSplitter):
    """The feature to draw is kept, by name, in the setting `drawn_name` of `widget`."""

    def __init__(self, widget: Any) -> None:
        super().__init__(Qt.Vertical)
        self._data: Table | None = None
        self._ranking: Ranking | None = None
        self._results: Results | None = None
        self.best_first = NO_ROWS  # the ranked features

        self.name_filter = QLineEdit(placeholderText="Filter by name…", clearButtonEnabled=True)
        self.view = ResultView(COLUMNS, *NAMES)
        self.view.sortByColumn(0, Qt.AscendingOrder)
        table = QVBoxLayout()
        table.addWidget(self.name_filter)
        table.addWidget(self.view)

        self.drawn = Choice(widget, "drawn_name", self._draw, searchable=True)
        self.drawn.combo.setToolTip("Choosing here leaves the selection as it is")
        self.findings = QLabel(textFormat=Qt.PlainText, wordWrap=True, alignment=Qt.AlignTop)
        self.findings.setFixedWidth(30 * self.fontMetrics().horizontalAdvance("0"))
        self.plot = TargetPlot()
        self.plot_view = PlotView(self.plot)
        picture = QGridLayout()
        picture.addWidget(QLabel("Draw the target against:"), 0, 0)
        picture.addWidget(self.drawn.combo, 1, 0)
        picture.addWidget(self.findings, 2, 0)
        picture.addWidget(self.plot_view, 0, 1, 3, 1)
        picture.setRowStretch(2, 1)
        picture.setColumnStretch(1, 1)

        for layout in table, picture:
            layout.setContentsMargins(0, 0, 0, 0)
            part = QWidget()
            part.setLayout(layout)
            self.addWidget(part)
        self.setSizes([400, 240])
        self.name_filter.textChanged.connect(self._list)
        self.view.picked.connect(self._draw_current)

    def show_ranking(self, data: Table | None, ranking: Ranking | None) -> None:
        """Show it with nothing selected."""
        if ranking is self._ranking:
            return
        self._data, self._ranking = data, ranking
        self._results, self.best_first, names = None, NO_ROWS, []
        if ranking is not None:
            self._results, order = ranking_results(ranking), np.argsort(ranking.ranks)
            self.best_first = order[ranking.ranked[order]]
            if not ranking.is_provisional:
                names = ranking.names[self.best_first].tolist()
        self.view.select(())
        self._list()
        self.drawn.offer({name: name for name in names})
        self._draw()

    def plots_for_paper(self, selected: np.ndarray) -> list[Plot]:
        """The scores and the plot, but for a part that the user has closed."""
        ranking, rows, plots = self._ranking, self._filtered(), []
        if ranking is None:
            return []
        has_table, has_plot = (size > 0 or not self.isVisible() for size in self.sizes())
        if has_table and len(rows):
            plots.append(_score_chart(ranking, rows, selected))
        if has_plot and self.drawn.value is not None:
            plot = TargetPlot(on_paper=True)
            plot.draw(self._data, ranking.domain[self.drawn.value])
            plots.append(plot)
        return plots

    def _filtered(self) -> np.ndarray:
        rows, text = self.best_first, self.name_filter.text().strip().casefold()
        if self._ranking is None or not text:
            return rows
        return rows[[text in name.casefold() for name in self._ranking.names[rows]]]

    def _list(self) -> None:
        self.view.show_results(self._results, self._filtered(), self.view.selected)

    def _draw_current(self) -> None:
        feature = self.view.current
        if self._ranking and self.drawn.value is not None and feature is not None:
            self.drawn.choose(self._ranking.names[feature])

    def _draw(self) -> None:
        ranking, name = self._ranking, self.drawn.value
        if ranking is None or name is None:
            self.plot.draw(None)
            self.findings.clear()
            return
        self.plot.draw(self._data, ranking.domain[name])
        self.findings.setText(" ".join(findings(ranking, ranking.domain.index(name))))


def _score_chart(ranking: Ranking, rows: np.ndarray, selected: np.ndarray) -> Plot:
    title = f"Relief score for {ranking.domain.class_var.name}"
    if len(rows) > PRINTED_FEATURES:
        title += f" (best {PRINTED_FEATURES} of {len(rows):,})"
        rows = rows[:PRINTED_FEATURES]
    colours = [POSITIVE if selected[row] else REST_COLOUR for row in rows]
    chart = bar_chart(ranking.names[rows].tolist(), ranking.scores[rows], title, colours)
    if not selected[rows].all():
        chart.show_key("", {"selected": POSITIVE, "not selected": REST_COLOUR})
    return chart
