"""The Rules widget: a model's rules, the rows that they cover, and why a row got its prediction."""

import zlib
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QSplitter
from numpy.typing import ArrayLike
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, Output

from orangecontrib.discern.learning import RuleModel
from orangecontrib.discern.rules import (
    Explanation,
    covered_data,
    distinct_rules,
    explain,
    find_rules,
    rules_table,
)
from orangecontrib.discern.widgets.choice import Choice
from orangecontrib.discern.widgets.colours import NEGATIVE, POSITIVE, REST_COLOUR
from orangecontrib.discern.widgets.common import as_html
from orangecontrib.discern.widgets.explanationview import SHOWN_ON_PAPER, ExplanationView
from orangecontrib.discern.widgets.outcomes import (
    class_options,
    class_results,
    signed,
    size_format,
)
from orangecontrib.discern.widgets.plots import Plot
from orangecontrib.discern.widgets.printing import PrintingMixin
from orangecontrib.discern.widgets.resultmodel import COUNT, NO_ROWS, PERCENT, Bar, Column, Results
from orangecontrib.discern.widgets.resultview import ResultView
from orangecontrib.discern.widgets.viewer import ModelViewer

_SHARE = PERCENT, Bar.SHARE
RULE_COLUMNS = (
    Column("Class", "The class that the rule speaks for"),
    Column("Rule", "A rule covers a row that meets all its conditions"),
    Column("Length", "The number of features in the rule", COUNT),
    Column("Class share", "The share of the class's training rows covered", *_SHARE),
    Column("Rest share", "The share of the other training rows covered", *_SHARE, REST_COLOUR),
    Column("Enrichment", "The class's share less the rest's", *_SHARE),
    Column("Above mean", "The share covered of training rows above the mean", *_SHARE, POSITIVE),
    Column("Below mean", "The share covered of the other training rows", *_SHARE, NEGATIVE),
    Column("Points", "What all its copies add to the number, or to the class's score", "{:+g}"),
    Column("Copies", "How often the model holds the rule; each copy counts", COUNT),
)


class Listing(NamedTuple):
    """A model's rules."""

    model: RuleModel
    rules: Table
    distinct: Table  # what the widget lists
    indices: np.ndarray  # the model's index of each distinct rule
    checksum: int  # tells whether a saved selection is of these rules

    def rows_of(self, indices: ArrayLike) -> np.ndarray:
        return np.flatnonzero(np.isin(self.indices, np.asarray(indices, int), kind="table"))


def inspect_model(
    model: RuleModel,
    data: Table | None,
    class_name: str | None,
    background: Table | None,
    listing: Listing | None,
    callback: Callable[[float], None],
) -> tuple[Listing, Explanation | None]:
    if listing is None:
        rules = rules_table(model, callback)
        # Without the points, which the checksums in workflows of settings version 1 lack.
        checksum = zlib.crc32(rules.X[:, :-1].tobytes())
        distinct = distinct_rules(rules)
        listing = Listing(
            model, rules, distinct, distinct.get_column("Index").astype(int), checksum
        )
    if data is None or len(data) != 1:
        return listing, None
    return listing, explain(model, data, listing.rules, class_name, background)


