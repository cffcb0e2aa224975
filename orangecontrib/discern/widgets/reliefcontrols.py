"""The form on the left of the Relief widget."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QGridLayout, QLabel, QToolButton, QWidget
from Orange.widgets import gui

from orangecontrib.discern.widgets.rowcontrols import RowControls

BEATS_NOISE, BEST_N, THRESHOLD, MANUAL, COMPACT = range(5)  # as stored in workflows

_LARGEST = 999_999_999


class ReliefControls:
    """Builds the controls for the settings of `widget`, and tells it when one changed."""

    def __init__(self, widget: Any, on_change: Callable[[], None]) -> None:
        self._widget, self._on_change = widget, on_change
        self._add_selection()
        self.rows = RowControls(widget, self._changed)
        self._add_checks()
        self._add_scoring()
        gui.rubber(widget.controlArea)
        self.enable_what_applies()

    def enable_what_applies(self) -> None:
        widget = self._widget
        controls = widget.controls
        # Every automatic selection takes real features first, except in WEKA's order.
        is_optional = widget.selection == MANUAL or (
            widget.as_weka and widget.selection in (BEST_N, THRESHOLD)
        )
        if not is_optional:
            widget.test_noise = True
        controls.test_noise.setEnabled(is_optional)
        controls.n_folds.setEnabled(widget.cross_validate)
        controls.n_neighbors.setEnabled(not widget.adaptive)
        controls.weight_by_rank.setEnabled(not widget.adaptive)
        controls.sigma.setEnabled(widget.weight_by_rank and not widget.adaptive)
        controls.n_samples.setEnabled(widget.sample_rows)
        controls.turf_keep.setEnabled(widget.use_turf)

    def _changed(self) -> None:
        self.enable_what_applies()
        self._on_change()

    def _add_selection(self) -> None:
        widget, grid = self._widget, _grid()
        box = gui.radioButtons(
            widget.controlArea,
            widget,
            "selection",
            box="Select Features",
            orientation=grid,
            callback=self._changed,
        )

        def radio(label: str, tooltip: str) -> QWidget:
            return gui.appendRadioButton(box, label, tooltip=tooltip, addToLayout=False)

        def choose(selection: int) -> None:
            widget.selection = selection
            self._changed()

        real = radio("Those that beat noise", "Features with a p-value of at most 0.05")
        best = radio("Best ranked:", "A fixed number of features from the top")
        above = radio("Score above:", "Features whose score is strictly above this value")
        manual = radio("Manual", "Click rows of the table; Ctrl and Shift add to them")
        compact = radio("A compact set of them", "The fewest that predict about as well as all")
        _add_row(grid, real)
        _add_row(grid, compact)
        _add_row(grid, best, self._spin("n_best", 1, _LARGEST, chosen=lambda: choose(BEST_N)))
        _add_row(grid, above, self._spin("threshold", -1, 1, 0.005, 4, lambda: choose(THRESHOLD)))
        _add_row(grid, manual)

    def _add_checks(self) -> None:
        grid = _grid()
        gui.widgetBox(self._widget.controlArea, "Reliability", orientation=grid)
        _add_row(
            grid,
            self._check(
                "test_noise",
                "Test against noise",
                "Compare each feature with what chance gives, and put the real ones first",
            ),
        )
        _add_row(
            grid,
            self._check(
                "cross_validate",
                "Cross-validate, folds:",
                "Rank again without each fold, to see how stable scores and ranks are",
            ),
            self._spin("n_folds", 2, 100),
        )

    def _add_scoring(self) -> None:
        widget = self._widget
        box = gui.vBox(widget.controlArea, "Scoring")
        common, further = _grid(), _grid()
        gui.widgetBox(box, orientation=common)
        toggle = QToolButton(text="More options", checkable=True, autoRaise=True)
        toggle.setToolButtonStyle(Qt.ToolButtonTextBesideIcon)
        toggle.setStyleSheet("QToolButton { border: none }")
        box.layout().addWidget(toggle)
        folded = gui.widgetBox(box, orientation=further)

        def unfold(shown: bool) -> None:
            widget.show_more = shown
            toggle.setArrowType(Qt.DownArrow if shown else Qt.RightArrow)
            folded.setVisible(shown)

        toggle.setChecked(widget.show_more)
        toggle.toggled.connect(unfold)
        unfold(widget.show_more)

        _add_row(
            common,
            QLabel("Neighbours:", toolTip="The nearest rows compared with each row, per class"),
            self._spin("n_neighbors", 1, _LARGEST),
        )
        _add_row(
            common,
            self._check(
                "rank_scaling",
                "Use ranks of values",
                "For skewed columns, which one extreme value would otherwise flatten",
            ),
        )
        _add_row(
            common,
            self._check(
                "as_weka",
                "As in WEKA",
                "WEKA's scores and order, which gaps and rows of the same unit can mislead",
            ),
        )
        _add_row(
            further,
            self._check(
                "weight_by_rank",
                "Favour the nearest, \N{GREEK SMALL LETTER SIGMA}:",
                "A neighbour's influence falls with its rank; a larger value makes it fall slower",
            ),
            self._spin("sigma", 0.1, 1000, step=0.5, decimals=1),
        )
        _add_row(
            further,
            self._check(
                "adaptive",
                "Adaptive neighbours (MultiSURF)",
                "Use all rows that are clearly nearer than average, not a fixed number",
            ),
        )
        _add_row(
            further,
            self._check(
                "use_turf",
                "Eliminate (TuRF) down to:",
                "Drop the worse half and score again; finds interactions among many features",
            ),
            self._spin("turf_keep", 1, _LARGEST),
        )
        _add_row(
            further,
            self._check(
                "sample_rows",
                "Sample rows:",
                "Score from this many random rows; their neighbours still come from all rows",
            ),
            self._spin("n_samples", 1, _LARGEST, step=100),
        )
        _add_row(
            further,
            QLabel("Random seed:", toolTip="For the sample, the noise test and the folds"),
            self._spin("seed", 0, _LARGEST),
        )

    def _check(self, setting: str, label: str, tooltip: str) -> QWidget:
        return gui.checkBox(
            None, self._widget, setting, label, callback=self._changed, tooltip=tooltip
        )

    def _spin(
        self,
        setting: str,
        low: float,
        high: float,
        step: float = 1,
        decimals: int | None = None,
        chosen: Callable[[], None] | None = None,
    ) -> QWidget:
        return gui.spin(
            None,
            self._widget,
            setting,
            low,
            high,
            step,
            spinType=int if decimals is None else float,
            decimals=decimals,
            callback=chosen or self._changed,
            alignment=Qt.AlignRight,
            controlWidth=7 * self._widget.fontMetrics().horizontalAdvance("0") + 24,
        )


def _grid() -> QGridLayout:
    grid = QGridLayout()
    grid.setColumnStretch(0, 1)
    grid.setVerticalSpacing(4)
    return grid


def _add_row(grid: QGridLayout, label: QWidget, field: QWidget | None = None) -> None:
    row = grid.rowCount() if grid.count() else 0
    grid.addWidget(label, row, 0, 1, 2 if field is None else 1)
    if field is not None:
        grid.addWidget(field, row, 1)
