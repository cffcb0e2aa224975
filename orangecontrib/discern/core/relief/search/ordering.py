"""An order of the rows that keeps near ones together, as in a k-d tree.

Only speed depends on it: any order within each class gives the same neighbours.
"""

import numpy as np

from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.relief.search.space import Space, commonness

_LEAST_QUERIES, _LEAST_CLASS = 10_000, 1000  # with fewer rows, ordering costs more than it saves
_PROBES = 8
_MOST_NEARNESS = 0.4  # the distance to a neighbour over that to any row
_SMALLEST_PART = 32
# Where in a part to look at rows when choosing its column: evenly spread, in no order.
_SAMPLE = np.random.default_rng(0).permutation(12) / 12 + 1 / 24


def as_points(space: Space, rows: slice = slice(None)) -> np.ndarray:
    """Float32 coordinates: where the numbers sit, then the categories, numbered by commonness."""
    numbers, codes = space.numbers[rows], space.codes[rows]
    n_numbers = len(space.number_features)
    points = np.empty((len(numbers), n_numbers + len(space.code_features)), np.float32)
    np.abs(numbers[:, :n_numbers], out=points[:, :n_numbers])
    for column in range(len(space.code_features)):
        points[:, n_numbers + column] = commonness(codes[:, column].astype(np.int64) + 1)
    return points


def is_worth_ordering(space: Space, n_classes: int, n_queries: int, k: int) -> bool:
    """Whether neighbours are so much nearer than other rows that boxes will rule many out."""
    if n_queries < _LEAST_QUERIES or len(space) < max(_LEAST_CLASS, 8 * k) * n_classes:
        return False
    # The nearest of every k-th row is about as far as the k-th nearest of all.
    sample = as_points(space, slice(None, None, k * n_classes))
    columns, ratios = sample.T.copy(), []
    for probe in sample[np.linspace(0, len(sample) - 1, _PROBES, dtype=int)]:
        distances = np.sort(differences(columns, probe[:, None]).sum(axis=0))
        ratios.append(distances[1] <= _MOST_NEARNESS * distances[len(distances) // 2])
    return 2 * sum(ratios) > _PROBES


def kd_order(points: np.ndarray, bounds: np.ndarray, callback: Callback) -> np.ndarray:
    """Each class's rows, sorted by a column and cut in two, and each part likewise, all at once."""
    n_rows, width = points.shape
    order, starts = np.arange(n_rows, dtype=np.int64), np.unique(bounds[bounds < n_rows])
    for _ in range(2 * n_rows.bit_length()):  # Uneven cuts must not go on for long.
        callback(0.0)  # a chance to cancel
        lengths = np.diff(starts, append=n_rows)
        large = lengths >= _SMALLEST_PART
        if 4 * lengths[large].sum() < n_rows:
            break
        columns = np.zeros(len(starts), np.int64)
        sample = starts[large] + (_SAMPLE[:, None] * lengths[large]).astype(np.int64)
        columns[large] = _best_columns(points.take(order[sample], axis=0))
        values = points.take(order * width + np.repeat(columns, lengths))
        places, ascending = _sort_parts(values, starts, lengths)
        order = order[places]
        starts = np.sort(np.append(starts, _cuts(ascending, starts[large], lengths[large])))
    return order.astype(np.int32)


def differences(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Numbers run from 0 to 1 and categories are whole, so one formula serves both."""
    return np.minimum(np.abs(left - right), 1)


def _best_columns(sample: np.ndarray) -> np.ndarray:
    """From `sample[row, part, column]`: where rows differ much, but not in every pair.

    Halves of a column with very many categories would be as mixed as the whole.
    """
    spreads = differences(sample[1:], sample[:-1]).mean(axis=0)
    return (spreads * (1.1 - spreads)).argmax(axis=1)


def _sort_parts(
    values: np.ndarray, starts: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The places that sort each part, and rising numbers that are equal where its values are.

    Part, value and place are packed into one number, as a plain sort is several times faster than
    a stable argsort. The values are not negative, so they keep their order when read as integers.
    """
    firsts, place_bits = np.repeat(starts, lengths), int(lengths.max()).bit_length()
    value_bits = min(31, 63 - len(starts).bit_length() - place_bits)
    keys = np.repeat(np.arange(len(starts), dtype=np.int64) << value_bits, lengths)
    keys |= values.view(np.int32) >> (31 - value_bits)
    keys = (keys << place_bits) + (np.arange(len(values)) - firsts)
    keys.sort()
    return firsts + (keys & ((1 << place_bits) - 1)), keys >> place_bits


def _cuts(ascending: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Cut at the roundest place near the middle, to line up with leaves and boxes.

    If many equal values lie there, cut at their nearer end, so that a box need not hold both sides.
    """
    low, high = starts + 3 * lengths // 10, starts + 7 * lengths // 10
    middle = high & (-1 << (np.frexp(low ^ high)[1] - 1))
    first, end = (np.searchsorted(ascending, ascending[middle], side) for side in ("left", "right"))
    border = np.where(first - starts > starts + lengths - end, first, end)
    return np.where((8 * (end - first) > lengths) & (end - first < lengths), border, middle)
