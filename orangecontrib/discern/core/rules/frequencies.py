"""How each column was distributed in training, from which stand-ins for rows can be drawn."""

from typing import NamedTuple

import numpy as np

OTHER_CATEGORY = -1.0  # stands for those that are too rare to have conditions


class Frequencies(NamedTuple):
    """A typical value for each level of a column, and the share of the weight that had it.

    Missing cells are a level with the value NaN. A column that no rule could use has no levels.
    """

    columns: np.ndarray  # (levels,) rising
    values: np.ndarray
    shares: np.ndarray  # they add up to 1 in each column

    def draw(self, n_rows: int, n_columns: int, rng: np.random.Generator) -> np.ndarray:
        """Rows of encoded values, whose columns are drawn independently."""
        rows = np.full((n_rows, n_columns), np.nan)
        used, lasts = np.unique(self.columns, return_counts=True)
        lasts = lasts.cumsum() - 1
        # The running sum of the shares passes from i to i + 1 within the i-th column.
        places = np.arange(len(used)) + rng.random((n_rows, len(used)))
        levels = np.searchsorted(self.shares.cumsum(dtype=np.float64), places, side="right")
        rows[:, used] = self.values[levels.clip(np.append(0, lasts[:-1] + 1)[: len(used)], lasts)]
        return rows
