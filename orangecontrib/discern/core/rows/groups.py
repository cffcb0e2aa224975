"""Sums and means over groups of rows, such as units or periods."""

import numpy as np
from scipy import sparse


class Groups:
    """Means over groups of rows, given a code from 0 for each row."""

    def __init__(self, codes: np.ndarray) -> None:
        self.codes = codes
        starts = np.arange(len(codes) + 1)
        self._members = sparse.csc_array((np.ones(len(codes)), codes, starts))

    def sums(self, columns: np.ndarray) -> np.ndarray:
        return self._members @ columns

    def means(self, columns: np.ndarray) -> np.ndarray:
        """Over the known cells; NaN where a group has none."""
        known = columns == columns
        counts = self.sums(known * 1.0)
        return self.sums(np.where(known, columns, 0)) / np.where(counts > 0, counts, np.nan)


def centred(cells: np.ndarray, known: np.ndarray, *groupings: Groups) -> np.ndarray:
    """Cells that are 0 in gaps, without the group means of each grouping in turn."""
    for groups in groupings:
        means = groups.sums(cells) / groups.sums(known * 1.0).clip(1)
        cells = (cells - means[groups.codes]) * known
    return cells
