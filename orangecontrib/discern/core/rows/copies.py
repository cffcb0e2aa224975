"""Rows that were entered more than once, told from repeats that chance or design explains."""

import numpy as np
import pandas as pd

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.clusters import tight_clusters
from orangecontrib.discern.core.rows.scales import evenly

_HASHED_COLUMNS = 32
_FACTORS = np.random.default_rng(0).integers(2**64, size=128, dtype=np.uint64) | 1
_ACCIDENTS = 0.5  # twins that chance gives a row, below which its repeats are no accident
_ENOUGH = 30  # distinct rows, whose mean targets keep nearly all that their replicates show


def find_copies(data: TrainingData) -> np.ndarray | None:
    """A code for each row, the same for its copies and near-copies; None if there are none."""
    n_rows = len(data.target)
    data = _without_row_numbers(data)
    cells, firsts = _numbered(first_occurrences(data.values))
    clusters = tight_clusters(data, firsts)
    if clusters is not None:
        return clusters[cells]
    if len(firsts) == n_rows:
        return None
    units = _exact_copies(data, cells, firsts)
    return units if units is not None and units.max() + 1 < n_rows else None


def _without_row_numbers(data: TrainingData) -> TrainingData:
    """Copies differ in a column that merely numbers the rows."""
    n_rows = len(data.target)
    spans = data.summary.high / 2 - data.summary.low / 2
    suspects = np.flatnonzero((n_rows - 1 <= 2 * spans) & (spans <= 0.75 * data.n_given))[:8]
    numbering = [
        column
        for column in suspects[(data.values[0, suspects] % 1 == 0)]
        if (np.diff(np.sort(data.values[:, column])) >= 1).all()
    ]
    if not numbering or len(numbering) == data.values.shape[1]:
        return data
    values = data.values.copy()
    values[:, numbering] = 0
    return data.holding(values)


def _exact_copies(data: TrainingData, cells: np.ndarray, firsts: np.ndarray) -> np.ndarray | None:
    """Rows of a cell agree in the features. Those of a record agree in the target too."""
    targets = pd.factorize(data.target)[0]
    records, record_firsts = _numbered(cells * (targets.max() + 1) + targets)
    sizes = np.bincount(cells)
    repeated = sizes > 1
    # A few cells with many rows each are a design, or a list of prices.
    designed = len(sizes) < _ENOUGH and sizes.min() >= 10
    if not designed and _twins_by_chance(data.values, firsts, firsts[repeated]) < _ACCIDENTS:
        pure = np.bincount(cells[record_firsts])[repeated] == 1
        # A specimen that was measured three times is still one specimen.
        specimens = data.classes is None and len(sizes) >= _ENOUGH and sizes[repeated].mean() <= 10
        if pure.mean() >= 0.5 or specimens:
            return cells
    # Replicates would differ in so fine a target, unless the features decide it.
    fine = data.classes is None and targets.max() + 1 >= len(record_firsts) / 2
    if fine and len(record_firsts) > 1.2 * len(sizes):
        return records

    # Even a census shows when all of it was entered several times.
    counts = np.bincount(records)
    copies = np.gcd.reduce(counts)
    if copies == 1 or len(counts) < 10 or (copies > 3 and counts.max() == copies):
        return None
    return np.argsort(np.argsort(records, kind="stable")) // copies


def _numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The keys numbered as they come, and the first row with each."""
    codes = pd.factorize(keys)[0]
    return codes, np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def _twins_by_chance(values: np.ndarray, distinct: np.ndarray, repeated: np.ndarray) -> float:
    """Of a typical repeated row, among as many rows as are distinct, with independent columns."""
    sample, rows = distinct[evenly(len(distinct), 1000)], repeated[evenly(len(repeated), 25)]
    expected = np.full(len(rows), float(len(distinct)))
    for column in values.T:
        own, others = column[rows, None], column[sample]
        expected *= ((own == others) | ((own != own) & (others != others))).mean(axis=1)
        if np.median(expected) < _ACCIDENTS:
            break
    return float(np.median(expected))


def first_occurrences(*matrices: np.ndarray) -> np.ndarray:
    """For each row, the first that is the same in all the matrices. Missing cells are alike."""
    first = np.arange(len(matrices[0]))
    # A few columns tell most rows apart; only the others need the whole comparison.
    sample = [matrix[:, :: matrix.shape[1] // _HASHED_COLUMNS + 1] for matrix in matrices]
    hashes = hash_rows(np.nan_to_num(np.hstack(sample), nan=np.pi))
    suspects = np.flatnonzero(pd.Index(hashes).duplicated(keep=False))
    if len(suspects):
        cells = np.hstack([np.nan_to_num(m[suspects] + 0.0, nan=np.inf) for m in matrices])
        rows = np.ascontiguousarray(cells).view(f"V{8 * cells.shape[1]}").ravel()
        _, starts, groups = np.unique(rows, return_index=True, return_inverse=True)
        first[suspects] = suspects[starts[groups]]
    return first


def hash_rows(cells: np.ndarray) -> np.ndarray:
    """For each of the rows, of at most 128 numbers, a number that other rows hardly ever share."""
    words = (cells + 0.0).view(np.uint64)
    return (words ^ (words >> 32)) @ _FACTORS[: cells.shape[1]]
