"""Dependent rows seen so that chance can be judged: as one row a unit, or as moves within units.

Within a unit, the target's sign may be flipped for a whole block of rows. That keeps the block's
own persistence and volatility, so a test by flips needs no model of either.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.groups import Groups, centred
from orangecontrib.discern.core.rows.scales import as_numbers, indicators, tamed
from orangecontrib.discern.core.rows.structure import Structure

_SWEEPS = 6  # of taking out unit and period means in turn, where rows or cells are missing
_FEW_UNITS = 16  # with fewer, flips of whole units are too coarse
_LEAST_BLOCKS, _WANTED_BLOCKS, MOST_BLOCKS = 6, 64, 256
_MOST_PERIODS = 32  # into which times are pooled, if units do not share them


class View(NamedTuple):
    """Centred columns with 0 in gaps, and the block of each row. Blocks are in rising order."""

    features: np.ndarray
    targets: np.ndarray
    blocks: np.ndarray
    rows: np.ndarray  # of the `Panel`
    earlier: np.ndarray | None  # for changes, the rows that they are measured from
    excess: float  # the variance of a sum over rows, over the variance that flips give it


def one_row_each(
    data: TrainingData, units: np.ndarray, random: np.random.Generator
) -> TrainingData:
    """One of each unit's rows, drawn without a look at the target, with the unit's mean target."""
    order = random.permutation(len(units))
    drawn = data.take(order[np.unique(units[order], return_index=True)[1]])
    if data.classes is not None:
        return drawn
    return replace(drawn, target=np.bincount(units, data.target / np.bincount(units)[units]))


class Panel:
    """The rows in order of unit and time, as numbers, split into unit means and what is left.

    A series is a panel of one unit. `sources` gives the feature behind each column of features.
    """

    def __init__(self, data: TrainingData, structure: Structure, features: np.ndarray) -> None:
        zeros = np.zeros(len(data.target), np.int64)
        units = zeros if structure.units is None else structure.units
        order = np.lexsort((zeros if structure.times is None else structure.times, units))
        self.units = Groups(units[order])
        self.n_units = int(units.max()) + 1
        # Without a time, the order of a unit's rows may be one. If it is not, little is lost.
        places = np.arange(len(order)) - np.searchsorted(self.units.codes, self.units.codes)
        self._times = places if structure.times is None else structure.times[order]
        self._periods = None
        if self.n_units > 1:
            self._periods = Groups(_shared_periods(self._times, self.n_units))

        is_category = data.n_values[features] > 0
        numbers, sources = as_numbers(data.values[order[:, None], features], is_category)
        target = data.target[order]
        targets = tamed(target[:, None]) if data.classes is None else indicators(target)
        self.sources, self._width = features[sources], len(sources)
        self._cells = np.hstack([numbers, targets])
        self._known = self._cells == self._cells
        self._means, self._rest = self._split(self._cells, self._known, _SWEEPS)
        if self._periods is not None:
            # What the sweeps leave of a column that only follows time is no move of a unit.
            cells = np.where(self._known, self._cells, 0)
            own = np.abs(centred(cells, self._known, self._periods)).max(axis=0)
            shared = own <= 1e-9 * np.abs(cells).max(axis=0)
            # A unit that stands still follows no period, and must stay tied with its like.
            starts = np.flatnonzero(places == 0)
            lowest = np.fmin.reduceat(self._cells, starts)
            still = lowest == np.fmax.reduceat(self._cells, starts)
            repeated = self.units.sums(self._known * 1.0) > 1  # One row says nothing either way.
            still &= repeated | ((still & repeated).sum(axis=0) > repeated.sum(axis=0) / 2)
            self._means[still] = lowest[still]
            self._rest[:, shared] = self._means[:, shared] = 0

    @property
    def features(self) -> np.ndarray:
        """The columns of features as they are, with NaN in gaps."""
        return self._cells[:, : self._width]

    @property
    def deviations(self) -> np.ndarray:
        """The same without unit and period means, and with 0 in gaps."""
        return self._rest[:, : self._width]

    def standard(self, columns: np.ndarray) -> np.ndarray:
        """Features or deviations around their period's mean, with the far tails drawn in."""
        known = self._known[:, : self._width]
        periods = self._periods or self.units
        columns = centred(np.where(known, columns, 0), known, periods)
        columns /= np.abs(columns).sum(axis=0) / known.sum(axis=0).clip(1) + 1e-300
        return centred(columns / np.sqrt(1 + columns**2 / 4), known, periods)

    def between(self) -> tuple[np.ndarray, np.ndarray]:
        """Each unit's mean features and targets, without the periods' share. NaN in gaps."""
        return self._means[:, : self._width], self._means[:, self._width :]

    def within(self) -> list[View]:
        """Levels, which suit passing moves, and changes, which suit lasting ones."""
        views = self._levels(), self._changes()
        return [view for view in views if view is not None and view.targets.any()]

    def _split(
        self, cells: np.ndarray, known: np.ndarray, sweeps: int
    ) -> tuple[np.ndarray, np.ndarray]:
        rest = np.where(known, cells, 0)
        floor = 1e-9 * np.abs(rest).max(axis=0)
        groups = [self.units] if self._periods is None else [self.units, self._periods]
        counts = [group.sums(known * 1.0) for group in groups]
        balanced = len(groups) == 1 or (known.all() and all(np.ptp(c) == 0 for c in counts))
        means = np.zeros(counts[0].shape)
        for _ in range(1 if balanced else sweeps):
            for group, count in zip(groups, counts, strict=True):
                shift = group.sums(rest) / count.clip(1)
                rest -= shift[group.codes]
                rest *= known
                if group is self.units:
                    means += shift
        rest[np.abs(rest) <= floor] = 0
        return np.where(counts[0] > 0, means, np.nan), rest

    def _levels(self) -> View | None:
        rows = np.arange(len(self._rest))
        cells = _evened(self._rest, self._known, self.units)
        cells = self._split(cells, self._known, 1)[1]
        blocks = self.units.codes
        if self.n_units < _FEW_UNITS:
            stretches = _stretches(blocks, least=4)
            pieces = Groups(stretches)
            means = pieces.means(cells[:, self._width :])
            # Stretches serve if the target has forgotten one by the next.
            lasting = (means[1:] * means[:-1]).sum() > 0.1 * (means**2).sum()
            blocks = blocks if lasting or len(means) < 24 else stretches
        return self._view(cells, blocks, rows, None)

    def _changes(self) -> View | None:
        goes_on = np.diff(self.units.codes, prepend=-1) == 0
        # Of a unit's rows with one time, the first stands for all.
        firsts = np.flatnonzero(~goes_on | (np.diff(self._times, prepend=-1) != 0))
        rows, earlier = firsts[1:][goes_on[firsts[1:]]], firsts[:-1][goes_on[firsts[1:]]]
        if len(rows) < 2 * _LEAST_BLOCKS:
            return None
        known = self._known[rows] & self._known[earlier]
        cells = np.where(known, self._cells[rows] - self._cells[earlier], 0)
        floor = 1e-9 * np.abs(cells).max(axis=0)
        units, steps = Groups(self.units.codes[rows]), []
        if self._periods is not None:  # Changes between the same two periods share a mean.
            periods = self._periods.codes
            pairs = periods[rows] * (periods.max() + 1) + periods[earlier]
            steps = [Groups(np.unique(pairs, return_inverse=True)[1])]
        # Stretches of one unit would share its drift, so that goes too.
        split = self.n_units < _FEW_UNITS
        groups = [*steps, units] if split else steps
        cells = centred(cells, known, *groups)
        cells[np.abs(cells) <= floor] = 0
        if split:
            _forget(cells[:, self._width :], units)
        cells = centred(_evened(cells, known, units), known, *reversed(groups))
        blocks = _stretches(units.codes, least=1) if split else units.codes
        return self._view(cells, blocks, rows, earlier, 1 + split * self.n_units / len(rows))

    def _view(
        self,
        cells: np.ndarray,
        blocks: np.ndarray,
        rows: np.ndarray,
        earlier: np.ndarray | None,
        excess: float = 1.0,
    ) -> View | None:
        blocks = np.cumsum(np.diff(blocks, prepend=blocks[0]) > 0)
        n_blocks = blocks[-1] + 1
        if n_blocks < _LEAST_BLOCKS:
            return None
        blocks = blocks * min(n_blocks, MOST_BLOCKS) // n_blocks
        # Without its period's mean, each row is in part the mirror image of the period's others.
        if self._periods is not None:
            company = min(len(self._rest) / (self._periods.codes.max() + 1), self.n_units)
            excess *= company / max(company - 1, 1)
        return View(cells[:, : self._width], cells[:, self._width :], blocks, rows, earlier, excess)


