"""Whether the target rises or falls with each feature. Relief's scores have no sign."""

from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.groups import Groups
from orangecontrib.discern.core.rows.sampling import at_most
from orangecontrib.discern.core.rows.scales import centred_ranks
from orangecontrib.discern.core.rows.structure import Structure
from orangecontrib.discern.core.rows.views import Panel, one_row_each

_LEVEL = 0.01  # the chance that an unrelated feature gets a direction
_BANDS = 6  # of a feature's ranks, between which the target's moves are compared
_TURN = 0.25  # a move against the trend, as a share of the move with it, that makes a U
_STRONG = 0.5  # a correlation between units that no trend within them overrules
_CELLS, _LEAST_ROWS, _MOST_ROWS = 2_000_000, 1000, 20_000  # of a sample
_FEATURES_AT_ONCE = 256  # of a panel
_CACHED_CELLS = 2**15  # of independent rows, that are ranked at once


def directions(data: TrainingData, structure: Structure) -> np.ndarray:
    """Per feature: 1 if the target rises with it, −1 if it falls, and 0 for neither.

    Of two classes or categories, the second is the higher. More than two have no order. In
    dependent rows a trend may show between units or within them. Where these differ, the one
    within prevails if it holds for low, middle and high units alike, and the other is not strong.
    """
    result = np.zeros(data.values.shape[1], np.int64)
    ordered = (data.n_values <= 2) & structure.usable(data)
    if (data.classes is not None and len(data.classes) != 2) or not ordered.any():
        return result
    n_rows = int(np.clip(_CELLS // len(result), _LEAST_ROWS, _MOST_ROWS))
    data, structure = at_most(n_rows, data, structure)
    data = replace(data, categories={}, classes=None, target=data.target.astype(float))
    if structure.dependence is None and structure.units is not None:
        data = one_row_each(data, structure.units, np.random.default_rng(0))
    usable = np.flatnonzero(ordered)
    if structure.dependence is None:
        scores = centred_ranks(data.target[:, None])
        for features in _in_parts(usable, _CACHED_CELLS // len(scores) + 1):
            trends = _Trends(data.values[:, features], scores)
            result[features] = trends.without_turns(trends.signs(_LEVEL))
    else:
        for features in _in_parts(usable, _FEATURES_AT_ONCE):
            result[features] = _panel_directions(Panel(data, structure, features))
    return result


def _in_parts(features: np.ndarray, size: int) -> list[np.ndarray]:
    return np.split(features, range(size, len(features), size))


def _panel_directions(panel: Panel) -> np.ndarray:
    means, targets = panel.between()
    between = _Trends(means, centred_ranks(targets[:, :1]))
    signs = [between.signs(_LEVEL / 2)]
    prevails = np.zeros(means.shape[1], bool)
    for view in panel.within():
        products = view.features * view.targets
        sums = Groups(view.blocks).sums(products)
        signs.append(sign := _clear_signs(sums, _LEVEL / 4, view.excess))
        # In a true U, units on the two arms move in opposite ways.
        by_band = between.band_sums(products, panel.units.codes[view.rows])
        throughout = (by_band * sign[:, None] >= 0).all(axis=1)
        prevails |= throughout & (sign != 0) & (sign * between.correlations > -_STRONG)
    signs[0] = np.where(prevails, 0, signs[0])
    agreed = np.sign(np.max(signs, axis=0) + np.min(signs, axis=0))
    return np.where(prevails, agreed, between.without_turns(agreed))


class _Trends:
    """How each column's ranks go with the target's, which are the one column of `scores`."""

    def __init__(self, values: np.ndarray, scores: np.ndarray) -> None:
        self._ranks, self._known, self._scores = centred_ranks(values), values == values, scores
        self.correlations = scores[:, 0] @ self._ranks / len(scores)

    def signs(self, level: float) -> np.ndarray:
        """The sign of each clear correlation."""
        freedoms, which = np.unique(self._known.sum(axis=0) - 2, return_inverse=True)
        limit = stdtrit(freedoms, 1 - level / 2)[which]  # NaN without freedom: nothing exceeds it
        clear = self.correlations**2 * (len(self._scores) - 2 + limit**2) > limit**2
        return np.sign(self.correlations) * clear

    def band_sums(self, terms: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(columns, bands): the sums of terms, each in the band of the row that it belongs to."""
        cells = _cells(self._ranks)[rows].ravel()
        return np.bincount(cells, terms.ravel(), _BANDS * terms.shape[1]).reshape(-1, _BANDS)

    def without_turns(self, signs: np.ndarray) -> np.ndarray:
        """The signs, but 0 where the target clearly turns back."""
        signed = np.flatnonzero(signs)
        if len(signed) == 0:
            return signs
        known = self._known[:, signed]
        cells = _cells(self._ranks[:, signed])[known]
        counts, sums = (
            np.bincount(cells, weights, _BANDS * len(signed)).reshape(-1, _BANDS)
            for weights in (None, np.broadcast_to(self._scores, known.shape)[known])
        )
        counts = counts + 1e-9  # An empty band is so uncertain that no move to it counts.
        means = sums / counts * np.sign(self.correlations[signed])[:, None]
        earlier, later = np.triu_indices(_BANDS, 1)
        moves = means[:, later] - means[:, earlier]
        doubt = np.sqrt(1 / counts[:, later] + 1 / counts[:, earlier])
        along, against = (moves - doubt).max(axis=1), (-moves - 2 * doubt).max(axis=1)
        kept = signs.copy()
        kept[signed[against > _TURN * np.maximum(along, 0)]] = 0
        return kept


def _cells(ranks: np.ndarray) -> np.ndarray:
    """Each rank's band, numbered on from column to column."""
    low, high = ranks.min(axis=0), ranks.max(axis=0)
    bands = ((ranks - low) * (_BANDS / (high - low + 1e-9))).astype(np.int64)
    return bands + _BANDS * np.arange(ranks.shape[1])


def _clear_signs(sums: np.ndarray, level: float, excess: float) -> np.ndarray:
    """Student's test of each column of independent blocks' sums."""
    error = sums.std(axis=0, ddof=1) * np.sqrt(excess / len(sums))
    mean = sums.mean(axis=0)
    return np.sign(mean) * (np.abs(mean) > stdtrit(len(sums) - 1, 1 - level / 2) * error)
