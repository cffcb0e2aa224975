"""Columns on scales on which no outlier can dominate a sum."""

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData


def centred_ranks(values: np.ndarray) -> np.ndarray:
    """Each column's average ranks, with mean 0 and mean square 1. Gaps and constants are 0."""
    columns = np.ascontiguousarray(values.T)
    n_rows = columns.shape[1]
    order = np.argsort(columns, axis=1)  # Tied values get one rank, so any sort will do.
    order += np.arange(0, columns.size, max(n_rows, 1))[:, None]
    ordered = columns.ravel()[order]
    starts = np.ones(columns.shape, bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    firsts = np.flatnonzero(starts)
    sizes = np.diff(firsts, append=columns.size)
    ranks = np.repeat(firsts % n_rows + (sizes - 1) / 2, sizes).reshape(columns.shape)
    known = ordered == ordered
    ranks = (ranks - (known.sum(axis=1, keepdims=True) - 1) / 2) * known
    ranks /= np.sqrt((ranks**2).mean(axis=1, keepdims=True)) + 1e-300
    result = np.empty(columns.size)
    result[order] = ranks
    return result.reshape(columns.shape).T


def some_features(data: TrainingData, count: int, without: tuple[int, ...] = ()) -> np.ndarray:
    """At most `count` features that vary, from all over the table."""
    varied = data.summary.low < data.summary.high
    varied[list(without)] = False
    columns = np.flatnonzero(varied)
    return columns[evenly(len(columns), count)]


def evenly(n_rows: int, count: int) -> np.ndarray:
    """At most `count` rows, from all over the table."""
    return np.arange(n_rows) if n_rows <= count else np.arange(count) * n_rows // count