def unit_table(
    data: TrainingData, units: np.ndarray, panel: Panel, random: np.random.Generator
) -> TrainingData:
    """One row for each unit: the means of its numbers, and one of its rows' categories."""
    drawn = one_row_each(data, units, random)
    features, targets = panel.between()
    values = np.full(drawn.values.shape, np.nan)
    values[:, panel.sources] = drawn.values[:, panel.sources]
    is_number = data.n_values[panel.sources] == 0
    values[:, panel.sources[is_number]] = features[:, is_number]
    target = targets[:, 0] if data.classes is None else drawn.target
    return replace(drawn.holding(values), target=target)


def flips(n_targets: int, n_blocks: int, random: np.random.Generator) -> np.ndarray:
    """Signs for the blocks of each stand-in target. The first target is the real one."""
    signs = 1.0 - 2.0 * random.integers(2, size=(n_targets, n_blocks), dtype=np.int8)
    signs[0] = 1
    return signs


def _shared_periods(times: np.ndarray, n_units: int) -> np.ndarray:
    """The times or, if each belongs to hardly more than one row, stretches of them."""
    n_times = times.max() + 1
    if len(times) / n_times >= min(max(n_units / 4, 1.5), 8):
        return times
    count = int(np.clip(len(times) / n_units, 2, _MOST_PERIODS))
    return np.searchsorted(np.sort(times), times) * count // len(times)


