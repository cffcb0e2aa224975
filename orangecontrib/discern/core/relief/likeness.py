"""Which features say the same thing, be they numbers or categories."""

import numpy as np

from orangecontrib.discern.core.codings import column_of
from orangecontrib.discern.core.inputs import TrainingData


class Likeness:
    """The share of each feature that each other explains, on the rows that have both.

    That is the squared correlation of its ranks, or the mean of those of its contrasts, with all
    the other's codings. So a mirror image, a logarithm or a relabelling explains all of it.
    """

    def __init__(self, data: TrainingData, features: np.ndarray) -> None:
        columns = [column_of(data.values[:, each], each in data.categories) for each in features]
        # A row of zeros gives every feature a place, even one without codings.
        parts = [np.vstack([each.codings(), 0 * each.gaps], dtype=np.float32) for each in columns]
        widths = np.array([len(part) for part in parts])
        owners, starts = np.repeat(np.arange(len(parts)), widths), np.cumsum(widths) - widths
        matrix = np.vstack(parts)
        sizes = (matrix**2 @ np.array([~each.gaps for each in columns], np.float32).T)[:, owners]
        shares = np.add.reduceat((matrix @ matrix.T) ** 2 / (sizes * sizes.T + 1), starts, axis=1)
        means = np.add.reduceat(shares, starts) / np.maximum(widths - 1, 1)[:, None]
        is_number = data.n_values[features, None] == 0
        self._shares = np.where(is_number, shares[starts], means).clip(max=1)
        self._features = features
        self._places = np.zeros(data.values.shape[1], np.intp)
        self._places[features] = np.arange(len(features))

    def between(self, explained: np.ndarray, explaining: np.ndarray) -> np.ndarray:
        return self._shares[np.ix_(self._places[explained], self._places[explaining])]

    def without_copies(self, share: float) -> np.ndarray:
        """The features of which no earlier one that stays explains that share."""
        stays = np.zeros(len(self._features), bool)
        for index, row in enumerate(self._shares):
            stays[index] = not (row[stays] >= share).any()
        return self._features[stays]
