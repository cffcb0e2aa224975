"""Which leaves a few query rows need to meet.

No row of a leaf is nearer than the leaf's bounding box. So a first sweep, of the leaves in which
neighbours are likely, shows how far each query row must reach, and a second takes in the leaves
whose boxes are within that reach.
"""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import fused_step, inline
from orangecontrib.discern.core.relief.search.space import TIE, Space
from orangecontrib.discern.core.relief.search.sweep import LEAF, Sweep
from orangecontrib.discern.core.simd.lanes import (
    aligned_copy,
    bits,
    full_like,
    get,
    greater,
    lesser,
    load16,
    lowest_bit,
    magnitude,
    put,
    round_up,
    where,
)

_FAN = 16  # boxes in a node, which are tested at once; each is the box of a node one level down
_WORD = 64  # leaves in a word of marks


class Boxes(NamedTuple):
    """A tree of boxes. A box has a range for each number, and a set for each categorical column.

    A set has bit c % 32 for each category c; a missing category is in every set, as if it had all.
    """

    points: np.ndarray  # where each row's numbers sit, in float32
    sets: np.ndarray  # of each row's own categories
    corners: np.ndarray  # [node][column][lowest, highest][box]
    box_sets: np.ndarray  # [node][column][box]
    level_starts: np.ndarray  # the first node of each level, from that of the leaves to the root
    rounding: float  # a bound on a distance's error in float32, as a share of 1 + itself


class Plan(NamedTuple):
    """Working memory for one batch of query rows. Marks have a bit for each leaf."""

    wanted: np.ndarray
    swept: np.ndarray
    limits: np.ndarray  # per class and query row, an ordinal that no neighbour's exceeds
    limit_keys: np.ndarray  # the same memory in the keys' type
    reaches: np.ndarray  # the limits of one class as distances
    nodes: np.ndarray


def new_boxes(space: Space, points: np.ndarray) -> Boxes:
    """The tree for a space and its `as_points`."""
    numbers, categories = np.hsplit(points, [len(space.number_features)])
    missing = space.codes[:, : categories.shape[1]] < 0
    sets = np.where(missing, np.int32(-1), np.int32(1) << (categories.astype(np.int32) & 31))
    lows, level_starts = _nodes(numbers, np.minimum)
    corners = aligned_copy(np.stack([lows, _nodes(numbers, np.maximum)[0]], axis=2))
    box_sets = aligned_copy(_nodes(sets, np.bitwise_or)[0])
    rounding = (points.shape[1] + 2) * 2.0**-22 + TIE
    return Boxes(numbers.copy(), sets, corners, box_sets, level_starts, rounding)


def _nodes(cells: np.ndarray, join: np.ufunc) -> tuple[np.ndarray, np.ndarray]:
    """Each box's cells joined into one, as [node][column][box], and where each level starts."""
    size, width, levels = LEAF, cells.shape[1], list[np.ndarray]()
    while not levels or len(cells) > _FAN:
        cells, size = join.reduceat(cells, np.arange(0, len(cells), size)), _FAN
        n_nodes = round_up(len(cells), _FAN) // _FAN
        levels.append(np.resize(cells, (n_nodes, _FAN, width)).transpose(0, 2, 1))
    return np.concatenate(levels), np.cumsum([0, *map(len, levels[:-1])])


