"""Whether the target differs between groups of rows that are alike in one feature.

Pairs of rows see an effect that rises and falls again only faintly; groups see any shape.
"""

import numpy as np
from scipy.special import xlogy

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.lanes import get, put

_MOST_GROUPS = 64


def group_statistic(
    column: np.ndarray, categorical: bool, targets: np.ndarray, n_classes: int | None
) -> tuple[np.ndarray, float]:
    """A near-normal statistic for each column of `targets`, and its deviation in theory.

    It is the cube root of a chi-squared variable: G for classes, Kruskal and Wallis's H for ranks.
    Classes are coded by `commonness`, so that the rarest of many can be taken together.
    """
    groups = _groups(column, categorical)
    n_classes = n_classes and min(n_classes, _MOST_GROUPS)
    sizes = np.bincount(groups)
    table = np.zeros((len(sizes), n_classes or 1, targets.shape[1]))
    _tabulate(groups, targets, n_classes is not None, table)
    freedom = max(1, (np.count_nonzero(sizes) - 1) * ((n_classes or 2) - 1))
    totals = table[:, :, 0].sum(axis=0)
    expected = (np.outer(sizes, totals) / len(groups))[sizes > 0, :, None]
    table = table[sizes > 0]
    if n_classes is None:
        variances = sizes[sizes > 0, None, None] * targets[:, 0].var(dtype=np.float64)
        chi_squared = ((table - expected) ** 2 / variances).sum(axis=(0, 1))
    else:
        chi_squared = 2 * xlogy(table, table / expected).sum(axis=(0, 1))
    return np.cbrt(chi_squared / freedom), np.sqrt(2 / (9 * freedom))


def _groups(column: np.ndarray, categorical: bool) -> np.ndarray:
    """Equal stretches of a ranked number, or categories with the rarest of many taken together."""
    if not categorical:
        count = min(max(3, round(len(column) ** 0.25)), 8)
        return np.minimum(column * count, count - 1).astype(np.int64)
    return np.minimum(commonness((column + 1).astype(np.int64)), _MOST_GROUPS - 1)


def commonness(codes: np.ndarray) -> np.ndarray:
    """The codes renumbered from 0, the commonest first."""
    return np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes]


@lean_kernel
def _tabulate(groups: np.ndarray, targets: np.ndarray, classes: bool, table: np.ndarray) -> None:
    """Count classes, or add up numbers, in `table[group, class or 0, target]`."""
    _, n_classes, n_targets = table.shape
    for row in range(len(groups)):
        start = groups[row] * n_classes * n_targets
        for target in range(n_targets):
            value = get(targets, row * n_targets + target)
            at = (
                start + target + (min(np.int64(value), n_classes - 1) * n_targets if classes else 0)
            )
            put(table, at, get(table, at) + (1.0 if classes else value))
