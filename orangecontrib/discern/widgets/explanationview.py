"""Why one row got its prediction: a bar for each of its values, from the base rate on."""

from typing import NamedTuple

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QGridLayout, QLabel, QWidget

from orangecontrib.discern.learning import RuleModel
from orangecontrib.discern.rules import Explanation
from orangecontrib.discern.widgets.colours import NEGATIVE, POSITIVE, REST_COLOUR, class_colours
from orangecontrib.discern.widgets.common import as_html
from orangecontrib.discern.widgets.outcomes import class_label, class_results, signed, size_format
from orangecontrib.discern.widgets.plots import Plot, bar_chart
from orangecontrib.discern.widgets.resultmodel import COUNT, Bar, Column, Content, Results
from orangecontrib.discern.widgets.resultview import ResultView

SHOWN_ON_PAPER = 20
PROBABILITY = "{:z.3f}"

CONTRIBUTION_COLUMNS = (
    Column("Value", "The row's own"),
    Column("Contribution", "How far the value moves the prediction", "{:+g}", Bar.FROM_ZERO),
    Column("Total", "The base rate and the contributions down to here", "{:g}"),
)
CLASS_COLUMNS = (
    Column("Class"),
    Column("Probability", "What the model predicts for the row", PROBABILITY, Bar.SHARE),
    Column("Covering rules", "The class's rules that cover the row", COUNT),
)


class _Chart(NamedTuple):
    names: np.ndarray
    moves: np.ndarray
    title: str
    up: QColor
    down: QColor

    def colour(self, move: float) -> QColor:
        return self.up if move > 0 else self.down


class ExplanationView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.label = QLabel(textFormat=Qt.RichText, wordWrap=True)
        self.label.setToolTip(
            "The base rate is the mean prediction for the training rows, or for Background Data"
        )
        self.contributions = ResultView(CONTRIBUTION_COLUMNS, "Value")
        self.contributions.setSortingEnabled(False)  # the totals run in one order
        self.classes = ResultView(CLASS_COLUMNS, "Class")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 4, 0, 0)
        grid.addWidget(self.label, 0, 0, 1, 2)
        grid.addWidget(self.contributions, 1, 0)
        grid.addWidget(self.classes, 1, 1)
        grid.addWidget(QLabel("Rules that cover the row:"), 2, 0)
        grid.setRowStretch(1, 1)
        grid.setColumnStretch(0, 3)
        self._grid = grid
        self._chart: _Chart | None = None

    def clear(self) -> None:
        self.label.clear()
        self.contributions.show_results(None)
        self.classes.show_results(None)
        self._chart = None

    def show_explanation(self, model: RuleModel, why: Explanation, class_name: str | None) -> None:
        """`class_name` is the one that `explain` was given."""
        names, moves = map(why.conditions.get_column, ("Condition", "Contribution"))
        totals, class_var = why.base_rate + moves.cumsum(), model.domain.class_var
        if isinstance(why.prediction, str):
            number, as_text = PROBABILITY, PROBABILITY.format
            outcome = f"<b>{as_html(class_label(model, why.prediction))}</b>"
            outcome += f", with probability {as_text(why.probability)}"
            class_name = class_name or why.prediction
            subject = f"the probability of {class_label(model, class_name)}"
            # Blue and orange would pass for the colours of two classes.
            up, down = class_colours(class_var)[class_name], REST_COLOUR
        else:
            number, subject = size_format(np.abs(moves).max()), class_var.name
            as_text = class_var.repr_val if class_var.is_time else number.format
            outcome = f"<b>{as_html(subject)} = {as_text(why.prediction)}</b>"
            up, down = POSITIVE, NEGATIVE
        text = f"The model predicts {outcome}."
        if not np.isnan(why.base_rate):
            text += (
                f"<br>The row's values move {as_html(subject)} from a base rate of "
                f"<b>{as_text(why.base_rate)}</b> to <b>{as_text(totals[-1])}</b>:"
            )
            contents = {
                "Value": Content(names),
                "Contribution": signed(moves, number),
                "Total": Content(totals, lambda row: as_text(totals[row])),
            }
            self._chart = chart = _Chart(names, moves, f"Contribution to {subject}", up, down)
            self.contributions.show_results(Results(contents, lambda row: chart.colour(moves[row])))
        self.label.setText(text)
        self.classes.setVisible(why.classes is not None)
        self._grid.setColumnStretch(1, 0 if why.classes is None else 2)
        if why.classes is not None:
            self.classes.show_results(class_results(why.classes, model))

    def plots_for_paper(self) -> list[Plot]:
        if self._chart is None:
            return []
        names, moves, title, *_ = self._chart
        if (n_others := len(names) - SHOWN_ON_PAPER) > 1:
            names = np.append(names[:SHOWN_ON_PAPER], f"{n_others:,} other features")
            moves = np.append(moves[:SHOWN_ON_PAPER], moves[SHOWN_ON_PAPER:].sum())
        return [bar_chart(names.tolist(), moves, title, list(map(self._chart.colour, moves)))]