def new_plan(boxes: Boxes, sweep: Sweep) -> Plan:
    wanted, swept = np.zeros((2, len(sweep.leaves) // _WORD + 1), np.int64)
    limits = np.zeros((len(sweep.spans), len(sweep.keys)), np.int32)
    reaches, nodes = np.zeros(len(sweep.keys), np.float32), np.zeros(len(boxes.corners), np.int64)
    return Plan(wanted, swept, limits, limits.view(sweep.keys.dtype), reaches, nodes)


@inline
def _bit_range(first: int, end: int, size: int) -> int:
    """The bits from `first` to `end`, of a word of `size` with which that range overlaps."""
    return (-1 << max(first, 0)) & ~(-2 << (min(end, size) - 1))


@fused_step
def want_leaves_of(rows: np.ndarray, plan: Plan) -> None:
    for row in rows:
        leaf = np.uint64(row) // np.uint64(LEAF)
        plan.wanted[leaf // np.uint64(_WORD)] |= 1 << np.int64(leaf % np.uint64(_WORD))


@fused_step
def take_wanted(bounds: np.ndarray, turn: int, n_leaves: int, plan: Plan, sweep: Sweep) -> int:
    """Add the wanted leaves that are not yet swept to the list of `n_leaves`; return its length."""
    first_leaf = leaf = n_leaves
    for word in range(len(plan.wanted)):
        marks = get(plan.wanted, word) & ~(get(plan.swept, word) if turn else 0)
        put(plan.swept, word, marks)
        put(plan.wanted, word, 0)
        while marks:
            put(sweep.leaves, n_leaves, (word * _WORD + lowest_bit(marks)) * LEAF)
            n_leaves += 1
            marks &= marks - 1
    # The leaves are in order, so each class starts where the last one ends.
    start = first_leaf * LEAF
    for label in range(len(bounds) - 1):
        end = bounds[label + 1]
        while leaf < n_leaves and get(sweep.leaves, leaf) + LEAF <= end:
            leaf += 1
        stop = leaf * LEAF + (max(end - get(sweep.leaves, leaf), 0) if leaf < n_leaves else 0)
        sweep.spans[label, turn, 0], sweep.spans[label, turn, 1] = start, stop
        start = stop
    return n_leaves


@fused_step
def _within_reach(boxes: Boxes, node: int, query: int, reach: float) -> int:
    """A bit for each box of the node that is no further than `reach` from the query row."""
    corners, n_numbers, n_sets = boxes.corners, boxes.points.shape[1], boxes.sets.shape[1]
    distances = full_like(load16(corners, 0), 0)
    for column in range(n_numbers):
        at = (node * n_numbers + column) * 2 * _FAN
        point = full_like(distances, get(boxes.points, query * n_numbers + column))
        distances += magnitude(
            point - lesser(greater(point, load16(corners, at)), load16(corners, at + _FAN))
        )
    for column in range(n_sets):
        sets = load16(boxes.box_sets, (node * n_sets + column) * _FAN)
        shared = sets & get(boxes.sets, query * n_sets + column)
        distances = where(shared != 0, distances, distances + 1)
    return bits(distances <= reach)


@fused_step
def want_within_reach(boxes: Boxes, queries: np.ndarray, first: int, end: int, plan: Plan) -> None:
    """Mark the leaves of rows `first` to `end` that are within `plan.reaches` of any query row."""
    if first == end:
        return
    first_leaf, last_leaf = first // LEAF, (end - 1) // LEAF
    # Start at the lowest level where few nodes hold the class. A box at level l has 16ˡ leaves.
    top = 0
    while (last_leaf >> 4 * top + 4) - (first_leaf >> 4 * top + 4) > 2:
        top += 1
    head = tail = 0  # of a queue of nodes, each numbered within its level
    for node in range(first_leaf >> 4 * top + 4, (last_leaf >> 4 * top + 4) + 1):
        plan.nodes[tail] = node
        tail += 1
    for level in range(top, -1, -1):
        first_box, end_box = first_leaf >> 4 * level, (last_leaf >> 4 * level) + 1
        for node in plan.nodes[head:tail]:
            base, near = node * _FAN, 0
            for index in range(len(queries)):
                reach = get(plan.reaches, index)
                reach += (1 + reach) * boxes.rounding
                near |= _within_reach(
                    boxes, boxes.level_starts[level] + node, queries[index], reach
                )
            near &= _bit_range(first_box - base, end_box - base, _FAN)
            head += 1
            if level == 0:
                plan.wanted[base // _WORD] |= near << base % _WORD
            while level > 0 and near:
                put(plan.nodes, tail, base + lowest_bit(near))
                tail += 1
                near &= near - 1
