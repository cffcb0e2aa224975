"""A model whose parts add up: a trend, and rules with points."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.rules.points import PointRules
from orangecontrib.discern.core.rules.trend import Trend


class Additive(NamedTuple):
    """The whole of a regressor, and a part of a classifier's scores."""

    trend: Trend
    rules: PointRules

    def scores(self, values: np.ndarray) -> np.ndarray:
        """(classes, rows) or, for numbers, (1, rows), from a read-only table of encoded values."""
        scores = self.trend.scores(values)
        if not self.rules.n_rules:
            return scores
        sums = self.rules.sums(self.rules.conditions.encode(values), max(len(scores), 2))
        return scores + (sums if len(scores) > 1 else sums.sum(axis=0))
