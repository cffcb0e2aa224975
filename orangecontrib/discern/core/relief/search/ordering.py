"""An order of the rows that keeps near ones together, as in a k-d tree.

Only speed depends on it: any order within each class gives the same neighbours.
"""

import numpy as np

from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.relief.search.space import Space, commonness

_LEAST_QUERIES, _LEAST_CLASS = 4000, 1000  # with fewer rows, ordering costs more than it saves
_PROBES = 8
_MOST_NEARNESS = 0.4  # the distance to a neighbour over that to any row
_SMALLEST_PART = 16
_PAIRS = 8  # of rows, that choose the column by which a part is split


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
        distances = np.sort(_differences(columns, probe[:, None]).sum(axis=0))
        ratios.append(distances[1] <= _MOST_NEARNESS * distances[len(distances) // 2])
    return 2 * sum(ratios) > _PROBES


def kd_order(points: np.ndarray, bounds: np.ndarray, callback: Callback) -> np.ndarray:
    """Each class's rows, halved again and again by the column in which they differ most.

    Parts end at multiples of a power of two, so they line up with leaves and their boxes.
    """
    order = np.arange(len(points))
    size = 1 << (len(points) - 1).bit_length()
    while size >= _SMALLEST_PART:
        callback(0.0)  # a chance to cancel
        starts = np.union1d(bounds[bounds < len(points)], np.arange(0, len(points), size))
        lengths = np.diff(starts, append=len(points))
        n_sampled = 2 * min(size // 4, _PAIRS)
        places = starts + np.arange(n_sampled)[:, None] * lengths // n_sampled
        spreads = _differences(*np.split(points.take(order[places], axis=0), 2)).sum(axis=0)
        columns = np.repeat(spreads.argmax(axis=1), lengths)
        order = order[_sort_parts(points.take(order * points.shape[1] + columns), starts, size)]
        size //= 2
    return order.astype(np.int32)


def _differences(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.minimum(np.abs(left - right), 1)


def _sort_parts(values: np.ndarray, starts: np.ndarray, size: int) -> np.ndarray:
    """The places that sort each part of at most `size` values, which are not negative.

    Part, value and place are packed into one number, as a plain sort is several times faster than
    a stable argsort. Such floats keep their order when read as integers.
    """
    lengths = np.diff(starts, append=len(values))
    firsts = np.repeat(starts, lengths)
    value_bits = min(31, 63 - len(starts).bit_length() - size.bit_length())
    keys = np.repeat(np.arange(len(starts)) << value_bits, lengths)
    keys |= values.view(np.int32) >> (31 - value_bits)
    keys = keys * size + (np.arange(len(values)) - firsts)
    keys.sort()
    return firsts + (keys & (size - 1))
