"""A rough score for every pair, from matrix products, to find the few that are worth a test."""

import numpy as np

from orangecontrib.discern.core.codings import Codings
from orangecontrib.discern.core.interactions.additive import Leftover
from orangecontrib.discern.core.interactions.views import View
from orangecontrib.discern.core.progress import Callback

_FEATURES_AT_ONCE = 128


def promising_pairs(
    view: View, codings: Codings, leftover: Leftover, count: int, callback: Callback
) -> np.ndarray:
    """(pairs, 2): positions among the codings' features, the most promising pair first.

    For each product of two codings, Σ error · product is squared. A pair's squares are summed and
    divided by their mean variance, which gives about a χ².
    """
    errors = leftover.errors
    variances = (errors**2 + leftover.weights) / 2
    matrix, bounds = codings.matrix, codings.bounds
    left = right = codings.totals(matrix**2)
    if view.earlier is not None:  # Δ(ab) is about Δa · b + a · Δb.
        levels, changes = left[:, : len(errors)], codings.totals(view.observe(matrix) ** 2)
        left, right = np.hstack([changes, levels]), np.hstack([levels, changes])
        errors, variances = view.spread(errors), np.tile(variances, 2)

    widths = np.diff(bounds).astype(np.float32)
    scores, pairs = [], []
    for start in range(0, len(widths) - 1, _FEATURES_AT_ONCE):
        callback(1 - (1 - start / len(widths)) ** 2)
        end = min(start + _FEATURES_AT_ONCE, len(widths))
        sums = (matrix[bounds[start] : bounds[end]] * errors) @ matrix[bounds[start] :].T
        offsets = bounds[start:-1] - bounds[start]
        squares = np.add.reduceat(np.add.reduceat(sums**2, offsets[: end - start]), offsets, axis=1)
        expected = (left[start:end] * variances) @ right[start:].T + np.float32(1e-20)
        # The root of a χ², less the root of its degrees, has much the same spread for any degrees.
        rough = (np.sqrt(squares / expected) - 1) * np.sqrt(
            np.outer(widths[start:end], widths[start:])
        )
        rough[np.tril_indices(end - start)] = -np.inf
        place = max(rough.size - count, 0)
        best = (rough >= np.partition(rough, place, axis=None)[place]) & (rough > -np.inf)
        found = np.argwhere(best)[:count]
        scores.append(rough[tuple(found.T)])
        pairs.append(found + start)
    return np.vstack(pairs)[np.argsort(-np.concatenate(scores), kind="stable")[:count]]
