"""A ranking as a Qt table that sorts and filters in numpy, to stay smooth at any width."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from AnyQt.QtGui import QFont, QPalette
from AnyQt.QtWidgets import QApplication
from Orange.widgets import gui

from orangecontrib.discern.ranking import Ranking
from orangecontrib.discern.widgets.common import as_tooltip

RANK, FEATURE, SCORE, BEATS_NOISE, P_VALUE, MEAN_SCORE, MEAN_RANK = range(7)

BarRole = next(gui.OrangeUserRole)
"""Where a score's bar starts and ends, as shares of the cell's width."""

UNDERRATED = (
    "* Beats noise despite its place. The noise test also sees what can hold a score down: "
    "a plain effect that near rows rarely differ in, or a column flattened by an outlier."
)
UNUSABLE = "Has fewer than two distinct known values, so it takes no part."

_ROOT = QModelIndex()
_HEADERS = (
    ("#", "The place in the ranking"),
    ("Feature", ""),
    ("Score", "Above 0: the feature differs between near rows when the target does"),
    ("Beats noise", "Whether the p-value is at most 0.05"),
    ("p-value", "How often the best of all features looks this good with a shuffled target"),
    ("Mean score", "Mean ± standard deviation of the score over the folds"),
    ("Mean rank", "Mean ± standard deviation of the rank over the folds"),
)


class _Column(NamedTuple):
    key: np.ndarray  # per feature, what it sorts by
    text: Callable[[int], str]  # of a feature's cell


class RankingModel(QAbstractTableModel):
    """One row per feature whose name passes the filter."""

    def __init__(self) -> None:
        super().__init__()
        self.ranking: Ranking | None = None
        self.shown = np.empty(0, np.intp)  # the feature in each row
        self.columns: dict[int, _Column] = {}  # those that the ranking has values for
        self._filter = ""
        self._sorting = RANK, Qt.AscendingOrder
        self._span = 0.0, 1.0

    def set_ranking(self, ranking: Ranking | None) -> None:
        self.beginResetModel()
        self.ranking = ranking
        self.columns = {} if ranking is None else _columns(ranking)
        if ranking is not None:
            low, high = min(ranking.scores.min(), 0), max(ranking.scores.max(), 0)
            self._span = low, high - low or 1.0
        self._arrange()
        self.endResetModel()

    def set_filter(self, text: str) -> None:
        self.beginResetModel()
        self._filter = text.strip().casefold()
        self._arrange()
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.AscendingOrder) -> None:
        self.beginResetModel()
        self._sorting = column, order
        self._arrange()
        self.endResetModel()

    def _arrange(self) -> None:
        if self.ranking is None:
            self.shown = np.empty(0, np.intp)
            return
        column, order = self._sorting
        key = self.columns.get(column, self.columns[RANK]).key
        if key.dtype == object:
            key = np.unique([name.casefold() for name in key], return_inverse=True)[1]
        key = -key if order == Qt.DescendingOrder else key
        self.shown = np.lexsort((self.ranking.ranks, key))
        if self._filter:
            names = self.columns[FEATURE].key[self.shown]
            self.shown = self.shown[[self._filter in name.casefold() for name in names]]

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(_HEADERS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.DisplayRole
    ) -> Any:
        if orientation != Qt.Horizontal:
            return None
        title, tooltip = _HEADERS[section]
        if role == Qt.DisplayRole:
            return title
        return tooltip if role == Qt.ToolTipRole else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        ranking, column = self.ranking, index.column()
        if ranking is None or column not in self.columns:
            return None
        feature = int(self.shown[index.row()])
        if role == Qt.DisplayRole:
            return self.columns[column].text(feature)
        if role == Qt.TextAlignmentRole and column != FEATURE:
            return Qt.AlignVCenter | (Qt.AlignHCenter if column == BEATS_NOISE else Qt.AlignRight)
        if role == Qt.DecorationRole and column == FEATURE:
            return gui.attributeIconDict[ranking.domain.attributes[feature]]
        if role == BarRole and column == SCORE:
            low, width = self._span
            return float(-low / width), float((ranking.scores[feature] - low) / width)
        if role == Qt.FontRole and ranking.is_provisional:
            font = QFont()
            font.setItalic(True)
            return font
        if role == Qt.ForegroundRole and not (ranking.is_provisional or ranking.usable[feature]):
            return QApplication.palette().brush(QPalette.Disabled, QPalette.Text)
        if role == Qt.ToolTipRole:
            return _tooltip(ranking, feature)
        return None


def as_rows(ranking: Ranking, selected: np.ndarray, limit: int) -> list[list[str]]:
    """The titles and the best `limit` features, with the cells that the table shows."""
    columns = _columns(ranking)
    rows = [[_HEADERS[column][0] for column in columns] + ["Selected"]]
    for feature in np.argsort(ranking.ranks)[:limit].tolist():
        cells = [column.text(feature) for column in columns.values()]
        rows.append([*cells, "yes" if selected[feature] else "no"])
    return rows


def _columns(ranking: Ranking) -> dict[int, _Column]:
    names, ranks, scores = ranking.names, ranking.ranks, ranking.scores
    columns = {
        RANK: _Column(ranks, lambda j: str(ranks[j])),
        FEATURE: _Column(names, lambda j: names[j]),
        SCORE: _Column(scores, lambda j: f"{scores[j]:z.4f}"),
    }
    if (p_values := ranking.p_values) is not None:
        verdicts = 2 * ranking.beats_noise - ranking.underrated
        columns[BEATS_NOISE] = _Column(verdicts, lambda j: ("no", "yes *", "yes")[verdicts[j]])
        columns[P_VALUE] = _Column(p_values, lambda j: f"{p_values[j]:.3f}")
    if (folds := ranking.stability) is not None:
        columns[MEAN_SCORE] = _Column(
            folds.mean_score,
            lambda j: f"{folds.mean_score[j]:z.4f} ± {folds.score_deviation[j]:.4f}",
        )
        columns[MEAN_RANK] = _Column(
            folds.mean_rank, lambda j: f"{folds.mean_rank[j]:.1f} ± {folds.rank_deviation[j]:.1f}"
        )
    return columns


def _tooltip(ranking: Ranking, feature: int) -> str:
    lines = [ranking.names[feature]]
    if not ranking.is_provisional and not ranking.usable[feature]:
        lines.append(UNUSABLE)
    elif ranking.p_values is not None and ranking.underrated[feature]:
        lines += UNDERRATED.replace(": ", ":\n").splitlines()
    return as_tooltip(*lines)
