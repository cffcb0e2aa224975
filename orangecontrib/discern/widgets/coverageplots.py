"""The plots of the Coverage widget: histograms at one step of a replay, and curves over all."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QPointF, Qt, Signal
from AnyQt.QtGui import QColor, QPalette, QPen
from AnyQt.QtWidgets import QToolTip
from Orange.data import Table
from Orange.widgets.visualize.owscatterplotgraph import LegendItem
from Orange.widgets.visualize.utils.plotutils import (
    AxisItem,
    GraphicsView,
    HelpEventDelegate,
    PlotItem,
)

from orangecontrib.discern.coverage import Replay
from orangecontrib.discern.widgets.colours import REST_COLOUR, translucent
from orangecontrib.discern.widgets.common import as_html, as_tooltip

SELECTION_COLOUR = QColor(255, 190, 0)
HEADROOM = 1.35  # leaves the top of the histograms to the legend
FEWEST_BINS_TO_CUT = 10  # among a few wide bars, a cut one would look like a wall
FITTED_GROWTH = 5  # the axis has room for all rows while the ruleset grows by this last factor
MIDPOINT_ERROR, MODEL_ERROR = "Midpoint's error", "Model's error"


def _mean_pen(colour: QColor, ink: QColor) -> QPen:
    """Nearer to the colour of text than the bars are, to stand out against them."""
    shade = colour.darker(140) if ink.lightness() < 128 else colour.lighter(130)
    return pg.mkPen(shade, width=2, style=Qt.DashLine)


def _heights(bins: Table) -> np.ndarray:
    """(bins, 2) for the class and the rest. A bar's area is its share, so narrower humps rise."""
    column = bins.get_column
    # Bars at 0 and 1 are cut short, but stand for as many values of coverage as the others.
    _, step = np.unique(column("Rules"), return_inverse=True)
    widths = np.zeros(step.max() + 1)
    np.maximum.at(widths, step, column("To") - column("From"))
    return np.column_stack([column("Class share"), column("Rest share")]) / widths[step, None]


def _frame(replay: Replay) -> tuple[float, float]:
    """The highest coverage and bar to make room for. They hold for all steps of a replay.

    Guided rules cover almost none of the rest, which piles up at zero: that bar may be cut off.
    """
    column, heights = replay.histograms.get_column, _heights(replay.histograms).max(axis=1)
    is_late = (column("Rules") >= replay.steps[-1] / FITTED_GROWTH) & (heights > 0)
    right = max(column("To")[is_late].max(initial=0), replay.curves[-1]["Midpoint"])
    is_last = column("Rules") == replay.steps[-1]
    first, *others = heights[is_last]
    is_cut = 0 < 2 * max(others, default=0) < first and len(others) >= FEWEST_BINS_TO_CUT
    return 1.0 if right > 0.5 else float(right), max(others if is_cut else [first, *others]) or 1.0


class _RangeBox(pg.ViewBox):
    """Reports drags and clicks by their x, and neither pans nor zooms."""

    dragged = Signal(float, float, bool)  # from, to, whether the button is up
    clicked = Signal(QPointF)

    def __init__(self) -> None:
        super().__init__(enableMouse=False, enableMenu=False)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.button() != Qt.LeftButton or axis is not None:
            event.ignore()
            return
        event.accept()
        start, end = (self.mapToView(point).x() for point in (event.buttonDownPos(), event.pos()))
        self.dragged.emit(start, end, event.isFinish())

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.LeftButton:
            event.accept()
            self.clicked.emit(self.mapToView(event.pos()))


class _Plot(PlotItem):
    def __init__(self, bottom: str, left: str, *more_axes: str) -> None:
        axes = {side: AxisItem(side) for side in ("left", "bottom", *more_axes)}
        super().__init__(viewBox=_RangeBox(), axisItems=axes, enableMenu=False)
        self.hideButtons()
        for axis in axes.values():
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1)
        self.setLabel("bottom", bottom)
        self.setLabel("left", left)
        self.getAxis("left").setWidth(64)  # so that plots line up, and hold still as they are drawn
        self.replay: Replay | None = None

    def _show_scales(self, shown: bool) -> None:
        """An empty plot has no numbers on its axes."""
        for side in ("left", "bottom"):
            self.getAxis(side).setTicks(None if shown else [])


