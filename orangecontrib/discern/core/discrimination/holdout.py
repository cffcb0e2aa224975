"""Which rows each member holds out, once copies have become weights and counts have become rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.discrimination.base import Request
from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.copies import find_copies, first_occurrences
from orangecontrib.discern.core.rows.folds import deal_folds
from orangecontrib.discern.core.rows.structure import Structure, find_structure
from orangecontrib.discern.core.rules.growing import recipe

_SMALL_COUNT = 5
_SURVEY_WEIGHT = 50  # nearly all weights of a survey are larger
_GRID_CELLS = 32  # a larger grid with one row in each cell is an ordinary table
_GRID_NUMBERS = 12  # with more values than months, a numeric feature was measured and not set
_CASES_PER_SHARE = 100


class Holdout(NamedTuple):
    """The rows to fit to."""

    data: TrainingData
    folds: np.ndarray  # (rows,) the member that never sees each
    stand_ins: np.ndarray  # for each row given to `fit`, its row here; −1 if it was left out

    def for_given_rows(self, rows: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        """The `predictions` for some `rows` of this table, by given row; NaN for the others."""
        every = np.full((len(self.folds) + 1, *predictions.shape[1:]), np.nan)
        every[rows] = predictions
        return every[self.stand_ins]


def hold_out(request: Request) -> Holdout:
    """A held-out row must tell how new rows will fare, so it has no copy or sibling in training."""
    data = request.data
    stand_ins, given = np.full(data.n_given, -1), data.rows
    places = np.arange(len(given))
    if request.groups is None and (counted := _written_out(data)):
        (data, places), units = counted, None
    elif (units := _units(request)) is not None:
        firsts = first_occurrences(data.values, np.column_stack([data.target, units]))
        if (firsts != places).any():
            kept, places = np.unique(firsts, return_inverse=True)
            data = replace(data.take(kept), weights=np.bincount(places, data.weights))
            units = units[kept]
    stand_ins[given] = places
    return Holdout(
        data, deal_folds(data, Structure(units), recipe.N_MEMBERS, request.rng), stand_ins
    )


def hold_out_nothing(data: TrainingData) -> Holdout:
    """The rows as they are, for the classic method."""
    return Holdout(data, np.full(len(data.rows), -1), np.full(data.n_given, -1))


def _units(request: Request) -> np.ndarray | None:
    """Subjects, or else copies. A series is not cut into stretches: most are tested at random."""
    found = find_structure(request.data, request.groups, labels=request.labels)
    return find_copies(request.data) if found.units is None and found.dependence else found.units


def _written_out(data: TrainingData) -> tuple[TrainingData, np.ndarray] | None:
    """A table of counts with a row for each case, and where each of its rows went.

    Holding out such a row whole would leave its cell with only the other classes. Very large counts
    keep some weight.
    """
    counts = _counts(data)
    if counts is None:
        return None
    pieces = np.ceil(counts * min(1, recipe.ROWS_FOR_COUNTS / counts.sum())).astype(np.int64)
    rows = np.repeat(np.arange(len(counts)), pieces)
    cases = replace(data.take(rows), weights=(counts / pieces)[rows])
    # Chance must explain the repeats. More units than records only show a common factor.
    copies = find_copies(cases)
    is_counted = copies is None or copies.max() >= len(counts)
    return (cases, pieces.cumsum() - pieces) if is_counted else None


def _counts(data: TrainingData) -> np.ndarray | None:
    """How many cases each row stands for; None if its weight only says how much it matters.

    A cell is the rows that agree in the features. A table of counts lists each of its targets once.
    """
    weights, n_rows = data.weights, len(data.weights)
    if (weights == 1).all() or n_rows > recipe.ROWS_FOR_COUNTS or weights.max() > 2**53:
        return None
    if (first_occurrences(data.values, data.target[:, None]) != np.arange(n_rows)).any():
        return None
    cells, sizes = np.unique(first_occurrences(data.values), return_counts=True)
    whole, varied = not (weights % 1).any(), weights.min() < weights.max()
    mixed = (sizes > 1).mean() >= 0.5
    if not _is_small_grid(data.take(cells)):
        # So many cases would not all agree in the target, nor in a measurement.
        credible = np.quantile(weights, 0.1) <= _SURVEY_WEIGHT and not (data.values % 1 > 0).any()
        return weights if whole and varied and (mixed or credible) else None
    if mixed and varied and not whole:  # shares, of a number of cases that is not told
        return weights / weights.sum() * max(weights.sum(), _CASES_PER_SHARE * n_rows)
    return weights if whole or weights.min() > _SMALL_COUNT else None


def _is_small_grid(cells: TrainingData) -> bool:
    """Whether these distinct rows are most of the few combinations of their features' values."""
    if len(cells.values) > _GRID_CELLS:
        return False
    combinations = 1
    for column, n_categories in zip(cells.values.T, cells.n_values, strict=True):
        n_levels = len(np.unique(column))
        combinations *= n_levels
        if len(column) < 0.75 * combinations or (n_levels > _GRID_NUMBERS and not n_categories):
            return False
    return True
