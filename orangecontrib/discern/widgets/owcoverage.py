"""The Coverage widget: how a ruleset comes to tell its class from the rest."""

from collections.abc import Callable
from functools import partial

import numpy as np
from AnyQt.QtCore import QSize, Qt, QTimer
from AnyQt.QtWidgets import QFormLayout, QLabel, QSlider
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import create_annotated_table
from Orange.widgets.widget import Msg, Output, OWWidget

from orangecontrib.discern.classification import StochasticDiscriminationModel
from orangecontrib.discern.coverage import Replay, coverage_table, replay
from orangecontrib.discern.learning import RuleModel
from orangecontrib.discern.widgets.choice import Choice
from orangecontrib.discern.widgets.colours import class_colours
from orangecontrib.discern.widgets.common import as_html
from orangecontrib.discern.widgets.coverageplots import MIDPOINT_ERROR, MODEL_ERROR, CoverageView
from orangecontrib.discern.widgets.outcomes import class_label, class_options
from orangecontrib.discern.widgets.resultmodel import COVERAGE, number_text
from orangecontrib.discern.widgets.viewer import ModelViewer

MILLISECONDS_PER_STEP = 300

MEASURES = {  # by their columns in a replay's curves
    "Class mean": ("Class mean", "The mean coverage of the class's rows"),
    "Rest mean": ("Rest mean", "The mean coverage of the other rows"),
    "Midpoint": ("Midpoint", "Halfway between the two means on the training rows"),
    "Uniformity": ("Uniformity", "The standard deviation of coverage within the class; 0 is best"),
    "Error": (MIDPOINT_ERROR, "The share of rows on the wrong side of the midpoint"),
    MODEL_ERROR: (
        MODEL_ERROR,
        "The share of the input rows that the whole model gets wrong, as this class or the rest",
    ),
}


def measure_coverage(
    model: StochasticDiscriminationModel,
    class_name: str,
    data: Table | None,
    covered: Table | None,
    callback: Callable[[float], None],
) -> tuple[Replay, Table | None]:
    if data is not None and covered is None:
        covered = coverage_table(model, data)
    callback(0.5)
    return replay(model, class_name, data), covered


