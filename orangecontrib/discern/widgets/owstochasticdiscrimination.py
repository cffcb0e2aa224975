"""The Stochastic Discrimination widget: a form for the learner, and a summary of its model."""

from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QFormLayout, QWidget
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.owlearnerwidget import OWBaseLearner
from Orange.widgets.widget import Msg

from orangecontrib.discern.classification import (
    HIGHEST_COUNTS,
    HIGHEST_DEVIATION,
    StochasticDiscriminationLearner,
    StochasticDiscriminationModel,
)
from orangecontrib.discern.rules import rulesets_table
from orangecontrib.discern.widgets.choice import Choice
from orangecontrib.discern.widgets.colours import class_icons
from orangecontrib.discern.widgets.common import DiscernMixin, as_html
from orangecontrib.discern.widgets.resultmodel import COUNT, COVERAGE, Column
from orangecontrib.discern.widgets.resultview import ResultView
from orangecontrib.discern.widgets.tasks import TaskMixin

METHODS = {"guided": "Guided (accurate)", "classic": "Classic (as published)"}
STRATEGIES = {
    "batch": "Best subset of a batch",
    "fixed": "Fixed threshold",
    "annealing": "Annealing threshold",
    "decreasing": "Decreasing only",
    "increasing": "Increasing threshold",
    "none": "None",
}
WITH_THRESHOLD = "fixed", "annealing", "increasing"

RULESET_COLUMNS = (
    Column("Class"),
    Column("Generated", "The rules tried", COUNT),
    Column("Kept", "The rules in the model", COUNT),
    Column(
        "Uniformity", "The standard deviation of coverage within the class; 0 is best", COVERAGE
    ),
)
VISIBLE_RULESETS = 3

_DEFAULTS = StochasticDiscriminationLearner().params


