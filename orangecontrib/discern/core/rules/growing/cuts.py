"""Which conditions a table gets: where numbers are cut, and which categories count."""

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rules.conditions import Conditions, from_levels
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.simd.lanes import get

_VALUES_AT_ONCE = 2_000_000


def cut_limit(data: TrainingData, fine: bool) -> int:
    """The cuts for a numeric feature: the more features, the fewer."""
    n_rows, n_columns = data.values.shape
    for_one, most = recipe.CUTS_FOR_ONE_FEATURE, recipe.MOST_CUTS
    if fine:
        for_one, most = recipe.FINE_CUTS_FOR_ONE_FEATURE, recipe.MOST_FINE_CUTS
    if n_rows > (recipe.MOST_ROWS_FOR_FINE_CUTS if fine else recipe.CELL_ROWS):
        most = recipe.MOST_CUTS_IF_LARGE
    return int(np.clip(for_one / np.sqrt(n_columns), recipe.LEAST_CUTS, most))


def learn_conditions(
    data: TrainingData, limit: int, rng: np.random.Generator, callback: Callback
) -> Conditions:
    """The conditions on the features that can tell rows apart, with up to `limit` usual cuts."""
    n_rows, n_columns = data.values.shape
    categorical = data.n_values > 0
    rows = np.arange(n_rows)
    if n_rows > recipe.ROWS_FOR_CUTS:
        rows = np.sort(rng.choice(n_rows, recipe.ROWS_FOR_CUTS, replace=False))

    owners, levels = [np.arange(n_columns)], [np.full(n_columns, np.inf)]
    width = _VALUES_AT_ONCE // len(rows)
    for start in range(0, n_columns, width):
        callback(start / n_columns)
        numeric = start + np.flatnonzero(~categorical[start : start + width])
        cuts = numeric_cuts(data.values[np.ix_(rows, numeric)], data.target[rows], limit)
        owners.append(numeric[np.nonzero(~np.isnan(cuts))[0]])
        levels.append(cuts[~np.isnan(cuts)])
        for column in start + np.flatnonzero(categorical[start : start + width]):
            levels.append(_recurring_categories(data.values[rows, column]))
            owners.append(np.full(len(levels[-1]), column))

    owner, level = np.concatenate(owners), np.concatenate(levels)
    low, high, n_missing = data.summary
    usable = (np.bincount(owner) > 1) & (low < high) | (n_missing > 0) & (n_missing < n_rows)
    order = np.argsort(2 * owner + np.isinf(level), kind="stable")
    return from_levels(
        np.flatnonzero(usable), categorical[usable], level[order[usable[owner[order]]]]
    )


def _recurring_categories(codes: np.ndarray) -> np.ndarray:
    """The commonest categories. One seen once could not make a rule, so an ID column has none."""
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.int64))
    commonest = np.argsort(-counts, kind="stable")[: recipe.MAX_CATEGORIES]
    return np.sort(commonest[counts[commonest] > 1]).astype(np.float64)


