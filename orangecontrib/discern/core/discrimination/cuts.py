"""Where numeric features are cut."""

import numpy as np


def numeric_cuts(values: np.ndarray, limit: int) -> np.ndarray:
    """Up to `limit` rising cuts for each column, as the rows of a matrix padded with NaN.

    A column with few values is cut in every gap. Otherwise half of the cuts follow the ranks,
    which suits any distribution, and half are evenly spaced, which leaves margins in sparse parts.
    """
    ordered = np.sort(values.T, axis=1)
    is_gap = ordered[:, 1:] > ordered[:, :-1]
    n_gaps = is_gap.sum(axis=1)
    cuts = np.full((len(ordered), limit), np.nan)

    few = n_gaps <= limit
    low, high = ordered[few, :-1][is_gap[few]], ordered[few, 1:][is_gap[few]]
    middle = _rounded(low / 2 + high / 2, 0.9 * high - 0.9 * low)
    in_gap = (low <= middle) & (middle < high)
    cuts[few[:, None] & (np.arange(limit) < n_gaps[:, None])] = np.where(in_gap, middle, low)

    if not few.all():
        by_rank = _cuts_by_rank(ordered[~few], is_gap[~few], (limit + 1) // 2)
        shares = (np.arange(limit // 2) + 0.5) / (limit // 2)
        even = by_rank[:, :1] * (1 - shares) + by_rank[:, -1:] * shares
        both = [_rounded(part, _spacing(part)) for part in (by_rank, even)]
        cuts[~few] = np.sort(np.hstack(both), axis=1)
    return cuts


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


def _rounded(cuts: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Each cut as a short decimal, moved by at most half its `width`, since people read it."""
    with np.errstate(all="ignore"):
        exponent = np.floor(np.log10(width))
        # Dividing by a whole power of ten gives the float that prints as that decimal.
        power = 10.0 ** np.abs(exponent)
        short = np.where(exponent < 0, np.rint(cuts * power) / power, np.rint(cuts / power) * power)
    return np.where(np.isfinite(short), short, cuts) + 0.0  # adding 0 turns −0 into 0
