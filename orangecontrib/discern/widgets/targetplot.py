"""The target against one feature, for numbers and categories on either side."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from AnyQt.QtGui import QColor
from Orange.data import Table, Variable

from orangecontrib.discern.widgets.colours import NEGATIVE, POSITIVE, REST_COLOUR, translucent
from orangecontrib.discern.widgets.plots import Plot

MOST_POINTS = 3000
MOST_GROUPS = 10
MOST_MEDIANS, ROWS_PER_MEDIAN = 12, 10
BOX = 0.05, 0.25, 0.5, 0.75, 0.95


class Groups(NamedTuple):
    """Rows by a categorical variable."""

    codes: np.ndarray
    names: list[str]
    colours: list[QColor]

    @classmethod
    def by(cls, variable: Variable, values: np.ndarray) -> "Groups":
        """One for each value that occurs, the rarest lumped together, and one for the gaps."""
        n_values = len(variable.values)
        codes = np.nan_to_num(values, nan=n_values).astype(np.intp)
        counts = np.bincount(codes, minlength=n_values + 1)[:-1]
        n_seen = np.count_nonzero(counts)
        n_kept = n_seen if n_seen <= MOST_GROUPS else MOST_GROUPS - 1
        kept = np.sort(np.argsort(-counts, kind="stable")[:n_kept])
        names = [variable.values[code] for code in kept]
        colours = list(variable.palette.values_to_qcolors(kept)) if n_kept else []
        if n_kept < n_seen:
            names.append(f"({n_seen - n_kept:,} others)")
            colours.append(REST_COLOUR)
        group_of = np.append(np.full(n_values, n_kept), len(names))
        group_of[kept] = np.arange(n_kept)
        if np.isnan(values).any():
            names.append("(missing)")
            colours.append(REST_COLOUR)
        return cls(group_of[codes], names, colours)


class TargetPlot(Plot):
    """Points and their running median, boxes, or shares of the classes, as the types call for."""

    def draw(self, data: Table | None, feature: Variable | None = None) -> None:
        """Draw the rows that have a target and a weight; without data or a feature, nothing."""
        self.reset()
        if data is None or feature is None:
            return
        target = data.domain.class_var
        x, y = (np.asarray(data.get_column(each), float) for each in (feature, target))
        counted = np.isfinite(y) & (data.W.ravel() > 0 if data.has_weights() else True)
        x, y = x[counted], y[counted]
        known, note = np.isfinite(x), ""
        if not known.any():
            self.set_axis("bottom", f"{feature.name} (no known values)", (0, 1), {})
            return
        if feature.is_continuous and not known.all():
            x, y, note = x[known], y[known], f"{np.count_nonzero(~known):,} missing"
        if feature.is_discrete and target.is_discrete:
            self._draw_shares(feature, Groups.by(feature, x), target, Groups.by(target, y))
        elif feature.is_discrete:
            self._draw_boxes(feature, Groups.by(feature, x), target, y, note)
        elif target.is_discrete:
            self._draw_boxes(target, Groups.by(target, y), feature, x, note)
        else:
            self._draw_points(feature, x, target, y, note)

    def _draw_points(
        self, feature: Variable, x: np.ndarray, target: Variable, y: np.ndarray, note: str
    ) -> None:
        drawn = np.random.default_rng(0).choice(len(x), min(len(x), MOST_POINTS), replace=False)
        sampled = f"{len(drawn):,} of {len(x):,} rows drawn" if len(drawn) < len(x) else ""
        x = self.set_scale("bottom", feature, x, note, sampled)(x)
        y = self.set_scale("left", target, y)(y)
        brush = translucent(POSITIVE, 170 if len(drawn) < 300 else 90)
        self.points = pg.ScatterPlotItem(
            x[drawn], y[drawn], size=5, pen=None, brush=brush, useCache=not self.on_paper
        )
        self.addItem(self.points)
        n_medians = min(len(x) // ROWS_PER_MEDIAN, MOST_MEDIANS)
        if n_medians > 1:
            # By value, so that equal values share a median whatever the order of their rows.
            edges = np.quantile(x, np.arange(1, n_medians) / n_medians)
            bins = np.searchsorted(edges, x) + np.searchsorted(edges, x, "right")
            members = [bins == each for each in np.flatnonzero(np.bincount(bins))]
            medians = [(np.median(x[rows]), np.median(y[rows])) for rows in members]
            self.medians = pg.PlotCurveItem(
                *np.transpose(medians),
                pen=pg.mkPen(NEGATIVE, width=2),
                antialias=True,
            )
            self.addItem(self.medians)
            self.show_key("", {"median": NEGATIVE})

    def _draw_boxes(
        self, category: Variable, groups: Groups, number: Variable, values: np.ndarray, note: str
    ) -> None:
        places = np.arange(len(groups.names))
        boxes = np.array([np.quantile(values[groups.codes == each], BOX) for each in places])
        self.boxes = self.set_scale("bottom", number, boxes.ravel(), note, "whiskers 5% to 95%")(
            boxes
        )
        low, lower, median, upper, high = self.boxes.T
        height, ink = min(0.6, 0.15 * len(places)), pg.mkPen(QColor(100, 100, 100))
        whiskers = np.column_stack((low, lower, upper, high)).ravel()
        self.addItem(pg.PlotCurveItem(whiskers, places.repeat(4), connect="pairs", pen=ink))
        for start, end in (lower, median), (median, upper):
            self.addItem(
                pg.BarGraphItem(
                    x0=start, x1=end, y=places, height=height, brushes=groups.colours, pen=ink
                )
            )
        self._name_groups(category, groups)

    def _draw_shares(
        self, feature: Variable, groups: Groups, target: Variable, classes: Groups
    ) -> None:
        shape = len(groups.names), len(classes.names)
        counts = np.bincount(groups.codes * shape[1] + classes.codes, minlength=np.prod(shape))
        self.shares = 100 * counts.reshape(shape) / np.bincount(groups.codes)[:, None]
        places, height = np.arange(shape[0]), min(0.7, 0.2 * shape[0])
        ends = self.shares.cumsum(axis=1)
        for end, share, colour in zip(ends.T, self.shares.T, classes.colours, strict=True):
            self.addItem(
                pg.BarGraphItem(
                    x1=end, width=share, y=places, height=height, brush=colour, pen=pg.mkPen(None)
                )
            )
        self.set_axis("bottom", "Share of the rows (%)", (0, 100.5))
        self._name_groups(feature, groups)
        self.show_key(target.name, dict(zip(classes.names, classes.colours, strict=True)))

    def _name_groups(self, variable: Variable, groups: Groups) -> None:
        sizes = np.bincount(groups.codes)
        names = [f"{name}, n = {size:,}" for name, size in zip(groups.names, sizes, strict=True)]
        self.set_names("left", variable.name, names)
