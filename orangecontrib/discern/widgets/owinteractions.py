"""The Interactions widget."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QLabel, QSplitter, QStackedWidget
from Orange.data import Table, Variable
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import AttributeList, Input, Output, OWWidget

from orangecontrib.discern.dependence import describe
from orangecontrib.discern.interactions import Interactions, Pair, find_interactions
from orangecontrib.discern.widgets.colours import POSITIVE, REST_COLOUR
from orangecontrib.discern.widgets.common import DiscernMixin, as_html
from orangecontrib.discern.widgets.pairplot import PairPlot
from orangecontrib.discern.widgets.plots import Plot, PlotView, bar_chart
from orangecontrib.discern.widgets.printing import PrintingMixin
from orangecontrib.discern.widgets.resultmodel import PERCENT, Bar, Column, Content, Results
from orangecontrib.discern.widgets.resultview import ResultView
from orangecontrib.discern.widgets.rowcontrols import AUTOMATIC, RowControls
from orangecontrib.discern.widgets.tasks import TaskMixin

COLUMNS = (
    Column("First"),
    Column("Second"),
    Column(
        "Strength",
        "The share that the pair explains of what single effects leave unexplained.",
        PERCENT,
        Bar.FROM_ZERO,
    ),
    Column(
        "p-value",
        "At most the chance that any pair looks so strong if none acts together.",
        "{:.3f}",
    ),
)
MOST_BARS, MOST_NAMES = 15, 8


class OWInteractions(DiscernMixin, TaskMixin, PrintingMixin, OWWidget):
    name = "Interactions"
    description = "Find pairs of features that act together, and draw the target over them."
    icon = "icons/Interactions.svg"
    priority = 15
    keywords = "interactions, pairs, epistasis, synergy, moderation, xor"

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        features = Output("Features", AttributeList, dynamic=False, default=True)
        pairs = Output("Pairs", Table, dynamic=False)

    picked_names = Setting([], schema_only=True)
    unit = Setting(AUTOMATIC, schema_only=True)
    time = Setting(AUTOMATIC, schema_only=True)

    def __init__(self) -> None:
        OWWidget.__init__(self)
        TaskMixin.__init__(self)
        self.data: Table | None = None
        self.found: Interactions | None = None

        self.rows = RowControls(self, self._search)
        gui.rubber(self.controlArea)
        box = gui.vBox(self.mainArea, True)
        self.summary, self.footnote = (
            QLabel(textFormat=Qt.PlainText, wordWrap=True, minimumWidth=1) for _ in range(2)
        )
        self.view = ResultView(COLUMNS, "First", "Second")
        self.view.setSelectionMode(ResultView.SingleSelection)
        self.view.picked.connect(self._on_picked)
        self.plot = PairPlot()
        self.view.setMinimumWidth(340)
        self.hint = QLabel(alignment=Qt.AlignCenter, wordWrap=True)
        self.picture = QStackedWidget()
        self.picture.addWidget(self.hint)
        self.picture.addWidget(PlotView(self.plot))
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.view)
        splitter.addWidget(self.picture)
        splitter.setSizes([500, 500])
        box.layout().addWidget(self.summary)
        box.layout().addWidget(splitter, 1)
        box.layout().addWidget(self.footnote)
        self._show(None)

    def sizeHint(self) -> QSize:
        return QSize(1120, 480)

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data = data
        self.rows.offer(data)
        self._search()

    @property
    def pair(self) -> Pair | None:
        """The selected one."""
        rows = self.view.selected
        return self.found.pairs[rows[0]] if self.found is not None and len(rows) else None

    def _search(self) -> None:
        self.cancel()
        if self.data is not None:
            options: dict[str, Any] = self.rows.options()
            search = partial(find_interactions, self.data, **options)
            self.compute(lambda callback: search(progress_callback=callback), self._show)
        self._show(None)

    def on_failed(self) -> None:
        if self.found is None:  # Or only Relief's second opinion has failed.
            self._show(None)

    def _show(self, found: Interactions | None) -> None:
        self.found = found
        self.rows.show_found(found)
        self.summary.setText(self._summary())
        self._note_unexplained([])
        if found is None:
            self.view.show_results(None)
        else:
            self.view.show_results(_results(found.pairs), selected=self._wanted(found.pairs))
            self.compute(found.unexplained, self._note_unexplained)
        self.Outputs.pairs.send(None if found is None else found.to_table())
        self._show_pair()

    def _wanted(self, pairs: list[Pair]) -> list[int]:
        """The row that the user last picked, or else the strongest that beats noise."""
        picked = [row for row, pair in enumerate(pairs) if _names(pair) == self.picked_names]
        return (picked or [row for row, pair in enumerate(pairs) if pair.beats_noise])[:1]

    def _on_picked(self) -> None:
        self.picked_names = [] if self.pair is None else _names(self.pair)
        self._show_pair()

    def _show_pair(self) -> None:
        features = None if self.pair is None else self.pair[:2]
        self.hint.setText(self._hint())
        self.picture.setCurrentIndex(features is not None)
        self.plot.draw(self.data, features)
        self.Outputs.features.send(features and AttributeList(features))

    def _hint(self) -> str:
        """What stands in place of the plot."""
        if self.found is None or not self.found.pairs:
            return ""
        if self.found.real:
            return "Click a pair to draw the target over it."
        return "No pair beats noise. Those in grey came nearest; click one to draw it anyway."

    def _summary(self) -> str:
        if self.data is None:
            return "No data."
        if self.found is None:
            return "Searching…" if self.task else "The data cannot be searched."
        count, target = len(self.found.real), self.data.domain.class_var.name
        acting = {0: "No pair is seen to act", 1: "1 pair acts"}.get(count, f"{count} pairs act")
        rows = f"{describe(self.found.dependence)}. " if self.found.dependence else ""
        return f"{rows}{acting} together on “{target}”. A p-value above 0.05 could be chance."

    def _note_unexplained(self, features: list[Variable]) -> None:
        names = ", ".join(feature.name for feature in features[:MOST_NAMES])
        if len(features) > MOST_NAMES:
            names += f" and {len(features) - MOST_NAMES:,} more"
        self.footnote.setVisible(bool(features))
        self.footnote.setText(
            "Relief keeps features that neither matter alone nor appear in a pair, so three or "
            f"more may act together: {names}."
        )

    def plots_for_paper(self) -> Sequence[Plot]:
        """The selected pair and, if several beat noise, their strengths."""
        plots: list[Plot] = []
        if self.found is not None and len(real := self.found.real[:MOST_BARS]) > 1:
            names = [" × ".join(_names(pair)) for pair in real]
            strengths = 100 * np.array([pair.strength for pair in real])
            plots.append(bar_chart(names, strengths, "Strength (%)"))
        if self.pair is not None:
            plots.append(plot := PairPlot(on_paper=True))
            plot.draw(self.data, self.pair[:2])
        return plots

    def send_report(self) -> None:
        if self.found is None:
            return
        self.report_items(self.rows.report_items())
        self.report_paragraph(as_html(self.summary.text()))
        self.report_table("Pairs", self.view.as_html_rows(), header_rows=1)
        if not self.footnote.isHidden():
            self.report_caption(as_html(self.footnote.text()))
        if self.pair is not None:
            self.report_plot()


def _names(pair: Pair) -> list[str]:
    return [pair.first.name, pair.second.name]


def _results(pairs: list[Pair]) -> Results:
    names = np.array([_names(pair) for pair in pairs], object).reshape(-1, 2)
    strengths, p_values = np.reshape([pair[2:] for pair in pairs], (-1, 2)).T
    contents = {
        "First": Content(names[:, 0]),
        "Second": Content(names[:, 1]),
        "Strength": Content(strengths, lambda row: f"{strengths[row]:.1%}"),
        "p-value": Content(p_values, lambda row: _p_text(p_values[row])),
    }
    greyed = np.array([not pair.beats_noise for pair in pairs])
    return Results(contents, lambda row: REST_COLOUR if greyed[row] else POSITIVE, greyed=greyed)


def _p_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"
