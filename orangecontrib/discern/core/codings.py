"""A feature as a few rows of numbers: coarse codings to multiply, and curves for its own effect."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_MAX_CODINGS = 7  # of a categorical feature; its rarer values count as one
_MAX_CONTRASTS = 63  # likewise, in its single effect
_MAX_SEGMENTS = 16
_SMALL = 32
_LEAST_ROWS = 5  # of a category that gets a coding


class Column(NamedTuple):
    """A feature's distinct values, and which of them each row holds."""

    levels: np.ndarray
    counts: np.ndarray
    codes: np.ndarray  # into `levels`; one past the last in a gap
    is_categorical: bool

    @property
    def gaps(self) -> np.ndarray:
        return self.codes == len(self.levels)

    def codings(self) -> np.ndarray:
        """(codings, rows): uncorrelated, with mean 0 and variance 1, and 0 in gaps."""
        # Over three values, a line and a parabola can follow any order.
        has_order = not self.is_categorical or len(self.levels) <= 3
        table = self._bends() if has_order else self._contrasts(_MAX_CODINGS)
        return self._per_row(table.astype(np.float32))

    def curves(self, n_observations: int) -> np.ndarray:
        """Rows whose sums can follow any single effect, as finely as the observations allow."""
        if len(self.levels) <= 3:
            return self._per_row(self._bends())
        if self.is_categorical:
            return self._per_row(self._contrasts(min(_MAX_CONTRASTS, n_observations // 8 + 2)))
        n_segments = min(round(0.7 * n_observations ** (1 / 3)), _MAX_SEGMENTS)
        return self._per_row(np.vstack([self._bends(), self._ramps(n_segments)]))

    def cells(self, n_observations: int) -> np.ndarray:
        """Each row's category or narrow band of values, from 1; 0 in gaps."""
        cells = np.arange(len(self.levels))
        if not self.is_categorical and len(cells) > (count := round(2 * n_observations**0.5)):
            cells = np.bincount(self._knots(count)[:-1], minlength=len(cells)).cumsum()
        return np.append(cells + 1, 0).astype(np.int32).take(self.codes)

    def _per_row(self, table: np.ndarray) -> np.ndarray:
        gap = np.zeros((len(table), 1), table.dtype)
        return np.concatenate([table, gap], axis=1).take(self.codes, axis=1)

    def _bends(self) -> np.ndarray:
        """A line and a parabola in the ranks, which no outlier can dominate."""
        if len(self.levels) < 2:
            return np.empty((0, len(self.levels)))
        shares = self.counts / self.counts.sum()
        line = np.cumsum(shares) - shares / 2 - 0.5
        line /= np.sqrt(line**2 @ shares)
        if len(self.levels) == 2:
            return line[None]
        parabola = line**2 - 1 - line * (line**2 @ (line * shares))
        return np.array([line, parabola / np.sqrt(parabola**2 @ shares)])

    def _knots(self, n_segments: int) -> np.ndarray:
        """Positions among the levels. They crowd at the ends, where the values thin out."""
        shares = (1 - np.cos(np.linspace(0, np.pi, n_segments + 1))) / 2
        totals = np.cumsum(self.counts)
        return np.searchsorted(totals, shares * totals[-1])

    def _ramps(self, n_segments: int) -> np.ndarray:
        """Broken lines in the values."""
        knots = self.levels[np.unique(self._knots(n_segments))] / 2
        # Halving keeps the differences of the largest numbers finite.
        return np.clip((self.levels / 2 - knots[:-1, None]) / np.diff(knots)[:, None], 0, 1)

    def _contrasts(self, limit: int) -> np.ndarray:
        """Each of the commonest categories against all that are rarer."""
        order = np.argsort(-self.counts, kind="stable")
        counts = self.counts[order]
        rarer = counts.sum() - np.cumsum(counts)
        used = min(limit, np.count_nonzero(np.minimum(counts, rarer) >= _LEAST_ROWS))
        own, rest = counts[:used, None], rarer[:used, None]
        offset = np.argsort(order) - np.arange(used)[:, None]
        table = (offset == 0) / own - (offset > 0) / rest
        return table / np.sqrt((1 / own + 1 / rest) / counts.sum())


def column_of(values: np.ndarray, is_categorical: bool) -> Column:
    small = np.fmin(np.abs(values), _SMALL).astype(np.intp)  # A gap becomes _SMALL.
    counts = np.bincount(small, minlength=_SMALL + 1)[:_SMALL]
    if np.count_nonzero(small == values) == counts.sum() == np.count_nonzero(values == values):
        # Small whole numbers, such as genotypes, need no sorting.
        levels = np.flatnonzero(counts)
        codes = np.searchsorted(levels, np.arange(_SMALL + 1)).take(small)
        return Column(levels.astype(float), counts[levels], codes, is_categorical)
    levels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    n_known = len(levels) - np.isnan(levels[-1])
    return Column(levels[:n_known], counts[:n_known], codes, is_categorical)


@dataclass(frozen=True)
class Codings:
    """The codings of all features that have any, in one matrix."""

    features: np.ndarray  # their indices in the table
    matrix: np.ndarray  # (codings, rows), float32
    cells: dict[int, np.ndarray]  # by position, of the features that codings follow only in part
    bounds: np.ndarray  # feature i has the codings from bounds[i] to bounds[i + 1]

    def of(self, position: int) -> np.ndarray:
        return self.matrix[self.bounds[position] : self.bounds[position + 1]]

    def totals(self, per_coding: np.ndarray) -> np.ndarray:
        """Sums over each feature's codings, along the first axis."""
        return np.add.reduceat(per_coding, self.bounds[:-1])