class OWCoverage(ModelViewer):
    name = "Coverage"
    description = (
        "See how the rules of a Stochastic Discrimination model part a class from the rest."
    )
    icon = "icons/Coverage.svg"
    priority = 30
    keywords = "coverage, histogram, uniformity, midpoint, stochastic discrimination"
    graph_name = "view"  # not an item in it: pyqtgraph's SVG writer fails on recent Qt

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True)
        annotated_data = Output("Data", Table)

    class Warning(ModelViewer.Warning):
        empty_ruleset = Msg("The model has no enriched rules for this class.")
        for_classes = Msg("Coverage is for classes. See this model of a number in Rules.")

    class Information(OWWidget.Information):
        unlabelled = Msg("Rows without a class are not drawn, but can be selected: {:,}.")

    class_name: str | None = Setting(None, schema_only=True)
    target_name = Setting("", schema_only=True)  # of the model that the next two were set for
    shown_rules = Setting(0, schema_only=True)  # 0 is all
    selection: tuple[float, float] | None = Setting(None, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.replay: Replay | None = None
        self._covered: Table | None = None  # the data with its coverage columns
        self._player = QTimer(self, interval=MILLISECONDS_PER_STEP, timeout=self._advance)
        self._add_controls()
        self._add_view()
        self._draw()

    def sizeHint(self) -> QSize:
        return QSize(1080, 560)

    def _add_controls(self) -> None:
        self.classes = Choice(self, "class_name", self._on_class_changed, searchable=True)
        gui.vBox(self.controlArea, "Class").layout().addWidget(self.classes.combo)
        self.source_label = gui.widgetLabel(gui.vBox(self.controlArea, "Rows"))
        self.source_label.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 26)
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(self.controlArea, "Coverage", orientation=form)
        self.measure_labels = {}
        for name, (title, tooltip) in MEASURES.items():
            self.measure_labels[name] = QLabel(toolTip=tooltip, alignment=Qt.AlignRight)
            form.addRow(QLabel(f"{title}:", toolTip=tooltip), self.measure_labels[name])
        gui.rubber(self.controlArea)
        gui.auto_send(self.buttonsArea, self, "auto_send")

    def _add_view(self) -> None:
        self.view = CoverageView()
        self.mainArea.layout().addWidget(self.view)
        self.replay_box = gui.hBox(self.mainArea)
        self.play_button = gui.button(
            self.replay_box, self, "Replay", self._toggle_playing, autoDefault=False
        )
        self.slider = QSlider(Qt.Horizontal, pageStep=1, toolTip="The number of rules")
        self.step_label = QLabel(alignment=Qt.AlignRight | Qt.AlignVCenter)
        self.step_label.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("000,000 of 000,000 rules")
        )
        self.replay_box.layout().addWidget(self.slider)
        self.replay_box.layout().addWidget(self.step_label)

        self.slider.valueChanged.connect(self._on_step_changed)
        self.slider.sliderPressed.connect(self._stop_playing)
        self.view.histogram.range_picked.connect(self._on_range_picked)
        self.view.uniformity.step_picked.connect(self.slider.setValue)
        self.view.error.step_picked.connect(self.slider.setValue)

    def usable_model(self, model: Model | None) -> RuleModel | None:
        usable = super().usable_model(model)
        if usable is None or isinstance(usable, StochasticDiscriminationModel):
            return usable
        self.Warning.for_classes()
        return None

    def show_inputs(self) -> None:
        self._covered = None
        model = self.model
        if model is not None:
            if self.target_name not in ("", model.domain.class_var.name):
                self.shown_rules, self.selection = 0, None
            self.target_name = model.domain.class_var.name
        self.classes.offer(*class_options(model))
        self._measure(self.commit.now)

    def _on_class_changed(self) -> None:
        self.selection = None
        self._measure(self.commit.deferred)

    def _measure(self, commit: Callable[[], None]) -> None:
        self._stop_playing()
        self.Warning.empty_ruleset.clear()
        self.Information.unlabelled.clear()
        self.replay = None
        self._draw()
        if self.model is None:
            commit()
            return
        # The outputs are still those of earlier inputs if their task is being replaced.
        commit = self.commit.now if self.task is not None else commit
        task = partial(measure_coverage, self.model, self.classes.value, self.data, self._covered)
        self.compute(task, partial(self._show, commit))

    def _show(self, commit: Callable[[], None], result: tuple[Replay, Table | None]) -> None:
        found, self._covered = result
        steps = found.steps
        self.Warning.empty_ruleset(shown=not len(steps))
        if len(steps):
            self.Information.unlabelled(
                found.n_unlabelled, shown=found.is_labelled and found.n_unlabelled > 0
            )
            self.slider.setMaximum(len(steps) - 1)
            self.slider.setValue(int(np.abs(steps - (self.shown_rules or steps[-1])).argmin()))
            self.replay = found
            self._draw()
        commit()

    def _draw(self) -> None:
        shown, step = self.replay, self.slider.value()
        self.replay_box.setEnabled(shown is not None)
        self.source_label.setText(self._source())
        for name, label in self.measure_labels.items():
            value = np.nan
            if shown is not None:
                value = shown.model_error if name == MODEL_ERROR else shown.curves[step][name]
            label.setText(number_text(value, COVERAGE))
        if shown is None or self.model is None:
            self.step_label.clear()
            self.view.draw(None)
            return
        self.step_label.setText(f"{shown.steps[step]:,} of {shown.steps[-1]:,} rules")
        colour = class_colours(self.model.domain.class_var)[shown.class_name]
        self.view.draw(shown, step, colour, class_label(self.model, shown.class_name))
        self.view.histogram.mark_range(self.selection)

    def _source(self) -> str:
        if self.model is None:
            return "No model to show.\n"
        if self.data is None:
            return "Summary of the training rows.\nConnect data to select."
        return f"Input data: {len(self.data):,} rows.\nDrag over a range to select."

    def _on_step_changed(self, step: int) -> None:
        if self.replay is None:
            return
        self.shown_rules = 0 if step == self.slider.maximum() else int(self.replay.steps[step])
        self._draw()
        if self.selection is not None:
            self.commit.deferred()

    def _on_range_picked(self, span: tuple[float, float] | None) -> None:
        self.selection = span
        self.commit.deferred()

    def _toggle_playing(self) -> None:
        if self._player.isActive():
            self._stop_playing()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self.play_button.setText("Pause")
        self._player.start()

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.slider.value() == self.slider.maximum():
            self._stop_playing()

    def _stop_playing(self) -> None:
        self._player.stop()
        self.play_button.setText("Replay")

    def _selected_rows(self) -> np.ndarray:
        if self.selection is None or self.replay is None or self.data is None:
            return np.empty(0, int)
        return self.replay.rows_between(*self.selection, self.slider.value())

    @gui.deferred
    def commit(self) -> None:
        rows = self._selected_rows()
        self.Outputs.selected_data.send(self.data[rows] if self.data and len(rows) else None)
        self.Outputs.annotated_data.send(create_annotated_table(self._covered, rows))

    def send_report(self) -> None:
        if self.model is None or self.replay is None:
            return
        selected = len(self._selected_rows())
        self.report_items(
            (
                ("Model", as_html(self.model.name)),
                ("Class", as_html(class_label(self.model, self.replay.class_name))),
                ("Rows", f"{len(self.data):,}" if self.data else "training summary"),
                ("Shown", self.step_label.text()),
                *((MEASURES[name][0], label.text()) for name, label in self.measure_labels.items()),
                ("Selected rows", selected or None),
            )
        )
        self.report_plot()

    def onDeleteWidget(self) -> None:
        self._stop_playing()
        super().onDeleteWidget()
