"""A fitted short list, and its sums."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.rules.points import PointRules
from orangecontrib.discern.core.rules.storage import check_point_rules, require

POINTS_TO_DOUBLE = 10
"""A lead of this many points makes a class twice as likely as another. Saved models rely on it."""


class ShortList(NamedTuple):
    """Points are whole numbers of steps, so that their sum is exact.

    Numbers and two classes have one output, which for classes is the second one's lead. Otherwise
    each class is an output. `rules` holds only the points that each rule gives to its own ruleset.
    """

    rules: PointRules
    steps: np.ndarray  # (1 + rules, outputs) int64; the base score comes first
    exponent: np.ndarray  # () a step is ten to this power

    @property
    def points(self) -> np.ndarray:
        return in_points(self.steps, int(self.exponent))

    def scores(self, values: np.ndarray) -> np.ndarray:
        """(outputs, rows), for read-only, encoded values."""
        steps = self.steps.astype(np.float64)
        sums = steps[1:].T @ covers(self.rules, values) + steps[0, :, None]
        return in_points(sums, int(self.exponent))

    def check(self, n_columns: int, n_classes: int) -> None:
        """Refuse a list that was loaded damaged. A numeric target has no classes."""
        check_point_rules(self.rules, n_columns, max(n_classes, 2))
        require(self.steps.shape == (1 + self.rules.n_rules, n_outputs(n_classes)), "the points")


def n_outputs(n_classes: int) -> int:
    return n_classes if n_classes > 2 else 1


def covers(rules: PointRules, values: np.ndarray) -> np.ndarray:
    """(rules, rows): 1 where a rule covers a row."""
    apart = rules._replace(
        ruleset=np.arange(rules.n_rules, dtype=np.uint16), points=np.ones(rules.n_rules)
    )
    return apart.sums(rules.conditions.encode(values), rules.n_rules)


def in_points(steps: np.ndarray, exponent: int) -> np.ndarray:
    """Dividing by a whole power of ten gives the float that prints as that decimal."""
    return steps * 10.0**exponent if exponent >= 0 else steps / 10.0**-exponent
