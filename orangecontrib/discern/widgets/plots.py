"""Plots whose names and axes can be printed as they are."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QSize, Qt
from AnyQt.QtGui import QColor, QFontMetrics, QPalette
from Orange.data import Variable
from Orange.widgets.visualize.owscatterplotgraph import AxisItem
from Orange.widgets.visualize.utils.plotutils import GraphicsView, PlotItem

from orangecontrib.discern.widgets.colours import NEGATIVE, POSITIVE, REST_COLOUR
from orangecontrib.discern.widgets.common import as_html

CROWDED = 0.1  # half of the values within this share of the range call for a log scale
WIDEST_NAME = 150  # pixels, on screen
_MARGIN = 24  # pixels by which the last number of an axis may stick out
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def tick_text(value: float, beside: float = 0) -> str:
    """A round number as it is printed, in the style of a larger one: 1990, 25,000 or 0.5×10⁹."""
    size = max(abs(value), beside)
    if 1e-4 <= size < 1e6 or not value:
        return f"{value:z,.10g}" if size >= 1e4 else f"{value:z.10g}"
    power = int(np.floor(np.log10(size)))
    return f"{value / 10.0**power:.10g}×{_power_text(power)}"


def _power_text(power: int) -> str:
    return f"10{str(power).translate(_SUPERSCRIPTS)}"


def _decades(low: float, high: float) -> tuple[range, list[str]]:
    """The powers of ten in a span of logarithms, and their texts: plain if all are short."""
    powers, is_short = range(int(np.ceil(low)), int(high // 1) + 1), low > -5 and high < 6
    return powers, [tick_text(10.0**power) if is_short else _power_text(power) for power in powers]


class _Axis(AxisItem):
    title = subject = ""  # with and without notes
    log_span: tuple[float, float] | None = None

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.setStyle(maxTickLevel=0, tickLength=4, tickAlpha=255, hideOverlappingLabels=_MARGIN)

    def fit(self) -> None:
        """Suit the title, and the numbers of a log scale, to the room that there is."""
        across, box, plot = self.orientation == "bottom", self.geometry(), self.parentItem().size()
        length, middle, whole = (
            (box.width(), box.center().x(), plot.width())
            if across
            else (box.height(), box.center().y(), plot.height())
        )
        self._fit_title(round(2 * min(middle, whole - middle)) - 8)
        if self.log_span is not None:
            self._fit_powers(*self.log_span, length)

    def _fit_title(self, room: int) -> None:
        """Notes give way first, and then the name; that the scale is logarithmic never does."""
        metrics, shown = QFontMetrics(self.font()), self.title
        if metrics.horizontalAdvance(shown) > room:
            scale = "" if self.log_span is None else " (log)"
            room -= metrics.horizontalAdvance(scale)
            shown = metrics.elidedText(self.subject, Qt.ElideMiddle, room) + scale
        self.setLabel(as_html(shown))
        self.setToolTip("" if shown == self.title else f"<p>{as_html(self.title)}</p>")
        self.resizeEvent()  # centres it

    def _fit_powers(self, low: float, high: float, length: float) -> None:
        """Plain numbers where they have room, or else as many powers as fit."""
        metrics, decade = QFontMetrics(self.font()), max(length, 1) / (high - low)

        def step(texts: list[str]) -> int:
            widest = max(map(metrics.horizontalAdvance, texts)) + 8
            return int((widest if self.orientation == "bottom" else metrics.height()) / decade) + 1

        powers, texts = _decades(low, high)
        if step(texts) > 1:
            texts = list(map(_power_text, powers))
        ticks = list(zip(powers, texts, strict=True))
        self.setTicks([ticks[:: max(step(texts), len(powers) // 7 + 1)]])

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        """The finest round step that leaves room for the numbers."""
        room = 75 if self.orientation == "bottom" else 40  # pixels
        least = (high - low) / max(size / room, 2.5) or 1
        steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
        return [(float(steps[steps >= 0.8 * least][0]), 0)]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.is_time():
            return super().tickStrings(values, scale, spacing)
        rounded = [round(value / spacing) * spacing for value in values]
        return [tick_text(value, max(map(abs, rounded))) for value in rounded]


class _Key(pg.LabelItem):
    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.PaletteChange:
            self.item.setDefaultTextColor(self.palette().color(QPalette.Text))
        super().changeEvent(event)


class Plot(PlotItem):
    """A still plot, whose titles and names are plain text. On paper no name is cut short."""

    def __init__(self, on_paper: bool = False) -> None:
        axes = {side: _Axis(side) for side in ("left", "bottom")}
        super().__init__(axisItems=axes, enableMenu=False)
        self.on_paper = on_paper
        self.area_on_paper = QSize(400, 280)  # without the axes
        self.vb.setMouseEnabled(False, False)
        self.hideButtons()
        self.layout.setContentsMargins(6, 12, _MARGIN, 4)
        self._key = _Key(justify="left")
        self.layout.addItem(self._key, 2, 3)
        self.reset()
        for axis in axes.values():
            axis.geometryChanged.connect(axis.fit)

    def reset(self) -> None:
        """Remove all that was drawn, and the titles and numbers of the axes."""
        self.clear()
        self.show_key("", {})
        for side in ("left", "bottom"):
            self.set_axis(side, "", (0, 1), {})

    def set_axis(
        self,
        side: str,
        title: str,
        span: tuple[float, float],
        ticks: Mapping[float, str] | None = None,
        is_time: bool = False,
        is_log: bool = False,
        notes: Sequence[str] = (),
    ) -> None:
        """Title the "left" or "bottom" axis and set its span; without `ticks` it has numbers."""
        axis = self.getAxis(side)
        axis.use_time(is_time)
        axis.enableAutoSIPrefix(False)
        note = "; ".join(filter(None, ("log scale" if is_log else "", *notes)))
        axis.subject, axis.title = title, f"{title} ({note})" if note else title
        axis.log_span = span if is_log else None
        axis.setTicks(None if ticks is None else [list(ticks.items())])
        axis.fit()
        if side == "bottom":
            self.vb.setXRange(*span, padding=0)
            axis.setHeight(2 * self._metrics().height() + 16)
            return
        self.vb.setYRange(*span, padding=0)
        self.vb.invertY(False)
        steps = axis.tickValues(*span, 400) if ticks is None else []
        numbers = [text for step, at in steps for text in axis.tickStrings(at, 1, step)]
        if is_log:
            numbers = _decades(*span)[1]
        widest = max(
            map(self._metrics().horizontalAdvance, [*(ticks or {}).values(), *numbers, ""])
        )
        axis.setWidth(widest + 14 + bool(title) * (self._metrics().height() + 6))

    def set_scale(
        self, side: str, variable: Variable, values: np.ndarray, *notes: str
    ) -> Callable[[np.ndarray], np.ndarray]:
        """Fit an axis to the finite values of a variable, and return what places them on it."""
        low, median, high = np.quantile(values, (0, 0.5, 1))
        is_time = variable.is_time and bool(variable.have_date or variable.have_time)
        is_log = not is_time and 0 < 100 * low <= high and median - low < CROWDED * (high - low)
        place = np.log10 if is_log else np.asarray
        low, high = float(place(low)), float(place(high))
        margin = 0.04 * (high - low) or 0.5
        span = low - margin, high + margin
        self.set_axis(side, variable.name, span, is_time=is_time, is_log=is_log, notes=notes)
        return place

    def set_names(self, side: str, title: str, names: Sequence[str]) -> None:
        """Put names at 0, 1, 2 and so on: from the left, or from the top."""
        ticks = {float(place): self._fitted(name) for place, name in enumerate(names)}
        self.set_axis(side, title, (-0.6, len(names) - 0.4), ticks)
        if side == "left":
            self.vb.invertY(True)

    def show_key(self, title: str, colours: Mapping[str, QColor]) -> None:
        """Say what the colours mean, to the right of the plot."""
        lines = [as_html(self._fitted(title))] * bool(title) + [
            f"<span style='color: {colour.name()}'>■</span> {as_html(self._fitted(name))}"
            for name, colour in colours.items()
        ]
        text = self._key.item
        text.setHtml("<br>".join(lines))
        self._key.updateMin()
        self.layout.setColumnFixedWidth(3, text.boundingRect().width() if lines else 0)

    def size_on_paper(self) -> QSize:
        left, bottom = self.getAxis("left"), self.getAxis("bottom")
        titles = QSize(*(self._metrics().horizontalAdvance(axis.title) for axis in (bottom, left)))
        around = QSize(
            round(left.maximumWidth() + self.layout.columnMaximumWidth(3)) + 30,
            round(bottom.maximumHeight()) + 16,
        )
        return self.area_on_paper.expandedTo(titles) + around

    def _fitted(self, name: str) -> str:
        name = " ".join(name.splitlines())
        return (
            name if self.on_paper else self._metrics().elidedText(name, Qt.ElideRight, WIDEST_NAME)
        )

    def _metrics(self) -> QFontMetrics:
        return QFontMetrics(self.font())


class PlotView(GraphicsView):
    """Shows a plot in a widget."""

    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self.setCentralItem(plot)
        self.setMinimumSize(260, 170)


def bar_chart(
    names: Sequence[str],
    values: np.ndarray,
    title: str,
    colours: Sequence[QColor] | None = None,
) -> Plot:
    """A plot for paper, with a bar from zero for each name; by default coloured by its sign."""
    plot = Plot(on_paper=True)
    plot.area_on_paper = QSize(320, len(names) * (QFontMetrics(plot.font()).height() + 6) + 6)
    values = np.nan_to_num(values)
    if colours is None:
        colours = [POSITIVE if value > 0 else NEGATIVE for value in values]
    places = np.arange(len(names))
    plot.addItem(
        pg.BarGraphItem(
            x0=0, width=values, y=places, height=0.7, brushes=colours, pen=pg.mkPen(None)
        )
    )
    plot.addItem(pg.InfiniteLine(0, pen=REST_COLOUR))
    low, high = values.min(initial=0), values.max(initial=0)
    margin = 0.03 * (high - low) or 1
    plot.set_axis("bottom", title, (low - margin, high + margin))
    plot.set_names("left", "", names)
    return plot
