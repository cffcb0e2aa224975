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
_CELLS, _LEAST_ROWS, _MOST_ROWS = 2_000_000, 1000, 20_000  # of a sample
_FEATURES_AT_ONCE = 256


def directions(data: TrainingData, structure: Structure) -> np.ndarray:
    """Per feature: 1 if the target rises with it, −1 if it falls, and 0 for neither.

    Of two classes or categories, the second is the higher. More than two have no order. In
    dependent rows a trend may show between units or within them, but not one way in each.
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
    for features in np.split(usable, range(_FEATURES_AT_ONCE, len(usable), _FEATURES_AT_ONCE)):
        if structure.dependence is None:
            signs, turns = _trends(data.values[:, features], data.target, _LEVEL)
        else:
            signs, turns = _panel_trends(Panel(data, structure, features))
        result[features] = np.where(turns, 0, signs)
    return result


def _panel_trends(panel: Panel) -> tuple[np.ndarray, np.ndarray]:
    means, targets = panel.between()
    between, turns = _trends(means, targets[:, 0], _LEVEL / 2)
    signs = [between]
    for view in panel.within():
        sums = Groups(view.blocks).sums(view.features * view.targets)
        signs.append(_clear_signs(sums, _LEVEL / 4, view.excess))
    return np.sign(np.max(signs, axis=0) + np.min(signs, axis=0)), turns


def _trends(values: np.ndarray, target: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
    """The sign of each clear correlation of ranks, and whether the target clearly turns back."""
    ranks, scores = centred_ranks(values), centred_ranks(target[:, None])
    correlations = scores[:, 0] @ ranks / len(ranks)
    known = values == values
    freedom = np.maximum(known.sum(axis=0) - 2, 0)
    limit = stdtrit(freedom, 1 - level / 2)  # NaN without freedom, which nothing exceeds
    signs = np.sign(correlations) * (correlations**2 * (len(ranks) - 2 + limit**2) > limit**2)

    low, high = ranks.min(axis=0), ranks.max(axis=0)
    bands = ((ranks - low) * (_BANDS / (high - low + 1e-9))).astype(np.int64)
    cells = (bands + _BANDS * np.arange(values.shape[1]))[known]
    counts, sums = (
        np.bincount(cells, weights, _BANDS * values.shape[1]).reshape(-1, _BANDS)
        for weights in (None, np.broadcast_to(scores, known.shape)[known])
    )
    counts = counts + 1e-9  # An empty band is so uncertain that no move to it counts.
    means = sums / counts * np.sign(correlations)[:, None]
    earlier, later = np.triu_indices(_BANDS, 1)
    moves = means[:, later] - means[:, earlier]
    doubt = np.sqrt(1 / counts[:, later] + 1 / counts[:, earlier])
    along, against = (moves - doubt).max(axis=1), (-moves - 2 * doubt).max(axis=1)
    return signs, against > _TURN * np.maximum(along, 0)


def _clear_signs(sums: np.ndarray, level: float, excess: float) -> np.ndarray:
    """Student's test of each column of independent blocks' sums."""
    error = sums.std(axis=0, ddof=1) * np.sqrt(excess / len(sums))
    mean = sums.mean(axis=0)
    return np.sign(mean) * (np.abs(mean) > stdtrit(len(sums) - 1, 1 - level / 2) * error)
