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
from orangecontrib.discern.core.relief.search.boxes import Boxes, new_boxes
from orangecontrib.discern.core.relief.search.candidates import Pool
from orangecontrib.discern.core.relief.search.graph import Graph
from orangecontrib.discern.core.relief.search.nearest import PATIENCE, Nearest
from orangecontrib.discern.core.relief.search.ordering import as_points, is_worth_ordering, kd_order
from orangecontrib.discern.core.relief.search.screen import Screen
from orangecontrib.discern.core.relief.search.space import Space
from orangecontrib.discern.core.relief.search.sweep import LEAF, new_sweep
from orangecontrib.discern.core.simd.lanes import GROUP, round_up

# A block's work in differences: enough to outweigh its dispatch, little enough to cancel soon.
_LEAST_WORK, _MOST_WORK = 2e8, 8e9
_LEAST_QUERIES = 100  # each block reads the whole table
_EDGES = 2**18  # held at a time, besides room for one sweep in which all rows tie
_RUNS = 64  # of near query rows; each starts without a hint of where its neighbours are
_SWEPT_SHARE = 1 / 16  # of the rows, on a large table with boxes

Digest = Callable[[Space, Graph], Any]


@dataclass(frozen=True)
class _Job(Shared):
    space: Space  # the caller's
    order: np.ndarray | None  # the caller's row at each place of `ordered`, if they differ
    ordered: Space
    bounds: np.ndarray
    units: np.ndarray
    boxes: Boxes | None
    screen: Screen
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

    order, ordered, boxes = None, space, None
    if isinstance(neighbourhood, Nearest) and is_worth_ordering(
        space, len(bounds) - 1, n_queries, neighbourhood.k
    ):
        points = as_points(space)
        order = kd_order(points, bounds, callback)
        ordered = space.take(order)
        boxes, queries = new_boxes(ordered, points.take(order, axis=0)), _in_runs(queries, order)
        units = None if units is None else units[order]
    units = np.resize(units, round_up(len(space), LEAF)) if units is not None else np.zeros(0)

    while len(queries):
        screen = neighbourhood.screen(ordered, retry=bool(waiting))
        job = _Job(
            space,
            order,
            ordered,
            bounds,
            units.astype(np.int32),
            boxes,
            screen,
            neighbourhood,
            digest,
        )
        size = _block_size(job, len(queries))
        waiting.clear()
        callback(n_done / n_queries)
        blocks = [(job, queries[start : start + size]) for start in range(0, len(queries), size)]
        run_tasks(_search_block, blocks, finish, n_jobs)
        queries = np.concatenate(waiting)


def _in_runs(queries: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The query rows' places, in runs of near ones, dealt out so that the first span the table."""
    places = np.flatnonzero(np.isin(order, queries, kind="table"))
    length = round_up(len(places) // _RUNS + 1, LEAF)
    runs = np.split(places, range(length, len(places), length))
    return np.concatenate([run for first in range(8) for run in runs[first::8]])


def _block_size(job: _Job, n_queries: int) -> int:
    width = job.space.numbers.shape[1] + job.space.codes.shape[1]
    work = len(job.space) * (width + 16) * job.screen.tiles.itemsize / 2
    if job.boxes is not None:
        work *= _SWEPT_SHARE
    if isinstance(job.neighbourhood, Nearest):
        work += 12 * min(job.neighbourhood.k * len(job.bounds), len(job.space)) * (width + 64)
    size = min(max(n_queries / 8, _LEAST_QUERIES, _LEAST_WORK / work), _MOST_WORK / work)
    return round_up(int(size) + 1, 8)


def _search_block(job: _Job, queries: np.ndarray) -> tuple[list[Any], np.ndarray, int]:
    """The digests, the query rows that defeated the screen, and the number of the others."""
    pool = Pool(job.ordered.numbers, job.ordered.codes, job.bounds, job.units)
    # The fewer query rows in a batch, the fewer boxes are within reach of any.
    sweep = new_sweep(job.screen, job.bounds, len(queries) if job.boxes is None else GROUP)
    most_edges = 2 * len(job.space)  # of one query row, with an inner set
    capacity = min(_EDGES, len(queries) * most_edges) + len(sweep.keys) * most_edges
    neighbours, influences = np.empty(capacity + 32, np.int32), np.empty(capacity + 32)
    defeated = np.zeros(len(queries), bool)
    digests = []
    first = 0
    while first < len(queries):
        starts = np.zeros(len(queries) - first + 1, np.int64)
        room = Graph(queries[first:].copy(), starts, neighbours, influences)
        done = job.neighbourhood.fill(pool, job.screen, job.boxes, sweep, room, defeated[first:])
        kept = np.flatnonzero(~defeated[first : first + done])
        end = starts[done]
        sources, targets = room.queries[kept], neighbours[:end]
        if job.order is not None:
            sources, targets = job.order[sources].astype(np.int64), job.order.take(targets)
        if len(kept):
            graph = Graph(sources, np.append(starts[kept], end), targets, influences[:end])
            digests.append(job.digest(job.space, graph))
        first += done
        if done >= PATIENCE and defeated[first - PATIENCE : first].all():
            # Pass over ever more rows, but not all: these may be one cluster of an easy table.
            n_untried = np.count_nonzero(defeated)
            defeated[first : first + n_untried] = True
            first += n_untried
    return digests, queries[defeated], len(queries) - int(defeated.sum())
