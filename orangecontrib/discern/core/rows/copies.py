"""Rows that occur more than once."""

import numpy as np
import pandas as pd

from orangecontrib.discern.core.inputs import TrainingData

_HASHED_COLUMNS = 32
_FACTORS = np.random.default_rng(0).integers(2**64, size=128, dtype=np.uint64) | 1
_RARE = 0.1  # identical pairs to be expected in a table in which repeats are no accident


def independent_rows(data: TrainingData, random: np.random.Generator) -> np.ndarray:
    """The rows in random order, less those that were probably entered more than once.

    Such rows are each other's nearest neighbours and make every feature look real. One of each
    set of identical rows stays, chosen without a look at the target. Only where repeats are both
    natural and most of the table, as in a census of a few categories, do all count.
    """
    order = random.permutation(len(data.target))
    groups = first_occurrences(data.values)[order]
    _, firsts = np.unique(groups, return_index=True)
    if 3 * len(firsts) >= len(order) or _expected_identical_pairs(data.values) < _RARE:
        return order[np.sort(firsts)]

    # Even a census shows when all of it was entered two or three times.
    records = first_occurrences(groups[:, None], data.target[order, None])
    counts = np.bincount(records)
    copies = np.gcd.reduce(counts)
    if copies > 3 or np.count_nonzero(counts) < 10:
        return order
    return order[np.sort(np.argsort(records, kind="stable")[::copies])]


def _expected_identical_pairs(values: np.ndarray) -> float:
    """If the columns were independent."""
    expected = len(values) * (len(values) - 1) / 2
    for column in values.T:
        counts = np.unique(column, return_counts=True)[1]
        expected *= ((counts / len(values)) ** 2).sum()
        if expected < _RARE:
            break
    return expected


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
