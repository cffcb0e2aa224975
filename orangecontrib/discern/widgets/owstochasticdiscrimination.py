"""The Stochastic Discrimination widget: a form for the learner, and a summary of its model."""

from typing import Any

import numpy as np
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg

from orangecontrib.discern.classification import (
    HIGHEST_COUNTS,
    HIGHEST_DEVIATION,
    StochasticDiscriminationModel,
)
from orangecontrib.discern.learning import RuleModel
from orangecontrib.discern.modelling import StochasticDiscriminationLearner
from orangecontrib.discern.rules import rulesets_table
from orangecontrib.discern.widgets.choice import Choice
from orangecontrib.discern.widgets.colours import class_icons
from orangecontrib.discern.widgets.learnerwidget import LearnerWidget
from orangecontrib.discern.widgets.outcomes import class_results, size_format
from orangecontrib.discern.widgets.resultmodel import COUNT, COVERAGE, Column, number_text
from orangecontrib.discern.widgets.resultview import ResultView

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
    Column("Generated", "The enriched rules tried", COUNT),
    Column("Kept", "The enriched rules in the model", COUNT),
    Column(
        "Uniformity", "The standard deviation of coverage within the class; 0 is best", COVERAGE
    ),
)
VISIBLE_RULESETS = 3

_DEFAULTS = StochasticDiscriminationLearner().params


