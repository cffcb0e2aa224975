"""The one neighbour search, in blocks of query rows.

A block is the unit of threads, cluster tasks, progress and cancelling. Blocks depend on the table
alone and are collected in order, so results are the same for any number of workers.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from orangecontrib.discern.core.parallel import Shared, run_tasks
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.relief.search.adaptive import Adaptive
from orangecontrib.discern.core.relief.search.graph import Graph
from orangecontrib.discern.core.relief.search.nearest import Nearest
from orangecontrib.discern.core.relief.search.screen import Screen
from orangecontrib.discern.core.relief.search.space import Space
from orangecontrib.discern.core.relief.search.sweep import new_sweep
from orangecontrib.discern.core.simd.lanes import aligned, round_up

# A block's work in differences: enough to outweigh its dispatch, little enough to cancel soon.
_LEAST_WORK, _MOST_WORK = 2e8, 8e9
_LEAST_QUERIES = 100  # each block reads the whole table
_EDGES = 2**18  # held at a time, besides room for one sweep in which all rows tie

Digest = Callable[[Space, Graph], Any]


@dataclass(frozen=True)
class _Job(Shared):
    space: Space
    screen: Screen
    bounds: np.ndarray
    units: np.ndarray
    neighbourhood: Nearest | Adaptive
    digest: Digest


def search(
    space: Space,
    bounds: np.ndarray,
    queries: np.ndarray,
    neighbourhood: Nearest | Adaptive,
    digest: Digest,
    collect: Callable[[Any], object],
    n_jobs: int | None,
    callback: Callback,
    units: np.ndarray | None = None,
) -> None:
    """Find each query row's neighbours in each class, rows `bounds[c]` to `bounds[c + 1]`.

    Workers `digest` the graph piece by piece, and the caller's thread `collect`s each digest.
    Given a code for each row's unit, neighbours come from other units, so a class may have none.
    """
    units = np.zeros(0, np.int64) if units is None else units
    padded_units = aligned(units.shape, np.int32)
    padded_units[:] = units
    n_queries, n_done = len(queries), 0
    waiting: list[np.ndarray] = []

    def finish(_: int, result: tuple[list[Any], np.ndarray, int]) -> None:
        nonlocal n_done
        digests, defeated, count = result
        for piece in digests:
            collect(piece)
        waiting.append(defeated)
        n_done += count
        callback(n_done / n_queries)

    while len(queries):
        screen = neighbourhood.screen(space, retry=bool(waiting))
        job = _Job(space, screen, bounds, padded_units, neighbourhood, digest)
        size = _block_size(job, len(queries))
        waiting.clear()
        callback(n_done / n_queries)
        blocks = [(job, queries[start : start + size]) for start in range(0, len(queries), size)]
        run_tasks(_search_block, blocks, finish, n_jobs)
        queries = np.concatenate(waiting)


def _block_size(job: _Job, n_queries: int) -> int:
    width = job.space.numbers.shape[1] + job.space.codes.shape[1]
    work = len(job.space) * (width + 16) * job.screen.tiles.itemsize / 2
    if isinstance(job.neighbourhood, Nearest):
        work += 12 * min(job.neighbourhood.k * len(job.bounds), len(job.space)) * (width + 64)
    size = min(max(n_queries / 8, _LEAST_QUERIES, _LEAST_WORK / work), _MOST_WORK / work)
    return round_up(int(size) + 1, 8)


def _search_block(job: _Job, queries: np.ndarray) -> tuple[list[Any], np.ndarray, int]:
    """The digests, the query rows that defeated the screen, and the number of the others."""
    sweep = new_sweep(job.screen, len(queries))
    capacity = min(_EDGES, len(queries) * len(job.space)) + len(sweep.keys) * len(job.space)
    neighbours, influences = np.empty(capacity + 32, np.int32), np.empty(capacity + 32)
    defeated = np.zeros(len(queries), bool)
    digests = []
    first = 0
    while first < len(queries):
        starts = np.zeros(len(queries) - first + 1, np.int64)
        room = Graph(queries[first:].copy(), starts, neighbours, influences)
        done = job.neighbourhood.fill(
            job.space, job.screen, sweep, job.bounds, job.units, room, defeated[first:]
        )
        kept = np.flatnonzero(~defeated[first : first + done])
        end = starts[done]
        graph = Graph(
            room.queries[kept], np.append(starts[kept], end), neighbours[:end], influences[:end]
        )
        if len(kept):
            digests.append(job.digest(job.space, graph))
        first += done
    return digests, queries[defeated], len(queries) - int(defeated.sum())
