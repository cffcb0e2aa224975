"""The rules of a model, as flat arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.rules.cells import Cells, Router
from orangecontrib.discern.core.rules.conditions import Conditions

# Saved models depend on these.
N_PHASES = 256
N_KINDS = 2
N_GRADES = 16
SIZE_RATIO = 4  # rules whose sizes lie within the same power of this have the same grade
_TERMS_AT_ONCE = 2**20  # numpy widens indices to eight bytes


class Labels(NamedTuple):
    """One entry for each rule. Rules are sorted by cell."""

    cell: np.ndarray
    target_class: np.ndarray
    member: np.ndarray
    kind: np.ndarray
    phase: np.ndarray  # how far its ruleset had grown; a replay grows all of them side by side
    grade: np.ndarray  # the logarithm of the rows of the class covered, rounded down
    length: np.ndarray
    class_share: np.ndarray
    rest_share: np.ndarray


def no_labels() -> Labels:
    return Labels(*np.zeros((7, 0), np.uint8), *np.zeros((2, 0), np.float32))


@dataclass(frozen=True)
class Rules:
    """All rules, with the conditions and cells that they refer to."""

    conditions: Conditions
    cells: Cells
    labels: Labels
    terms: np.ndarray  # uint32: the conditions of one rule after another, without the cell's path

    def __len__(self) -> int:
        return len(self.labels.length)

    @cached_property
    def offsets(self) -> np.ndarray:
        """Where each rule starts in `terms`, and where the last one ends."""
        offsets = np.zeros(len(self) + 1, np.int64)
        np.cumsum(self.labels.length, dtype=np.int64, out=offsets[1:])
        return offsets

    @cached_property
    def cell_starts(self) -> np.ndarray:
        """Where the rules of each node start, and where the last ones end."""
        cell = self.labels.cell
        starts = np.full(len(self.cells.parent) + 1, len(cell))
        nodes = np.arange(int(cell[-1]) + 1 if len(cell) else 0).astype(cell.dtype)
        starts[: len(nodes)] = cell.searchsorted(nodes)
        return starts

    @cached_property
    def router(self) -> Router:
        return Router(self.cells, self.conditions)

    def by_cell(self) -> Iterator[tuple[list[int], slice, np.ndarray]]:
        """For each cell with rules: its path, the positions of its rules, and their terms."""
        for cell in np.flatnonzero(np.diff(self.cell_starts)):
            start, stop = self.cell_starts[cell : cell + 2]
            terms = self.terms[self.offsets[start] : self.offsets[stop]]
            yield self.cells.path(cell), slice(start, stop), terms

    def only_enriched(self) -> "Rules":
        """Without the rules that were enriched among a member's rows but are not among all."""
        kept = self.labels.class_share > self.labels.rest_share
        if kept.all():
            return self
        labels = Labels(*(column[kept] for column in self.labels))
        return replace(self, labels=labels, terms=self.terms[np.repeat(kept, self.labels.length)])

    def trimmed(self) -> "Rules":
        """With only the conditions in use, which makes the model smaller and quicker."""
        in_path = self.cells.parent >= 0
        path_conditions = self.cells.condition.copy()
        used = np.zeros(self.conditions.n_conditions, bool)
        used[path_conditions[in_path]] = True
        parts = [slice(at, at + _TERMS_AT_ONCE) for at in range(0, len(self.terms), _TERMS_AT_ONCE)]
        for part in parts:
            used[self.terms[part].astype(np.intp)] = True
        conditions, numbers = self.conditions.only(used)
        path_conditions[in_path] = numbers[path_conditions[in_path]]
        terms = np.empty_like(self.terms)
        for part in parts:
            terms[part] = numbers.take(self.terms[part])
        return Rules(conditions, Cells(self.cells.parent, path_conditions), self.labels, terms)

    def importances(self, n_columns: int) -> np.ndarray:
        """Each column's part in the enrichment of all rules, which their conditions share."""
        credit = np.zeros(self.conditions.n_conditions)
        for path, own, terms in self.by_cell():
            lengths = self.labels.length[own]
            enrichment = self.labels.class_share[own] - self.labels.rest_share[own]
            each = enrichment / (lengths + float(len(path)))
            credit += np.bincount(terms, np.repeat(each, lengths), len(credit))
            np.add.at(credit, np.array(path, np.int64), each.sum())
        importances = np.bincount(self.conditions.spelled_out()[0], credit, n_columns)
        return importances / (importances.sum() or 1.0)


class Effort(NamedTuple):
    """What it took to grow each class's rules."""

    n_generated: np.ndarray
    exhausted: np.ndarray  # whether attempts ran out before a ruleset was complete