class OWRules(PrintingMixin, ModelViewer):
    name = "Rules"
    description = "List the rules of a Stochastic Discrimination model, or explain a prediction."
    icon = "icons/Rules.svg"
    priority = 40
    keywords = "rules, explain, prediction, contributions, shapley, stochastic discrimination"

    class Inputs(ModelViewer.Inputs):
        background = Input("Background Data", Table, explicit=True)

    class Outputs:
        covered_data = Output("Covered Data", Table, default=True)
        rules = Output("Rules", Table, dynamic=False)
        contributions = Output("Contributions", Table, dynamic=False)

    class Warning(ModelViewer.Warning):
        needs_background = Msg(
            "This model was saved by Discern 0.1. For contributions, connect Background Data."
        )

    class_filter: str | None = Setting(None, schema_only=True)
    feature_filter: str | None = Setting(None, schema_only=True)
    require_all = Setting(0)
    sorting = Setting(("Enrichment", True))  # the column, and whether it descends
    selection: list[int] = Setting([], schema_only=True)
    selection_checksum = Setting(0, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.listing: Listing | None = None
        self.explanation: Explanation | None = None
        self.background: Table | None = None
        self._given_background: Table | None = None
        self._results: Results | None = None  # the listing, as the table shows it
        self._is_listed = False
        self._rules_are_sent = False
        self._add_controls()
        self._add_views()
        self._offer_filters()
        self._describe()

    def sizeHint(self) -> QSize:
        return QSize(1150, 700)

    def _add_controls(self) -> None:
        self.info_label = gui.widgetLabel(gui.vBox(self.controlArea, "Info"))
        self.info_label.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 25)
        box = gui.vBox(self.controlArea, "Filter")
        self.classes = Choice(self, "class_filter", self._on_class_changed, searchable=True)
        self.features = Choice(self, "feature_filter", self._on_filter_changed, searchable=True)
        box.layout().addWidget(self.classes.combo)
        box.layout().addWidget(self.features.combo)
        gui.radioButtons(
            self.controlArea,
            self,
            "require_all",
            ("Any selected rule", "All selected rules"),
            box="Send Rows Covered By",
            callback=self.commit.deferred,
        )
        gui.rubber(self.controlArea)
        gui.auto_send(self.buttonsArea, self, "auto_send")

    def _add_views(self) -> None:
        splitter = QSplitter(Qt.Vertical, childrenCollapsible=False)
        self.mainArea.layout().addWidget(splitter)

        self.explanation_view = ExplanationView()
        self.rule_view = ResultView(RULE_COLUMNS, "Class", "Rule")
        name, descends = self.sorting
        column = [column.name for column in RULE_COLUMNS].index(name)
        self.rule_view.sortByColumn(column, Qt.DescendingOrder if descends else Qt.AscendingOrder)
        self.rule_view.horizontalHeader().sortIndicatorChanged.connect(self._on_sorted)
        self.rule_view.picked.connect(self._on_picked)

        splitter.addWidget(self.explanation_view)
        splitter.addWidget(self.rule_view)
        splitter.setSizes([420, 280])
        self.explanation_view.hide()

    @Inputs.background
    @check_sql_input
    def set_background(self, data: Table | None) -> None:
        self._given_background = data

    def show_inputs(self) -> None:
        if self.listing is not None and self.listing.model is not self.model:
            self.listing = self._results = None
        self.background = self.usable_data(self._given_background, "background")
        self._offer_filters()
        self._inspect()

    def _inspect(self) -> None:
        self._is_listed = self._rules_are_sent = False
        self.explanation = None
        self.rule_view.show_results(self._results, NO_ROWS)
        self.explanation_view.clear()
        self._describe()
        if self.model is None:
            self.explanation_view.hide()
            self.commit.now()
            return
        arguments = self.model, self.data, self.classes.value, self.background, self.listing
        self.compute(partial(inspect_model, *arguments), self._show)

    @property
    def _has_one_row(self) -> bool:
        return self.data is not None and len(self.data) == 1

    def _offer_filters(self) -> None:
        labels, icons = class_options(self.model)
        unfiltered = "Predicted class" if self._has_one_row else "All classes"
        self.classes.offer({None: unfiltered} | labels, icons)
        self.classes.combo.setVisible(self.model is None or bool(labels))
        features = self.model.domain.attributes if self.model else ()
        self.features.offer(
            {None: "All features"} | {variable.name: variable.name for variable in features},
            {variable.name: gui.attributeIconDict[variable] for variable in features},
        )

    def _show(self, result: tuple[Listing, Explanation | None]) -> None:
        self.listing, self.explanation = result
        self._is_listed = True
        self._results = self._results or _rule_results(self.listing)
        if self.selection_checksum != self.listing.checksum:
            self.selection, self.selection_checksum = [], self.listing.checksum
        self.explanation_view.setVisible(self.explanation is not None)
        if self.explanation is not None:
            self.explanation_view.show_explanation(self.model, self.explanation, self.classes.value)
            self.Warning.needs_background(shown=bool(np.isnan(self.explanation.base_rate)))
        self._filter()
        self.commit.now()

    def _filter(self) -> None:
        assert self.listing is not None
        class_name, explanation = self.classes.value, self.explanation
        # A single ruleset speaks for the other class too, by not covering the row.
        if explanation and explanation.prediction in getattr(self.model, "ruleset_classes", ()):
            class_name = class_name or explanation.prediction
        wanted = find_rules(self.model, class_name, self.features.value)
        if explanation is not None:
            wanted = wanted[np.isin(wanted, explanation.rules.get_column("Index").astype(int))]
        rows, selected = map(self.listing.rows_of, (wanted, self.selection))
        # The order among ties, and while the sorted column is one that this model lacks.
        sizes = np.nan_to_num(np.abs(self.listing.distinct.get_column("Points")[rows]))
        rows = rows[np.argsort(-sizes, kind="stable")]
        self.rule_view.show_results(self._results, rows, selected[np.isin(selected, rows)])
        self._rules_are_sent = False
        self._describe()

    def _describe(self) -> None:
        if self.model is None:
            self.info_label.setText("No model on input.\n\n\n\n")
            return
        shown = self.rule_view.shown
        copies = self.listing.distinct.get_column("Copies")[shown].sum() if self.listing else 0
        lines = [
            f"Rules in the model: {self.model.n_rules:,}",
            f"Listed, with copies: {copies:,.0f}",
            f"Listed, distinct: {len(shown):,}",
            f"Selected: {len(self.rule_view.selected):,}",
            "Send one row to explain it."
            if self.explanation is None
            else f"Covering the row: {len(self.explanation.rules):,}",
        ]
        self.info_label.setText("\n".join(lines))

    def _on_class_changed(self) -> None:
        if self._has_one_row:
            self._inspect()
        else:
            self._on_filter_changed()

    def _on_filter_changed(self) -> None:
        if self._is_listed:
            self._filter()
            self.commit.deferred()

    def _on_sorted(self, column: int, order: Qt.SortOrder) -> None:
        self.sorting = RULE_COLUMNS[column].name, order == Qt.DescendingOrder

    def _on_picked(self) -> None:
        assert self.listing is not None
        self.selection = self.listing.indices[self.rule_view.selected].tolist()
        self._describe()
        self.commit.deferred()

    @gui.deferred
    def commit(self) -> None:
        if self.model is None:
            self.on_failed()
        if self.listing is None or not self._is_listed:
            return
        if not self._rules_are_sent:
            self.Outputs.rules.send(self.listing.distinct[np.sort(self.rule_view.shown)])
            self.Outputs.contributions.send(self.explanation and self.explanation.conditions)
            self._rules_are_sent = True
        if self.data is None or not len(self.rule_view.selected):
            self.cancel()
            self.Outputs.covered_data.send(None)
            return
        selected = self.listing.indices[self.rule_view.selected]
        arguments = self.listing.model, self.data, selected, bool(self.require_all)
        self.compute(lambda _: covered_data(*arguments), self._send_covered)

    def _send_covered(self, rows: Table) -> None:
        self.Outputs.covered_data.send(rows if len(rows) else None)

    def plots_for_paper(self) -> list[Plot]:
        return self.explanation_view.plots_for_paper()

    def send_report(self) -> None:
        if self.model is None:
            return
        self.report_items(
            (
                ("Model", as_html(self.model.name)),
                ("Rules", f"{self.model.n_rules:,}"),
                ("Class", self.classes.value and as_html(self.classes.combo.currentText())),
                ("Feature", self.features.value and as_html(self.features.value)),
                ("Selected rules", len(self.rule_view.selected) or None),
            )
        )
        if self.explanation is not None:
            view = self.explanation_view
            self.report_paragraph("Prediction", view.label.text())
            self.report_table("", view.contributions.as_html_rows(SHOWN_ON_PAPER), header_rows=1)
        rows = self.rule_view.as_html_rows()
        title = f"Rules ({len(rows) - 1} of {len(self.rule_view.shown):,} listed)"
        self.report_table(title, rows, header_rows=1)


def _rule_results(listing: Listing) -> Results:
    results = class_results(listing.distinct, listing.model)
    contents = dict(results.contents)
    if not np.isnan(points := contents.pop("Points").values).all():
        contents["Points"] = signed(points, size_format(np.nanmedian(np.abs(points))))
    return results._replace(contents=contents)
