"""Cells: the parts of a large table that have rules of their own, and the way to them."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.rules.conditions import Conditions
from orangecontrib.discern.core.simd.lanes import get, put

_ROWS_AT_ONCE = 32


class Cells(NamedTuple):
    """The nodes of some trees, one for each partition; the leaves are the cells.

    A node holds the rows of its parent that meet its condition. Siblings are adjacent.
    """

    parent: np.ndarray  # (nodes,) −1 at a root
    condition: np.ndarray  # (nodes,) −1 at a root

    def path(self, node: int) -> list[int]:
        """The conditions that a row must meet to be in the node."""
        path = []
        while self.parent[node] >= 0:
            path.append(self.condition[node])
            node = self.parent[node]
        return path


def whole_table() -> Cells:
    """One cell that holds every row."""
    return Cells(np.full(1, -1, np.int32), np.full(1, -1, np.int32))


class Router:
    """Finds the cells that rows fall in."""

    def __init__(self, cells: Cells, conditions: Conditions) -> None:
        self._cells = cells
        if len(cells.parent) == 1:
            return
        self._roots = np.append(np.flatnonzero(cells.parent < 0), len(cells.parent))
        children = np.flatnonzero(cells.parent >= 0)
        parents, (level, odd) = cells.parent[children], np.divmod(cells.condition[children], 2)
        feature = conditions.feature_of_level[level]
        code, missing = level - conditions.starts[feature], np.diff(conditions.starts)[feature]
        side = odd + (code == missing - 1)
        lowest = code * conditions.categorical[feature]
        self._splits = np.zeros((len(cells.parent), 4), np.int32)
        self._splits[parents[side == 0]] = np.transpose([feature, lowest, code, missing])[side == 0]
        self._next = np.arange(len(cells.parent), dtype=np.int32)[:, None].repeat(3, axis=1)
        self._next[parents, side] = children

    def visits(
        self, codes: np.ndarray, wanted: Callable[[int, int], bool]
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Each node in which some rows end, with those rows.

        `wanted` gets the range of a tree's nodes, and tells whether to visit it.
        """
        if len(self._cells.parent) == 1:
            yield 0, np.arange(len(codes))
            return
        ends = np.empty(len(codes), np.int32)
        for root, end in pairwise(self._roots):
            if not wanted(root, end):
                continue
            ends.fill(root)
            _descend(codes, self._splits, self._next, ends)
            if len(codes) == 1:
                yield ends[0], np.zeros(1, np.int64)
                continue
            offset = ends - root
            counts = np.bincount(offset)
            rows = np.argsort(offset.astype(np.min_scalar_type(len(counts))), kind="stable")
            stops = np.cumsum(counts)
            for node in np.flatnonzero(counts):
                yield root + node, rows[stops[node] - counts[node] : stops[node]]


@lean_kernel
def _descend(codes: np.ndarray, splits: np.ndarray, next_: np.ndarray, nodes: np.ndarray) -> None:
    """Move each row down from its node, until it meets the condition of no child.

    A split is a feature, the range of codes that meet its even condition, and the missing code.
    `next_` has the child for the even condition, the odd one and neither, or else the node itself.
    Rows take each step side by side, so that the processor neither guesses nor waits.
    """
    for start in range(0, len(codes), _ROWS_AT_ONCE):
        stop = start + _ROWS_AT_ONCE if start + _ROWS_AT_ONCE < len(codes) else len(codes)
        moved = True
        while moved:
            moved = False
            for row in range(start, stop):
                node = get(nodes, row)
                code = get(codes, row * codes.shape[1] + get(splits, 4 * node))
                odd = (code < get(splits, 4 * node + 1)) | (code > get(splits, 4 * node + 2))
                child = get(next_, 3 * node + odd + (code == get(splits, 4 * node + 3)))
                put(nodes, row, child)
                moved |= child != node
