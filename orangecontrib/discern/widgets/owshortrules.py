"""The Short Rules widget: a learner, with its list of rules and what their shortness costs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME, create_annotated_table
from Orange.widgets.utils.owlearnerwidget import OWBaseLearner
from Orange.widgets.widget import Input, Msg, Output

from orangecontrib.discern.comparison import Comparison, compare, unseen_rows
from orangecontrib.discern.modelling import ShortRulesLearner
from orangecontrib.discern.scorecard import Scorecard
from orangecontrib.discern.short_rules import HIGHEST
from orangecontrib.discern.widgets.choice import Choice
from orangecontrib.discern.widgets.colours import class_icons
from orangecontrib.discern.widgets.learnerwidget import LearnerWidget
from orangecontrib.discern.widgets.printing import PrintingMixin
from orangecontrib.discern.widgets.scorecardview import CostView, Page, ScorecardView

_DEFAULTS = ShortRulesLearner().params


class OWShortRules(PrintingMixin, LearnerWidget):
    name = "Short Rules"
    description = "Predict a class or a number from about ten short rules, added up by hand."
    icon = "icons/ShortRules.svg"
    priority = 25
    keywords = "short rules, scorecard, points, interpretable, rule list, risk score, regression"

    LEARNER = ShortRulesLearner
    want_main_area = resizing_enabled = True

    class Inputs(OWBaseLearner.Inputs):
        test_data = Input("Test Data", Table, explicit=True)

    class Outputs(OWBaseLearner.Outputs):
        # Explicit, or a new link to Test and Score or Predictions would carry rows.
        selected_data = Output("Selected Data", Table, explicit=True)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table, explicit=True)
        rules = Output("Rules", Table, explicit=True)

    class Warning(LearnerWidget.Warning):
        seen_rows = Msg("Test rows left out as training rows or their copies: {:,}.")
        unrelated_test_data = Msg("The test data has none of the model's features.")
        absent_features = Msg("Features that the test data lacks count as missing, such as {}.")

    n_rules = Setting(_DEFAULTS["n_rules"], schema_only=True)
    max_length = Setting(_DEFAULTS["max_length"], schema_only=True)
    random_state = Setting(_DEFAULTS["random_state"], schema_only=True)
    class_name: str | None = Setting(None, schema_only=True)
    selected_rules: list[str] = Setting([], schema_only=True)
    wants_cost = Setting(True)

    def __init__(self) -> None:
        self.test_data: Table | None = None
        self.held_out: Table | None = None  # the test rows that are no training rows
        self.card: Scorecard | None = None
        self.comparison: Comparison | None = None
        super().__init__()

    def sizeHint(self) -> QSize:
        return QSize(1120, 540)

    def add_main_layout(self) -> None:
        self.classes = Choice(self, "class_name", self._show_card)
        form = self.add_form("List")
        self.add_spin("n_rules", 1, HIGHEST["n_rules"])
        self.add_row(form, "n_rules", "Rules, at most", "There are fewer if no more would help")
        self.add_spin("max_length", 1, HIGHEST["max_length"])
        self.add_row(form, "max_length", "Conditions, at most", "The length of the longest rule")
        self.add_spin("random_state", 0, 999_999)
        self.add_row(form, "random_state", "Random seed", "The same seed gives the same list")
        self.add_row(form, "class_name", "Points for", "Of two classes, the one that points favour")

        box = gui.vBox(self.controlArea, "Cost of being short")
        gui.checkBox(
            box, self, "wants_cost", "Compare with the full model", callback=self._update_cost
        )
        self.cost_view = CostView()
        box.layout().addWidget(self.cost_view)
        gui.rubber(self.controlArea)

        self.card_view = ScorecardView()
        self.card_view.lines.picked.connect(self._on_picked)
        self.mainArea.layout().addWidget(self.card_view)

    def idle_settings(self) -> set[str]:
        return set() if self.card and len(self.card.classes) == 2 else {"class_name"}

    def create_learner(self) -> ShortRulesLearner:
        return self.LEARNER(
            self.preprocessors,
            n_rules=self.n_rules,
            max_length=self.max_length,
            random_state=self.random_state,
        )

    @Inputs.test_data
    def set_test_data(self, data: Table | None) -> None:
        self.test_data = data

    def handleNewSignals(self) -> None:
        kept = self.model
        super().handleNewSignals()
        if kept is not None and kept is self.model:  # only the test data is new
            self.show_model()

    def show_model(self) -> None:
        self._hold_out()
        names = Scorecard(self.model).classes[::-1] if self.model else []
        icons = class_icons(self.model.domain.class_var) if names else None
        self.classes.offer({name: name for name in names if len(names) == 2}, icons)
        self._show_card()
        self.enable_rows()
        self._update_cost()

    def _hold_out(self) -> None:
        self.held_out, test, warning = None, self.test_data, self.Warning
        for message in warning.seen_rows, warning.unrelated_test_data, warning.absent_features:
            message.clear()
        if self.model is None or test is None:
            return
        if not self.model.can_read(test.domain):
            warning.unrelated_test_data()
            return
        unseen = unseen_rows(test, self.data)
        self.held_out = unseen or None
        warning.seen_rows(len(test) - len(unseen), shown=len(unseen) < len(test))
        if absent := self.model.absent_features(test.domain):
            warning.absent_features(repr(absent[0].name))

    def _show_card(self) -> None:
        self.card, table, selected = None, None, []
        if self.model is not None:
            self.card = Scorecard(self.model, self.classes.value)
            table = self.card.table(self.data, self.held_out)
            selected = np.flatnonzero(np.isin(self.card.rules, self.selected_rules)).tolist()
        self.card_view.show_card(self.card, table, selected)
        self.Outputs.rules.send(table)
        self._send_rows()

    def _on_picked(self) -> None:
        if self.card is not None:
            self.selected_rules = [self.card.rules[line] for line in self.card_view.lines.selected]
            self._send_rows()

    def _send_rows(self) -> None:
        selected = annotated = None
        if self.card is not None:
            rows = self.card.rows(self.data, self.card_view.lines.selected)
            selected = self.data[rows] if len(rows) else None
            annotated = create_annotated_table(self.data, rows)
        self.Outputs.selected_data.send(selected)
        self.Outputs.annotated_data.send(annotated)

    def _update_cost(self) -> None:
        self._show_cost("")
        if self.model is None:
            return
        self.cancel()
        if self.wants_cost:
            self._show_cost("Comparing…")
            self.compute(partial(_cost, self.learner, self.data, self.held_out), self._show_cost)
            self.setInvalidated(False)  # the outputs are final, so other widgets need not wait

    def _show_cost(self, result: Comparison | str) -> None:
        self.comparison = None if isinstance(result, str) else result
        self.cost_view.show_cost(self.comparison, result if isinstance(result, str) else "")

    def on_failed(self) -> None:
        self._show_cost("")
        self.Outputs.model.send(self.model)  # which outlives a failed comparison

    def plots_for_paper(self) -> list[Any]:
        return [Page(self._html())] if self.card else []

    def report_model(self) -> None:
        self.report_raw(self._html())

    def _html(self) -> str:
        return self.card_view.html() + self.cost_view.html()


def _cost(
    learner: ShortRulesLearner,
    data: Table,
    held_out: Table | None,
    callback: Callable[[float], object],
) -> Comparison | str:
    """The comparison, or why this table allows none."""
    try:
        return compare(learner, data, held_out, callback)
    except ValueError as reason:
        return str(reason)
