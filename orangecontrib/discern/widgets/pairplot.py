"""The target over two features, as a grid of cells."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor
from Orange.data import Table, Variable

from orangecontrib.discern.widgets.colours import POSITIVE
from orangecontrib.discern.widgets.plots import Plot, tick_text
from orangecontrib.discern.widgets.targetplot import Groups

MOST_BANDS, ROWS_PER_CELL = 6, 10
FEWEST_ROWS = 5  # a cell with fewer has no colour, as its value is mostly chance
PALEST, INK, FAINT_INK = QColor("#f4f8fc"), QColor("#202020"), QColor("#909090")


class Bands(NamedTuple):
    """Rows by one feature: by its values, or between edges that part them evenly."""

    variable: Variable
    codes: np.ndarray
    size: int
    ticks: dict[float, str]  # at the bands' middles, or at the edges between them

    @classmethod
    def by(cls, variable: Variable, values: np.ndarray) -> "Bands":
        if variable.is_discrete:
            codes, names, _ = Groups.by(variable, values)
            return cls(variable, codes, len(names), dict(enumerate(names)))
        levels, codes = np.unique(values, return_inverse=True)
        places = np.arange(len(levels), dtype=float)
        if len(levels) > MOST_BANDS:
            levels = _edges(values)
            codes, places = np.searchsorted(levels, values), np.arange(len(levels)) + 0.5
        is_date = variable.is_time and (variable.have_date or variable.have_time)
        names = list(map(variable.repr_val if is_date else tick_text, levels))
        return cls(variable, codes, codes.max() + 1, dict(zip(places.tolist(), names, strict=True)))

    @property
    def longest_name(self) -> str:
        return max(self.ticks.values(), key=len)


def _edges(values: np.ndarray) -> np.ndarray:
    """Quantiles, each as round as it can be without moving more than a few rows."""
    ordered = np.sort(values)
    count = 2 * int(np.clip(round(np.sqrt(len(values) / ROWS_PER_CELL) / 2), 1, MOST_BANDS // 2))
    edges = []
    for place in np.arange(1, count) * len(values) // count:
        exact = min(ordered[place], ordered[np.searchsorted(ordered, ordered[-1]) - 1])
        rounded = np.array([*(float(f"{exact:.{digits}e}") for digits in range(6)), exact])
        below = np.searchsorted(ordered, rounded, "right")
        close = np.abs(below - below[-1]) <= 0.15 * len(values) / count
        edges.append(rounded[close & (below > 0) & (below < len(values))][0])
    return np.unique(edges)


class PairPlot(Plot):
    """Each cell shows the mean target, the share of the second class, or those of many classes."""

    def draw(self, data: Table | None, features: tuple[Variable, Variable] | None = None) -> None:
        """Draw the rows that have a target, a weight and both features."""
        self.reset()
        if data is None or features is None:
            return
        target = data.domain.class_var
        columns = np.array([data.get_column(each) for each in (*features, target)], float)
        weights = data.W.ravel() if data.has_weights() else np.ones(len(data))
        counted = np.isfinite(columns).all(axis=0) & (weights > 0)
        if not counted.any():
            self.set_axis("bottom", "No row has both features", (0, 1), {})
            return
        *values, y = columns[:, counted]
        # Long names have more room on the left.
        across, up = sorted(
            map(Bands.by, features, values),
            key=lambda bands: max(bands.size * len(bands.longest_name), 40),
        )
        self._set_bands("bottom", across)
        self._set_bands("left", up)
        cells, codes = np.unique(up.codes * across.size + across.codes, return_inverse=True)
        self.rows, self.columns = np.divmod(cells, across.size)
        self.sizes = np.bincount(codes)
        weights = weights[counted] / np.bincount(codes, weights[counted])[codes]
        if target.is_continuous:
            self.means = np.bincount(codes, weights * y)
            self._draw_means(f"Mean {target.name}", _with_digits_for(self.means))
            return
        classes = Groups.by(target, y)
        shares = [
            np.bincount(codes, weights * (classes.codes == k)) for k in np.unique(classes.codes)
        ]
        if len(shares) == 2:
            self.means = shares[1]
            title = f"{target.name} = {classes.names[1]}"
            self._draw_means(title, [f"{share:.0%}" for share in self.means])
        else:
            self._draw_shares(target, classes, np.array(shares))

    def _set_bands(self, side: str, bands: Bands) -> None:
        ticks = {place: self._fitted(name) for place, name in bands.ticks.items()}
        if side == "bottom" and self.on_paper:
            widest = self._metrics().horizontalAdvance(bands.longest_name)
            self.area_on_paper.setWidth(max(bands.size * max(widest + 12, 56), 300))
        elif side == "bottom" and bands.variable.is_discrete:
            room = max(round(self.vb.width() / bands.size) - 6, 40)
            elide = self._metrics().elidedText
            ticks = {place: elide(name, Qt.ElideRight, room) for place, name in ticks.items()}
        self.set_axis(side, bands.variable.name, (-0.5, bands.size - 0.5), ticks)

    def _draw_means(self, title: str, texts: list[str]) -> None:
        sure = self.sizes >= min(FEWEST_ROWS, self.sizes.max())
        by_mean = np.flatnonzero(sure)[np.argsort(self.means[sure])]
        lowest, highest = by_mean[[0, -1]]
        depths = np.interp(self.means[sure], self.means[[lowest, highest]], (0, 1))
        brushes = pg.ColorMap((0, 1), (PALEST, POSITIVE)).map(depths, "qcolor")
        self._draw_bars(self.columns[sure] - 0.48, 0.96, self.rows[sure], 0.96, brushes=brushes)
        for x, y, text, is_sure in zip(self.columns, self.rows, texts, sure, strict=True):
            label = pg.TextItem(text, INK if is_sure else FAINT_INK, anchor=(0.5, 0.5))
            label.setPos(x, y)
            self.addItem(label)
        key = {texts[highest]: POSITIVE, texts[lowest]: PALEST}
        self.show_key(title, key | ({} if sure.all() else {f"under {FEWEST_ROWS} rows": FAINT_INK}))

    def _draw_shares(self, target: Variable, classes: Groups, shares: np.ndarray) -> None:
        """The fewer its rows, the thinner a cell's bar."""
        self.shares = shares
        heights = 0.9 * np.sqrt(np.minimum(self.sizes / np.median(self.sizes), 1))
        starts = self.columns - 0.46 + 0.92 * (shares.cumsum(axis=0) - shares)
        for start, share, colour in zip(starts, shares, classes.colours, strict=True):
            self._draw_bars(start, 0.92 * share, self.rows, heights, brush=colour)
        self.show_key(target.name, dict(zip(classes.names, classes.colours, strict=True)))

    def _draw_bars(
        self, x0: object, width: object, y: object, height: object, **fill: object
    ) -> None:
        self.addItem(
            pg.BarGraphItem(x0=x0, width=width, y=y, height=height, pen=pg.mkPen(None), **fill)
        )


def _with_digits_for(means: np.ndarray) -> list[str]:
    """Enough digits to tell the cells apart."""
    spread = np.ptp(means) or np.abs(means).max() or 1
    decimals = 1 - int(np.floor(np.log10(spread / 2)))
    if 0 <= decimals <= 4:
        return [f"{mean:z.{decimals}f}" for mean in means]
    return [tick_text(round(mean, decimals)) for mean in means.tolist()]
