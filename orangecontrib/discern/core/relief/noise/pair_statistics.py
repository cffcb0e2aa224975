"""Whether rows that differ in a feature differ in the target, on a graph of pairs.

Cells are float32, with numbers from 0 to 1 and categories as whole numbers, so that min(|x − y|, 1)
is the difference in any column, and in any target. They are padded to a multiple of 8 columns.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import inline, lean_kernel
from orangecontrib.discern.core.parallel import Shared, run_tasks
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.relief.noise.targets import WIDTH, Targets
from orangecontrib.discern.core.simd.lanes import (
    GROUP,
    aligned,
    convert,
    full_like,
    get,
    lesser,
    load8,
    load32,
    load_block,
    magnitude,
    round_up,
    row_length,
    same_columns,
    same_rows,
    store,
    store_block,
    zero_block,
)

_STRIP = 128  # features in a task
_BLOCK = 1024  # query rows in a task; float32 sums over so many keep five digits


@dataclass(frozen=True)
class Pairs(Shared):
    """Row i is paired with the rows `partners[i]`."""

    cells: np.ndarray
    n_features: int
    targets: Targets
    partners: np.ndarray


class _Side(NamedTuple):
    """Some columns of the cells, or the targets: one factor of the product."""

    cells: np.ndarray  # flat; row i starts at `i * stride`
    stride: int
    means: np.ndarray  # of the differences in each column
    room: np.ndarray  # for one query row's centred differences


def pair_statistics(
    pairs: Pairs,
    collect: Callable[[int, np.ndarray], object],
    n_jobs: int | None,
    callback: Callback,
) -> None:
    """Call `collect(first feature, statistics[target, feature])` for each strip of features.

    Each row sums (t − t̄)(a − ā) over its pairs. The statistic is the mean of those sums divided
    by their deviation, so that a few rows cannot carry it. As a − ā sums to 0 over all pairs, that
    mean does not depend on t̄, which the first block of rows therefore gives closely enough.
    """
    cells, targets, partners = pairs.cells, pairs.targets, pairs.partners
    n_queries, width = len(partners), cells.shape[1]
    firsts = range(0, n_queries, _BLOCK)
    cell_sums, target_sums = np.zeros(width), np.zeros(WIDTH)
    _add_differences(targets.cells, targets.stride, 0, partners[:_BLOCK], target_sums)
    for first in firsts:
        _add_differences(cells.ravel(), width, first, partners[first : first + _BLOCK], cell_sums)
        callback(0.1 * first / n_queries)
    cell_means = (cell_sums / partners.size).astype(np.float32)
    target_means = (target_sums / partners[:_BLOCK].size).astype(np.float32)

    tasks = [
        (pairs, first, strip, cell_means[strip : strip + _STRIP], target_means)
        for strip in range(0, width, _STRIP)
        for first in firsts
    ]
    moments: Any = 0.0

    def add(index: int, part: np.ndarray) -> None:
        nonlocal moments
        moments = moments + part.astype(np.float64) / n_queries
        if (index + 1) % len(firsts) == 0:
            mean, square = moments
            # Sums that are the same in every row are as consistent as can be, unless all are 0.
            variance = np.maximum(square - mean**2, 1e-4 * square) + 1e-10
            collect(tasks[index][2], np.where(square > 1e-10, mean / np.sqrt(variance), 0.0).T)
            moments = 0.0
        stage(callback, 0.1, 1)((index + 1) / len(tasks))

    run_tasks(_block_moments, tasks, add, n_jobs)


def _block_moments(
    pairs: Pairs, first: int, strip: int, cell_means: np.ndarray, target_means: np.ndarray
) -> np.ndarray:
    partners = pairs.partners[first : first + _BLOCK]
    n_columns = round_up(min(len(cell_means), pairs.n_features - strip), GROUP)
    moments = aligned((2, n_columns, WIDTH), np.float32)
    moments[...] = 0
    room = aligned((len(cell_means) // 8, partners.shape[1], 8), np.float32)
    features = _Side(pairs.cells.ravel()[strip:], pairs.cells.shape[1], cell_means, room)
    room = aligned((1, partners.shape[1], 32), np.float32)
    targets = _Side(pairs.targets.cells, pairs.targets.stride, target_means, room)
    _add_moments(features, targets, first, partners, moments)
    return moments


@inline
def _difference(left: Any, right: Any) -> Any:
    return lesser(magnitude(left - right), 1)


@lean_kernel
def _add_differences(
    cells: np.ndarray, stride: int, first: int, partners: np.ndarray, sums: np.ndarray
) -> None:
    k = partners.shape[1]
    for index in range(len(partners)):
        for column in range(0, len(sums), 8):
            own = load8(cells, (first + index) * stride + column)
            part = full_like(own, 0)
            for edge in range(index * k, index * k + k):
                part += _difference(own, load8(cells, get(partners, edge) * stride + column))
            store(sums, column, load8(sums, column) + convert(part, sums))


@lean_kernel
def _add_moments(
    features: _Side, targets: _Side, first: int, partners: np.ndarray, moments: np.ndarray
) -> None:
    """Add each row's sums to `moments[0]` and their squares to `moments[1]`: a matrix product.

    The features' differences are kept 8 columns at a time and the targets' 32, so that the inner
    loop reads both in order, and the latter from the first-level cache.
    """
    width, k = moments.shape[1], partners.shape[1]
    for index in range(len(partners)):
        row, others = first + index, partners[index]
        for column in range(0, width, 8):
            own, mean = (
                load8(features.cells, row * features.stride + column),
                load8(features.means, column),
            )
            for edge in range(k):
                other = load8(features.cells, get(others, edge) * features.stride + column)
                store(features.room, column * k + edge * 8, _difference(own, other) - mean)
        for start in range(0, WIDTH, 32):
            owns, means = (
                load32(targets.cells, row * targets.stride + start),
                load32(targets.means, start),
            )
            for edge in range(k):
                theirs = load32(targets.cells, get(others, edge) * targets.stride + start)
                store(targets.room, edge * 32, _difference(owns, theirs) - means)
            for column in range(0, width, GROUP):
                origin = column // 8 * 8 * k + column % 8
                for lane in range(0, 32, row_length(zero_block(moments))):
                    sums = zero_block(moments)
                    for edge in range(k):
                        across = same_rows(targets.room, edge * 32 + lane, sums)
                        sums += same_columns(features.room, origin + edge * 8, sums) * across
                    at = column * WIDTH + start + lane
                    store_block(moments, at, WIDTH, load_block(moments, at, WIDTH, sums) + sums)
                    at += width * WIDTH
                    squares = load_block(moments, at, WIDTH, sums) + sums * sums
                    store_block(moments, at, WIDTH, squares)