def _evened(cells: np.ndarray, known: np.ndarray, units: Groups) -> np.ndarray:
    """Each unit's moves in terms of its own usual move, with the largest drawn in."""
    roots, counts = units.sums(np.sqrt(np.abs(cells))), units.sums(known * 1.0)
    usual = roots.sum(axis=0) / counts.sum(axis=0).clip(1)
    scales = ((roots + 4 * usual) / (counts + 4)) ** 2 + 1e-300  # short units lean on the rest
    cells = cells / scales[units.codes]
    return cells / np.sqrt(1 + cells**2 / 9)


def _stretches(units: np.ndarray, least: int) -> np.ndarray:
    """Blocks of at least so many consecutive rows of one unit."""
    sizes = np.bincount(units)
    counts = (sizes // max(least, len(units) // _WANTED_BLOCKS)).clip(1)
    places = np.arange(len(units)) - (np.cumsum(sizes) - sizes)[units]
    return (np.cumsum(counts) - counts)[units] + places * counts[units] // sizes[units]


def _forget(changes: np.ndarray, units: Groups) -> None:
    """Take from each change what the one before foretells, so that blocks are independent."""
    before = np.roll(changes, 1, axis=0) * (np.diff(units.codes, prepend=-1) == 0)[:, None]
    scale = 2 * np.abs(changes).mean() + 1e-300
    now, then = np.tanh(changes / scale), np.tanh(before / scale)
    memory = (now * then).sum() / ((now**2).sum() + 1e-300)
    # Taking out each unit's mean made the estimate too low by about this much.
    changes -= (memory + (units.codes.max() + 1) / len(changes)) * before