class HistogramPlot(_Plot):
    """Coverage of the class and of the rest, with a range of it that the user can select."""

    range_picked = Signal(object)
    """The selected range of coverage, or None."""

    def __init__(self) -> None:
        super().__init__(
            "Coverage (share of the rules that cover a row)", "Density of rows", "right"
        )
        self.setLabel("right", "Probability")
        self.rest_bars, self.class_bars = (
            pg.BarGraphItem(x0=[0], x1=[0], height=[0]) for _ in range(2)
        )
        below_key = 0, 1 / HEADROOM
        self.rest_mean, self.class_mean, self.midpoint = (
            pg.InfiniteLine(span=below_key) for _ in range(3)
        )
        self.probability = pg.PlotCurveItem(antialias=True)
        self.overflow, self.beyond = pg.TextItem(), pg.TextItem(anchor=(1, 1))
        self.region = pg.LinearRegionItem(
            movable=False,
            brush=translucent(SELECTION_COLOUR, 50),
            pen=SELECTION_COLOUR,
            span=below_key,
        )
        self._marks = (
            self.region,
            self.rest_bars,
            self.class_bars,
            self.rest_mean,
            self.class_mean,
            self.midpoint,
            self.probability,
            self.overflow,
            self.beyond,
        )
        for mark in self._marks:
            self.addItem(mark)
        self.key = LegendItem()
        self.key.setParentItem(self.vb)
        self.key.anchor((1, 0), (1, 0), offset=(-6, 6))
        self._bins, self._heights = np.empty((0, 4)), np.empty((0, 2))
        self.class_label = ""
        self.vb.dragged.connect(self._on_dragged)
        self.vb.clicked.connect(self._on_clicked)

    def draw(self, replay: Replay | None, step: int, colour: QColor, palette: QPalette) -> None:
        self.replay = replay
        self.key.setVisible(replay is not None)
        self._show_scales(replay is not None)
        is_last = replay is not None and step == len(replay.steps) - 1
        self.showAxis("right", replay is not None and len(replay.probabilities) > 0)
        if replay is None:
            for mark in self._marks:
                mark.hide()
            return
        ink = palette.color(QPalette.Text)
        histogram = replay.histogram(step)
        names = "From", "To", "Class share", "Rest share"
        self._bins = np.column_stack([histogram.get_column(name) for name in names])
        self._heights = _heights(histogram)
        starts, ends = self._bins.T[:2]
        for bars, heights, shade in (
            (self.class_bars, self._heights[:, 0], colour),
            (self.rest_bars, self._heights[:, 1], REST_COLOUR),
        ):
            filled = heights > 0
            bars.setVisible(bool(filled.any()))
            if filled.any():
                bars.setOpts(
                    x0=starts[filled],
                    x1=ends[filled],
                    height=heights[filled],
                    brush=translucent(shade, 150),
                    pen=pg.mkPen(shade),
                )
        for line, name, pen in (
            (self.class_mean, "Class mean", _mean_pen(colour, ink)),
            (self.rest_mean, "Rest mean", _mean_pen(REST_COLOUR, ink)),
            (self.midpoint, "Midpoint", pg.mkPen(ink, width=2)),
        ):
            position = replay.curves.get_column(name)[step]
            line.setVisible(not np.isnan(position))
            line.setPos(np.nan_to_num(position))
            line.setPen(pen)

        right, top = _frame(replay)
        self._label_what_is_cut(right, top, ink)
        coverage, probability = replay.probabilities.X.T
        self.probability.setVisible(is_last and len(coverage) > 0)
        self.probability.setData(
            coverage, probability * top, pen=pg.mkPen(ink, width=2, style=Qt.DotLine)
        )
        ticks = [(share * top, f"{share:g}") for share in (0, 0.25, 0.5, 0.75, 1)]
        self.getAxis("right").setTicks([ticks])

        self.vb.setRange(xRange=(0, right), padding=0.02)
        self.vb.setRange(yRange=(0, top * HEADROOM), padding=0)
        self._fill_key(replay)

    def _label_what_is_cut(self, right: float, top: float, ink: QColor) -> None:
        starts, _, *shares = self._bins.T
        is_cut = self._heights[0].max() > top * HEADROOM
        self.overflow.setVisible(bool(is_cut))
        self.overflow.setText(f"↑ {self._bins[0, 2:].max():.0%}", ink)
        self.overflow.setPos(min(self._bins[0, 1], right / 4), top * HEADROOM)
        beyond = max(side[starts >= right].sum() for side in shares)
        self.beyond.setVisible(bool(beyond >= 0.005))
        self.beyond.setText(f"{beyond:.0%} →", ink)
        self.beyond.setPos(right, top / 8)

    def _fill_key(self, replay: Replay) -> None:
        self.key.clear()
        rest = "Rest" if replay.is_labelled else "All rows"
        for bars, mean, name in (
            (self.class_bars, self.class_mean, self.class_label),
            (self.rest_bars, self.rest_mean, rest),
        ):
            if bars.isVisible():
                style = {option: bars.opts[option] for option in ("pen", "brush")}
                swatch = pg.ScatterPlotItem(symbol="s", size=11, **style)
                self.key.addItem(swatch, f"{as_html(name)} (mean {mean.value():.3g})")
        label = f"Midpoint ({self.midpoint.value():.3g})"
        self.key.addItem(pg.PlotDataItem(pen=self.midpoint.pen), label)
        if self.probability.isVisible():
            self.key.addItem(pg.PlotDataItem(pen=self.probability.opts["pen"]), "Probability")
        for sample, _ in self.key.items:
            sample.setAcceptedMouseButtons(Qt.NoButton)  # a click would hide it

    def mark_range(self, span: tuple[float, float] | None) -> None:
        self.region.setVisible(span is not None and self._has_rows)
        if span is not None:
            self.region.setRegion(span)

    def tooltip_at(self, point: QPointF) -> str:
        index = self._bin_at(point.x())
        if self.replay is None or index is None:
            return ""
        start, end, class_share, rest_share = self._bins[index]
        lines = [f"Coverage {start:.3g} to {end:.3g}"]
        if self.replay.is_labelled:
            lines += [f"{self.class_label}: {class_share:.1%}", f"Rest: {rest_share:.1%}"]
        else:
            lines.append(f"All rows: {rest_share:.1%}")
        return as_tooltip(*lines)

    @property
    def _has_rows(self) -> bool:
        return self.replay is not None and self.replay.coverage is not None

    def _bin_at(self, x: float) -> int | None:
        inside = np.flatnonzero((self._bins[:, 0] <= x) & (x < self._bins[:, 1]))
        return int(inside[0]) if len(inside) else None

    def _on_dragged(self, start: float, end: float, is_finished: bool) -> None:
        if self._has_rows:
            span = min(start, end), max(start, end)
            self.mark_range(span)
            if is_finished:
                self.range_picked.emit(span)

    def _on_clicked(self, point: QPointF) -> None:
        """Select the bar under the pointer, or nothing."""
        if not self._has_rows:
            return
        span, index = None, self._bin_at(point.x())
        if index is not None and point.y() <= self._heights[index].max():
            start, end = self._bins[index, :2]
            # Only the last bin holds its upper edge.
            end = end if index == len(self._bins) - 1 else np.nextafter(end, -np.inf)
            span = float(start), float(end)
        self.mark_range(span)
        self.range_picked.emit(span)