class OWStochasticDiscrimination(LearnerWidget):
    name = "Stochastic Discrimination"
    description = "Predict a class or a number from the many weak rules that cover a row."
    icon = "icons/StochasticDiscrimination.svg"
    priority = 20
    keywords = (
        "stochastic discrimination, random rules, ensemble, classifier, regression, kleinberg"
    )

    LEARNER = StochasticDiscriminationLearner

    class Warning(LearnerWidget.Warning):
        ran_out = Msg("The attempts ran out; the model keeps the rules found until then.")

    # Saved with the workflow only. Otherwise Orange starts a new widget from the last one closed,
    # which after a lesson is a deliberately weak learner.
    method = Setting(_DEFAULTS["method"], schema_only=True)
    rules_per_row = Setting(_DEFAULTS["rules_per_row"], schema_only=True)
    n_rules = Setting(_DEFAULTS["n_rules"], schema_only=True)
    target_class: str | None = Setting(None, schema_only=True)
    balance_classes = Setting(False, schema_only=True)
    max_length = Setting(0, schema_only=True)  # 0 is the method's default
    random_state = Setting(_DEFAULTS["random_state"], schema_only=True)
    uniformity = Setting(_DEFAULTS["uniformity"], schema_only=True)
    batch_size = Setting(0, schema_only=True)  # likewise
    uniformity_threshold = Setting(_DEFAULTS["uniformity_threshold"], schema_only=True)

    def add_main_layout(self) -> None:
        self.methods = Choice(self, "method", self.settings_changed)
        self.methods.offer(METHODS)
        self.targets = Choice(self, "target_class", self.settings_changed, searchable=True)
        self._offer_targets()
        self.strategies = Choice(self, "uniformity", self.settings_changed)
        self.strategies.offer(STRATEGIES)

        form = self.add_form("Rules")
        self.add_row(form, "method", "Method", "Guided grows rules; classic draws them blindly")
        self.add_spin("rules_per_row", 1, 1000, step=5)
        self.add_row(form, "rules_per_row", "Rules per row", "Fewer give a smaller, faster model")
        self.add_spin("n_rules", 1, 100_000, step=50)
        self.add_row(form, "n_rules", "Rules per class", "The size of each ruleset")
        self.add_row(form, "target_class", "Target class", "Of two classes, the one to get rules")
        gui.checkBox(None, self, "balance_classes", "", callback=self.settings_changed)
        self.add_row(form, "balance_classes", "Balance classes", "Give each class the same weight")
        self.add_spin("max_length", 0, HIGHEST_COUNTS["max_length"]).setSpecialValueText("Default")
        self.add_row(form, "max_length", "Conditions, at most", "The length of the longest rule")
        self.add_spin("random_state", 0, 999_999)
        self.add_row(form, "random_state", "Random seed", "The same seed gives the same model")

        form = self.add_form("Uniformity")
        self.add_row(form, "uniformity", "Strategy", "How rules are made to cover a class evenly")
        self.add_spin("batch_size", 0, HIGHEST_COUNTS["batch_size"]).setSpecialValueText("Default")
        self.add_row(form, "batch_size", "Batch size", "The rules whose subsets are compared")
        self.add_spin(
            "uniformity_threshold", 0, HIGHEST_DEVIATION, step=0.01, spinType=float, decimals=3
        )
        self.add_row(form, "uniformity_threshold", "Threshold", "The uniformity to stay under")

        self.ruleset_view = view = ResultView(RULESET_COLUMNS, "Class")
        rows = VISIBLE_RULESETS * view.verticalHeader().defaultSectionSize()
        view.setFixedHeight(rows + view.horizontalHeader().sizeHint().height() + 4)
        box = gui.vBox(self.controlArea, "Model")
        self.summary_label = gui.widgetLabel(box, "No model.\n")
        self.summary_label.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 52)
        box.layout().addWidget(view)

    def idle_settings(self) -> set[str]:
        class_var = self.data.domain.class_var if self.data is not None else None
        if class_var and class_var.is_continuous:
            return self.form_rows.keys() - {"max_length", "random_state"}
        idle = {"n_rules", "target_class"}
        if self.method == "classic":  # its midpoint treats the classes alike anyway
            idle = {"rules_per_row", "balance_classes"}
        if class_var and len(class_var.values) != 2:
            idle.add("target_class")
        if self.uniformity != "batch":
            idle.add("batch_size")
        if self.uniformity not in WITH_THRESHOLD:
            idle.add("uniformity_threshold")
        return idle

    def enable_rows(self) -> None:
        super().enable_rows()
        # Each method has its own size, and the two take turns in one place.
        for setting, method in ("rules_per_row", "guided"), ("n_rules", "classic"):
            for part in self.form_rows[setting]:
                part.setVisible(self.method == method)

    def _offer_targets(self) -> None:
        # Without data, the learner may be on its way to Test and Score with the stored class.
        names, icons = [self.target_class] if self.target_class else [], None
        if self.data is not None and self.data.domain.has_discrete_class:
            class_var = self.data.domain.class_var
            names, icons = class_var.values, class_icons(class_var)
        self.targets.offer({None: "Each class"} | {name: name for name in names}, icons)

    def handleNewSignals(self) -> None:
        self._offer_targets()
        if self.learner is not None and self.learner.params["target_class"] != self._target():
            self.learner = None
        super().handleNewSignals()

    def _target(self) -> str | None:
        return None if "target_class" in self.idle_settings() else self.targets.value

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
            class_weight="balanced" if self.balance_classes and self.method == "guided" else None,
            preprocessors=self.preprocessors,
        )

    def show_model(self) -> None:
        model = self.model
        for_classes = isinstance(model, StochasticDiscriminationModel)
        rulesets = class_results(rulesets_table(model), model) if for_classes else None
        self.ruleset_view.show_results(rulesets)
        self.ruleset_view.setVisible(self.data is None or self.data.domain.has_discrete_class)
        self.summary_label.setText(_summary(model) if model else "No model.\n")
        self.Warning.ran_out(shown=for_classes and _ran_out(model.estimator))

    def report_model(self) -> None:
        self.report_paragraph("Model", self.summary_label.text())
        if len(self.ruleset_view.shown):
            self.report_table("Rulesets", self.ruleset_view.as_html_rows(100), header_rows=1)


def _ran_out(estimator: Any) -> bool:
    """Not by default: that only gives up on rows that no enriched rule fits, and corrects them."""
    is_default = (estimator.method, estimator.uniformity) == ("guided", "batch")
    return not is_default and estimator.n_rules_ > 0 and bool(estimator.budget_exhausted_.any())


def _summary(model: RuleModel) -> str:
    estimator = model.estimator
    if not isinstance(model, StochasticDiscriminationModel):
        error = np.sqrt(estimator.held_out_loss_)
        held_out = f"RMSE on held-out rows: {number_text(error, size_format(error))}"
        return f"Rules with points: {model.n_rules:,}\n{held_out}"
    n_enriched = estimator.n_kept_.sum()
    return f"Enriched rules: {n_enriched:,}\nCorrecting rules: {model.n_rules - n_enriched:,}"