class OWStochasticDiscrimination(DiscernMixin, TaskMixin, OWBaseLearner):
    name = "Stochastic Discrimination"
    description = "Classify by how many of a class's many weak rules cover a row."
    icon = "icons/StochasticDiscrimination.svg"
    priority = 20
    keywords = "stochastic discrimination, random rules, ensemble, classifier, kleinberg"

    LEARNER = StochasticDiscriminationLearner
    learner: Any
    model: StochasticDiscriminationModel | None

    class Warning(OWBaseLearner.Warning):
        no_rules = Msg("No rule was kept, so the model predicts the class shares.")
        ran_out = Msg("The attempts ran out; the model keeps the rules found until then.")
        infinite = Msg("Infinite values count as missing: {:,}.")

    class Information(OWBaseLearner.Information):
        left_out = Msg("Rows left out for having no class or no weight: {:,}.")

    # Saved with the workflow only. Otherwise Orange starts a new widget from the last one closed,
    # which after a lesson is a deliberately weak learner.
    method = Setting(_DEFAULTS["method"], schema_only=True)
    rules_per_row = Setting(_DEFAULTS["rules_per_row"], schema_only=True)
    n_rules = Setting(_DEFAULTS["n_rules"], schema_only=True)
    target_class: str | None = Setting(None, schema_only=True)
    max_length = Setting(0, schema_only=True)  # 0 is the method's default
    random_state = Setting(_DEFAULTS["random_state"], schema_only=True)
    uniformity = Setting(_DEFAULTS["uniformity"], schema_only=True)
    batch_size = Setting(0, schema_only=True)  # likewise
    uniformity_threshold = Setting(_DEFAULTS["uniformity_threshold"], schema_only=True)

    def __init__(self) -> None:
        OWBaseLearner.__init__(self)
        TaskMixin.__init__(self)

    def add_main_layout(self) -> None:
        self.methods = Choice(self, "method", self.settings_changed)
        self.methods.offer(METHODS)
        self.targets = Choice(self, "target_class", self.settings_changed, searchable=True)
        self._offer_targets()
        self.strategies = Choice(self, "uniformity", self.settings_changed)
        self.strategies.offer(STRATEGIES)
        self._rows: dict[str, tuple[QWidget, QWidget]] = {}

        form = self._add_form("Rules")
        self._add_row(form, "method", "Method", "Guided grows rules; classic draws them blindly")
        self._add_spin("rules_per_row", 1, 1000, step=5)
        self._add_row(form, "rules_per_row", "Rules per row", "Fewer give a smaller, faster model")
        self._add_spin("n_rules", 1, 100_000, step=50)
        self._add_row(form, "n_rules", "Rules per class", "The size of each ruleset")
        self._add_row(form, "target_class", "Target class", "Of two classes, the one to get rules")
        self._add_spin("max_length", 0, HIGHEST_COUNTS["max_length"]).setSpecialValueText("Default")
        self._add_row(form, "max_length", "Conditions, at most", "The length of the longest rule")
        self._add_spin("random_state", 0, 999_999)
        self._add_row(form, "random_state", "Random seed", "The same seed gives the same model")

        form = self._add_form("Uniformity")
        self._add_row(form, "uniformity", "Strategy", "How rules are made to cover a class evenly")
        self._add_spin("batch_size", 0, HIGHEST_COUNTS["batch_size"]).setSpecialValueText("Default")
        self._add_row(form, "batch_size", "Batch size", "The rules whose subsets are compared")
        self._add_spin(
            "uniformity_threshold", 0, HIGHEST_DEVIATION, step=0.01, spinType=float, decimals=3
        )
        self._add_row(form, "uniformity_threshold", "Threshold", "The uniformity to stay under")
        self._enable_rows()

        self.ruleset_view = view = ResultView(RULESET_COLUMNS, "Class")
        rows = VISIBLE_RULESETS * view.verticalHeader().defaultSectionSize()
        view.setFixedHeight(rows + view.horizontalHeader().sizeHint().height() + 4)
        view.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 48)
        gui.vBox(self.controlArea, "Model").layout().addWidget(view)

    def _add_form(self, title: str) -> QFormLayout:
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(self.controlArea, title, orientation=form)
        return form

    def _add_spin(self, setting: str, low: float, high: float, **options: Any) -> Any:
        return gui.spin(
            None,
            self,
            setting,
            low,
            high,
            alignment=Qt.AlignRight,
            callback=self.settings_changed,
            keyboardTracking=False,
            **options,
        )

    def _add_row(self, form: QFormLayout, setting: str, title: str, tooltip: str) -> None:
        control = getattr(self.controls, setting)
        form.addRow(f"{title}:", control)
        label = form.labelForField(control)
        label.setMinimumWidth(self.fontMetrics().horizontalAdvance("Conditions, at most: "))
        self._rows[setting] = label, control
        for part in self._rows[setting]:
            part.setToolTip(tooltip)

    def _idle_settings(self) -> set[str]:
        """Those that the chosen method and strategy make no use of."""
        idle = {"rules_per_row"} if self.method == "classic" else {"n_rules", "target_class"}
        if self.data and self.data.domain.has_discrete_class and not self._has_two_classes():
            idle.add("target_class")
        if self.uniformity != "batch":
            idle.add("batch_size")
        if self.uniformity not in WITH_THRESHOLD:
            idle.add("uniformity_threshold")
        return idle

    def _has_two_classes(self) -> bool:
        return len(self.data.domain.class_var.values) == 2

    def _enable_rows(self) -> None:
        idle = self._idle_settings()
        for setting, parts in self._rows.items():
            for part in parts:
                part.setEnabled(setting not in idle)
                # Each method has its own size, and the two take turns in one place.
                if setting in ("rules_per_row", "n_rules"):
                    part.setHidden(setting in idle)

    def _offer_targets(self) -> None:
        # Without data, the learner may be on its way to Test and Score with the stored class.
        names, icons = [self.target_class] if self.target_class else [], None
        if self.data is not None and self.data.domain.has_discrete_class:
            class_var = self.data.domain.class_var
            names, icons = class_var.values, class_icons(class_var)
        self.targets.offer({None: "Each class"} | {name: name for name in names}, icons)

    def settings_changed(self, *args: Any, **kwargs: Any) -> None:
        self._enable_rows()
        super().settings_changed()

    def handleNewSignals(self) -> None:
        self._offer_targets()
        self._enable_rows()
        if self.learner is not None and self.learner.target_class != self._target():
            self.learner = None
        super().handleNewSignals()

    def _target(self) -> str | None:
        return None if "target_class" in self._idle_settings() else self.targets.value

    def create_learner(self) -> StochasticDiscriminationLearner:
        return self.LEARNER(
            method=self.method,
            uniformity=self.uniformity,
            target_class=self._target(),
            random_state=self.random_state,
            n_rules=self.n_rules,
            rules_per_row=self.rules_per_row,
            max_length=self.max_length or None,
            batch_size=self.batch_size or None,
            uniformity_threshold=self.uniformity_threshold,
            preprocessors=self.preprocessors,
        )

    def update_model(self) -> None:
        self.cancel()
        self.model = None
        self._describe_model()
        if self.data is None:
            self.Outputs.model.send(None)
            return
        self.Error.data_error.clear()
        if reason := self.learner.incompatibility_reason(self.data.domain):
            self.Error.data_error(reason)
            self.on_failed()
        else:
            self.compute(partial(self.learner, self.data), self._on_fitted)

    def _on_fitted(self, model: StochasticDiscriminationModel) -> None:
        model.name = self.effective_learner_name()
        self.model = model
        self._describe_model()
        self.Outputs.model.send(model)

    def on_failed(self) -> None:
        self.Outputs.model.send(None)

    def _describe_model(self) -> None:
        for message in (
            self.Warning.no_rules,
            self.Warning.ran_out,
            self.Warning.infinite,
            self.Information.left_out,
        ):
            message.clear()
        self.ruleset_view.show_table(self.model and rulesets_table(self.model))
        if self.model is None:
            return
        estimator = self.model.estimator
        if not self.model.n_rules:
            self.Warning.no_rules()
        elif estimator.budget_exhausted_.any():
            self.Warning.ran_out()
        self.Warning.infinite(estimator.n_infinite_, shown=estimator.n_infinite_ > 0)
        left_out = estimator.n_left_out_ + int(np.isnan(self.data.Y).sum())
        self.Information.left_out(left_out, shown=left_out > 0)

    def get_learner_parameters(self) -> list[tuple[str, str]]:
        idle = self._idle_settings()
        return [
            (
                label.text().removesuffix(":"),
                as_html(control.text() if hasattr(control, "text") else control.currentText()),
            )
            for setting, (label, control) in self._rows.items()
            if setting not in idle
        ]

    def send_report(self) -> None:
        self.report_items((("Name", as_html(self.effective_learner_name())),))
        self.report_items("Model parameters", self.get_learner_parameters())
        if self.model is not None:
            domain = self.data.domain
            data = {
                "Rows": f"{len(self.data):,}",
                "Features": f"{len(domain.attributes):,}",
                "Target": as_html(domain.class_var.name),
            }
            self.report_items("Data", data)
            self.report_table("Rulesets", self.ruleset_view.as_html_rows(100), header_rows=1)
