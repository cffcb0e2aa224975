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

    Whole weights are counts if chance would explain that many repeats. Holding out such a row
    whole would leave its group with only the other classes. Very large counts keep some weight.
    """
    weights = data.weights
    if weights.min() == weights.max() or (weights % 1).any() or weights.max() > 2**53:
        return None
    counts = weights / np.gcd.reduce(weights.astype(np.int64))
    if len(counts) > recipe.ROWS_FOR_COUNTS:
        return None
    pieces = np.ceil(counts * min(1, recipe.ROWS_FOR_COUNTS / counts.sum())).astype(np.int64)
    rows = np.repeat(np.arange(len(counts)), pieces)
    cases = replace(data.take(rows), weights=(counts / pieces)[rows])
    return (cases, pieces.cumsum() - pieces) if find_copies(cases) is None else None