class CurvePlot(_Plot):
    """One measure against the number of rules, with a dot at the step shown."""

    step_picked = Signal(int)

    def __init__(self, measure: str, title: str) -> None:
        super().__init__("Rules", title)
        self._measure, self._title = measure, title
        self.curve = pg.PlotCurveItem(antialias=True, connect="finite")
        self.dot = pg.ScatterPlotItem(size=9, antialias=True)
        self.addItem(self.curve)
        self.addItem(self.dot)
        self.vb.clicked.connect(lambda point: self._pick(point.x()))
        self.vb.dragged.connect(lambda _, x, __: self._pick(x))

    def draw(self, replay: Replay | None, step: int, colour: QColor, palette: QPalette) -> None:
        self.replay = replay
        values = np.array([np.nan]) if replay is None else replay.curves.get_column(self._measure)
        is_known = not np.isnan(values).all()
        self.curve.setVisible(is_known)
        self.dot.setVisible(is_known)
        self._show_scales(is_known)
        if replay is None or not is_known:
            return
        steps = np.log10(replay.steps)
        self.curve.setData(steps, values, pen=pg.mkPen(colour, width=2))
        self.dot.setData(
            [steps[step]], [values[step]], brush=colour, pen=palette.color(QPalette.Text)
        )
        powers = range(int(steps[-1]) + 1)
        ticks = [(power, f"{10 ** (power % 3)}{('', 'k', 'M')[power // 3]}") for power in powers]
        self.getAxis("bottom").setTicks([ticks])
        self.vb.setRange(
            xRange=(steps[0], max(steps[-1], 1)), yRange=(0, values.max() or 1), padding=0.06
        )

    def tooltip_at(self, point: QPointF) -> str:
        if self.replay is None or not self.curve.isVisible():
            return ""
        step = self._step_at(point.x())
        value = self.replay.curves.get_column(self._measure)[step]
        return as_tooltip(f"Rules: {self.replay.steps[step]:,}", f"{self._title}: {value:.3g}")

    def _step_at(self, x: float) -> int:
        assert self.replay is not None
        return int(np.abs(np.log10(self.replay.steps) - x).argmin())

    def _pick(self, x: float) -> None:
        if self.replay is not None:
            self.step_picked.emit(self._step_at(x))


