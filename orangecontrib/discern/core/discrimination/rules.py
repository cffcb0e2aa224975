"""The rules of a model, stored as they were grown."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.discrimination.cells import Cells
from orangecontrib.discern.core.discrimination.conditions import Conditions

N_PHASES = 1024


class Segment(NamedTuple):
    """The rules of one kind that a member grew for a class in a cell, in the order of growth."""

    member: int
    cell: int
    target_class: int
    kind: int
    conditions: np.ndarray  # of all rules, one after another, without the cell's path
    lengths: np.ndarray  # (rules,)
    grades: np.ndarray  # (rules,) the logarithm of the rows of the class covered, rounded down
    shares: np.ndarray  # (rules, 2) covered of the class and of the rest
    n_generated: int
    exhausted: bool

    @property
    def phases(self) -> np.ndarray:
        """How far growth had come at each rule. A replay runs all segments side by side."""
        return np.arange(len(self.lengths)) * N_PHASES // max(len(self.lengths), 1)

    def only(self, kept: np.ndarray) -> "Segment":
        """Just the rules in a mask."""
        if kept.all():
            return self
        return self._replace(
            conditions=self.conditions[np.repeat(kept, self.lengths)],
            lengths=self.lengths[kept],
            grades=self.grades[kept],
            shares=self.shares[kept],
        )


class Rules(NamedTuple):
    """All rules, with the conditions and cells that they refer to."""

    conditions: Conditions
    cells: Cells
    segments: list[Segment]

    def of_class(self, target_class: int) -> "Rules":
        return self._replace(segments=[s for s in self.segments if s.target_class == target_class])

    def counts(self, n_classes: int) -> np.ndarray:
        """The number of rules for each class."""
        return self.per_class((len(segment.lengths) for segment in self.segments), n_classes)

    def per_class(self, amounts: Iterable[int], n_classes: int) -> np.ndarray:
        """For each class, the sum of its segments' amounts."""
        classes = np.array([segment.target_class for segment in self.segments], np.int64)
        return np.bincount(classes, list(amounts), n_classes).astype(np.int64)

    def only_enriched(self) -> "Rules":
        """Without the rules that were enriched among a member's rows but are not among all."""
        segments = [s.only(s.shares[:, 0] > s.shares[:, 1]) for s in self.segments]
        return self._replace(segments=segments)

    def trimmed(self) -> "Rules":
        """With only the conditions in use, which makes the model smaller and quicker."""
        used = np.zeros(self.conditions.n_conditions, bool)
        in_path = self.cells.parent >= 0
        used[self.cells.condition[in_path]] = True
        for segment in self.segments:
            used[segment.conditions] = True
        conditions, numbers = self.conditions.only(used)
        path_conditions = self.cells.condition.copy()
        path_conditions[in_path] = numbers[path_conditions[in_path]]
        numbers = numbers.astype(np.min_scalar_type(conditions.n_conditions))
        segments = [s._replace(conditions=numbers.take(s.conditions)) for s in self.segments]
        return Rules(conditions, Cells(self.cells.parent, path_conditions), segments)

    def importances(self, n_columns: int) -> np.ndarray:
        """Each column's part in the enrichment of all rules, which their conditions share."""
        credit = np.zeros(self.conditions.n_conditions)
        for segment in self.segments:
            path = self.cells.path(segment.cell)
            enrichment = segment.shares[:, 0] - segment.shares[:, 1]
            each = enrichment / (segment.lengths + float(len(path)))
            np.add.at(credit, segment.conditions, np.repeat(each, segment.lengths))
            np.add.at(credit, np.array(path, np.int64), each.sum())
        importances = np.bincount(self.conditions.spelled_out()[0], credit, n_columns)
        return importances / (importances.sum() or 1.0)
