"""The Rules widget: a model's rules, the rows that they cover, and why a row got its class."""

import zlib
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QLabel, QSplitter
from numpy.typing import ArrayLike
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from orangecontrib.discern.classification import StochasticDiscriminationModel
from orangecontrib.discern.rules import (
    Explanation,
    covered_data,
    distinct_rules,
    explain,
    find_rules,
    rules_table,
)
from orangecontrib.discern.widgets.choice import Choice
from orangecontrib.discern.widgets.colours import REST_COLOUR, class_icons
from orangecontrib.discern.widgets.common import as_html
from orangecontrib.discern.widgets.resultmodel import COUNT, COVERAGE, PERCENT, Bar, Column
from orangecontrib.discern.widgets.resultview import ResultView
from orangecontrib.discern.widgets.viewer import ModelViewer

RULE_COLUMNS = (
    Column("Class", "The class that the rule speaks for"),
    Column("Rule", "A rule covers a row that meets all its conditions"),
    Column("Length", "The number of features in the rule", COUNT),
    Column("Class share", "The share of the class's training rows covered", PERCENT, Bar.SHARE),
    Column(
        "Rest share",
        "The share of the other training rows covered",
        PERCENT,
        Bar.SHARE,
        REST_COLOUR,
    ),
    Column("Enrichment", "The class's share less the rest's", PERCENT, Bar.SHARE),
    Column("Copies", "How often the model holds the rule; each copy counts", COUNT),
)
CLASS_COLUMNS = (
    Column("Class"),
    Column("Probability", "What the model predicts for the row", "{:.3f}", Bar.SHARE),
    Column("Covering rules", "The class's rules that cover the row", COUNT),
    Column("Coverage", "Their share of all the class's rules", COVERAGE),
    Column("Midpoint", "Halfway between the mean coverage of the class and of the rest", COVERAGE),
)
CONDITION_COLUMNS = (
    Column("Condition", "Cuts on one side of a feature count as one, shown at their median"),
    Column("Class"),
    Column("Rules", "The class's covering rules that have the condition", COUNT),
    Column("Share", "Their share of the class's covering rules", "{:.0%}", Bar.SHARE),
)


class Listing(NamedTuple):
    """A model's rules."""

    model: StochasticDiscriminationModel
    rules: Table
    distinct: Table  # what the widget lists
    checksum: int  # tells whether a saved selection is of these rules

    @property
    def indices(self) -> np.ndarray:
        """The model's index of each distinct rule."""
        return self.distinct.get_column("Index").astype(int)

    def rows_of(self, indices: ArrayLike) -> np.ndarray:
        return np.flatnonzero(np.isin(self.indices, indices))


def inspect_model(
    model: StochasticDiscriminationModel,
    data: Table | None,
    listing: Listing | None,
    callback: Callable[[float], None],
) -> tuple[Listing, Explanation | None]:
    if listing is None:
        rules = rules_table(model, callback)
        listing = Listing(model, rules, distinct_rules(rules), zlib.crc32(rules.X.tobytes()))
    if data is None or len(data) != 1:
        return listing, None
    return listing, explain(model, data, listing.rules)


