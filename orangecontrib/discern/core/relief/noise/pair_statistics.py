"""Whether rows that differ in a feature differ in the target, on a graph of pairs.

Cells are float32, with numbers from 0 to 1 and categories as whole numbers, so that min(|x − y|, 1)
is the difference in any column. `targets` has a column for the real target and one for each
permutation. They are padded to a multiple of 32 and of 16 columns.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from orangecontrib.discern.core.compilation import inline, lean_kernel, step
from orangecontrib.discern.core.parallel import Shared, run_tasks
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.simd.lanes import (
    GROUP,
    aligned,
    convert,
    full_like,
    get,
    lesser,
    load8,
    load16,
    load_block,
    magnitude,
    row_length,
    same_columns,
    same_rows,
    store,
    store_block,
    zero_block,
)

_STRIP = 64
_BLOCK = 1024  # query rows in a task; float32 sums over so many keep five digits


@dataclass(frozen=True)
class Pairs(Shared):
    """Row i is paired with the rows `partners[i]`."""

    cells: np.ndarray
    targets: np.ndarray
    partners: np.ndarray


def pair_statistics(
    pairs: Pairs,
    collect: Callable[[int, np.ndarray], object],
    n_jobs: int | None,
    callback: Callback,
) -> None:
    """Call `collect(first feature, statistics[target, feature])` for each strip of features.

    Each row sums (t − t̄)(a − ā) over its pairs. The statistic is the mean of those sums divided
    by their deviation, so that a few rows cannot carry it.
    """
    n_queries = len(pairs.partners)
    firsts = range(0, n_queries, _BLOCK)
    means = [np.zeros(matrix.shape[1]) for matrix in (pairs.cells, pairs.targets)]
    for first in firsts:
        for matrix, sums in zip((pairs.cells, pairs.targets), means, strict=True):
            _add_differences(matrix, first, pairs.partners[first : first + _BLOCK], sums)
        callback(0.1 * first / n_queries)
    cell_means, target_means = ((sums / pairs.partners.size).astype(np.float32) for sums in means)

    tasks = [
        (pairs, first, strip, cell_means[strip : strip + _STRIP], target_means)
        for strip in range(0, pairs.cells.shape[1], _STRIP)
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
            collect(tasks[index][2], np.where(square > 1e-10, mean / np.sqrt(variance), 0.0))
            moments = 0.0
        stage(callback, 0.1, 1)((index + 1) / len(tasks))

    run_tasks(_block_moments, tasks, add, n_jobs)


def _block_moments(
    pairs: Pairs, first: int, strip: int, cell_means: np.ndarray, target_means: np.ndarray
) -> np.ndarray:
    partners = pairs.partners[first : first + _BLOCK]
    moments = aligned((2, len(target_means), len(cell_means)), np.float32)
    moments[...] = 0
    cell_room = aligned((partners.shape[1], len(cell_means)), np.float32)
    target_room = aligned((partners.shape[1], len(target_means)), np.float32)
    _add_moments(
        pairs.cells, strip, cell_means, cell_room,
        pairs.targets, target_means, target_room,
        first, partners, moments,
    )  # fmt: skip
    return moments


@inline
def _difference(left: Any, right: Any) -> Any:
    return lesser(magnitude(left - right), 1)


@lean_kernel
def _add_differences(
    matrix: np.ndarray, first: int, partners: np.ndarray, sums: np.ndarray
) -> None:
    width = matrix.shape[1]
    for index in range(len(partners)):
        for column in range(0, width, 16):
            own = load16(matrix, (first + index) * width + column)
            part = full_like(own, 0)
            for edge in range(partners.shape[1]):
                part += _difference(own, load16(matrix, partners[index, edge] * width + column))
            store(sums, column, load16(sums, column) + convert(part, sums))


@step
def _centred_differences(
    matrix: np.ndarray,
    strip: int,
    means: np.ndarray,
    row: int,
    partners: np.ndarray,
    room: np.ndarray,
) -> None:
    width = matrix.shape[1]
    for edge in range(len(partners)):
        own, other = row * width + strip, get(partners, edge) * width + strip
        for at in range(0, len(means), 8):
            difference = _difference(load8(matrix, own + at), load8(matrix, other + at))
            store(room, edge * len(means) + at, difference - load8(means, at))


@lean_kernel
def _add_moments(
    cells: np.ndarray,
    strip: int,
    cell_means: np.ndarray,
    cell_room: np.ndarray,
    targets: np.ndarray,
    target_means: np.ndarray,
    target_room: np.ndarray,
    first: int,
    partners: np.ndarray,
    moments: np.ndarray,
) -> None:
    """Add each row's sums to `moments[0]` and their squares to `moments[1]`: a matrix product."""
    _, n_targets, width = moments.shape
    for index in range(len(partners)):
        row, others = first + index, partners[index]
        _centred_differences(cells, strip, cell_means, row, others, cell_room)
        _centred_differences(targets, np.int64(0), target_means, row, others, target_room)
        for target in range(0, n_targets, GROUP):
            for column in range(0, width, row_length(zero_block(cell_room))):
                sums = zero_block(cell_room)
                for edge in range(len(others)):
                    across = same_rows(cell_room, edge * width + column, sums)
                    sums += same_columns(target_room, edge * n_targets + target, sums) * across
                at = target * width + column
                store_block(moments, at, width, load_block(moments, at, width, sums) + sums)
                at += n_targets * width
                store_block(moments, at, width, load_block(moments, at, width, sums) + sums * sums)
