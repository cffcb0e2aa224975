"""Whether the target differs between groups of rows that are alike in one feature.

Pairs of rows see an effect that rises and falls again only faintly; groups see any shape.
"""

import numpy as np
from scipy.special import xlogy

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.relief.noise.targets import WIDTH, Targets
from orangecontrib.discern.core.relief.search.space import commonness
from orangecontrib.discern.core.simd.lanes import (
    aligned,
    full_like,
    lesser,
    load32,
    store,
    where,
)

_MOST_GROUPS = 64  # and most classes; the rarest of more are taken together


def group_statistics(
    cells: np.ndarray, n_numeric: int, targets: Targets, n_classes: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Near-normal `statistics[target, feature]`, and each feature's deviation in theory.

    Each is the cube root of a chi-squared variable: G for classes, which are coded by
    `commonness`, and Kruskal and Wallis's H for ranks. Numeric features come first.
    """
    groups, n_rows = _groups(cells, n_numeric), len(cells)
    depth = min(n_classes or 1, _MOST_GROUPS)
    sizes = np.zeros((len(groups), int(groups.max()) + 1), np.int64)
    table = aligned((len(groups), sizes.shape[1], depth, WIDTH), np.float32)
    table[...] = 0
    target = targets.cells[targets.real :: targets.stride][:n_rows].astype(np.float64)
    _tabulate(groups, targets, target.mean(), sizes, table)

    if n_classes is None:
        squares = np.square(table[:, :, 0], dtype=np.float64) / np.maximum(sizes, 1)[..., None]
        chi_squared = squares.sum(axis=1) / target.var()
    else:
        table[:, :, 0] = sizes[..., None] - table.sum(axis=2)
        x_log_x = xlogy(*[np.arange(n_rows + 1.0)] * 2)
        totals = np.bincount(np.minimum(target, depth - 1).astype(np.int64))
        margins = x_log_x[sizes].sum(axis=1) + x_log_x[totals].sum() - x_log_x[n_rows]
        sums = x_log_x.take(table.astype(np.int64)).sum(axis=(1, 2))
        chi_squared = 2 * (sums - margins[:, None])
    freedom = np.maximum((np.count_nonzero(sizes, axis=1) - 1) * max(depth - 1, 1), 1)
    return np.cbrt(np.maximum(chi_squared.T, 0) / freedom), np.sqrt(2 / (9 * freedom))


def _groups(cells: np.ndarray, n_numeric: int) -> np.ndarray:
    """Per feature and row: equal stretches of a ranked number, or a category; missing is one."""
    count = min(max(3, round(len(cells) ** 0.25)), 8)
    groups = np.empty(cells.shape[::-1], np.int32)
    groups[:n_numeric] = np.minimum(cells.T[:n_numeric] * count, count - 1)
    groups[n_numeric:] = cells.T[n_numeric:] + 1
    for feature in np.flatnonzero(groups.max(axis=1) >= _MOST_GROUPS):
        groups[feature] = np.minimum(commonness(groups[feature]), _MOST_GROUPS - 1)
    return groups


@lean_kernel
def _tabulate(
    groups: np.ndarray, targets: Targets, mean: float, sizes: np.ndarray, table: np.ndarray
) -> None:
    """Count the rows in `sizes[feature, group]` and in `table[feature, group, class, target]`.

    Class 0 is left out, as it is the rest. A numeric target has one class, and is summed less its
    mean, which keeps the sums small enough for float32.
    """
    n_features, n_groups, depth, _ = table.shape
    zeros = full_like(load32(table, 0), 0)
    for feature in range(n_features):
        for row in range(groups.shape[1]):
            group = groups[feature, row]
            sizes[feature, group] += 1
            for first in range(0, WIDTH, 32):
                values = load32(targets.cells, row * targets.stride + first)
                at = (feature * n_groups + group) * depth * WIDTH + first
                if depth == 1:
                    store(table, at, load32(table, at) + (values - mean))
                for label in range(1, depth):
                    at += WIDTH
                    matches = where(lesser(values, depth - 1) != label, zeros, 1)
                    store(table, at, load32(table, at) + matches)