def numeric_cuts(values: np.ndarray, target: np.ndarray, limit: int) -> np.ndarray:
    """Rising cuts for each column, as the rows of a matrix padded with NaN.

    A column with at most `limit` gaps between its values is cut in every one. Otherwise half of
    `limit` cuts follow the ranks, which suits any distribution, and half are evenly spaced, which
    leaves margins in sparse parts. A few more lie exactly where a class begins or ends.
    """
    columns = np.ascontiguousarray(values.T)
    ordered = np.sort(columns, axis=1)
    is_gap = ordered[:, 1:] > ordered[:, :-1]
    n_gaps = is_gap.sum(axis=1)
    cuts = np.full((len(ordered), limit + recipe.BOUNDARY_CUTS), np.nan)

    few = n_gaps <= limit
    low, high = ordered[few, :-1][is_gap[few]], ordered[few, 1:][is_gap[few]]
    cuts[few[:, None] & (np.arange(cuts.shape[1]) < n_gaps[:, None])] = _between(low, high)

    if not few.all():
        ordered, columns = ordered[~few], columns[~few]
        by_rank = _cuts_by_rank(ordered, is_gap[~few], (limit + 1) // 2)
        shares = (np.arange(limit // 2) + 0.5) / (limit // 2)
        even = by_rank[:, :1] * (1 - shares) + by_rank[:, -1:] * shares
        spread = [rounded(part, _spacing(part)) for part in (by_rank, even)]
        boundaries = _cuts_at_boundaries(
            ordered, target[np.argsort(columns, axis=1, kind="stable")]
        )
        cuts[~few] = np.sort(np.hstack([*spread, boundaries]), axis=1)
    return cuts


def _between(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Short decimals near the middle of each gap."""
    middle = rounded(low / 2 + high / 2, 0.9 * high - 0.9 * low)
    return np.where((low <= middle) & (middle < high), middle, low)


def _cuts_at_boundaries(ordered: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each sorted row, the cuts that best part a class from the rest, or NaN.

    Held-out rows have a say in these, so a cut must be far better than chance could make it.
    """
    sizes = np.bincount(classes[0], minlength=recipe.BOUNDARY_CUTS)
    scores = np.zeros((len(ordered), 2 * len(sizes)))
    gaps = np.zeros(scores.shape, np.int64)
    _score_gaps(
        ordered, classes, sizes, np.zeros((len(ordered), len(sizes)), np.int64), scores, gaps
    )
    feature = np.arange(len(ordered))[:, None]
    best = np.argsort(-scores, axis=1, kind="stable")[:, : recipe.BOUNDARY_CUTS]
    below = gaps[feature, best]
    cuts = _between(ordered[feature, below], ordered[feature, below + 1])
    return np.where(scores[feature, best] > recipe.LEAST_BOUNDARY_Z**2, cuts, np.nan)


@lean_kernel
def _score_gaps(
    ordered: np.ndarray,
    classes: np.ndarray,
    sizes: np.ndarray,
    seen: np.ndarray,
    scores: np.ndarray,
    gaps: np.ndarray,
) -> None:
    """For each feature and class, the highest χ² of a gap with the class below it, and above it.

    Such a gap lies next to a row of the class, so each gap is scored for just two classes.
    """
    n_rows = ordered.shape[1]
    for feature in range(len(ordered)):
        for gap in range(n_rows - 1):
            at = feature * n_rows + gap
            seen[feature, np.uint64(get(classes, at))] += 1
            if not get(ordered, at) < get(ordered, at + 1):
                continue
            for side in range(2):
                own = np.uint64(get(classes, at + side))
                size, place = sizes[own], np.uint64(2 * get(classes, at + side) + side)
                excess = (seen[feature, own] * n_rows - size * (gap + 1.0)) * (1 - 2 * side)
                spread = (gap + 1.0) * (n_rows - gap - 1) * size * (n_rows - size)
                if excess * abs(excess) * n_rows > scores[feature, place] * spread:
                    scores[feature, place], gaps[feature, place] = excess**2 * n_rows / spread, gap


def _cuts_by_rank(ordered: np.ndarray, is_gap: np.ndarray, count: int) -> np.ndarray:
    """The middles of `count` gaps in each sorted row, spread evenly over its gaps."""
    n_gaps = is_gap.sum(axis=1, keepdims=True)
    first = np.cumsum(n_gaps)[:, None] - n_gaps
    chosen = first + ((np.arange(count) + 0.5) / count * n_gaps).astype(np.int64)
    feature, below = np.divmod(np.flatnonzero(is_gap)[chosen], is_gap.shape[1])
    return ordered[feature, below] / 2 + ordered[feature, below + 1] / 2


def _spacing(cuts: np.ndarray) -> np.ndarray:
    """The distance from each cut to the nearest other one in its row."""
    distances = np.diff(cuts, axis=1)
    return np.minimum(
        np.hstack([distances[:, :1], distances]), np.hstack([distances, distances[:, -1:]])
    )


def rounded(cuts: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Each cut as a short decimal, moved by at most half its `width`, since people read it."""
    with np.errstate(all="ignore"):
        exponent = np.floor(np.log10(width))
        # Dividing by a whole power of ten gives the float that prints as that decimal.
        power = 10.0 ** np.abs(exponent)
        short = np.where(exponent < 0, np.rint(cuts * power) / power, np.rint(cuts / power) * power)
    return np.where(np.isfinite(short), short, cuts) + 0.0  # adding 0 turns −0 into 0
