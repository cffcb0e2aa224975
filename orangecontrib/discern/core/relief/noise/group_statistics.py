"""Whether the target differs between groups of rows that are alike in one feature.

Pairs of rows see an effect that rises and falls again only faintly; groups see any shape.
"""

import numpy as np
from scipy.special import xlogy

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.relief.search.space import commonness
from orangecontrib.discern.core.simd.lanes import (
    aligned,
    convert,
    full_like,
    get,
    lesser,
    load16,
    store,
    where,
)

_MOST_GROUPS = 64  # and most classes; the rarest of more are taken together


def group_statistics(
    cells: np.ndarray, n_numeric: int, targets: np.ndarray, n_classes: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Near-normal `statistics[target, feature]`, and each feature's deviation in theory.

    Each is the cube root of a chi-squared variable: G for classes, which are coded by
    `commonness`, and Kruskal and Wallis's H for ranks. Numeric features come first.
    """
    groups, n_rows = _groups(cells, n_numeric), len(cells)
    depth = min(n_classes or 1, _MOST_GROUPS)
    sizes = np.zeros((len(groups), int(groups.max()) + 1), np.int64)
    table = aligned((sizes.shape[1], depth, targets.shape[1]), np.float64)
    sums = np.zeros((len(groups), targets.shape[1]))
    x_log_x = xlogy(*[np.arange(n_rows + 1.0)] * 2)
    _sum_over_cells(groups, targets, x_log_x, sizes, table, sums)

    target = targets[:, 0].astype(np.float64)
    if n_classes is None:
        chi_squared = (sums - target.sum() ** 2 / n_rows) / target.var()
    else:
        totals = np.bincount(np.minimum(target, depth - 1).astype(np.int64))
        margins = x_log_x[sizes].sum(axis=1) + x_log_x[totals].sum() - x_log_x[n_rows]
        chi_squared = 2 * (sums - margins[:, None])
    freedom = np.maximum((np.count_nonzero(sizes, axis=1) - 1) * max(depth - 1, 1), 1)
    return np.cbrt(np.maximum(chi_squared.T, 0) / freedom), np.sqrt(2 / (9 * freedom))


def _groups(cells: np.ndarray, n_numeric: int) -> np.ndarray:
    """Per feature and row: equal stretches of a ranked number, or a category; missing is one."""
    count = min(max(3, round(len(cells) ** 0.25)), 8)
    groups = np.empty(cells.shape[::-1], np.int64)
    groups[:n_numeric] = np.minimum(cells.T[:n_numeric] * count, count - 1)
    groups[n_numeric:] = cells.T[n_numeric:] + 1
    for feature in np.flatnonzero(groups.max(axis=1) >= _MOST_GROUPS):
        groups[feature] = np.minimum(commonness(groups[feature]), _MOST_GROUPS - 1)
    return groups


@lean_kernel
def _sum_over_cells(
    groups: np.ndarray,
    targets: np.ndarray,
    x_log_x: np.ndarray,
    sizes: np.ndarray,
    table: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Per feature and target: Σ x log x over the counts of classes in groups, or Σ sum² / size.

    `table[group, class, target]` is working memory. For a numeric target it has one class.
    """
    n_groups, depth, width = table.shape
    zeros = full_like(load16(table, 0), 0)
    for feature in range(len(groups)):
        for at in range(0, table.size, 16):
            store(table, at, zeros)
        for row in range(len(targets)):
            group = groups[feature, row]
            sizes[feature, group] += 1
            for first in range(0, width, 16):
                values = convert(load16(targets, row * width + first), table)
                for label in range(depth):
                    at = (group * depth + label) * width + first
                    part = where(lesser(values, depth - 1) != label, zeros, 1)
                    store(table, at, load16(table, at) + (part if depth > 1 else values))
        for cell in range(n_groups * depth):
            size = max(sizes[feature, cell // depth], 1)
            for target in range(width):
                x = get(table, cell * width + target)
                sums[feature, target] += get(x_log_x, np.int64(x)) if depth > 1 else x * x / size