class ErrorPlot(CurvePlot):
    """The error of deciding at the midpoint, with that of the whole model as a level line."""

    def __init__(self) -> None:
        super().__init__("Error", MIDPOINT_ERROR)
        self.level = pg.InfiniteLine(
            angle=0, label=MODEL_ERROR, labelOpts={"position": 0.02, "anchors": [(0, 0), (0, 0)]}
        )
        self.addItem(self.level)

    def draw(self, replay: Replay | None, step: int, colour: QColor, palette: QPalette) -> None:
        super().draw(replay, step, colour, palette)
        error = np.nan if replay is None else replay.model_error
        self.level.setVisible(not np.isnan(error))
        self.level.setPos(np.nan_to_num(error))
        self.level.setPen(pg.mkPen(palette.color(QPalette.Text), style=Qt.DashLine))
        self.level.label.setColor(palette.color(QPalette.Text))


class CoverageView(GraphicsView):
    """All three plots in one scene, so that a report and a saved image have them all."""

    _drawn: tuple[Replay | None, int, QColor, str] | None = None

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(460, 300)
        self.histogram = HistogramPlot()
        self.uniformity = CurvePlot("Uniformity", "Uniformity")
        self.error = ErrorPlot()
        self.plots = self.histogram, self.uniformity, self.error
        figure = pg.GraphicsLayout()
        figure.addItem(self.histogram, 0, 0, rowspan=2)
        figure.addItem(self.uniformity, 0, 1)
        figure.addItem(self.error, 1, 1)
        figure.layout.setHorizontalSpacing(18)
        figure.layout.setColumnStretchFactor(0, 5)
        figure.layout.setColumnStretchFactor(1, 2)
        self.setCentralItem(figure)
        self.scene().installEventFilter(HelpEventDelegate(self._show_tooltip, self))
        self.draw(None)

    def draw(
        self, replay: Replay | None, step: int = 0, colour: QColor = REST_COLOUR, label: str = ""
    ) -> None:
        """The colour and the label are those of the replay's class."""
        self._drawn = replay, step, colour, label
        self.histogram.class_label = label
        for plot in self.plots:
            plot.draw(replay, step, colour, self.palette())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange and self._drawn is not None:
            self.draw(*self._drawn)

    def _show_tooltip(self, event: Any) -> bool:
        for plot in self.plots:
            if plot.vb.sceneBoundingRect().contains(event.scenePos()):
                text = plot.tooltip_at(plot.vb.mapSceneToView(event.scenePos()))
                QToolTip.showText(event.screenPos(), text, self)
                return True
        return False
