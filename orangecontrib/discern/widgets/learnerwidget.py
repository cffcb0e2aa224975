"""What the learners' widgets share: a form, fitting on the worker thread, messages, a report."""

from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QCheckBox, QComboBox, QFormLayout, QWidget
from Orange.widgets import gui
from Orange.widgets.utils.owlearnerwidget import OWBaseLearner
from Orange.widgets.widget import Msg

from orangecontrib.discern.learning import RuleModel
from orangecontrib.discern.widgets.common import DiscernMixin, as_html
from orangecontrib.discern.widgets.tasks import TaskMixin


class LearnerWidget(DiscernMixin, TaskMixin, OWBaseLearner, openclass=True):  # type: ignore[call-arg]
    """A subclass builds its form in `add_main_layout`, and implements the first two methods."""

    learner: Any
    model: Any

    class Warning(OWBaseLearner.Warning):
        no_rules = Msg("No rule was kept: the features say too little about the target.")
        infinite = Msg("Infinite values count as missing: {:,}.")

    class Information(OWBaseLearner.Information):
        left_out = Msg("Rows left out for having no target or no weight: {:,}.")

    def __init__(self) -> None:
        self.form_rows: dict[str, tuple[QWidget, QWidget]] = {}  # by setting: label and control
        OWBaseLearner.__init__(self)
        TaskMixin.__init__(self)
        self.enable_rows()

    def show_model(self) -> None:
        """Show `model`, which is None while there is none and during a fit."""
        raise NotImplementedError

    def report_model(self) -> None:
        """Add what `show_model` shows to the report."""
        raise NotImplementedError

    def idle_settings(self) -> set[str]:
        """Those that the data and the other settings make no use of."""
        return set()

    def add_form(self, title: str) -> QFormLayout:
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(self.controlArea, title, orientation=form)
        return form

    def add_spin(self, setting: str, low: float, high: float, **options: Any) -> Any:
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

    def add_row(self, form: QFormLayout, setting: str, title: str, tooltip: str) -> None:
        """Put the control of a setting, which must exist by now, into a form."""
        control = getattr(self.controls, setting)
        form.addRow(f"{title}:", control)
        label = form.labelForField(control)
        label.setMinimumWidth(self.fontMetrics().horizontalAdvance("Conditions, at most: "))
        self.form_rows[setting] = label, control
        for part in self.form_rows[setting]:
            part.setToolTip(tooltip)

    def enable_rows(self) -> None:
        idle = self.idle_settings()
        for setting, parts in self.form_rows.items():
            for part in parts:
                part.setEnabled(setting not in idle)

    def settings_changed(self, *args: Any, **kwargs: Any) -> None:
        self.enable_rows()
        super().settings_changed()

    def handleNewSignals(self) -> None:
        self.enable_rows()
        super().handleNewSignals()

    def update_model(self) -> None:
        self.cancel()
        self._adopt(None)
        if self.data is None:
            self.Outputs.model.send(None)
        else:
            self.compute(partial(self.learner, self.data), self._on_fitted)

    def _on_fitted(self, model: RuleModel) -> None:
        model.name = self.effective_learner_name()
        self._adopt(model)
        self.Outputs.model.send(model)

    def on_failed(self) -> None:
        self.Outputs.model.send(None)

    def _adopt(self, model: RuleModel | None) -> None:
        self.model, infinite, left_out = model, 0, 0
        if model is not None:
            infinite = model.estimator.n_infinite_
            left_out = model.estimator.n_left_out_ + int(np.isnan(self.data.Y).sum())
        self.Warning.no_rules(shown=model is not None and model.is_constant)
        self.Warning.infinite(infinite, shown=infinite > 0)
        self.Information.left_out(left_out, shown=left_out > 0)
        self.show_model()

    def get_learner_parameters(self) -> list[tuple[str, str]]:
        idle = self.idle_settings()
        return [
            (label.text().removesuffix(":"), as_html(_reading(control)))
            for setting, (label, control) in self.form_rows.items()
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
            self.report_model()


def _reading(control: QWidget) -> str:
    if isinstance(control, QCheckBox):
        return "Yes" if control.isChecked() else "No"
    return control.currentText() if isinstance(control, QComboBox) else control.text()
