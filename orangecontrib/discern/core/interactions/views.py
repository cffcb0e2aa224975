"""The forms of a table in which single effects add up, so that a pair can be told from them.

Every view has a numeric target or two classes. If many classes are additive in their log odds, so
is any two of them alone; and if levels are additive, so are their changes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

from orangecontrib.discern.core.codings import Codings, Column, column_of
from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rows.scales import centred_ranks, some_features
from orangecontrib.discern.core.rows.structure import Structure

MAX_OBSERVATIONS = 50_000
_LEAST_OBSERVATIONS = 12
_LEAST_CLASS_ROWS = 3
_LEAST_UNITS = 10  # fewer cannot stand for chance, so runs of their rows do
_ALL_CLASS_PAIRS = 4  # up to this many classes, each is set against each
_MAX_CLASSES = 200  # the largest are looked at
_MAX_DUMMY_PERIODS = 60


@dataclass(frozen=True)
class View:
    """Observations, in blocks that are independent of each other.

    An observation is a row, or the change to it from an earlier one.
    """

    data: TrainingData
    structure: Structure
    rows: np.ndarray  # one for each observation, a block's together
    blocks: np.ndarray | None  # None if each observation is its own
    earlier: np.ndarray | None = None

    @property
    def has_classes(self) -> bool:
        return self.data.classes is not None

    @property
    def size(self) -> int:
        """How many observations the single effects can be learned from."""
        if self.blocks is None or self.earlier is not None:
            return len(self.rows)
        return max(len(self.starts), len(self.rows) // 10 if self.has_classes else 0)

    @cached_property
    def starts(self) -> np.ndarray:
        assert self.blocks is not None
        return np.flatnonzero(np.diff(self.blocks, prepend=-1))

    @cached_property
    def sources(self) -> np.ndarray:
        """The rows of the table that columns are read from, for `observe`."""
        return self.rows if self.earlier is None else np.append(self.rows, self.earlier)

    def observe(self, cells: np.ndarray) -> np.ndarray:
        """From the sources to the observations, along the last axis."""
        count = len(self.rows)
        return cells if self.earlier is None else cells[..., :count] - cells[..., count:]

    def spread(self, weights: np.ndarray) -> np.ndarray:
        """What each source counts for in a weighted sum of the observations."""
        return weights if self.earlier is None else np.append(weights, -weights)

    def unknown(self, gaps: np.ndarray) -> np.ndarray:
        """The observations that rest on a gap in the sources."""
        return gaps.reshape(-1, len(self.rows)).any(axis=0)

    def block_sums(self, cells: np.ndarray) -> np.ndarray:
        return cells if self.blocks is None else np.add.reduceat(cells, self.starts, axis=-1)

    def target(self) -> np.ndarray:
        """0 and 1, or numbers around 0 that deviate by about 1 where they do at all."""
        target = self.data.target[self.sources]
        if self.has_classes:
            return (target == target.max()).astype(float)
        target = self.observe(target / (np.abs(target).max() or 1))
        target -= np.median(target)
        return target / (deviation(target[target != 0]) if target.any() else 1)

    def weights(self) -> np.ndarray:
        weights = self.data.weights[self.rows] / self.data.weights[self.rows].max()
        return weights / weights.mean()

    def column(self, feature: int) -> Column:
        return column_of(
            self.data.values[:, feature].take(self.sources), feature in self.data.categories
        )

    def codings(self, callback: Callback) -> Codings:
        usable = np.flatnonzero(self.structure.usable(self.data)).tolist()
        parts: dict[int, np.ndarray] = {}
        cells = {}
        for feature in usable:
            callback(feature / self.data.values.shape[1])
            column = self.column(feature)
            if len(part := column.codings()):
                if len(column.levels) > len(part) + 1:
                    cells[len(parts)] = column.cells(self.size)
                parts[feature] = part
        matrix = np.vstack([np.empty((0, len(self.sources)), np.float32), *parts.values()])
        bounds = np.cumsum([0, *map(len, parts.values())])
        return Codings(np.array(list(parts), int), matrix, cells, bounds)

    def controls(self) -> list[Column]:
        """What has a single effect without being a feature: the period, and one of few units."""
        units, times = self.structure.units, self.structure.times
        columns = []
        if times is not None:
            shared = units is not None and units.max() + 1 >= _LEAST_UNITS
            as_dummies = shared and times.max() < _MAX_DUMMY_PERIODS and self.earlier is not None
            columns.append(column_of(times[self.sources].astype(float), bool(as_dummies)))
        if units is not None and units.max() + 1 < _LEAST_UNITS and self.earlier is None:
            columns.append(column_of(units[self.sources].astype(float), True))
        return columns

    def take(self, chosen: np.ndarray) -> "View":
        blocks, earlier = (None if at is None else at[chosen] for at in (self.blocks, self.earlier))
        return replace(self, rows=self.rows[chosen], blocks=blocks, earlier=earlier)


def deviation(values: np.ndarray) -> float:
    """From 0, if the values are normal. The largest 5% have no say."""
    place = int(0.95 * (len(values) - 1))
    return float(np.partition(np.abs(values), place)[place] / 2)


def views(data: TrainingData, structure: Structure) -> list[View]:
    """Those that have enough observations."""
    levels = _levels(data, structure)
    if data.classes is not None:
        labels = data.target[levels.rows]
        found = [levels.take((labels == a) | (labels == b)) for a, b in _class_pairs(data)]
    elif structure.dependence is None:
        found = [levels]
    else:
        # Levels that wander agree by accident, which only many units can show.
        found = [_changes(levels)] + [levels] * (structure.dependence.n_units >= _LEAST_UNITS)
    return [_capped(view) for view in found if len(view.rows) >= _LEAST_OBSERVATIONS]


def _levels(data: TrainingData, structure: Structure) -> View:
    n_rows = len(data.target)
    if structure.units is None and structure.times is None:
        return View(data, structure, np.arange(n_rows), None)
    units, times = (
        np.zeros(n_rows, np.int64) if codes is None else codes
        for codes in (structure.units, structure.times)
    )
    rows = np.lexsort((times, units))
    blocks = units[rows]
    if structure.dependence is not None and units.max() + 1 < _LEAST_UNITS:
        # Changes soon forget their past, and levels do not.
        length = round(n_rows ** (1 / 3 if data.classes is None else 0.4))
        blocks = blocks + np.arange(n_rows) // length
    return View(data, structure, rows, blocks)


def _changes(levels: View) -> View:
    rows, units = levels.rows, levels.structure.units
    later = np.arange(1, len(rows))
    if units is not None:
        later = later[np.diff(units[rows]) == 0]
    return replace(levels.take(later), earlier=rows[later - 1])


def _class_pairs(data: TrainingData) -> Sequence[Sequence[int]]:
    """Of many classes, the pairs that link them all and are hardest to tell by single features."""
    sizes = np.bincount(data.target)
    classes = np.argsort(-sizes, kind="stable")[:_MAX_CLASSES]
    classes = classes[sizes[classes] >= _LEAST_CLASS_ROWS]
    if len(classes) <= _ALL_CLASS_PAIRS:
        return list(combinations(classes, 2))
    ranks = centred_ranks(data.values[:, some_features(data, 100)])
    centres = [ranks[data.target == label].mean(axis=0) for label in classes]
    tree = minimum_spanning_tree(squareform(pdist(centres) + 1))  # 0 would mean no edge
    return classes[np.transpose(tree.nonzero())].tolist()


def _capped(view: View) -> View:
    """A random sample of a long view. Thinning out the larger class leaves log odds additive."""
    if len(view.rows) <= MAX_OBSERVATIONS:
        return view
    lots = np.random.default_rng(0).random(len(view.rows))
    if view.has_classes:
        labels = view.target().astype(int)
        lots *= np.bincount(labels)[labels]
    return view.take(np.sort(np.argsort(lots, kind="stable")[:MAX_OBSERVATIONS]))