class OWRules(ModelViewer):
    name = "Rules"
    description = "List the rules of a Stochastic Discrimination model, or explain a prediction."
    icon = "icons/Rules.svg"
    priority = 40
    keywords = "rules, explain, prediction, stochastic discrimination"

    class Outputs:
        covered_data = Output("Covered Data", Table, default=True)
        rules = Output("Rules", Table, dynamic=False)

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
        self._is_listed = False
        self._rules_are_sent = False
        self._add_controls()
        self._add_views()
        self._offer_filters()
        self._describe()

    def sizeHint(self) -> QSize:
        return QSize(1150, 620)

    def _add_controls(self) -> None:
        self.info_label = gui.widgetLabel(gui.vBox(self.controlArea, "Info"))
        self.info_label.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 25)
        box = gui.vBox(self.controlArea, "Filter")
        self.classes = Choice(self, "class_filter", self._on_filter_changed, searchable=True)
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

        self.explanation_box = gui.vBox(None)
        self.prediction_label = QLabel(textFormat=Qt.RichText, wordWrap=True)
        self.class_view = ResultView(CLASS_COLUMNS, "Class")
        self.condition_view = ResultView(CONDITION_COLUMNS, "Condition")
        self.explanation_box.layout().addWidget(self.prediction_label)
        tables = gui.hBox(self.explanation_box)
        tables.layout().addWidget(self.class_view, 1)
        tables.layout().addWidget(self.condition_view, 1)

        self.rule_view = ResultView(RULE_COLUMNS, "Rule")
        name, descends = self.sorting
        column = [column.name for column in RULE_COLUMNS].index(name)
        self.rule_view.sortByColumn(column, Qt.DescendingOrder if descends else Qt.AscendingOrder)
        self.rule_view.horizontalHeader().sortIndicatorChanged.connect(self._on_sorted)
        self.rule_view.picked.connect(self._on_picked)

        splitter.addWidget(self.explanation_box)
        splitter.addWidget(self.rule_view)
        splitter.setSizes([240, 340])
        self.explanation_box.hide()

    def show_inputs(self) -> None:
        if self.listing is not None and self.listing.model is not self.model:
            self.listing = None
        self._is_listed = self._rules_are_sent = False
        self.explanation = None
        self._offer_filters()
        for view in (self.rule_view, self.class_view, self.condition_view):
            view.show_table(None)
        self.prediction_label.clear()
        self._describe()
        if self.model is None:
            self.explanation_box.hide()
            self.commit.now()
        else:
            self.compute(partial(inspect_model, self.model, self.data, self.listing), self._show)

    def _offer_filters(self) -> None:
        model = self.model
        classes = model.ruleset_classes if model else ()
        features = model.domain.attributes if model else ()
        self.classes.offer(
            {None: "All classes"} | {name: name for name in classes},
            class_icons(model.domain.class_var) if model else None,
        )
        self.features.offer(
            {None: "All features"} | {variable.name: variable.name for variable in features},
            {variable.name: gui.attributeIconDict[variable] for variable in features},
        )

    def _show(self, result: tuple[Listing, Explanation | None]) -> None:
        self.listing, self.explanation = result
        self._is_listed = True
        if self.selection_checksum != self.listing.checksum:
            self.selection, self.selection_checksum = [], self.listing.checksum
        self.explanation_box.setVisible(self.explanation is not None)
        if self.explanation is not None:
            self.prediction_label.setText(_verdict(self.listing.model, self.explanation))
            self.class_view.show_table(self.explanation.classes)
        self._filter()
        self.commit.now()

    def _filter(self) -> None:
        assert self.listing is not None
        class_name = self.classes.value
        wanted = find_rules(self.listing.model, class_name, self.features.value)
        if self.explanation is not None:
            wanted = wanted[np.isin(wanted, self.explanation.rules.get_column("Index"))]
            self._show_conditions(self.explanation, class_name or self.explanation.prediction)
        rows, selected = map(self.listing.rows_of, (wanted, self.selection))
        self.rule_view.show_table(self.listing.distinct, rows, np.intersect1d(selected, rows))
        self._rules_are_sent = False
        self._describe()

    def _show_conditions(self, explanation: Explanation, class_name: str) -> None:
        """Those of one class, or all if it has none, as with a single ruleset for the other."""
        conditions = explanation.conditions
        class_var = conditions.domain["Class"]
        of_class = conditions.get_column(class_var) == class_var.values.index(class_name)
        show_all = self.classes.value is None and not of_class.any()
        self.condition_view.show_table(conditions, np.flatnonzero(of_class | show_all))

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
            self.Outputs.rules.send(None)
            self.Outputs.covered_data.send(None)
        if self.listing is None or not self._is_listed:
            return
        if not self._rules_are_sent:
            self.Outputs.rules.send(self.listing.distinct[np.sort(self.rule_view.shown)])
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

    def send_report(self) -> None:
        if self.model is None:
            return
        self.report_items(
            (
                ("Model", as_html(self.model.name)),
                ("Rules", f"{self.model.n_rules:,}"),
                ("Class", self.classes.value and as_html(self.classes.value)),
                ("Feature", self.features.value and as_html(self.features.value)),
                ("Selected rules", len(self.rule_view.selected) or None),
            )
        )
        if self.explanation is not None:
            self.report_paragraph("Prediction", _verdict(self.model, self.explanation))
            self.report_table("", self.class_view.as_html_rows(), header_rows=1)
            self.report_table("Conditions", self.condition_view.as_html_rows(10), header_rows=1)
        rows = self.rule_view.as_html_rows()
        title = f"Rules ({len(rows) - 1} of {len(self.rule_view.shown):,} listed)"
        self.report_table(title, rows, header_rows=1)


def _verdict(model: StochasticDiscriminationModel, explanation: Explanation) -> str:
    outcome = as_html(f"{model.domain.class_var.name} = {explanation.prediction}")
    return f"The model predicts <b>{outcome}</b>, with probability {explanation.probability:.3f}."
