"""How much each condition, added to a rule, would lower the loss once all points are refitted.

For a rule that covers the rows c, Newton's estimate is (Σ slope)² / (Σ curvature), with sums over
c. Refitting lets the rules already there stand in for a part of c, so only the *free* share of
its curvature counts: what is left after projecting c on an orthonormal basis of their covers.
All of these are sums over c, and one histogram gives them for every condition.

With one output, a rule gains nothing if its points would fall while its rows lie above the mean,
or the reverse. It would only mend another rule, and mislead a reader.
"""

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.discrimination.short.regression import Regression, Solution
from orangecontrib.discern.core.simd.bitsets import WORD_BITS
from orangecontrib.discern.core.simd.lanes import (
    aligned,
    get,
    load16,
    lowest_bit,
    round_up,
    store,
)

# The columns of the addends. Each output's slope and curvature follow, and then the basis.
_REAL, _EXCESS, _CURVATURE, _OUTPUTS = range(4)
_LANES = 16
# Above 1, so that float32 cannot make the free share negative. Of a condition and its opposite,
# which gain the same, this also prefers the one that covers less.
_WHOLE = 1.001


def addends(regression: Regression, solution: Solution, n_real: int) -> np.ndarray:
    """What each row adds to the sums: (rows, columns), padded to whole vectors."""
    design, pattern, n_outputs = solution.design, solution.pattern, len(regression.goals)
    shared = solution.variances.mean(axis=1, keepdims=True) + 1e-12
    gram = (design.T * solution.weights) @ (design * shared)
    basis = np.linalg.solve(np.linalg.cholesky(gram + np.diag(1e-9 * gram.diagonal())), design.T).T
    # What the present points could still take up is no gain of a new rule.
    means = solution.means + shared * (basis @ (basis.T @ solution.errors))

    first = _OUTPUTS + 2 * n_outputs
    table = np.zeros((len(design), round_up(first + design.shape[1], _LANES)), np.float32)
    parts = np.hstack([shared, -means, solution.variances, shared * basis])
    table[:, _CURVATURE : first + design.shape[1]] = parts
    rows = table.take(pattern, axis=0, out=aligned((len(pattern), table.shape[1]), np.float32))
    rows[:, _OUTPUTS : _OUTPUTS + n_outputs] += regression.goals.T
    if n_outputs == 1:
        (goal,) = regression.goals
        rows[:, _EXCESS] = goal - np.average(goal, weights=regression.weights)
    rows *= regression.weights.astype(np.float32)[:, None]
    rows[:n_real, _REAL] = 1
    return rows


def new_histogram(starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A bin for each level and for each feature's missing values, and two more as scratch."""
    return aligned((starts[-1] + len(starts) + 1, rows.shape[1]), np.float32)


@lean_kernel
def fill_histogram(
    covered: np.ndarray, bins: np.ndarray, rows: np.ndarray, histogram: np.ndarray
) -> None:
    """Sum the `addends` of the rows in a bitset. `bins`, (rows, features), says where they go."""
    width, n_features = rows.shape[1], bins.shape[1]
    for at in range(0, histogram.size, _LANES):
        store(histogram, at, load16(rows, 0) * 0)
    for word in range(len(covered)):
        flags = get(covered, word)
        while flags:
            row = word * WORD_BITS + lowest_bit(flags)
            flags &= flags - 1  # clears the lowest bit
            for lane in range(0, width, _LANES):
                own = load16(rows, row * width + lane)
                for cell in range(row * n_features, (row + 1) * n_features):
                    at = get(bins, cell) * width + lane
                    store(histogram, at, load16(histogram, at) + own)


@lean_kernel
def score_conditions(
    histogram: np.ndarray,
    starts: np.ndarray,
    categorical: np.ndarray,
    n_outputs: int,
    ridge: float,
    least_rows: int,
    gains: np.ndarray,
) -> None:
    """Fill `gains`, in the order of `Conditions`. It uses the histogram up."""
    width = histogram.shape[1]
    known, rest = histogram.size - 2 * width, histogram.size - width
    for feature in range(len(categorical)):
        first, last = get(starts, feature), get(starts, feature + 1) - 1
        # Each bin becomes the sum for its level's even condition, and the last one `known`.
        for lane in range(0, width, _LANES):
            total = load16(histogram, (first + feature) * width + lane)
            for level in range(first + 1, last + 1):
                at = (level + feature) * width + lane
                total += load16(histogram, at)
                if level == last or not categorical[feature]:
                    store(histogram, at, total)
            store(histogram, known + lane, total)
        for condition in range(2 * first, 2 * last + 2):
            at = (condition // 2 + feature) * width
            if condition == 2 * last + 1:
                at += width
            elif condition % 2:
                for lane in range(0, width, _LANES):
                    others = load16(histogram, known + lane) - load16(histogram, at + lane)
                    store(histogram, rest + lane, others)
                at = rest
            gain, curvature = 0.0, get(histogram, at + _CURVATURE)
            agrees = get(histogram, at + _EXCESS) * get(histogram, at + _OUTPUTS) >= 0
            if get(histogram, at + _REAL) >= least_rows and curvature > 0 and agrees:
                projected = np.float32(0)
                for column in range(at + _OUTPUTS + 2 * n_outputs, at + width):
                    projected += get(histogram, column) * get(histogram, column)
                free = _WHOLE - projected / curvature
                for column in range(at + _OUTPUTS, at + _OUTPUTS + n_outputs):
                    slope = get(histogram, column)
                    gain += slope * slope / (abs(get(histogram, column + n_outputs) * free) + ridge)
            gains[condition] = gain
