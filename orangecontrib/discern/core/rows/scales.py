"""Columns on scales on which no outlier can dominate a sum."""

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData

_MOST_LEVELS = 12  # of a category or of the classes, that get a column of their own


def average_ranks(rows: np.ndarray) -> np.ndarray:
    """SciPy's `rankdata` along each row. Ties share a rank, so a fast, unstable sort will do."""
    length = rows.shape[-1]
    order = np.argsort(rows).reshape(-1, length)
    order += np.arange(0, rows.size, length)[:, None]
    ascending = rows.take(order.ravel())
    is_first = np.ones(rows.size + 1, bool)
    np.not_equal(ascending[1:], ascending[:-1], out=is_first[1:-1])
    is_first[::length] = True
    ranks = np.empty(rows.size)
    if is_first.all():
        ranks[order] = np.arange(1.0, length + 1)
    else:
        starts = np.flatnonzero(is_first)
        counts = starts[1:] - starts[:-1]
        ranks[order.ravel()] = (starts[:-1] % length + (counts + 1) / 2).repeat(counts)
    return ranks.reshape(rows.shape)


def centred_ranks(values: np.ndarray) -> np.ndarray:
    """Each column's average ranks, with mean 0 and mean square 1. Gaps and constants are 0."""
    columns = np.ascontiguousarray(values.T)
    known = columns == columns
    ranks = average_ranks(np.where(known, columns, np.inf))
    ranks -= (known.sum(axis=1, keepdims=True) + 1) / 2
    ranks *= known
    ranks /= np.sqrt(np.einsum("ij,ij->i", ranks, ranks) / len(values))[:, None] + 1e-300
    return ranks.T


def as_numbers(values: np.ndarray, is_category: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Tamed numbers, then indicators of the commonest categories; and the source of each column."""
    parts, sources = [tamed(values[:, ~is_category])], [np.flatnonzero(~is_category)]
    for column in np.flatnonzero(is_category):
        parts.append(indicators(values[:, column]))
        sources.append(np.full(parts[-1].shape[1], column))
    return np.hstack(parts), np.concatenate(sources)


def indicators(codes: np.ndarray) -> np.ndarray:
    """A column of 0 and 1 for each of the commonest categories, or just one for two."""
    known = codes == codes
    counts = np.bincount(codes[known].astype(np.int64))
    n_seen = np.count_nonzero(counts)
    levels = np.argsort(-counts, kind="stable")[: 1 if n_seen == 2 else min(n_seen, _MOST_LEVELS)]
    return np.where(known[:, None], codes[:, None] == levels, np.nan)


def tamed(values: np.ndarray) -> np.ndarray:
    """Logarithms of sizes, which grow by shares; other numbers with their far tails drawn in."""
    sample = np.sort(values[evenly(len(values), 256)], axis=0)
    last = ((sample == sample).sum(axis=0) - 1).clip(0)
    places = np.rint(np.outer([0, 0.1, 0.5, 0.9, 1], last)).astype(np.int64)
    least, low, middle, high, most = np.take_along_axis(sample, places, axis=0) / 2
    logged = ~(values <= 0).any(axis=0) & (high - middle > 1.1 * (middle - low))
    spread = np.where(high > low, high - low, np.where(most > least, most - least, 1))
    result = np.empty(values.shape)
    result[:, logged] = np.log(values[:, logged]) - np.log(2 * middle[logged])
    middle = np.nan_to_num(middle)
    result[:, ~logged] = np.arcsinh((values[:, ~logged] / 2 - middle[~logged]) / spread[~logged])
    return result


def some_features(data: TrainingData, count: int, without: tuple[int, ...] = ()) -> np.ndarray:
    """At most `count` features that vary, from all over the table."""
    varied = data.summary.varies
    varied[list(without)] = False
    columns = np.flatnonzero(varied)
    return columns[evenly(len(columns), count)]


def evenly(n_rows: int, count: int) -> np.ndarray:
    """At most `count` rows, from all over the table."""
    if n_rows <= count:
        return np.arange(n_rows)
    places = np.arange(count)
    # A fixed stride could keep in step with a pattern in the rows.
    return places * n_rows // count + places * 7919 % (n_rows // count)
